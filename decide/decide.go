package decide

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A Verdict is the gate's answer.
type Verdict string

// Empty is for a change in which git says there is nothing to read.
const (
	Pass       Verdict = "PASS"
	Empty      Verdict = "EMPTY"
	Block      Verdict = "BLOCK"
	Incomplete Verdict = "INCOMPLETE"
)

// ExitUsage is the exit code for wrong usage or settings.
const ExitUsage = 2

// ExitCode returns the code that every command ends with for this verdict.
func (v Verdict) ExitCode() int {
	switch v {
	case Pass, Empty:
		return 0
	case Block:
		return 1
	}
	return 3
}

// Input is everything that a verdict depends on.
type Input struct {
	// Scope says in words what was scanned.
	Scope string
	// Change is set when the population is a difference, which may be empty.
	Change  bool
	Plans   []Plan
	Reports []Report
	// Gaps are the parts of the population that could not be listed.
	Gaps []Finding
	// Unclaimed counts, by kind, the files that only secrets reads.
	Unclaimed map[string]int
	// Copies gives, by id, the most places that a finding holds at one time,
	// where that is not simply the number reported.
	Copies map[string]int
	Policy Policy
	Today  time.Time
}

// A Result is a verdict with all that it rests on.
type Result struct {
	Verdict   Verdict
	Scope     string
	Coverage  []Coverage
	Partial   []Shortfall
	Unclaimed map[string]int
	// Findings has the gaps too, in the order of Compare.
	Findings []Finding
	Policy   PolicyReport
}

// A PolicyReport says which policy a result was judged under.
type PolicyReport struct {
	File     string      `json:"file"`
	Shadows  []string    `json:"shadows"`
	Skip     bool        `json:"skip"`
	Exclude  []Exclusion `json:"exclude"`
	Problems []Problem   `json:"problems"`
}

// Decide gives the verdict.
func Decide(in Input) Result {
	tallies := map[string]*tally{}
	of := func(scanner string) *tally {
		if tallies[scanner] == nil {
			tallies[scanner] = &tally{scanner: scanner}
		}
		return tallies[scanner]
	}
	for _, p := range in.Plans {
		of(p.Scanner).addPlan(p)
	}
	for _, r := range in.Reports {
		of(r.Scanner).addReport(r)
	}

	r := Result{Scope: in.Scope, Unclaimed: in.Unclaimed}
	findings := slices.Concat(in.Gaps, in.Policy.Gaps())
	for _, scanner := range slices.SortedFunc(maps.Keys(tallies), secretsFirst) {
		coverage, gaps := tallies[scanner].settle(in.Policy)
		r.Coverage, r.Partial = append(r.Coverage, coverage), append(r.Partial, tallies[scanner].shortfalls(in.Policy)...)
		findings = slices.Concat(findings, gaps, tallies[scanner].findings)
	}
	r.Findings = Merge(findings)
	for i, f := range r.Findings {
		if n, counted := in.Copies[f.ID]; counted {
			r.Findings[i].Copies = n
		}
	}
	r.Policy = PolicyReport{
		File: in.Policy.Source, Shadows: append([]string{}, in.Policy.Shadows...), Skip: in.Policy.Skip,
		Exclude: in.Policy.exclusions(), Problems: in.Policy.judge(r.Findings, in.Today, !in.Change),
	}
	r.Verdict = Standing(Examined(r.Coverage, in.Change), r.Findings)
	return r
}

// secretsFirst orders scanners by name, after the one whose denominator is everything.
func secretsFirst(a, b string) int {
	return cmp.Or(TrueFirst(a == "secrets", b == "secrets"), cmp.Compare(a, b))
}

// Examined is the verdict that coverage alone allows, before any finding or gap.
func Examined(coverage []Coverage, change bool) Verdict {
	var all Coverage
	for _, c := range coverage {
		all.Add(c)
	}
	sum := 0
	for _, n := range all.Counts {
		sum += n
	}
	switch {
	case len(coverage) == 0 || sum != all.Expected:
		return Incomplete
	case all.Count(Checked)+all.Count(Partial) > 0:
		return Pass
	case change && all.Count(Excluded)+all.Count(Opaque) == all.Expected:
		return Empty
	}
	return Incomplete
}

// Standing returns the verdict on something whose coverage allows at best the
// given one, while these judged findings are open.
func Standing(best Verdict, open []Finding) Verdict {
	switch {
	case slices.ContainsFunc(open, func(f Finding) bool { return f.Blocking }):
		return Block
	case slices.ContainsFunc(open, Finding.OpenGap):
		return Incomplete
	}
	return best
}

// StopsGit reports whether a hook should refuse. An optional scanner's gaps
// leave the verdict INCOMPLETE but let git go on, as its absence would. So does
// a change whose only item is a suppressed gap, which nothing else could mend.
func (r Result) StopsGit(required []string) bool {
	needed := func(scanner string) bool { return scanner == Gate || slices.Contains(required, scanner) }
	return len(r.Coverage) == 0 || slices.ContainsFunc(r.Findings, func(f Finding) bool {
		return f.Blocking || f.OpenGap() && slices.ContainsFunc(f.Scanners, needed)
	})
}

// Worst returns the verdict on several things together. None at all is INCOMPLETE.
func Worst(verdicts []Verdict) Verdict {
	for _, v := range []Verdict{Block, Incomplete, Pass, Empty} {
		if slices.Contains(verdicts, v) {
			return v
		}
	}
	return Incomplete
}

// Counts sorts findings into classes that do not overlap.
type Counts struct {
	Blocking    int `json:"blocking"`
	Gaps        int `json:"gaps"`
	Listed      int `json:"listed"`
	Suppressed  int `json:"suppressed"`
	Preexisting int `json:"preexisting"`
}

// Count classes judged findings.
func Count(findings []Finding) Counts {
	var c Counts
	for _, f := range findings {
		switch {
		case f.Blocking:
			c.Blocking++
		case f.Suppression != nil:
			c.Suppressed++
		case f.Kind == Gap:
			c.Gaps++
		case f.Preexisting:
			c.Preexisting++
		default:
			c.Listed++
		}
	}
	return c
}
