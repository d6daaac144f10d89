package tools

import (
	"cmp"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan"
)

// A flaw is one thing that is wrong with infrastructure, however many of a tool's rules see it.
type flaw struct {
	// name is part of a finding's id, and must never change.
	name     string
	severity decide.Severity
	cwe      string
	title    string
	fix      string
	// rules is a list with spaces between. The first that fails names the finding.
	rules string
}

// rank is a rule's position among the flaw's, or -1.
func (w flaw) rank(rule string) int { return slices.Index(strings.Fields(w.rules), rule) }

func flawOf(table []flaw, rule string) (flaw, bool) {
	if i := slices.IndexFunc(table, func(w flaw) bool { return w.rank(rule) >= 0 }); i >= 0 {
		return table[i], true
	}
	return flaw{}, false
}

// A resource is what a flaw is found in.
type resource struct {
	line int
	// address is shown in place of the line's text, which may hold a password
	// that no rule knows as one.
	address string
	// identity tells it from every other resource, and holds no line or file name.
	identity []string
	// condition, if set, names the probe that checkov reports on only if the resource is created.
	condition string
}

func (w flaw) id(r resource) string {
	return decide.ID(decide.Infrastructure, append([]string{w.name}, r.identity...)...)
}

// reportFlaw adds a finding. With an excuse, one that would block is listed,
// and one that would be listed is left out.
func (f *file) reportFlaw(w flaw, rule string, r resource, excuse string) {
	if excuse != "" && !w.severity.Serious() {
		return
	}
	finding := decide.Finding{
		ID: w.id(r), Kind: decide.Infrastructure, Rule: rule, Title: w.title, Severity: w.severity, Advice: w.fix, Note: excuse,
		CWE:    []string{cmp.Or(w.cwe, "CWE-693")},
		Places: []decide.Place{{Line: r.line, Excerpt: shorten(scan.Redact(f.survey().Hide(r.address)), 160)}},
	}
	if excuse != "" {
		finding.Severity = decide.Medium
	}
	f.findings = append(f.findings, finding)
}

// markUnparsed makes a file a gap, unless nothing in it could have blocked.
func (f *file) markUnparsed(detail, excuse string) {
	if excuse != "" {
		f.mark(decide.Partial, detail+"; it is "+excuse)
	} else {
		f.mark(decide.Unparsed, detail)
	}
}
