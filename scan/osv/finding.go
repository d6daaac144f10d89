package osv

import (
	"cmp"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan"
)

// RuleMalicious is the rule of a package that was published to do harm. Any
// other finding's rule is its advisory's id.
const RuleMalicious = "malicious-package"

// ID returns the id of the finding for an advisory, by its canonical id, in a
// package. It has no version, so a suppression outlives an upgrade that fixes nothing.
func ID(ecosystem, name, advisory string) string {
	return decide.ID(decide.Dependency, ecosystem, Name{ecosystem, name}.Normal().Name, advisory)
}

// QueryFor returns the question that a package asks.
func QueryFor(p scan.Package) Query { return Query{Name{p.Ecosystem, p.Name}, p.Version} }

// Findings returns one finding for each flaw among records, which the caller
// knows to affect p. Each has one place, with a line and an excerpt. order may be nil.
//
// A record needs only its ID. To name a fix, and so to block below critical, it
// needs an Affected for p with a Fixed event above p's version.
func Findings(scanner string, p scan.Package, records []Record, order Order) []decide.Finding {
	var findings []decide.Finding
	for _, flaw := range flaws(records) {
		f := finding(p, flaw, order)
		f.Scanners = []string{scanner}
		findings = append(findings, f)
	}
	slices.SortFunc(findings, decide.Compare)
	return findings
}

func (r Record) names() []string { return append([]string{r.ID}, r.Aliases...) }

// flaws groups the records in force by their aliases, GitHub's first in each group.
func flaws(records []Record) [][]Record {
	var groups [][]Record
	for _, r := range records {
		if !r.Withdrawn.IsZero() {
			continue
		}
		joined, names := []Record{r}, r.names()
		groups = slices.DeleteFunc(groups, func(group []Record) bool {
			same := slices.ContainsFunc(group, func(other Record) bool {
				return slices.ContainsFunc(names, func(id string) bool { return id == other.ID || slices.Contains(other.Aliases, id) })
			})
			if same {
				joined = append(joined, group...)
			}
			return same
		})
		decide.Sort(joined, func(a, b Record) int {
			return cmp.Or(decide.TrueFirst(fromGitHub(a.ID), fromGitHub(b.ID)), cmp.Compare(a.ID, b.ID))
		})
		groups = append(groups, joined)
	}
	return groups
}

func fromGitHub(id string) bool { return strings.HasPrefix(id, "GHSA-") }

// canonical is a flaw's GHSA id if it has one, because npm audit knows no other.
func canonical(lead Record, ids []string) string {
	if i := slices.IndexFunc(ids, fromGitHub); i >= 0 && !fromGitHub(lead.ID) {
		return ids[i]
	}
	return lead.ID
}

func finding(p scan.Package, flaw []Record, order Order) decide.Finding {
	q := QueryFor(p)
	v := viewOf(q.Package, flaw)
	advisory, fixed := canonical(flaw[0], v.ids), fix(q, flaw, order)
	installed := p.Name + " " + p.Version
	f := decide.Finding{
		ID: ID(p.Ecosystem, p.Name, advisory), Kind: decide.Dependency, Rule: advisory, Evidence: decide.Oracle, CWE: v.cwe(),
		Title: p.Name + ": " + summary(flaw), Places: []decide.Place{{Line: p.Line, Excerpt: installed}},
	}
	severity, basis := v.rate()
	notes := append(standing(p), basis)
	switch {
	case v.malicious():
		f.Rule, f.Title, severity, notes = RuleMalicious, p.Name+" is a malicious package", decide.Critical, standing(p)
		f.Advice = "Remove " + installed + ", and replace the credentials of every machine that installed it."
	case fixed == "":
		f.Advice = "No version fixes it yet: replace " + p.Name + ", or check that you do not use the flawed part."
		notes = append(notes, "no fix")
	case p.Scope == "transitive":
		f.Advice = "Upgrade " + p.Name + " to " + fixed + " or later, or upgrade the package that needs it."
	default:
		f.Advice = "Upgrade " + p.Name + " to " + fixed + " or later."
	}
	if f.Severity = severity; severity == decide.High && (p.Development || fixed == "") {
		f.Severity, notes = decide.Medium, append(notes, "lowered from high")
	}
	if others := slices.DeleteFunc(v.ids, func(id string) bool { return id == f.Rule }); len(others) > 0 {
		notes = append(notes, "known as "+strings.Join(others[:min(len(others), 4)], ", "))
	}
	f.Note = strings.Join(notes, "; ")
	f.Advice += " See https://osv.dev/" + flaw[0].ID
	return f
}

func summary(flaw []Record) string {
	for _, r := range flaw {
		if words := strings.Fields(r.Summary); len(words) > 0 {
			return strings.Join(words[:min(len(words), 30)], " ")
		}
	}
	return "a known vulnerability"
}

// standing says how the project comes to have a package.
func standing(p scan.Package) []string {
	var notes []string
	if p.Scope != "" {
		notes = append(notes, p.Scope+" dependency")
	}
	if p.Development {
		notes = append(notes, "development only")
	}
	if p.Alias != "" {
		notes = append(notes, "installed as "+p.Alias)
	}
	return notes
}
