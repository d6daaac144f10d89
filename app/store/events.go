package store

import (
	"time"

	"secrev/decide"
)

// keptDays is the least time for which events and daily records stay.
const keptDays = 400

// A Period is the UTC dates from From to To, both included. Their time of day does not count.
type Period struct{ From, To time.Time }

func (p Period) dates() (from, to string) { return date(p.From), date(p.To) }

// bounds returns its first moment, and the first one after it.
func (p Period) bounds() (start, end int64) {
	const day = 24 * time.Hour
	return p.From.Truncate(day).UnixMilli(), p.To.Truncate(day).Add(day).UnixMilli()
}

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// What says what happened to a finding.
type What string

// The things that happen to a finding.
const (
	EventOpened     What = "opened"
	EventAlarmed    What = "alarmed"
	EventSuppressed What = "suppressed"
	EventLifted     What = "lifted"   // its suppression or rotation was taken back
	EventResolved   What = "resolved" // the secret was rotated
	EventClosed     What = "closed"   // its scanner no longer sees it
	EventReopened   What = "reopened"
)

// Itself is the actor of what no person is known to have done.
const Itself = "secrev"

// About says what a finding was at one time.
type About struct {
	Kind     decide.Kind     `json:"kind"`
	Title    string          `json:"title"`
	Rule     string          `json:"rule"`
	Severity decide.Severity `json:"severity"`
	// Place is its first, without the excerpt.
	Place decide.Place `json:"place"`
}

// An Event is one thing that happened to a finding. All of its text is redacted.
type Event struct {
	// Seq rises with each event.
	Seq  int64
	At   time.Time
	Repo int64
	// Finding is the finding's id.
	Finding string
	What    What
	// By is a Tx's By, the pusher, or Itself.
	By string
	// Reason is the justification of a suppression or rotation, and Expires its last day, if any.
	Reason, Expires string
	// Source is decide.PolicyFile if the repository's own file suppressed it, or ceased to.
	Source string
	About
}

// eventData is the part of an event that no query looks into.
type eventData struct {
	*About
	Source *string `json:"source,omitempty"`
}

const selectEvents = `SELECT id, at, repo, finding, what, actor, reason, expires, data FROM events `

func eventColumns(e *Event) []any {
	return []any{&e.Seq, ms{&e.At}, &e.Repo, &e.Finding, &e.What, &e.By, &e.Reason, &e.Expires, asJSON{&eventData{&e.About, &e.Source}}}
}

// Events returns those of one finding, oldest first. They outlive the finding: the
// About of the last one says what a closed finding was.
func (tx *Tx) Events(repo int64, id string) []Event {
	return all(tx, eventColumns, selectEvents+`WHERE repo = $1 AND finding = $2 ORDER BY id`, repo, id)
}

// EventsIn returns a page of a period's events in every repository, oldest first: at
// most limit of those after a Seq. Begin at 0, and go on from the last until a page is empty.
func (tx *Tx) EventsIn(p Period, after int64, limit int) []Event {
	start, end := p.bounds()
	return all(tx, eventColumns, selectEvents+`WHERE id > $1 AND at >= $2 AND at < $3 ORDER BY id LIMIT $4`, after, start, end, limit)
}
