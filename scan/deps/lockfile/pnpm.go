package lockfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"secrev/scan"
	"secrev/scan/osv"
)

// A pnpmRef is a version, or the key of another entry. Since version 6 a project gives it beside its range.
type pnpmRef string

func (ref *pnpmRef) UnmarshalYAML(n *yaml.Node) error {
	long := struct{ Version string }{n.Value}
	var err error
	if n.Kind == yaml.MappingNode {
		err = n.Decode(&long)
	}
	*ref = pnpmRef(long.Version)
	return err
}

type pnpmNeeds struct {
	Dependencies map[string]pnpmRef
	Optional     map[string]pnpmRef `yaml:"optionalDependencies"`
	Development  map[string]pnpmRef `yaml:"devDependencies"`
}

type pnpmEntry struct {
	Needs         pnpmNeeds `yaml:",inline"`
	Name, Version string
	Dev           bool
	Resolution    struct{ Type, Tarball string }
	line          int
}

// pnpmEntries is decoded entry by entry: the library's check for repeated keys takes quadratic time.
type pnpmEntries map[string]pnpmEntry

func (entries *pnpmEntries) UnmarshalYAML(n *yaml.Node) error {
	*entries = pnpmEntries{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		e := pnpmEntry{line: n.Content[i].Line}
		if err := n.Content[i+1].Decode(&e); err != nil {
			return err
		}
		(*entries)[n.Content[i].Value] = e
	}
	return nil
}

type pnpmDocument struct {
	Version             string    `yaml:"lockfileVersion"`
	Needs               pnpmNeeds `yaml:",inline"`
	Importers           map[string]pnpmNeeds
	Overrides           map[string]string
	Packages, Snapshots pnpmEntries
}

// oldPnpmKey is "/name/1.0.0_peers", of version 5.
var oldPnpmKey = pattern(`^[^/@]*/((?:@[^/]+/)?[^/@]+)/(\d[^_/]*)(?:_|$)`)

func (e pnpmEntry) locked(key string) scan.Package {
	name, version := cutAt(strings.TrimPrefix(key, "/"))
	if old := oldPnpmKey().FindStringSubmatch(key); old != nil {
		name, version = old[1], old[2]
	}
	p := scan.Package{Name: cmp.Or(e.Name, name), Version: cmp.Or(e.Version, version), Source: npmSource(e.Resolution.Tarball), Development: e.Dev, Line: e.line}
	if e.Resolution.Type != "" {
		p.Source = cmp.Or(map[string]string{"git": git, "directory": workspace}[e.Resolution.Type], unpinned)
	}
	return p
}

func pnpmLock(_ *Reader, f file) (*lock, error) {
	l := newLock(osv.Npm, path.Join(f.dir(), "package.json"))
	imported := map[[2]string][]*node{}
	l.resolve = func(manifest string, w want) []*node { return imported[[2]string{manifest, w.installedAs()}] }
	// pnpm may put its own packages in a document before the project's.
	for decoder, first := yaml.NewDecoder(bytes.NewReader(f.text)), true; ; first = false {
		var doc pnpmDocument
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && !first:
			return l, nil
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case doc.Version == "":
			return nil, errors.New("it has no lockfileVersion")
		}
		doc.addTo(l, f.dir(), imported)
	}
}

func (doc pnpmDocument) addTo(l *lock, dir string, imported map[[2]string][]*node) {
	// Since version 9 the graph is in snapshots, one for each set of peers.
	graph, nodes := doc.Snapshots, map[string]*node{}
	if graph == nil {
		graph = doc.Packages
	}
	for key := range graph {
		plain, _, _ := strings.Cut(key, "(")
		e, listed := doc.Packages[key]
		if !listed {
			e = doc.Packages[plain]
		}
		nodes[key] = l.add(e.locked(plain))
	}
	find := func(name string, ref pnpmRef) []*node {
		if strings.HasPrefix(string(ref), "link:") {
			return []*node{l.add(scan.Package{Name: name, Source: workspace})}
		}
		for _, prefix := range []string{name + "@", "/" + name + "@", "/" + name + "/", ""} {
			if n := nodes[prefix+string(ref)]; n != nil {
				if n.Name != name && (n.Alias == "" || name < n.Alias) {
					n.Alias = name
				}
				return []*node{n}
			}
		}
		l.dangling = append(l.dangling, name)
		return nil
	}
	for key, e := range graph {
		for _, needs := range []map[string]pnpmRef{e.Needs.Dependencies, e.Needs.Optional} {
			for name, ref := range needs {
				nodes[key].needs = append(nodes[key].needs, find(name, ref)...)
			}
		}
	}
	if doc.Importers == nil {
		doc.Importers = map[string]pnpmNeeds{".": doc.Needs}
	}
	for folder, project := range doc.Importers {
		manifest := path.Join(dir, folder, "package.json")
		l.manifests[manifest] = within(dir, manifest)
		for i, needs := range []map[string]pnpmRef{project.Development, project.Dependencies, project.Optional} {
			for name, ref := range needs {
				imported[[2]string{manifest, name}] = find(name, ref)
				l.addRoots(manifest, imported[[2]string{manifest, name}], i == 0)
			}
		}
	}
	for name, replacement := range doc.Overrides {
		l.overridden = append(l.overridden, name)
		l.excused[name] = replacement == "-"
	}
}
