package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

// A lock is a lockfile's graph of packages.
type lock struct {
	ecosystem string
	nodes     []*node
	byName    map[string][]*node
	// roots are the direct dependencies, as far as the lockfile itself says.
	roots []root
	// manifests has the paths of those that it locks. They need not exist.
	manifests map[string]bool
	// resolve, if set, finds what a manifest's want became. Else the name does.
	resolve func(manifest string, w want) []*node
	// excused has the names that are accounted for without an entry.
	excused map[string]bool
	// overridden has patterns that name the packages whose pins it ignores.
	overridden []string
	// flagged is set if it marks the packages that only development needs.
	// lean is set if it may leave them out.
	flagged, lean bool

	dangling []string
	faults   []string
	// unlisted names what entries need in vain, where a sound file can do that too.
	unlisted []string
}

type node struct {
	scan.Package
	needs []*node
}

type root struct {
	manifest    string
	node        *node
	development bool
}

func newLock(ecosystem string, manifests ...string) *lock {
	l := &lock{ecosystem: ecosystem, byName: map[string][]*node{}, manifests: map[string]bool{}, excused: map[string]bool{}}
	for _, m := range manifests {
		l.manifests[m] = true
	}
	return l
}

func (l *lock) add(p scan.Package) *node {
	n := &node{Package: p}
	l.nodes = append(l.nodes, n)
	l.call(n, p.Name)
	if p.Alias != "" {
		l.call(n, p.Alias)
	}
	return n
}

func (l *lock) call(n *node, name string) {
	name = normal(l.ecosystem, name)
	l.byName[name] = append(l.byName[name], n)
}

func (l *lock) named(name string) []*node { return l.byName[normal(l.ecosystem, name)] }

// needed returns a name's entries of one version, or all if that is empty.
// There must be one: that is how a file of lines shows that it was cut short.
func (l *lock) needed(name, version string) []*node {
	found := slices.DeleteFunc(slices.Clone(l.named(name)), func(n *node) bool { return version != "" && n.Version != version })
	if len(found) == 0 && !l.excused[normal(l.ecosystem, name)] {
		l.dangling = append(l.dangling, name)
	}
	return found
}

func (l *lock) overrides(name string) bool {
	return slices.ContainsFunc(l.overridden, func(pattern string) bool { return strings.Contains(pattern, name) })
}

func (l *lock) addRoots(manifest string, nodes []*node, development bool) {
	for _, n := range nodes {
		l.roots = append(l.roots, root{manifest, n, development})
	}
}

// find returns what a want became, and whether the lockfile owes it an entry that it lacks.
func (l *lock) find(manifest string, w want) (nodes []*node, lacking bool) {
	if l.resolve != nil {
		nodes = l.resolve(manifest, w)
	} else {
		nodes = l.named(w.Name)
	}
	linked := w.Source == workspace && l.ecosystem == osv.Npm
	return nodes, len(nodes) == 0 && !w.optional && !linked && !l.excused[normal(l.ecosystem, w.Name)]
}

// readLock reads a lockfile and checks it against its manifests.
func (r *Reader) readLock(name string) (reading, error) {
	l, err := r.lock(name)
	if err != nil {
		return reading{}, err
	}
	got := reading{faults: slices.Clone(l.faults)}
	if len(l.dangling) > 0 {
		got.faults = append(got.faults, "it is cut short or damaged: it needs and does not list "+some(l.dangling))
	}
	if slices.ContainsFunc(l.nodes, func(n *node) bool { return n.Name == "" && n.Source == "" }) {
		got.faults = append(got.faults, "it is cut short or damaged: an entry has no name")
	}
	if len(l.unlisted) > 0 {
		got.unknown = []string{"it needs and does not list " + some(l.unlisted)}
	}
	var roots []root
	stated := map[root]bool{}
	for _, manifest := range slices.Sorted(maps.Keys(l.manifests)) {
		m, err := r.manifest(manifest)
		if !l.manifests[manifest] || errors.Is(err, errAbsent) {
			continue
		} else if err != nil {
			got.unknown = append(got.unknown, "it could not be checked against "+manifest)
			continue
		}
		var lacking []string
		for _, w := range m.wants {
			nodes, lacks := l.find(manifest, w)
			// A package that is only linked to brings no development tools along.
			if lacks && (!w.Development || !l.lean && path.Dir(manifest) == path.Dir(name)) {
				lacking = append(lacking, w.installedAs())
			}
			for _, n := range nodes {
				roots, stated[root{manifest: manifest, node: n}] = append(roots, root{manifest, n, w.Development}), true
			}
		}
		if len(lacking) > 0 {
			got.faults = append(got.faults, fmt.Sprintf("it is cut short or out of date: %s needs %s, which it lacks; write it again with its package manager", manifest, some(lacking)))
		}
	}
	for _, own := range l.roots {
		if !stated[root{manifest: own.manifest, node: own.node}] {
			roots = append(roots, own)
		}
	}
	got.packages = l.packages(roots)
	return got, nil
}

// packages tells direct from transitive, and production from development. What
// no root reaches is for production, unless the lockfile says otherwise.
func (l *lock) packages(roots []root) []scan.Package {
	isRoot, reached := map[*node]bool{}, map[bool]map[*node]bool{false: {}, true: {}}
	for _, root := range roots {
		isRoot[root.node] = true
		for todo := []*node{root.node}; len(todo) > 0; todo = todo[1:] {
			if n := todo[0]; !reached[root.development][n] {
				reached[root.development][n], todo = true, append(todo, n.needs...)
			}
		}
	}
	packages := make([]scan.Package, len(l.nodes))
	for i, n := range l.nodes {
		p := n.Package
		p.Development = !reached[false][n] && (p.Development || !l.flagged && reached[true][n])
		if isRoot[n] {
			p.Scope = direct
		} else if len(roots) > 0 && p.Source != workspace {
			p.Scope = cmp.Or(p.Scope, transitive)
		}
		packages[i] = p
	}
	return packages
}

func (r *Reader) lock(name string) (*lock, error) {
	return remember(r, r.locks, name, func(r *Reader, f file) (*lock, error) {
		l, err := formatOf(name).lock(r, f)
		if err != nil || r.extract == nil {
			return l, err
		}
		found, err := r.extract(r.ctx, f.path, f.text)
		l.complete(found)
		return l, err
	})
}
