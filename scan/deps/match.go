package deps

import (
	"cmp"
	"context"
	"errors"

	"secrev/decide"
	"secrev/scan"
	"secrev/scan/deps/local"
	"secrev/scan/osv"
)

// An answer is the records that affect one version, or why they are not known.
type answer struct {
	records []osv.Record
	err     error
}

// A refusal is one query's own failure, and no outage.
type refusal struct{ error }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

func redacted(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(scan.Redact(err.Error()))
}

// Match returns the findings of each package, as of now. Each has one place,
// with a line and an excerpt.
//
// After an error the lists still hold what was found, so that one package that
// OSV refuses need not hide the rest; but then an empty list proves nothing.
func (s *Scanner) Match(ctx context.Context, packages []scan.Package) ([][]decide.Finding, error) {
	findings, failures := s.match(ctx, packages, true)
	return findings, redacted(cmp.Or(failures...))
}

// match returns, for each package, its findings and its failure. It asks once for each version.
func (s *Scanner) match(ctx context.Context, packages []scan.Package, fresh bool) ([][]decide.Finding, []error) {
	var queries []osv.Query
	index := map[osv.Query]int{}
	for _, p := range packages {
		if _, asked := index[osv.QueryFor(p)]; !asked && matchable(p) {
			index[osv.QueryFor(p)], queries = len(queries), append(queries, osv.QueryFor(p))
		}
	}
	answers := s.lookup(ctx, queries, fresh)
	findings, failures := make([][]decide.Finding, len(packages)), make([]error, len(packages))
	made := map[scan.Package][]decide.Finding{}
	for i, p := range packages {
		if !matchable(p) {
			continue
		}
		a := answers[index[osv.QueryFor(p)]]
		if failures[i] = a.err; len(a.records) == 0 {
			continue
		}
		p.Line = 0
		if _, done := made[p]; !done {
			made[p] = osv.Findings(name, p, a.records, local.OrderOf(p.Ecosystem))
		}
		for _, f := range made[p] {
			f.Places = []decide.Place{{Line: packages[i].Line, Excerpt: f.First().Excerpt}}
			findings[i] = append(findings[i], f)
		}
	}
	return findings, failures
}

// matchable keeps out a package with no version, for which OSV would list every flaw that it ever had.
func matchable(p scan.Package) bool { return p.Version != "" }

func fromCopy(c *local.Copy) func(context.Context, []osv.Query, bool) []answer {
	return func(ctx context.Context, queries []osv.Query, _ bool) []answer {
		answers := make([]answer, len(queries))
		records, failures := c.Lookup(ctx, queries)
		for i, q := range queries {
			answers[i] = answer{records[i], failures[q.Package.Ecosystem]}
		}
		return answers
	}
}
