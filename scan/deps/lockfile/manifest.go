package lockfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"secrev/scan"
)

// A manifest names dependencies, and leaves their versions to a lockfile.
type manifest struct {
	// name is that of the package that it describes.
	name  string
	wants []want
	// workspaces are globs of the folders that share its lockfile.
	workspaces []string
	// overridden is as in a lock.
	overridden []string
	// unknown is what is left open if no lockfile settles it.
	unknown []string
}

// A want is a dependency as a manifest names it. It has a Version only if it is pinned to one.
type want struct {
	scan.Package
	// spec is its range of versions, if that is in npm's syntax.
	spec string
	// optional is set if a sound lockfile may lack it: for its platform, or as a peer.
	optional bool
	// elsewhere is set if another file pins it, and reports it.
	elsewhere bool
}

func (w want) installedAs() string { return cmp.Or(w.Alias, w.Name) }

var oneMajor = pattern(`^[~^]?(\d+)(\.[\dx]+){0,2}$`)

// allows is false only where it is plain that an installation would replace the locked version.
func (w want) allows(n *node) bool {
	switch major := oneMajor().FindStringSubmatch(w.spec); {
	case n.Source != "":
	case w.Version != "":
		return sameVersion(n.Version, w.Version)
	case major != nil:
		return strings.HasPrefix(n.Version, major[1]+".")
	}
	return true
}

func (r *Reader) manifest(name string) (*manifest, error) {
	return remember(r, r.manifests, name, formatOf(name).manifest)
}

// readManifest returns the wants that no lockfile settles.
func (r *Reader) readManifest(name string) (reading, error) {
	m, err := r.manifest(name)
	if err != nil {
		return reading{}, err
	}
	lockName, l := r.lockOf(name)
	if lockName != "" && l == nil {
		return reading{}, nil // The lockfile is the gap.
	}
	var got reading
	open := false
	for _, w := range m.wants {
		if l != nil {
			nodes, lacking := l.find(name, w)
			if !lacking && (l.overrides(w.Name) || w.optional || len(nodes) == 0 || slices.ContainsFunc(nodes, w.allows)) {
				continue
			}
		}
		open = open || w.Source != workspace
		if w.Scope = direct; !w.elsewhere {
			got.packages = append(got.packages, w.Package)
		}
	}
	switch {
	case l != nil && open:
		got.unknown = []string{lockName + " does not have all that it asks for"}
	case l == nil && open:
		got.unknown = append([]string{"no lockfile, so what its packages need is not known; " + formatOf(name).advice}, m.unknown...)
	case l == nil:
		got.unknown = m.unknown
	}
	return got, nil
}

// lockOf returns the nearest lockfile that locks a manifest, or else a broken one beside it, with no lock.
func (r *Reader) lockOf(manifest string) (broken string, _ *lock) {
	format := formatOf(manifest)
	dirs := upwards(path.Dir(manifest))
	if format.reach != nested {
		dirs = dirs[:1]
	}
	for i, dir := range dirs {
		for _, base := range format.partners {
			name := path.Join(dir, base)
			if !r.has(name) {
				continue
			}
			if l, err := r.lock(name); err == nil && l.manifests[manifest] {
				return name, l
			} else if err != nil && i == 0 {
				broken = name
			}
		}
	}
	return broken, nil
}

// sameVersion takes 1.2 for v1.2.0+local.
func sameVersion(a, b string) bool {
	plain := func(version string) string {
		version, _, _ = strings.Cut(strings.TrimPrefix(strings.ToLower(version), "v"), "+")
		for strings.HasSuffix(version, ".0") {
			version = strings.TrimSuffix(version, ".0")
		}
		return version
	}
	return plain(a) == plain(b)
}
