package decide

import (
	"cmp"
	"slices"
)

// Merge joins the findings that share an id, whichever scanners made them,
// into one that names every scanner and place. It is described by its
// strongest introduced member, so no scanner or model can weaken another's.
func Merge(findings []Finding) []Finding {
	sorted := slices.Clone(findings)
	slices.SortFunc(sorted, func(a, b Finding) int {
		if a.ID != b.ID {
			return cmp.Compare(a.ID, b.ID)
		}
		return compareStrength(a, b)
	})
	var merged []Finding
	for len(sorted) > 0 {
		n := 1
		for n < len(sorted) && sorted[n].ID == sorted[0].ID {
			n++
		}
		merged = append(merged, join(sorted[:n]))
		sorted = sorted[n:]
	}
	return merged
}

// compareStrength is a total order on all that join keeps of a finding.
func compareStrength(a, b Finding) int {
	return cmp.Or(
		TrueFirst(a.introduced(), b.introduced()),
		TrueFirst(a.canBlock(), b.canBlock()),
		TrueFirst(a.Evidence != Model, b.Evidence != Model),
		cmp.Compare(a.Severity.rank(), b.Severity.rank()),
		slices.CompareFunc(a.Places, b.Places, comparePlaces),
		slices.Compare(a.Scanners, b.Scanners),
		slices.Compare(a.texts(), b.texts()),
	)
}

func (f Finding) texts() []string {
	return []string{f.Rule, string(f.Kind), string(f.Severity), string(f.Evidence), string(f.Status), f.Title, f.Note, f.Advice}
}

// introduced is true too of a finding with no place, which nothing shows to be old.
func (f Finding) introduced() bool {
	return len(f.Places) == 0 || slices.ContainsFunc(f.Places, func(p Place) bool { return !p.Preexisting })
}

// join merges a group that is sorted strongest first, and keeps that order of
// places: the first is one that gives the finding its severity.
func join(group []Finding) Finding {
	f := group[0]
	f.Preexisting = !f.introduced()
	f.Scanners, f.CWE, f.Places = []string{}, []string{}, []Place{}
	seen := map[Place]bool{}
	for _, member := range group {
		f.Scanners = appendNew(f.Scanners, member.Scanners)
		f.CWE = appendNew(f.CWE, member.CWE)
		for _, p := range member.Places {
			key := Place{Path: p.Path, Within: p.Within, Line: p.Line}
			if p.Path == "" {
				key.Commit = p.Commit
			}
			if !seen[key] {
				seen[key] = true
				f.Places = append(f.Places, p)
			}
		}
	}
	slices.Sort(f.CWE)
	f.Copies = len(f.Places)
	return f
}

func appendNew(list, more []string) []string {
	for _, s := range more {
		if !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}
