package canary

import (
	"fmt"
	"slices"

	"secrev/decide"
)

// gaps are those of one scanner.
type gaps []decide.Finding

func gapsOf(scanner string, result decide.Result) gaps {
	return slices.DeleteFunc(findingsBy(scanner, result), func(f decide.Finding) bool { return f.Kind != decide.Gap })
}

func (g gaps) places() (all []decide.Place) {
	for _, gap := range g {
		all = append(all, gap.Places...)
	}
	return slices.DeleteFunc(all, func(p decide.Place) bool { return p.String() == "" })
}

// hide reports whether the entry lies in something that was not read.
func (g gaps) hide(e Entry) bool {
	return slices.ContainsFunc(g.places(), func(p decide.Place) bool { return p.Path == e.Spans[0].Path })
}

// faults has one sentence for all the gaps, with the cause of the first, or none.
func (g gaps) faults(who string) []string {
	if len(g) == 0 {
		return []string{}
	}
	if g[0].Rule == string(decide.Unavailable) {
		return []string{sentence("%s is required and is not available: %s", who, g[0].Note)}
	}
	where := ""
	if places := g.places(); len(places) == 1 {
		where = fmt.Sprintf(" on %s", places[0])
	} else if len(places) > 1 {
		where = fmt.Sprintf(" on %s and %d more", places[0], len(places)-1)
	}
	if g[0].Rule != string(decide.Failed) {
		where += " (" + g[0].Rule + ")"
	}
	return []string{sentence("%s failed%s: %s", who, where, g[0].Note)}
}
