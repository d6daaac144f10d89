package lockfile

import (
	"cmp"
	"context"
	"slices"

	"secrev/scan"
)

// An Extractor is a second reader of lockfiles. It lists names, versions and
// lines, and nothing for a format that it does not know. Its error makes the file a gap.
type Extractor func(ctx context.Context, path string, text []byte) ([]scan.Package, error)

// complete adds what only the second reader found.
func (l *lock) complete(found []scan.Package) {
	for _, p := range found {
		nodes := l.named(p.Name)
		for _, n := range nodes {
			if n.Version == p.Version {
				n.Line = cmp.Or(n.Line, p.Line)
			}
		}
		known := slices.ContainsFunc(nodes, func(n *node) bool { return n.Version == p.Version || n.Source != "" })
		if !known && p.Version != "" && !l.excused[normal(l.ecosystem, p.Name)] {
			l.add(p)
		}
	}
}
