package canary_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/scan"
	"secrev/scan/canary"
	"secrev/scan/tools"
)

func TestMain(m *testing.M) {
	tools.Main()
	gittest.Main(m)
}

var (
	check = gittest.Check
	same  = gittest.Same
	none  = []string{}
)

func gateOf(scanners ...scan.Scanner) scan.Gate { return scan.Gate{Scanners: scanners} }

func run(t *testing.T, gate scan.Gate) canary.Report {
	t.Helper()
	r, err := canary.Run(t.Context(), gate)
	check(t, err)
	return r
}

// entries returns those of the key for which keep is true.
func entries(t *testing.T, keep func(canary.Entry) bool) []canary.Entry {
	t.Helper()
	key, err := canary.Key()
	check(t, err)
	return slices.DeleteFunc(key, func(e canary.Entry) bool { return !keep(e) })
}

func plantedFor(t *testing.T, scanner string) []canary.Entry {
	t.Helper()
	return entries(t, func(e canary.Entry) bool { return e.For(scanner) })
}

// faultsFor returns "SCANNER VERB WHAT (PLACE)." for each of the entries.
func faultsFor(scanner, verb string, planted ...canary.Entry) (faults []string) {
	for _, e := range planted {
		faults = append(faults, fmt.Sprintf("%s %s %s (%s).", scanner, verb, e.What, e.Spans[0]))
	}
	return faults
}

// An edit changes what a scanner returns.
type edit func([]scan.Outcome) ([]scan.Outcome, error)

func eachOutcome(change func(*scan.Outcome)) edit {
	return func(outcomes []scan.Outcome) ([]scan.Outcome, error) {
		for i := range outcomes {
			change(&outcomes[i])
		}
		return outcomes, nil
	}
}

func eachFinding(change func(*decide.Finding)) edit {
	return eachOutcome(func(o *scan.Outcome) {
		o.Findings = slices.Clone(o.Findings)
		for i := range o.Findings {
			change(&o.Findings[i])
		}
	})
}

// blind reads everything, and finds nothing.
var blind = eachOutcome(func(o *scan.Outcome) { o.Findings = nil })

// edited wraps a scanner, and keeps whether it reads history.
func edited(s scan.Scanner, e edit) scan.Scanner {
	if scan.ReadsHistory(s) {
		return editedSecrets{wrapped: editedScanner{s, e}}
	}
	return editedScanner{s, e}
}

type editedScanner struct {
	scan.Scanner
	edit edit
}

func (s editedScanner) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	outcomes, err := s.Scanner.Scan(ctx, job)
	if err != nil {
		return outcomes, err
	}
	return s.edit(outcomes)
}

type editedSecrets struct {
	scan.Secrets
	wrapped editedScanner
}

func (s editedSecrets) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	return s.wrapped.Scan(ctx, job)
}
