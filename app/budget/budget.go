// Package budget is the ledger of what models cost. An attempt's worst case is
// on disk before the attempt is made, so the ceilings hold for any number of
// processes, however they end.
package budget

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"secrev/app/store"
	"secrev/scan/deep"
	"secrev/scan/model"
)

// Limits are the ceilings of one UTC day.
type Limits struct{ Total, PerTarget model.Money }

// A Purpose is what a review is for.
type Purpose string

// Only Push has a share of its own. A Canary remembers nothing. An Audit has its
// Cap in place of the ceiling for a target.
const (
	Push     Purpose = "push"
	Rotation Purpose = "rotation"
	Canary   Purpose = "canary"
	ByHand   Purpose = "by hand"
	Audit    Purpose = "audit"
)

const (
	// pushPercent of the total is all that pushes may spend, so that a busy day leaves the rotation its due.
	pushPercent = 25
	// DetectPercent of each ceiling is where detecting stops. The rest is kept for verifying.
	DetectPercent = 80
)

// ErrTotal is the deep.ErrBudget of the whole day, after which no target can spend.
var ErrTotal = fmt.Errorf("%w", deep.ErrBudget)

// An Account is one target's part of the ledger, for one purpose.
type Account struct {
	Store   *store.Store
	Limits  Limits
	Target  string
	Purpose Purpose
	// Until, if set, is when a night's time for reviews ends. That ends a review as
	// the end of its money does, so that what it has found is still told.
	Until time.Time
	// Cap is all that an Audit may spend, over any number of days.
	Cap model.Money
}

var _ deep.Account = Account{}

// Reserve admits an attempt only if its worst case fits under every ceiling.
func (a Account) Reserve(ctx context.Context, stage deep.Stage, provider string, worst model.Money) (ticket int64, err error) {
	if !a.Until.IsZero() && !time.Now().Before(a.Until) {
		return 0, fmt.Errorf("%w: SECREV_NIGHT_LIMIT is reached", deep.ErrBudget)
	}
	var refusal error
	err = a.Store.Do(ctx, func(tx *store.Tx) { ticket, refusal = a.reserve(tx, stage, provider, worst) })
	return ticket, cmp.Or(err, refusal)
}

func (a Account) reserve(tx *store.Tx, stage deep.Stage, provider string, worst model.Money) (int64, error) {
	charge := store.Charge{Target: a.Target, Purpose: string(a.Purpose), Stage: string(stage), Provider: provider, Cost: worst}
	spent := tx.Spent(charge)
	type ceiling struct {
		name        string
		spent, most model.Money
		err         error
	}
	ceilings := []ceiling{{"TOTAL_BUDGET_USD", spent.All, a.Limits.Total, ErrTotal}, {"PER_TARGET_BUDGET_USD", spent.Target, a.Limits.PerTarget, deep.ErrBudget}}
	if a.Purpose == Push {
		ceilings = append(ceilings, ceiling{"the pushes' share of TOTAL_BUDGET_USD", spent.Purpose, a.Limits.Total * pushPercent / 100, deep.ErrBudget})
	}
	if a.Purpose == Audit {
		if sum := tx.SpentOn(a.Target); worst > 0 && sum+worst > a.Cap {
			return 0, fmt.Errorf("%w: the audit's cap is %s; %s is spent, and the next call could cost %s", deep.ErrBudget, a.Cap, sum, worst)
		}
		ceilings = ceilings[:1]
	}
	for _, c := range ceilings {
		room, kept := c.most, ""
		if stage == deep.Detect {
			room, kept = c.most*DetectPercent/100, fmt.Sprintf(", of which %d%% is kept for verifying", 100-DetectPercent)
		}
		if worst > 0 && c.spent+worst > room {
			return 0, fmt.Errorf("%w: %s is %s%s; %s is spent today, and the next call could cost %s", c.err, c.name, c.most, kept, c.spent, worst)
		}
	}
	return tx.Reserve(charge), nil
}

// Settle records what an attempt cost, with its answer.
func (a Account) Settle(ctx context.Context, ticket int64, cost model.Money, key string, answer []byte) error {
	// What has been paid for is kept, even at a shutdown.
	return a.Store.Do(context.WithoutCancel(ctx), func(tx *store.Tx) {
		if tx.Settle(ticket, max(cost, 0)); key != "" && a.Purpose != Canary {
			tx.PutAnswer(a.Target, key, answer)
		}
	})
}

// Keep remembers values.
func (a Account) Keep(ctx context.Context, values map[string][]byte) error {
	if a.Purpose == Canary {
		return nil
	}
	return a.Store.Do(ctx, func(tx *store.Tx) {
		for key, value := range values {
			tx.PutAnswer(a.Target, key, value)
		}
	})
}

// Recall returns what is kept under the keys. It takes a few at a time, so that no webhook waits for it.
func (a Account) Recall(ctx context.Context, keys ...string) (map[string][]byte, error) {
	values := map[string][]byte{}
	for chunk := range slices.Chunk(keys, 500) {
		if err := a.Store.Do(ctx, func(tx *store.Tx) {
			for _, key := range chunk {
				if value, found := tx.Answer(a.Target, key); found {
					values[key] = value
				}
			}
		}); err != nil {
			return nil, err
		}
	}
	return values, nil
}
