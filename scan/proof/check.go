package proof

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/mirror"
)

// Scanner is the name under which a review is counted.
const Scanner = "agent"

// Check returns a review as a scanner's plan and report, on the files as they
// are at the snapshot's end. The list of what was read is the denominator, and
// git says which of those files exist. All text passes through redact.
func (r *Review) Check(ctx context.Context, snapshot *mirror.Snapshot, policy decide.Policy, redact func(string) string) (decide.Plan, decide.Report) {
	plan, report := decide.Plan{Scanner: Scanner, Required: true}, decide.Report{Scanner: Scanner}
	items, err := snapshot.Tip(ctx)
	if err != nil {
		report.Failure = err.Error()
	}
	code := newCode(snapshot, items)
	read := map[string]bool{}
	for _, name := range r.Read {
		read[cleanPath(name)] = true
	}
	for _, claim := range r.Findings {
		if f := claim.judge(ctx, code, redact); !policy.Excludes(f.First().Path) {
			report.Findings = append(report.Findings, f)
		}
	}
	// A quote that is found shows that its file was read.
	maps.Copy(read, code.quoted)
	for name := range read {
		item, exists := code.items[name]
		outcome := decide.Outcome{Item: decide.Item{Path: name, Object: item.Object}, Bucket: decide.Checked}
		if item.Kind == mirror.Opaque {
			outcome.Bucket = decide.Opaque
		}
		if err := code.failures[name]; err != nil {
			outcome.Bucket, outcome.Detail = decide.Failed, err.Error()
		}
		report.Outcomes = append(report.Outcomes, outcome)
		if exists {
			plan.Expected = append(plan.Expected, outcome.Item)
		}
	}
	// A file that we could not read may hold the proof of a flaw, so it is a gap even if it is not listed.
	for name, err := range code.failures {
		if item := (decide.Item{Path: name, Object: code.items[name].Object}); !read[name] {
			plan.Expected = append(plan.Expected, item)
			report.Outcomes = append(report.Outcomes, decide.Outcome{Item: item, Bucket: decide.Failed, Detail: err.Error()})
		}
	}
	return plan, report
}

// judge returns the claim as a finding, with the status that its quotes earn.
func (c Claim) judge(ctx context.Context, code *code, redact func(string) string) decide.Finding {
	say := func(text string) string { return clip(redact(squeeze(text))) }
	sink, sinkFlaw := code.find(ctx, "sink", c.Sink)
	source, sourceFlaw := code.find(ctx, "source", c.Source)
	f := decide.Finding{
		Kind: decide.Code, Scanners: []string{Scanner}, Rule: c.CWE, Title: say(c.Title), Severity: c.Severity,
		CWE: []string{c.CWE}, Evidence: decide.Model, Status: c.Status, Advice: say(c.Fix),
	}
	var flaws, notes []string
	switch c.Status {
	case decide.Confirmed:
		flaws = []string{sourceFlaw, sinkFlaw}
		notes = []string{"from " + source.String(), say(c.Input), say(c.Consequence)}
	case decide.Rebutted:
		guard, flaw := code.find(ctx, "guard", c.Guard)
		flaws, notes = []string{flaw}, []string{"guarded at " + guard.String()}
	case decide.Undecided:
		notes = []string{say(c.Consequence)}
	}
	if flaw := join(flaws); flaw != "" {
		f.Status, notes = decide.Undecided, []string{"given as " + string(c.Status) + ", but " + flaw}
	}
	f.Note = redact(join(notes))

	// The id comes from the code itself, which two reviews share, and not from
	// how much of it the model chose to quote.
	sink.Excerpt = redact(sink.Excerpt)
	f.ID = decide.CodeID(c.CWE, sink.Excerpt)
	if sinkFlaw != "" {
		f.ID = decide.ID(decide.Code, c.CWE, f.Title, say(c.Sink.Quote))
		sink.Path = cmp.Or(sink.Path, source.Path)
	}
	sink.Excerpt = clip(sink.Excerpt)
	f.Places = []decide.Place{sink}
	return f
}

func join(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "; ")
}

func clip(text string) string {
	const most = 300
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}
