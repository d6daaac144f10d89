package decide

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A Problem is a policy entry that has no effect.
type Problem struct {
	// Entry is the id of a suppression, or the glob of an exclusion.
	Entry  string `json:"entry"`
	Reason string `json:"reason"`
}

// judge sets Suppression and Blocking on merged findings, sorts them, and
// returns the entries that are faulty. It adds those that match nothing if
// the findings are all that there are.
func (p Policy) judge(findings []Finding, today time.Time, whole bool) []Problem {
	byID := make(map[string]*Finding, len(findings))
	for i := range findings {
		findings[i].Suppression = nil
		byID[findings[i].ID] = &findings[i]
	}
	problems := []Problem{}
	for _, s := range sortedCopy(p.Suppressions, compareSuppressions) {
		f := byID[s.ID]
		switch flaw := s.Flaw(today); {
		case flaw != "":
			problems = append(problems, Problem{s.ID, flaw})
		case f == nil && whole:
			problems = append(problems, Problem{s.ID, "is unused: nothing found has this id"})
		case f == nil:
		case s.Places > 0 && f.Copies > s.Places:
			problems = append(problems, Problem{s.ID, fmt.Sprintf("allows %s, and the finding has %d", Plural(s.Places, "place"), f.Copies)})
		default:
			f.Suppression = &s
		}
	}
	for _, e := range sortedCopy(p.Exclude, compareExclusions) {
		if flaw := e.flaw(); flaw != "" {
			problems = append(problems, Problem{e.Path, flaw})
		}
	}
	for i := range findings {
		f := &findings[i]
		f.Blocking = f.canBlock() && !f.Preexisting && f.Suppression == nil
	}
	slices.SortFunc(findings, Compare)
	return problems
}

func compareSuppressions(a, b Suppression) int {
	return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Justification, b.Justification),
		cmp.Compare(a.Expires, b.Expires), cmp.Compare(a.Places, b.Places))
}

func compareExclusions(a, b Exclusion) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Justification, b.Justification))
}

// exclusions returns the entries in force.
func (p Policy) exclusions() []Exclusion {
	valid := slices.DeleteFunc(append([]Exclusion{}, p.Exclude...), func(e Exclusion) bool { return e.flaw() != "" })
	Sort(valid, compareExclusions)
	return valid
}

// Review judges stored findings again, under today's policy. It drops those
// that lie wholly in excluded paths; a skip marker hides nothing already known.
func (p Policy) Review(stored []Finding, today time.Time) []Finding {
	p.Skip = false
	findings := slices.DeleteFunc(slices.Clone(stored), func(f Finding) bool {
		return f.Kind != OptOut && f.Rule != RulePolicy && len(f.Places) > 0 &&
			!slices.ContainsFunc(f.Places, func(at Place) bool { return !p.Excludes(at.Path) })
	})
	p.judge(findings, today, false)
	return findings
}
