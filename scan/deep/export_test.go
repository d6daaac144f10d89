package deep

import (
	"context"
	"time"

	"secrev/decide"
	"secrev/mirror"
)

func init() { firstPause = time.Millisecond }

// Order returns a tree's files as its workers would take them.
func Order(ctx context.Context, r *Review, snapshot *mirror.Snapshot) (names []string, err error) {
	comparisons, err := snapshot.Comparisons(ctx)
	if err != nil {
		return nil, err
	}
	items, kinds := population(ctx, comparisons[0])
	j, err := r.prepare(ctx, comparisons[0], items, kinds, decide.Policy{}, r.Hints)
	if err != nil {
		return nil, err
	}
	for _, b := range batches(j.units) {
		for _, u := range b {
			names = append(names, u.Name)
		}
	}
	return names, nil
}
