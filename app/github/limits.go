package github

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// shortWait is the longest limit that is waited out rather than returned.
	shortWait = 5 * time.Second
	// A limit that names no time holds for firstBackoff, doubled at each
	// repeat. No limit is believed for longer than longestWait.
	firstBackoff = time.Minute
	longestWait  = time.Hour + time.Minute
)

// limits remembers, for each installation, until when GitHub wants silence.
type limits struct {
	mu   sync.Mutex
	held map[int64]limit
}

type limit struct {
	until   time.Time
	backoff time.Duration
}

// wait returns nil once a request may go, or a *RateLimitError at once if that
// is more than a few seconds away.
func (l *limits) wait(ctx context.Context, installation int64) error {
	for {
		l.mu.Lock()
		until := l.held[installation].until
		l.mu.Unlock()
		left := time.Until(until)
		if left <= 0 {
			return nil
		}
		if left > shortWait {
			return &RateLimitError{Until: until}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(left):
		}
	}
}

// observe learns from an answer, and returns non-nil if a limit refused the
// request. A success that used up the allowance also holds later requests.
func (l *limits) observe(installation int64, header http.Header, err error) *RateLimitError {
	wait, stated := statedWait(header)
	refused := failed(err, http.StatusTooManyRequests, "") ||
		failed(err, http.StatusForbidden, "rate limit") ||
		(stated && failed(err, http.StatusForbidden, ""))

	l.mu.Lock()
	defer l.mu.Unlock()
	held, now := l.held[installation], time.Now()
	switch {
	case err == nil:
		held.backoff = 0
	case refused && !stated && !now.Before(held.until):
		held.backoff = min(max(2*held.backoff, firstBackoff), longestWait)
		wait = held.backoff
	case refused && !stated:
		wait = firstBackoff
	}
	if until := now.Add(wait); until.After(held.until) {
		held.until = until
	}
	if l.held == nil {
		l.held = map[int64]limit{}
	}
	l.held[installation] = held
	if refused {
		return &RateLimitError{Until: held.until}
	}
	return nil
}

// statedWait is Retry-After, or else the time to the reset of a spent allowance.
func statedWait(header http.Header) (wait time.Duration, stated bool) {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		wait = timeLeft(time.Unix(reset, 0), header)
	} else {
		return 0, false
	}
	return min(max(wait, time.Second), longestWait), true
}
