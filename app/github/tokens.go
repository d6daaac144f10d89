package github

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// A token is replaced this long before it expires, or at half its life if
// that is later.
const expiryMargin = 5 * time.Minute

// A scope is what a token may read: one repository, several, or with neither
// only the installation's metadata.
type scope struct {
	installation, repo int64
	// several is a JSON list of ids.
	several string
}

// A tokenCache mints each scope's token once, however many callers want it,
// and holds no lock while it does.
type tokenCache struct {
	mint   func(context.Context, scope) (token string, life time.Duration, err error)
	flight singleflight.Group

	mu     sync.Mutex
	tokens map[scope]cachedToken
}

type cachedToken struct {
	value string
	stale time.Time
}

func (c *tokenCache) get(ctx context.Context, s scope) (string, error) {
	// The mint outlives a caller that gives up, as others may be waiting on it.
	done := c.flight.DoChan(fmt.Sprint(s), func() (any, error) { return c.load(context.WithoutCancel(ctx), s) })
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case result := <-done:
		return result.Val.(string), result.Err
	}
}

func (c *tokenCache) load(ctx context.Context, s scope) (string, error) {
	c.mu.Lock()
	cached := c.tokens[s]
	c.mu.Unlock()
	if time.Now().Before(cached.stale) {
		return cached.value, nil
	}
	token, life, err := c.mint(ctx, s)
	if err != nil {
		return "", err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tokens == nil {
		c.tokens = map[scope]cachedToken{}
	}
	if s.several != "" {
		maps.DeleteFunc(c.tokens, func(_ scope, old cachedToken) bool { return time.Now().After(old.stale) })
	}
	// Round(0) leaves the wall clock, which goes on while a machine sleeps.
	c.tokens[s] = cachedToken{token, time.Now().Round(0).Add(life - min(expiryMargin, life/2))}
	return token, nil
}

// drop forgets the scope's token if it is still this one; "" stands for any.
func (c *tokenCache) drop(s scope, token string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if token == "" || c.tokens[s].value == token {
		delete(c.tokens, s)
		c.flight.Forget(fmt.Sprint(s))
	}
}
