package deep

import (
	"context"
	"errors"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan/proof"
)

// maxWordings is the most claims that one candidate holds. More make another candidate.
const maxWordings = 4

// A candidate is what the passes said of one flaw at one sink, and what became of it.
type candidate struct {
	// Key names it among the leads, and lead is what earlier reviews made of it.
	Key  string `json:"key"`
	lead *lead
	// Claims may differ in their source: a guard on one route kills no other.
	Claims  []proof.Claim `json:"claims"`
	Verdict *verdict      `json:"verdict,omitempty"`
}

// detect puts a batch through every pass, and remembers the files for which all answered.
func (j *job) detect(ctx context.Context, b batch) {
	for _, pieces := range b.requests() {
		for _, pass := range passes {
			j.ask(ctx, pieces, pass)
		}
	}
	var detected []*unit
	for _, u := range b {
		slices.SortStableFunc(u.candidates, func(a, b *candidate) int { return decide.TrueFirst(a.serious(), b.serious()) })
		if u.worked, u.detected = true, u.err == nil; u.detected {
			detected = append(detected, u)
		}
	}
	j.remember(ctx, detected...)
	j.advance(Detect, len(detected), 0)
}

// ask has one pass read pieces, in halves if they are too large. It returns
// false if they are too large however small, so that no more halves are tried.
func (j *job) ask(ctx context.Context, pieces []piece, pass string) (fits bool) {
	var claims []proof.Claim
	t := j.detection(pieces, pass)
	hadFindings := false
	t.Accept = func(answer string, _ bool) (err error) {
		if claims, err = claimsIn(answer); err == nil && len(claims) == 0 && hadFindings {
			return errors.New("it dropped its findings instead of mending them")
		}
		hadFindings = strings.Contains(answer, `"title"`)
		return err
	}
	err := j.caller.Converse(ctx, t)
	if halves := halve(pieces); isTooLarge(err) && halves != nil {
		if j.ask(ctx, halves[0], pass) || len(pieces) > 1 {
			return j.ask(ctx, halves[1], pass)
		}
		return false
	}
	for _, p := range pieces {
		p.unit.fail(err)
	}
	code := j.tree.Code()
	for _, claim := range claims {
		claim = unsettled(claim) // A detector's word settles nothing.
		ownerOf(claim, pieces).add(ctx, code, claim)
	}
	return !isTooLarge(err)
}

// ownerOf returns the unit that holds the claim's citation nearest to its sink, or else the first.
func ownerOf(claim proof.Claim, pieces []piece) *unit {
	for _, cited := range claim.Citations() {
		if i := slices.IndexFunc(pieces, func(p piece) bool { return p.Name == cited.File() }); i >= 0 {
			return pieces[i].unit
		}
	}
	return pieces[0].unit
}

// add merges a claim into the candidate that has its CWE and the line of its sink.
func (u *unit) add(ctx context.Context, code *proof.Code, claim proof.Claim) {
	same := func(a, b proof.Citation) bool { return samePlace(ctx, code, a, b) }
	for _, c := range u.candidates {
		if first := c.Claims[0]; first.CWE != claim.CWE || !same(first.Sink, claim.Sink) || claim.Sink.Path == "" && first.Title != claim.Title {
			continue
		}
		if i := slices.IndexFunc(c.Claims, func(other proof.Claim) bool { return same(other.Source, claim.Source) }); i >= 0 {
			c.Claims[i].Severity = worst(c.Claims[i].Severity, claim.Severity)
			return
		} else if len(c.Claims) < maxWordings {
			c.Claims = append(c.Claims, claim)
			return
		}
	}
	u.candidates = append(u.candidates, &candidate{Key: keyOf("lead", claim, u.key), Claims: []proof.Claim{claim}})
}

func samePlace(ctx context.Context, code *proof.Code, a, b proof.Citation) bool {
	line := lineOf(ctx, code, a)
	return a.File() == b.File() && line == lineOf(ctx, code, b) && (line > 0 || a == b)
}

func worst(a, b decide.Severity) decide.Severity {
	if decide.Compare(decide.Finding{Severity: b}, decide.Finding{Severity: a}) < 0 {
		return b
	}
	return a
}

func (c *candidate) serious() bool {
	return slices.ContainsFunc(c.Claims, func(claim proof.Claim) bool { return claim.Severity.Serious() })
}
