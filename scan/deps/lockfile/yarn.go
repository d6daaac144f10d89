package lockfile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"secrev/scan"
	"secrev/scan/osv"
)

// A yarnEntry is one paragraph of yarn.lock, of yarn 1 or later.
type yarnEntry struct {
	descriptors []string
	line        int
	fields      map[string]string
	// sections has, by heading, names with their ranges.
	sections map[string]table
}

func yarnEntries(f file) ([]yarnEntry, error) {
	var entries []yarnEntry
	var heading string
	for i, line := range f.lines() {
		text := strings.ReplaceAll(strings.TrimSpace(line), `"`, "")
		key, value, _ := strings.Cut(text, " ")
		key = strings.TrimSuffix(key, ":")
		switch indented := strings.HasPrefix(line, " "); {
		case text == "" || text[0] == '#':
		case strings.Count(line, `"`)%2 != 0 && !strings.Contains(line, `\"`), indented && len(entries) == 0:
			return nil, fmt.Errorf("line %d is cut short or out of place", i+1)
		case strings.HasPrefix(line, "? "): // YAML's form of a key of over 1,024 characters; ":" follows
			entries = append(entries, yarnEntry{strings.Split(value, ", "), i + 1, map[string]string{}, map[string]table{}})
		case line[0] == ':' && len(entries) > 0:
			key, value, _ = strings.Cut(value, ": ")
			entries[len(entries)-1].fields[key] = value
		case !indented && !strings.HasSuffix(text, ":"):
			return nil, fmt.Errorf("line %d does not name a package", i+1)
		case !indented:
			entries = append(entries, yarnEntry{strings.Split(strings.TrimSuffix(text, ":"), ", "), i + 1, map[string]string{}, map[string]table{}})
		case !strings.HasPrefix(line, "   "):
			heading, entries[len(entries)-1].fields[key] = key, value
			entries[len(entries)-1].sections[key] = table{}
		case entries[len(entries)-1].sections[heading] != nil:
			entries[len(entries)-1].sections[heading][key] = value
		}
	}
	return entries, nil
}

func (e yarnEntry) locked() scan.Package {
	name, spec := cutAt(e.descriptors[0])
	p := npmPackage(name, spec)
	if resolved := e.fields["resolved"]; resolved != "" && p.Source != workspace {
		p.Source = npmSource(resolved)
	}
	if resolution := e.fields["resolution"]; resolution != "" {
		p.Name, spec = cutAt(resolution)
		if p.Source, p.Alias = npmSource(spec), ""; p.Name != name {
			p.Alias = name
		}
	}
	p.Version, p.Line = cmp.Or(fetchedVersion(p.Name, e.fields["resolved"]), e.fields["version"]), e.line
	return p
}

func yarnLock(r *Reader, f file) (*lock, error) {
	entries, err := yarnEntries(f)
	if err != nil {
		return nil, err
	}
	l := newLock(osv.Npm, path.Join(f.dir(), "package.json"))
	r.addYarnWorkspaces(l, f.dir())
	described := r.has(path.Join(f.dir(), "package.json"))
	byDescriptor, nodes := map[string]*node{}, make([]*node, len(entries))
	for i, e := range entries {
		_, resolution := cutAt(e.fields["resolution"])
		folder, member := strings.CutPrefix(resolution, "workspace:")
		if manifest := path.Join(f.dir(), folder, "package.json"); member && within(f.dir(), manifest) {
			l.manifests[manifest] = true
		}
		if e.descriptors[0] == "__metadata" || member && folder == "." {
			l.excused[e.locked().Name] = true
			continue
		}
		if nodes[i] = l.add(e.locked()); nodes[i].Version == "" && nodes[i].Source == "" {
			l.faults = append(l.faults, fmt.Sprintf("it is cut short or damaged: the entry on line %d has no version", e.line))
		}
		for _, descriptor := range e.descriptors {
			name, _ := cutAt(descriptor)
			if byDescriptor[descriptor] = nodes[i]; name != nodes[i].Name && name != nodes[i].Alias {
				l.call(nodes[i], name)
			}
		}
	}
	// "resolutions" rewrite ranges, and then only the name is left to go by.
	find := func(name, spec string) []*node {
		for _, descriptor := range []string{name + "@" + spec, name + "@npm:" + spec} {
			if n := byDescriptor[descriptor]; n != nil {
				return []*node{n}
			}
		}
		return l.named(name)
	}
	for i, e := range entries {
		for _, heading := range []string{"dependencies", "optionalDependencies"} {
			for name, spec := range e.sections[heading] {
				found := find(name, spec)
				if len(found) == 0 && heading == "dependencies" {
					l.needed(name, "")
				}
				// Another major version is no stand-in, unless the manifest may say so.
				need := want{spec: strings.TrimPrefix(spec, "npm:")}
				if described && len(found) > 0 && !slices.ContainsFunc(found, need.allows) && !l.overrides(name) && !l.excused[name] {
					l.dangling = append(l.dangling, name+"@"+need.spec)
				}
				// A member's entry mixes its tools with its needs; its manifest tells them apart.
				if nodes[i] != nil && !strings.Contains(e.fields["resolution"], "@workspace:") {
					nodes[i].needs = append(nodes[i].needs, found...)
				}
			}
		}
	}
	// A patched package stands for the one that it patches, whose flaws it may keep.
	for _, n := range l.nodes {
		for _, twin := range l.named(n.Name) {
			if twin != n && twin.Version == n.Version {
				n.needs = append(n.needs, twin)
			}
		}
	}
	l.resolve = func(_ string, w want) []*node { return find(w.installedAs(), w.spec) }
	return l, nil
}

// addYarnWorkspaces finds the members, of which yarn 1 keeps no record.
func (r *Reader) addYarnWorkspaces(l *lock, dir string) {
	top, err := r.manifest(path.Join(dir, "package.json"))
	if err != nil {
		return
	}
	if l.overridden = top.overridden; len(top.workspaces) == 0 {
		return
	}
	for _, name := range r.list(func(name string) bool { return path.Base(name) == "package.json" && within(dir, name) }) {
		member := false
		for _, glob := range top.workspaces {
			glob, negated := strings.CutPrefix(glob, "!")
			if doublestar.MatchUnvalidated(path.Join(glob, "package.json"), strings.TrimPrefix(name, dir+"/")) {
				member = !negated
			}
		}
		if !member {
			continue
		}
		if m, err := r.manifest(name); err == nil {
			l.manifests[name], l.excused[m.name] = true, true
		}
	}
}
