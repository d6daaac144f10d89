package deep

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"secrev/decide"
	"secrev/scan/proof"
)

// standing returns a candidate's verdict, in the light of an earlier proof. While
// the code of that proof is unchanged, only a rebuttal ends or lowers it.
func (j *job) standing(ctx context.Context, c *candidate) *verdict {
	v := c.Verdict
	if v == nil {
		v = j.judge(ctx, c, c.Claims[0])
		v.Finding.Note = "not yet verified"
	}
	if c.lead == nil || !c.lead.proven() || v.Finding.Status == decide.Rebutted {
		return v
	}
	code, was := j.tree.Code(), c.lead.Claims[0]
	judge := func(claim proof.Claim) *verdict { return j.judge(ctx, &candidate{Claims: c.lead.Claims}, claim) }
	old := judge(was)
	_, guarded := code.Find(ctx, c.lead.Guard)
	_, restored := code.Find(ctx, was.Guard)
	quoted := old.Finding.Status == decide.Confirmed
	unchanged := quoted && !guarded && !restored && slices.Contains(c.lead.Proven, j.surroundings(old.Route))
	switch {
	case v.Finding.Status != decide.Confirmed && unchanged:
		annotate(&old.Finding, "confirmed earlier, and its code is unchanged; this time: "+cmp.Or(v.Finding.Note, "undecided"))
		return old
	case v.Finding.Status != decide.Confirmed:
		old = judge(unsettled(was))
		old.Finding.Note = v.Finding.Note
		annotate(&old.Finding, "confirmed earlier, and no longer blocks: its code has changed, and it is neither proved nor rebutted")
		return old
	}
	// The id rests on the CWE and the sink, and must outlast a verifier's new wording.
	claim := v.Claim
	if samePlace(ctx, code, claim.Sink, was.Sink) {
		claim.CWE, claim.Sink = was.CWE, was.Sink
	} else if quoted {
		claim = was
		claim.Severity = v.Claim.Severity
	}
	if claim.Guard = cmp.Or(v.Claim.Guard, was.Guard); unchanged {
		claim.Severity = worst(claim.Severity, was.Severity)
	}
	again := judge(claim)
	if again.Finding.Status != decide.Confirmed {
		return v
	}
	if again.Opinion = v.Opinion; was.Severity.Serious() && !claim.Severity.Serious() {
		annotate(&again.Finding, fmt.Sprintf("it was %s before its code changed", was.Severity))
	}
	return again
}

func annotate(f *decide.Finding, text string) {
	if f.Note != "" {
		text = f.Note + "; " + text
	}
	f.Note = text
}
