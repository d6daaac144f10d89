package mirror

import (
	"context"
	"sync"
	"testing"
	"time"
)

func TestOnlyWorkBehindWaitsForATurn(t *testing.T) {
	var holding, done sync.WaitGroup
	release := make(chan struct{})
	holding.Add(Cores)
	for range Cores {
		done.Go(func() { InTurn(Behind(t.Context()), func() { holding.Done(); <-release }) })
	}
	holding.Wait()

	var steps []string
	InTurn(t.Context(), func() { steps = append(steps, "a push") })
	brief, cancel := context.WithTimeout(Behind(t.Context()), 20*time.Millisecond)
	defer cancel()
	InTurn(brief, func() {
		if brief.Err() != nil {
			steps = append(steps, "one that waited until its end")
		}
	})
	close(release)
	InTurn(Behind(t.Context()), func() { steps = append(steps, "the next") })
	done.Wait()
	same(t, "steps", steps, []string{"a push", "one that waited until its end", "the next"})
	same(t, "turns that are still taken", len(turns), 0)
}
