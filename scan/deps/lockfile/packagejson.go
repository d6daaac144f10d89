package lockfile

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"secrev/scan"
)

// npmNeeds is how package.json and the lockfiles list dependencies.
type npmNeeds struct {
	Dependencies, DevDependencies, OptionalDependencies, PeerDependencies table
}

func (n npmNeeds) wants(lineOf func(keys ...string) int) []want {
	var wants []want
	for _, section := range []struct {
		key   string
		specs table
	}{{"dependencies", n.Dependencies}, {"devDependencies", n.DevDependencies}, {"optionalDependencies", n.OptionalDependencies}, {"peerDependencies", n.PeerDependencies}} {
		for name, spec := range section.specs {
			_, optional := n.OptionalDependencies[name]
			_, tool := n.DevDependencies[name]
			_, needed := n.Dependencies[name]
			// A peer that is also a tool is installed here as a tool. A key such as "//" names no package.
			if strings.Contains(name, "/") && name[0] != '@' || section.key == "peerDependencies" && (tool || needed) {
				continue
			}
			w := want{Package: npmPackage(name, spec), spec: spec, optional: optional || section.key == "peerDependencies"}
			w.Development, w.Line = section.key == "devDependencies", lineOf(section.key, name)
			wants = append(wants, w)
		}
	}
	return wants
}

var (
	exactSemver = pattern(`^[=v ]*(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$`)
	npmGit      = pattern(`^(git[+:@]|(github|gitlab|bitbucket|gist|ssh):|https?://([^/]*@)?(codeload\.)?(github|gitlab)\.com/[^@]*$|[\w.-]+/[\w.-]+(#|$))|\.git(#|$)`)
	// registryPath is how registries lay out tarballs. Old lockfiles leave off the host.
	registryPath = pattern(`^(https?:)?/.*/(-|download)/(@[^/]+/)?[^/]+\.tgz`)
	npmLocal     = pattern(`^((file|link|portal|workspace):|\.{0,2}/|\.{1,2}$|~/)`)
)

// npmSource tells where a range or a resolved address leads. It is empty for a registry.
func npmSource(address string) string {
	switch {
	case registryPath().MatchString(address):
	case npmLocal().MatchString(address):
		return workspace
	case npmGit().MatchString(address):
		return git
	}
	return ""
}

var tarball = pattern(`/-/(?:@[^/]+/)?([^/]+?)-(\d+\.\d+\.\d+(?:-[\w.-]+)?)\.tgz(#|$)`)

// fetchedVersion returns the version in a registry's address for a package, if
// that shows one. It is what gets installed, whatever the entry says beside it.
func fetchedVersion(name, address string) string {
	if parts := tarball().FindStringSubmatch(address); parts != nil && parts[1] == path.Base(name) {
		return parts[2]
	}
	return ""
}

// cutAt splits "@scope/name@rest".
func cutAt(descriptor string) (name, rest string) {
	if i := strings.Index(descriptor[min(len(descriptor), 1):], "@"); i >= 0 {
		return descriptor[:i+1], descriptor[i+2:]
	}
	return descriptor, ""
}

func npmPackage(name, spec string) scan.Package {
	p := scan.Package{Name: name}
	if target, prefixed := strings.CutPrefix(spec, "npm:"); prefixed {
		other, rest := cutAt(target)
		// Yarn also puts the prefix before a plain range.
		if spec = target; rest != "" || strings.HasPrefix(target, "@") {
			p.Name, spec = other, rest
		}
	}
	if p.Name != name {
		p.Alias = name
	}
	if p.Source = npmSource(spec); exactSemver().MatchString(spec) {
		p.Version = exactSemver().FindStringSubmatch(spec)[1]
	}
	return p
}

func packageJSON(_ *Reader, f file) (*manifest, error) {
	var doc struct {
		npmNeeds
		Name        loose
		Workspaces  json.RawMessage
		Resolutions table
	}
	if err := f.decodeJSON(&doc); err != nil {
		return nil, err
	}
	m := &manifest{name: string(doc.Name), wants: doc.wants(f.keyLines())}
	var long struct{ Packages []string }
	if json.Unmarshal(doc.Workspaces, &m.workspaces) != nil && json.Unmarshal(doc.Workspaces, &long) == nil {
		m.workspaces = long.Packages
	}
	m.overridden = slices.Collect(maps.Keys(doc.Resolutions))
	return m, nil
}
