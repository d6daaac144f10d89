package deep

import (
	"context"
	"slices"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan/model"
	"secrev/scan/proof"
)

// An Estimate prices what a review has still to do.
type Estimate struct {
	// Files counts those that can be sent, and Reviewed those of them that need no call.
	Files, Reviewed int
	// In and Out are the likely tokens.
	In, Out int
	// Likely rests on the assumptions below. Most has each conversation take
	// every turn, at the worst case of its first, with a candidate in each file.
	// Only the budget is a bound.
	Likely, Most model.Money
}

// These are assumptions, and no measurement.
const (
	bytesPerToken     = 3.5
	likelyTurns       = 2
	likelyOut         = 600 // tokens in a turn
	candidatesPerFile = 0.25
)

// Estimate prices the review of a snapshot without making a call.
func (r *Review) Estimate(ctx context.Context, snapshot *mirror.Snapshot, policy decide.Policy) (Estimate, error) {
	var total Estimate
	comparisons, err := snapshot.Comparisons(ctx)
	if err != nil {
		return total, err
	}
	for _, c := range comparisons {
		items, kinds := population(ctx, c)
		j, err := r.prepare(ctx, c, items, kinds, policy, r.Hints)
		if err != nil {
			return total, err
		}
		e := j.estimate(ctx, func(*unit) bool { return true })
		total = Estimate{total.Files + e.Files, total.Reviewed + e.Reviewed, total.In + e.In, total.Out + e.Out, total.Likely + e.Likely, total.Most + e.Most}
	}
	return total, nil
}

// estimate prices what is left to do for the wanted units.
func (j *job) estimate(ctx context.Context, wanted func(*unit) bool) Estimate {
	units := slices.DeleteFunc(slices.Clone(j.units), func(u *unit) bool { return !wanted(u) })
	e := Estimate{Files: len(units)}
	for _, b := range batches(units) {
		for _, pieces := range b.requests() {
			e.add(j.detection(pieces, passes[0]), float64(len(passes)), len(passes))
		}
	}
	for _, u := range units {
		if !u.detected {
			e.add(j.verification(ctx, u, &candidate{Claims: []proof.Claim{{}}}, viewBytes), candidatesPerFile, 1)
		} else if u.open() == 0 {
			e.Reviewed++
		}
		for _, c := range u.candidates {
			if c.Verdict == nil {
				e.add(j.verification(ctx, u, c, viewBytes), 1, 1)
			}
		}
	}
	return e
}

// add counts a likely number of conversations like t, and the most. It takes no discount for caching.
func (e *Estimate) add(t Conversation, likely float64, most int) {
	price := t.Provider.Price()
	in := likely * likelyTurns * float64(len(t.System)+len(t.Question.Shared)+len(t.Question.Text)) / bytesPerToken
	out := likely * likelyTurns * likelyOut
	e.In += int(in)
	e.Out += int(out)
	e.Likely += model.Money((in*float64(price.In) + out*float64(price.Out)) / 1e6)
	e.Most += model.Money(most*(toolTurns+2)) * t.Provider.WorstCase(t.opening())
}
