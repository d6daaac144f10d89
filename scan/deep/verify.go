package deep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"secrev/decide"
	"secrev/scan/model"
	"secrev/scan/proof"
)

// A verdict is a verifier's answer, as code judged it. Its paths are those that models see.
type verdict struct {
	proof.Judgment
	// Claim is the answer. The guard of a confirmed one is what a change took away.
	Claim proof.Claim `json:"claim"`
	// Cited gives, by name, the digest of each file that the verdict rests on.
	Cited map[string]string `json:"cited"`
	// Second is the model that checked it again, and Opinion what that one said.
	Second  string `json:"second,omitempty"`
	Opinion string `json:"opinion,omitempty"`
}

// lost returns the guard that, says a proof, a change took away.
func (v *verdict) lost() proof.Citation {
	if v.Finding.Status != decide.Confirmed {
		return proof.Citation{}
	}
	return v.Claim.Guard
}

// verifyAll judges each of a unit's candidates that has no verdict, and remembers it.
func (j *job) verifyAll(ctx context.Context, u *unit) {
	j.advance(Verify, 0, u.open())
	for _, c := range u.candidates {
		if c.Verdict == nil {
			var err error
			u.worked = true
			if c.Verdict, err = j.verify(ctx, Verify, j.Verifier, u, c); err != nil {
				u.fail(fmt.Errorf("while verifying, %w", err))
				continue
			}
			j.remember(ctx, u)
			j.advance(Verify, 1, 0)
		}
		if j.wantsSecond(c.Verdict) {
			j.recheck(ctx, u, c)
		}
	}
}

// open counts the candidates that have no verdict.
func (u *unit) open() (n int) {
	for _, c := range u.candidates {
		if c.Verdict == nil {
			n++
		}
	}
	return n
}

// verify holds a conversation on one candidate. A proof that fails can be
// mended once, and then the candidate is undecided.
func (j *job) verify(ctx context.Context, stage Stage, p model.Provider, u *unit, c *candidate) (*verdict, error) {
	for size := viewBytes; ; size /= 2 {
		var v *verdict
		t := j.verification(ctx, u, c, size)
		t.Stage, t.Provider = stage, p
		t.Accept = func(answer string, last bool) error {
			claims, err := claimsIn(answer)
			if err != nil {
				return err
			} else if len(claims) != 1 {
				return fmt.Errorf("it has %d findings, and must have one: the verdict on the candidate", len(claims))
			}
			if v = j.judge(ctx, c, claims[0]); v.Flaw != "" && !last {
				return errors.New(v.Flaw)
			}
			return nil
		}
		if err := j.caller.Converse(ctx, t); err == nil {
			return v, nil
		} else if !isTooLarge(err) || size <= viewBytes/8 {
			return nil, err
		}
	}
}

// judge checks a claim about a candidate. Unless it is a proof, the finding
// stays where the candidate put it, and as severe.
func (j *job) judge(ctx context.Context, c *candidate, claim proof.Claim) *verdict {
	judge := proof.Judge{Scanner: Scanner, Code: j.tree.Code(), Redact: j.tree.Redact, Strict: true}
	v := &verdict{Judgment: judge.Weigh(ctx, claim), Claim: claim, Cited: map[string]string{}}
	if v.Finding.Status != decide.Confirmed {
		asked := c.Claims[0]
		asked.Status, asked.Guard = decide.Undecided, claim.Guard
		placed := judge.Weigh(ctx, asked)
		placed.Finding.Status, placed.Finding.Note, placed.Flaw = v.Finding.Status, v.Finding.Note, v.Flaw
		v.Judgment = placed
	}
	for _, claim := range append(slices.Clip(c.Claims), claim) {
		for _, cited := range claim.Citations() {
			v.Cited[cited.File()] = j.digest(cited.File())
		}
	}
	return v
}

func (j *job) wantsSecond(v *verdict) bool {
	return j.Second != nil && v.Second != j.Second.Name() && v.Finding.Status == decide.Confirmed && v.Finding.Severity == decide.Critical
}

// recheck asks the second model, which is not told what the first one said.
// Only the finding's note can come of it, and a failure is tried again next time.
func (j *job) recheck(ctx context.Context, u *unit, c *candidate) {
	j.advance(Recheck, 0, 1)
	v, name := c.Verdict, j.Second.Name()
	second, err := j.verify(ctx, Recheck, j.Second, u, c)
	if err != nil {
		v.Second, v.Opinion = "", "not checked again: "+clip(j.tree.Redact(err.Error()))
		return
	}
	switch f := second.Finding; {
	case f.Status != decide.Confirmed:
		v.Opinion = fmt.Sprintf("%s disagrees: %s (%s)", name, f.Status, f.Note)
	case f.Severity != decide.Critical:
		v.Opinion = fmt.Sprintf("%s disagrees: it confirms it as %s", name, f.Severity)
	default:
		v.Opinion = name + " agrees"
	}
	v.Second = name
	j.remember(ctx, u)
	j.advance(Recheck, 1, 0)
}
