package lockfile

import (
	"path"
	"slices"

	"secrev/scan/osv"
)

// includable gives, by extension, the ecosystem whose files may include a file of any name.
var includable = map[string]string{".txt": osv.PyPI, ".in": osv.PyPI, ".pip": osv.PyPI, ".props": osv.NuGet, ".targets": osv.NuGet}

// Concerns reports whether the reading of an ecosystem's files can depend on this path.
func Concerns(ecosystem, name string) bool {
	return includable[path.Ext(name)] == ecosystem || ours(name) && formatOf(name).ecosystem == ecosystem
}

// Affected returns the paths whose reading can change with these. Some may not exist.
func (r *Reader) Affected(changed []string) ([]string, error) {
	var affected []string
	including := map[string]bool{}
	for _, name := range changed {
		if ecosystem, can := includable[path.Ext(name)]; can {
			including[ecosystem] = true
		}
		if !ours(name) {
			continue
		}
		switch format := formatOf(name); format.reach {
		case beside:
			for _, partner := range format.partners {
				affected = append(affected, path.Join(path.Dir(name), partner))
			}
		case nested:
			affected = append(affected, r.inWorkspace(name, format.partners)...)
		case anywhere:
			including[format.ecosystem] = true
			if format.ecosystem == osv.NuGet { // A lockfile takes any project beside it for its own.
				affected = append(affected, path.Join(path.Dir(name), "packages.lock.json"))
			}
		}
	}
	if len(including) > 0 {
		affected = append(affected, r.including(including, changed)...)
	}
	slices.Sort(affected)
	return slices.Compact(affected), r.failure
}

// inWorkspace returns the lockfiles above a manifest. A lockfile, or a manifest
// beside one, says who its members are, and so affects the manifests below it.
func (r *Reader) inWorkspace(name string, partners []string) []string {
	var affected []string
	dir, manifest := path.Dir(name), partners[0]
	if formatOf(name).manifest != nil {
		for _, above := range upwards(dir) {
			for _, partner := range partners {
				affected = append(affected, path.Join(above, partner))
			}
		}
		if manifest = path.Base(name); manifest != "package.json" || !r.has(path.Join(dir, "yarn.lock")) {
			return affected // Only yarn leaves that to the manifest.
		}
	}
	return append(affected, r.list(func(other string) bool { return path.Base(other) == manifest && within(dir, other) })...)
}

// including reads the files of some ecosystems, to see which of them look for a changed path.
func (r *Reader) including(ecosystems map[string]bool, changed []string) []string {
	var affected []string
	for _, name := range r.list(func(string) bool { return true }) {
		if format := formatOf(name); format.reach == anywhere && ecosystems[format.ecosystem] {
			probe := NewReader(r.ctx, r.tree, nil)
			_, _ = format.read(probe, name) // One that is broken has looked for all that matters.
			if r.fail(probe.failure); slices.ContainsFunc(changed, func(other string) bool { return probe.consulted[other] }) {
				affected = append(affected, name)
			}
		}
	}
	return affected
}
