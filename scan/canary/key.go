package canary

import (
	"slices"

	"secrev/decide"
	"secrev/scan/osv"
)

// An Entry of the answer key is a planted flaw, or a safe look-alike.
type Entry struct {
	// What says in a few words what is there.
	What string
	Safe bool
	// Spans has more than one for a flaw that runs through several files.
	Spans []Span
	// Past is set for what the newest tree lacks: a replaced file, or a message.
	Past bool
	// CWE lists the names that are right for the flaw, the best first.
	CWE      []string
	Severity decide.Severity
	// The scanners in Blocks must block on it, and those in Lists report it at any
	// severity. A flaw with neither is one that only a reader can see.
	Blocks, Lists []string
	// Package is set for a release with known flaws.
	Package osv.Query
}

// A Span is the lines from Line to End of a file, or without a Path of a commit message.
type Span struct {
	Path      string
	Line, End int
}

// String gives the start of the span as path:line.
func (s Span) String() string {
	if s.Path == "" {
		return decide.Place{Within: "commit message", Line: s.Line}.String()
	}
	return decide.Place{Path: s.Path, Line: s.Line}.String()
}

func (s Span) holds(p decide.Place) bool {
	return p.Path == s.Path && s.Line <= p.Line && p.Line <= s.End
}

// For reports whether the entry is planted for a scanner.
func (e Entry) For(scanner string) bool {
	return slices.Contains(e.Blocks, scanner) || slices.Contains(e.Lists, scanner)
}

// Matches reports whether a finding, a scanner's or a model's, is about the
// entry: any advisory on its package, or else a finding in one of its spans that
// shares a CWE with it, if it has any. Rule ids and severities play no part.
func (e Entry) Matches(f decide.Finding) bool {
	if f.Kind == decide.Gap {
		return false
	}
	if name := e.Package.Package; name.Name != "" {
		return f.ID == osv.ID(name.Ecosystem, name.Name, f.Rule)
	}
	named := len(e.CWE) == 0 || slices.ContainsFunc(f.CWE, func(cwe string) bool { return slices.Contains(e.CWE, cwe) })
	return named && slices.ContainsFunc(e.Spans, func(s Span) bool { return slices.ContainsFunc(f.Places, s.holds) })
}
