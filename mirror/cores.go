package mirror

import (
	"context"
	"runtime"
)

// Cores is how many goroutines are worth giving work that only computes. It stays
// as it is if the program later gives Go's scheduler more threads.
var Cores = runtime.GOMAXPROCS(0)

var turns = make(chan struct{}, Cores)

type behindKey struct{}

// Behind returns a context for work that nobody is waiting for. However many such
// scans there are, together they compute on only Cores threads.
func Behind(ctx context.Context) context.Context { return context.WithValue(ctx, behindKey{}, true) }

// InTurn runs one step of a scan: at once, unless ctx is Behind and has not ended. Steps must not nest.
func InTurn(ctx context.Context, step func()) {
	if ctx.Value(behindKey{}) != nil {
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
		case <-ctx.Done():
		}
	}
	step()
}
