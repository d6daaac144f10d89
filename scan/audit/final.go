package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"secrev/decide"
)

// conclude assembles the final record. No model is asked.
func (j *job) conclude(context.Context) (Record, error) {
	r := Record{
		Verdict: Advisory, Scope: j.Scope, Subject: j.Name, Scanned: string(j.scanrec.Verdict) + " " + decide.Denominator(j.scanrec.Coverage), Read: j.adr.Read,
		Findings: []Outcome{}, WorkItems: []WorkItem{}, Request: Request{Approver: j.Approver, Questions: []Question{}},
	}
	for _, w := range []work{j.secrec.work, j.findings.work, j.register.work, j.prosecution.work, j.defence.work} {
		r.Read, r.NoSandbox = r.Read.and(w.Read), cmp.Or(r.NoSandbox, w.NoSandbox)
	}
	r.Paths, r.Unread, r.Invariants = j.adr.Paths, j.unread(j.adr.Paths, r.Read), j.invariants()
	for _, e := range j.register.Entries {
		o := j.outcome(e)
		if r.Findings = append(r.Findings, o); o.Status == decide.Confirmed {
			r.WorkItems = append(r.WorkItems, o.workItem())
		}
		if o.needsDecision() {
			r.Request.Questions = append(r.Request.Questions, o.question())
		}
	}
	return r, nil
}

func (j *job) invariants() Invariants {
	n := Invariants{Stated: len(j.adr.Invariants), NoCheck: len(j.adr.Invariants) - len(j.findings.Checks), Failed: []string{}}
	for _, c := range j.findings.Checks {
		switch {
		case c.Run == nil:
			n.NotRun++
		case c.Run.Exit == 0:
			n.Passed++
		default:
			n.Failed = append(n.Failed, c.Invariant)
		}
	}
	return n
}

func (r Reading) and(other Reading) Reading {
	union := func(a, b []string) []string {
		return append([]string{}, slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))...)
	}
	r.Whole = union(r.Whole, other.Whole)
	r.Partly = slices.DeleteFunc(union(r.Partly, other.Partly), func(name string) bool { return slices.Contains(r.Whole, name) })
	return r
}

func (j *job) outcome(e Entry) Outcome {
	o := Outcome{Entry: e, Status: decide.Undecided, Why: "it did not go to court"}
	if i := slices.Index(j.register.Court, e.ID); i >= 0 {
		o.Prosecution, o.Defence = &j.prosecution.Cases[i], &j.defence.Cases[i]
		o.Status, o.Why = rule(e, *o.Prosecution, *o.Defence)
	}
	for _, r := range e.Reports {
		for _, at := range r.Places {
			o.Sensitive = cmp.Or(o.Sensitive, j.Sensitive.of(at.Path))
		}
	}
	o.ApproverRequired = o.Sensitive != ""
	return o
}

// needsDecision passes over only what is off the sensitive paths, and is rebutted, doubtful or mild and untried.
func (o Outcome) needsDecision() bool {
	serious := slices.ContainsFunc(o.Reports, func(r Report) bool { return r.Severity.Serious() && !r.doubtful() })
	return o.ApproverRequired || o.Status != decide.Rebutted && (o.Prosecution != nil || serious)
}

func (o Outcome) isSecret() bool { return strings.HasPrefix(o.ID, string(decide.Secret)) }

func (o Outcome) workItem() WorkItem {
	lead := o.Lead()
	item := WorkItem{Kind: "bug-fix", Finding: o.ID, Title: lead.Title, Place: lead.Place()}
	for _, r := range o.Reports {
		item.Fix = cmp.Or(item.Fix, r.Fix)
	}
	switch {
	case o.isSecret():
		item.DoneWhen = "the secret is revoked, and taken out of the code"
	case lead.Rule != "":
		item.DoneWhen = "the rule no longer fires here"
	case lead.Reproduction.holds() || o.Prosecution.Reproduction.holds():
		item.DoneWhen = "the reproduction no longer shows the flaw, and has become a test"
	default:
		item.DoneWhen = "a test that follows the prosecution's steps fails before the change, and passes after it"
	}
	item.DoneWhen += "; someone other than its author has reviewed the change"
	return item
}

func (o Outcome) question() Question {
	lead := o.Lead()
	q := Question{
		Finding: o.ID, Question: "Is this a flaw that must be mended?",
		Options: []Option{
			{"confirm", "a bug fix, with its own test and review", o.evidenceFor()},
			{"reject", fmt.Sprintf("no work now; if it is real, a %s flaw stays, rated %d of 5 for reachability and %d for impact", lead.Severity, o.Reachability, o.Impact), o.evidenceAgainst()},
		},
		Irreversible: "neither answer: the audit changed nothing, and a decision can be replaced; what an attacker does while a real flaw stays cannot be undone",
	}
	if o.isSecret() {
		q.Irreversible = "the secret's exposure, which no change to the code undoes, and its revocation"
	}
	switch {
	case o.Status == decide.Confirmed:
		q.Recommendation = "confirm, once you have read the prosecution's steps"
	case o.Status == decide.Rebutted:
		q.Recommendation = "reject, once you have read the guard"
	case o.Evidence != decide.Oracle || o.Defence != nil && o.Defence.Basis == Evidenced:
		q.Recommendation = "neither until you have read the cited lines: " + o.Why
	case lead.Rule != "":
		q.Recommendation = "confirm, unless you know why the rule is wrong here"
	default:
		q.Recommendation = "confirm, if the reproduction and its output show the flaw that is claimed"
	}
	return q
}

func (o Outcome) evidenceFor() string {
	text := "a model's judgment, with " + o.Lead().Confidence + " confidence"
	switch lead := o.Lead(); {
	case lead.Rule != "":
		text = "a scanner's rule fired"
	case lead.Reproduction.holds():
		text = "the engine ran a model's command: " + lead.Reproduction.Why + "; that the result is a flaw is the model's word"
	case lead.Flaw != "":
		text = "a model's judgment, and " + lead.Flaw
	}
	if p := o.Prosecution; p != nil && len(p.Unproven) == 0 {
		text += "; the prosecution cited " + decide.Plural(len(p.Steps), "step") + ", all found in the code"
	} else if p != nil {
		text += "; the prosecution's case is not made (" + strings.Join(p.Unproven, "; ") + ")"
	}
	return text
}

func (o Outcome) evidenceAgainst() string {
	switch d := o.Defence; {
	case d == nil:
		return "none: no defence was heard"
	case d.Basis != Evidenced:
		return "none, as the defence " + d.Basis.verb()
	case d.Reproduction.holds():
		return "the defence cited " + decide.Plural(len(d.Guards), "guard") + ", found in the code, and the engine ran its command: " + d.Reproduction.Why
	default:
		return "the defence cited " + decide.Plural(len(d.Guards), "guard") + ", found in the code"
	}
}
