package deep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan/model"
	"secrev/scan/proof"
)

// report says what became of each file. Those that one cause hit all together
// get no outcome, and so fall under the report's Failure: one gap.
func (r *Review) report(ctx context.Context, jobs []*job, scanned []decide.Finding, failure error) decide.Report {
	report := decide.Report{Scanner: Scanner}
	var units []*unit
	for _, j := range jobs {
		units = append(units, j.units...)
	}
	covers, common := r.commonCause(units)
	if err := errors.Join(failure, common); err != nil {
		report.Failure = err.Error()
	}
	for _, j := range jobs {
		report.Outcomes = append(report.Outcomes, j.unread...)
		inside := map[string]bool{}
		for _, u := range j.units {
			inside[u.Name] = true
		}
		for _, u := range j.units {
			if !covers(u) {
				report.Outcomes = append(report.Outcomes, j.outcome(u))
			}
			for _, c := range u.candidates {
				report.Findings = append(report.Findings, j.finding(ctx, u, c, inside))
			}
		}
	}
	report.Findings = yield(report.Findings, scanned)
	return report
}

func (r *Review) defers(u *unit) bool { return r.Defer && u.starved() }

// commonCause returns what halted the review, or else what befell every file
// that it worked on, and says which units that covers.
func (r *Review) commonCause(units []*unit) (covers func(*unit) bool, cause error) {
	failed := func(u *unit) bool { return u.err != nil && !r.defers(u) }
	var first halt
	for _, u := range units {
		if h := (halt{}); failed(u) && errors.As(u.err, &h) && (first.error == nil || errors.Is(first, ErrBudget)) {
			first = h
		}
	}
	if first.error != nil {
		return func(u *unit) bool { return failed(u) && (errors.As(u.err, new(halt)) || sameCause(u.err, first)) }, first
	}
	worked := slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return !u.worked || r.defers(u) })
	if len(worked) > 1 && !slices.ContainsFunc(worked, func(u *unit) bool { return !failed(u) || !sameCause(u.err, worked[0].err) }) {
		return failed, worked[0].err
	}
	return func(*unit) bool { return false }, nil
}

// sameCause compares what two errors say before their details, which may hold a request's id.
func sameCause(a, b error) bool {
	head := func(err error) string {
		text, _, _ := strings.Cut(err.Error(), ": ")
		if failure := new(model.Error); errors.As(err, &failure) {
			text += string(failure.Fault)
		}
		return text
	}
	return head(a) == head(b)
}

func (j *job) outcome(u *unit) decide.Outcome {
	o := decide.Outcome{Item: itemOf(u.Item), Bucket: decide.Checked, Cached: !u.worked, Commit: j.commit}
	switch {
	case j.defers(u):
		o.Bucket, o.Detail = decide.Deferred, u.err.Error()
	case u.err != nil:
		o.Bucket, o.Detail = decide.Failed, j.tree.Redact(u.err.Error())
	case u.Hidden > 0:
		o.Bucket, o.Detail = decide.Partial, fmt.Sprintf("%d whole lines were hidden as secrets", u.Hidden)
	}
	return o
}

// finding returns a candidate as it stands, at the place nearest to its sink
// that lies inside the population.
func (j *job) finding(ctx context.Context, u *unit, c *candidate, inside map[string]bool) decide.Finding {
	v := j.standing(ctx, c)
	f := v.Finding
	at := f.First()
	if !inside[at.Path] {
		if at.Line > 0 {
			annotate(&f, "its sink is at "+at.String())
		}
		at = decide.Place{Path: u.Name}
		if i := slices.IndexFunc(v.Route, func(s proof.Span) bool { return inside[s.Path] }); i >= 0 {
			at = decide.Place{Path: v.Route[i].Path, Line: v.Route[i].Line}
		}
	}
	if v.Opinion != "" {
		annotate(&f, v.Opinion)
	}
	at.Path, at.Commit, at.Preexisting = j.tree.Named(at.Path).Item.Path, j.commit, j.change.had(v.Route, v.lost())
	f.Places = []decide.Place{at}
	return f
}

// yield keeps a weak finding from speaking for another with its id, as it would
// if only it were introduced. One that cannot block counts as old if a scanner's
// or a blocking one is, and a rebutted one gives way to any that is not.
func yield(findings, scanned []decide.Finding) []decide.Finding {
	blocks := func(f decide.Finding) bool { return f.Status == decide.Confirmed && f.Severity.Serious() }
	old, open := map[string]bool{}, map[string]bool{}
	for _, f := range scanned {
		old[f.ID] = old[f.ID] || f.First().Preexisting
	}
	for _, f := range findings {
		old[f.ID], open[f.ID] = old[f.ID] || blocks(f) && f.First().Preexisting, open[f.ID] || f.Status != decide.Rebutted
	}
	for _, f := range findings {
		if !blocks(f) && old[f.ID] {
			f.Places[0].Preexisting = true
		}
	}
	return slices.DeleteFunc(findings, func(f decide.Finding) bool { return f.Status == decide.Rebutted && open[f.ID] })
}
