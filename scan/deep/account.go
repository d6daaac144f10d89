package deep

import (
	"context"
	"errors"

	"secrev/scan/model"
)

// A Stage is a part of a review. Detecting may not spend what is kept back for the others.
type Stage string

// The stages, in their order.
const (
	Detect  Stage = "detect"
	Verify  Stage = "verify"
	Recheck Stage = "recheck"
)

// ErrBudget is what Reserve wraps, with the ceiling's name, when an attempt could pass one.
var ErrBudget = errors.New("the budget is spent")

// An Account holds one target's money and memory, across processes and crashes.
// It is safe for concurrent use.
type Account interface {
	// Reserve counts an attempt's worst case as spent, until it is settled.
	Reserve(ctx context.Context, stage Stage, provider string, worst model.Money) (ticket int64, err error)
	// Settle records what an attempt cost and, unless key is empty, keeps its answer in the same step.
	Settle(ctx context.Context, ticket int64, cost model.Money, key string, answer []byte) error
	// Keep remembers values by key, and Recall returns those of the keys that it has.
	// What is not recalled for 90 days is forgotten, except LeadsKey.
	Keep(ctx context.Context, values map[string][]byte) error
	Recall(ctx context.Context, keys ...string) (map[string][]byte, error)
}
