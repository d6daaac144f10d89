// Package standin holds stand-ins for GitHub and Slack, on loopback, for tests
// and the demo. They refuse what the real services refuse, and record as
// violations what those would tolerate but a well-behaved client never does.
//
// Keys and secrets are made at run time. Every method is safe for concurrent
// use, except that one repository's work clone serves one goroutine at a time.
package standin

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"time"
)

// inFlight is how long after an order to wait a request still counts as having
// been on its way, and so as no violation.
const inFlight = 250 * time.Millisecond

// An order tells a client to wait.
type order struct{ given, until time.Time }

func (o order) holds(now time.Time) bool { return now.Before(o.until) }

func (o order) disobeyed(now time.Time) bool { return o.holds(now) && now.Sub(o.given) > inFlight }

// seconds is the rest of the wait, rounded up.
func (o order) seconds(now time.Time) int {
	return int((o.until.Sub(now) + time.Second - 1) / time.Second)
}

type object = map[string]any

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func randomHex(bytes int) string {
	b := make([]byte, bytes)
	_, _ = rand.Read(b) // never fails
	return hex.EncodeToString(b)
}
