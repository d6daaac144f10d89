package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// A SecondaryLimit strikes one caller, once.
type SecondaryLimit struct {
	// After is how many API requests still get through first.
	After int
	// Status is 403 (the default) or 429.
	Status int
	// RetryAfter is the wait. With 0, no header names it and it is a minute.
	RetryAfter time.Duration
}

type limiter struct {
	allowance int
	window    time.Duration
	next      *SecondaryLimit
	callers   map[string]*caller
}

// A caller is an installation, a user, the App itself or the anonymous public.
type caller struct {
	used      int
	reset     time.Time
	told      order
	secondary *SecondaryLimit // nil if told is for the primary limit
}

// SetRateLimit gives every installation and user a fresh allowance of n API
// requests in each window (at first, 5,000 an hour), and lifts all waits.
// Requests signed with the App's JWT are not counted.
func (g *GitHub) SetRateLimit(n int, window time.Duration) {
	defer g.lock()()
	g.limiter.allowance, g.limiter.window = n, window
	clear(g.limiter.callers)
}

// SetSecondaryLimit arms l.
func (g *GitHub) SetSecondaryLimit(l SecondaryLimit) { defer g.lock()(); g.limiter.next = &l }

func (c *call) callerName() string {
	switch {
	case c.by == nil:
		return "anonymous"
	case c.by.user != nil:
		return "user " + c.by.user.login
	case c.by.kind == byInstallation:
		return fmt.Sprint("installation ", c.by.installation.ID)
	case c.PathValue("id") != "":
		return "installation " + c.PathValue("id")
	}
	return "app"
}

// limit counts the call and sets the headers; status 0 lets it through. It
// needs the lock held.
func (g *GitHub) limit(c *call) (int, any) {
	l, now, name := &g.limiter, time.Now(), c.callerName()
	who := cmp.Or(l.callers[name], &caller{})
	l.callers[name] = who
	if !now.Before(who.reset) {
		who.used, who.reset = 0, now.Add(l.window+time.Second-1).Truncate(time.Second)
	}
	counted := c.by == nil || c.by.kind != byJWT

	switch {
	case who.told.disobeyed(now):
		g.violate(c.Request, name+" was told to wait")
	case who.told.holds(now):
	case l.next != nil && l.next.After <= 0:
		who.told, who.secondary = order{now, now.Add(cmp.Or(l.next.RetryAfter, time.Minute))}, l.next
		l.next = nil
	case counted && who.used >= l.allowance:
		who.told, who.secondary = order{now, who.reset}, nil
	default:
		if counted {
			who.used++
		}
		if l.next != nil {
			l.next.After--
		}
	}

	if counted || who.told.holds(now) {
		c.header.Set("X-RateLimit-Limit", strconv.Itoa(l.allowance))
		c.header.Set("X-RateLimit-Remaining", strconv.Itoa(l.allowance-who.used))
		c.header.Set("X-RateLimit-Used", strconv.Itoa(who.used))
		c.header.Set("X-RateLimit-Reset", strconv.FormatInt(who.reset.Unix(), 10))
		c.header.Set("X-RateLimit-Resource", "core")
	}
	switch {
	case !who.told.holds(now):
		return 0, nil
	case who.secondary == nil:
		return refuse(http.StatusForbidden, "API rate limit exceeded for "+name+".")
	case who.secondary.RetryAfter > 0:
		c.header.Set("Retry-After", strconv.Itoa(who.told.seconds(now)))
	}
	return refuse(cmp.Or(who.secondary.Status, http.StatusForbidden), "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
}
