package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/osv"
)

// The values of scan.Package's Source and Scope.
const (
	registry  = "registry"
	unpinned  = "unpinned"
	workspace = "workspace"
	git       = "git"

	direct     = "direct"
	transitive = "transitive"
)

// A reading is what one file says.
type reading struct {
	packages []scan.Package
	// faults show that the file is broken or out of date, and make it a gap.
	faults []string
	// unknown is what a sound file leaves open.
	unknown []string
	// directOnly is set if, by its format, it does not say what its packages need.
	directOnly bool
}

// Read returns a file's outcome, with its packages and no findings. All of its text is redacted.
func (r *Reader) Read(item mirror.Item) scan.Outcome {
	format := formatOf(item.Path)
	got, err := format.read(r, item.Path)
	o := scan.Outcome{Item: item, Bucket: decide.Checked, Packages: tidy(format.ecosystem, got.packages)}
	o.Within = map[string]int{"packages": len(o.Packages)}
	var open []string
	for i := range o.Packages {
		p := &o.Packages[i]
		if p.Source == registry && r.Askable != nil && !r.Askable(*p) {
			p.Source, p.Version = unpinned, ""
		}
		if p.Source != registry {
			o.Within[p.Source]++
		}
		if p.Alias != "" {
			o.Within["aliased"]++
		}
		if p.Source == unpinned {
			open = append(open, p.Name)
		}
	}
	if got.directOnly && len(o.Packages) > 0 {
		o.Within["direct-only"] = 1
	}
	if len(open) > 0 {
		got.unknown = append(got.unknown, "no exact version, so not checked: "+some(open))
	}
	switch {
	case r.failure != nil:
		o.Bucket, o.Detail = decide.Failed, r.failure.Error()
	case errors.Is(err, mirror.ErrOversize):
		o.Bucket, o.Detail = decide.Oversize, err.Error()
	case err != nil:
		o.Bucket, o.Detail = decide.Unparsed, err.Error()
	case len(got.faults) > 0:
		o.Bucket, o.Detail = decide.Unparsed, strings.Join(got.faults[:min(len(got.faults), 3)], "; ")
	case len(got.unknown) > 0:
		o.Bucket, o.Detail = decide.Partial, strings.Join(slices.Compact(got.unknown), "; ")
	}
	o.Detail = fmt.Sprintf("%.600s", strings.Join(strings.Fields(scan.Redact(o.Detail)), " "))
	return o
}

// some names a few, and counts the rest.
func some(names []string) string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > 3 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:3], ", "), len(names)-3)
	}
	return strings.Join(names, ", ")
}

var (
	nameShape    = pattern(`^[\w@][\w@/:.~+!'()*-]*$`)
	versionShape = pattern(`^\w([\w.+!~-]*\w)?$`)
)

// tidy spells packages as OSV does, and leaves one of each in the order of
// their lines. What is not plainly a name and a version is never asked about.
func tidy(ecosystem string, packages []scan.Package) []scan.Package {
	packages = slices.Clone(packages)
	decide.Sort(packages, func(a, b scan.Package) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Alias, b.Alias))
	})
	var tidied []scan.Package
	seen := map[scan.Package]int{}
	for _, p := range packages {
		name := scan.Redact(p.Name)
		p.Ecosystem, p.Source, p.Alias = ecosystem, cmp.Or(p.Source, registry), scan.Redact(p.Alias)
		if p.Source == registry && (name != p.Name || !nameShape().MatchString(name) || !versionShape().MatchString(p.Version) || scan.Redact(p.Version) != p.Version) {
			p.Source = unpinned
		}
		if p.Name = name; ecosystem == osv.PyPI {
			p.Name = normal(ecosystem, name)
		}
		if p.Source != registry {
			p.Version = ""
		}
		key := scan.Package{Name: p.Name, Version: p.Version, Source: p.Source}
		if i, twice := seen[key]; twice {
			first := &tidied[i]
			first.Development, first.Alias = first.Development && p.Development, cmp.Or(first.Alias, p.Alias)
			if p.Scope == direct {
				first.Scope = direct
			}
		} else {
			seen[key], tidied = len(tidied), append(tidied, p)
		}
	}
	return tidied
}

func normal(ecosystem, name string) string {
	return osv.Name{Ecosystem: ecosystem, Name: name}.Normal().Name
}

var developmentWord = pattern(`(?i)^(dev|devel|develop|development|tests?|testing|lint|linting|linters?|docs?|documentation|typing|types|mypy|coverage|ci|pre|commit|style|format|benchmarks?)$`)

// forDevelopment reports whether the name of a group or file says so in every
// word. One that we do not know may be production's.
func forDevelopment(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-_. ", r) })
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !developmentWord().MatchString(word) })
}
