package lockfile

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

type cargoNeeds struct {
	Dependencies map[string]any
	Build        map[string]any `toml:"build-dependencies"`
	Development  map[string]any `toml:"dev-dependencies"`
}

func cargoToml(_ *Reader, f file) (*manifest, error) {
	var doc struct {
		cargoNeeds
		Package struct{ Name string }
		Target  map[string]cargoNeeds
	}
	err := f.decodeTOML(&doc)
	m := &manifest{name: doc.Package.Name}
	add := func(needs cargoNeeds) {
		for i, entries := range []map[string]any{needs.Development, needs.Dependencies, needs.Build} {
			for name, value := range entries {
				fields := fieldsOf(value)
				w := want{Name: cmp.Or(textOf(fields["package"]), name), Source: sourceOf(fields), Development: i == 0, Line: f.lineOf(name)}
				// What it takes from the workspace may go by another name there.
				w.optional = fields["optional"] == true || fields["workspace"] == true
				if pin, exact := strings.CutPrefix(textOf(fields["version"]), "="); exact && exactSemver().MatchString(pin) {
					w.Version = strings.TrimSpace(pin)
				}
				m.wants = append(m.wants, w)
			}
		}
	}
	add(doc.cargoNeeds)
	for _, needs := range doc.Target {
		add(needs)
	}
	return m, err
}

func cargoLock(r *Reader, f file) (*lock, error) {
	var doc struct {
		Package []struct {
			Name, Version, Source string
			Dependencies          []string
		}
	}
	if err := f.decodeTOML(&doc); err != nil {
		return nil, err
	}
	if len(doc.Package) == 0 {
		return nil, errors.New("it lists no package, not even the project")
	}
	l := newLock(osv.Crates, path.Join(f.dir(), "Cargo.toml"))
	for _, p := range doc.Package {
		kind, _, _ := strings.Cut(p.Source, "+")
		l.add(scan.Package{Name: p.Name, Version: p.Version, Source: map[string]string{"": workspace, "git": git}[kind]})
	}
	// The lockfile names its members, and does not say where they are.
	members := map[string]string{}
	for _, name := range r.list(func(name string) bool { return path.Base(name) == "Cargo.toml" && within(f.dir(), name) }) {
		m, err := r.manifest(name)
		if err != nil || m.name == "" || !slices.ContainsFunc(l.named(m.name), func(n *node) bool { return n.Source == workspace }) {
			continue
		}
		if old := members[m.name]; old == "" || len(name) < len(old) {
			members[m.name] = name
		}
	}
	if top, err := r.manifest(path.Join(f.dir(), "Cargo.toml")); err == nil && top.name == "" && len(members) == 0 {
		l.faults = []string{"it is cut short or out of date: it lists no member of the workspace"}
	}
	// With no source, the last entry is a local crate or one that was cut off.
	if last := doc.Package[len(doc.Package)-1]; last.Source == "" && members[last.Name] == "" && last.Dependencies == nil {
		l.nodes[len(l.nodes)-1].Source = unpinned
	}
	used := map[string][]*node{}
	for i, p := range doc.Package {
		n := l.nodes[i]
		for _, need := range p.Dependencies {
			name, rest, _ := strings.Cut(need, " ")
			version, _, _ := strings.Cut(rest, " ")
			n.needs = append(n.needs, l.needed(name, version)...)
		}
		if n.Source == workspace {
			if manifest := members[p.Name]; manifest != "" {
				l.manifests[manifest], used[manifest] = true, n.needs
			}
			l.addRoots(members[p.Name], n.needs, false)
			n.needs = nil // They mix its tools with its needs; its manifest tells them apart.
		}
	}
	l.resolve = func(manifest string, w want) []*node {
		if nodes := slices.DeleteFunc(slices.Clone(used[manifest]), func(n *node) bool { return n.Name != w.Name }); len(nodes) > 0 {
			return nodes
		}
		return l.named(w.Name)
	}
	return l, nil
}
