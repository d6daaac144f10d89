package deep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"secrev/scan/model"
)

const (
	// attempts is the most that one request is sent.
	attempts = 3
	// outage is the number of requests in a row that use up their attempts before a provider is given up.
	outage = 4
	// longestPause bounds the wait that a provider may ask for.
	longestPause = time.Minute
)

// firstPause is the wait before the second attempt. Each later one is four times the last.
var firstPause = time.Second

// A Caller makes the attempts of one run within its account. It is safe for concurrent use.
type Caller struct {
	Account Account

	mu    sync.Mutex
	usage Usage
	// flying counts the attempts under way, and landed is closed when one ends.
	flying int
	landed chan struct{}
	// halted says why a stage makes no more attempts.
	halted map[Stage]error
	// failing counts, by provider, the requests in a row that used up their attempts.
	failing map[string]int
}

// A halt is a failure that holds for every request that follows.
type halt struct{ error }

func (h halt) Unwrap() error { return h.error }

// Usage returns what the attempts so far took.
func (c *Caller) Usage() Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.usage
}

// call returns the reply that is saved under key, or else asks for one, and saves it if it is whole.
func (c *Caller) call(ctx context.Context, stage Stage, p model.Provider, key string, request model.Request) (model.Reply, error) {
	var reply model.Reply
	saved, err := c.Account.Recall(ctx, key)
	if err != nil {
		return reply, c.halt(stage, fmt.Errorf("saved answers cannot be read: %w", err))
	}
	if json.Unmarshal(saved[key], &reply) == nil && reply.Stop == model.Done {
		return reply, nil
	}
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 4*pause {
		reply, err = c.attempt(ctx, stage, p, key, request)
		var failure *model.Error
		if errors.As(err, new(halt)) || !errors.As(err, &failure) {
			return reply, err
		}
		err = fmt.Errorf("%s failed: %w", p.Name(), err)
		switch {
		case failure.Fault == model.Denied, failure.Fault == model.SpendLimit:
			return reply, c.halt(stage, err)
		case failure.Fault != model.Passing:
			return reply, err
		case attempt == attempts && c.isDown(p):
			return reply, c.halt(stage, err)
		case attempt == attempts:
			return reply, err
		}
		select {
		case <-time.After(min(max(pause, failure.RetryAfter), longestPause)):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// attempt reserves, sends and settles. An attempt whose cost is unknown stays reserved.
func (c *Caller) attempt(ctx context.Context, stage Stage, p model.Provider, key string, request model.Request) (model.Reply, error) {
	cost := p.WorstCase(request)
	ticket, err := c.reserve(ctx, stage, p.Name(), cost)
	if err != nil {
		return model.Reply{}, err
	}
	reply, err := p.Send(ctx, request)
	var failure *model.Error
	var answer []byte
	if err == nil && reply.Stop == model.Done {
		answer, _ = json.Marshal(reply) // What cannot be saved is asked again.
	}
	if len(answer) == 0 {
		key = ""
	}
	var unsettled error
	if err == nil || errors.As(err, &failure) && failure.Unbilled {
		// What has been paid for is recorded even if the run has been stopped.
		if unsettled = c.Account.Settle(context.WithoutCancel(ctx), ticket, reply.Cost, key, answer); unsettled == nil {
			cost = reply.Cost
		}
	}
	c.land(p, reply, cost, err == nil)
	if unsettled != nil {
		return reply, c.halt(stage, fmt.Errorf("the ledger cannot be written: %w", unsettled))
	}
	return reply, err
}

// reserve waits while the money that is lacking may come back from an attempt under way.
func (c *Caller) reserve(ctx context.Context, stage Stage, provider string, worst model.Money) (int64, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		if err := errors.Join(ctx.Err(), c.halted[stage]); err != nil {
			return 0, err
		}
		if c.landed == nil {
			c.landed = make(chan struct{})
		}
		ticket, err := c.Account.Reserve(ctx, stage, provider, worst)
		switch {
		case err == nil:
			c.flying++
			return ticket, nil
		case !errors.Is(err, ErrBudget):
			return 0, c.haltLocked(stage, fmt.Errorf("the ledger cannot be written: %w", err))
		case c.flying == 0:
			return 0, c.haltLocked(stage, err)
		}
		landed := c.landed
		c.mu.Unlock()
		<-landed // An attempt ends when ctx does.
		c.mu.Lock()
	}
}

func (c *Caller) land(p model.Provider, reply model.Reply, cost model.Money, answered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.usage.Cost += cost
	c.usage.In += reply.In
	c.usage.Out += reply.Out
	c.usage.Calls++
	if answered {
		delete(c.failing, p.Name())
	}
	c.flying--
	close(c.landed)
	c.landed = make(chan struct{})
}

// isDown notes that a request used up its attempts, and reports whether too many have.
func (c *Caller) isDown(p model.Provider) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failing == nil {
		c.failing = map[string]int{}
	}
	c.failing[p.Name()]++
	return c.failing[p.Name()] >= outage
}

func (c *Caller) halt(stage Stage, cause error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.haltLocked(stage, cause)
}

// haltLocked ends a stage, and what is useless without it. The end of the money
// for detecting leaves that for verifying, and the second model ends only itself.
func (c *Caller) haltLocked(stage Stage, cause error) error {
	if c.halted == nil {
		c.halted = map[Stage]error{}
	}
	stages := []Stage{stage}
	if stage == Verify || stage == Detect && !errors.Is(cause, ErrBudget) {
		stages = []Stage{Detect, Verify}
	}
	for _, s := range stages {
		if c.halted[s] == nil || errors.Is(c.halted[s], ErrBudget) && !errors.Is(cause, ErrBudget) {
			c.halted[s] = halt{cause}
		}
	}
	return c.halted[stage]
}
