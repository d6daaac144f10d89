package store

import (
	"cmp"
	"slices"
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

// brief is the part of a finding's JSON that an event keeps.
type brief struct {
	Kind     decide.Kind     `json:"kind"`
	Title    string          `json:"title"`
	Rule     string          `json:"rule"`
	Severity decide.Severity `json:"severity"`
	Places   [1]decide.Place `json:"places"`
}

func briefOf(f decide.Finding) brief {
	at := f.First()
	at.Excerpt, at.Preexisting = "", false
	return brief{f.Kind, f.Title, f.Rule, f.Severity, [1]decide.Place{at}}
}

// asAbout reads a brief.
type asAbout struct{ *About }

func (a asAbout) Scan(src any) error {
	var b brief
	err := asJSON{&b}.Scan(src)
	b.Places[0].Excerpt = ""
	*a.About = About{b.Kind, b.Title, b.Rule, b.Severity, b.Places[0]}
	return err
}

const selectEvents = `SELECT id, at, repo, finding, what, actor, reason, expires, source, data FROM events `

func eventColumns(e *Event) []any {
	return []any{&e.Seq, ms{&e.At}, &e.Repo, &e.Finding, &e.What, &e.By, &e.Reason, &e.Expires, &e.Source, asAbout{&e.About}}
}

// actor names who acts in this transaction.
func (tx *Tx) actor() string { return cmp.Or(tx.By, Itself) }

// record adds an event, of which it takes What, By, Reason, Expires and Source, to each of some findings.
func (tx *Tx) record(e Event, findings ...Finding) {
	for _, f := range findings {
		tx.exec(`INSERT INTO events (at, repo, finding, what, actor, reason, expires, source, data) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			ms{&tx.Now}, f.Repo, f.ID, e.What, cmp.Or(e.By, tx.actor()), e.Reason, e.Expires, e.Source, asJSON{briefOf(f.Finding)})
	}
}

// recordOpening tells of a finding that was not open, and of each entry that was waiting for it.
func (tx *Tx) recordOpening(f Finding) {
	type entry struct {
		Event
		places int
	}
	waiting := all(tx, func(e *entry) []any { return []any{&e.What, &e.By, &e.Reason, &e.Expires, &e.Source, &e.places} },
		`SELECT 'reopened', '', '', '', '', 0 WHERE EXISTS (SELECT 1 FROM events WHERE repo = $1 AND finding = $2)
		UNION ALL SELECT 'suppressed', actor, justification, expires, '', 0 FROM suppressions WHERE id = $2 AND repo IN ($1, 0)
		UNION ALL SELECT 'suppressed', actor, justification, expires, '`+decide.PolicyFile+`', places FROM file_suppressions WHERE repo = $1 AND id = $2
		UNION ALL SELECT 'resolved', actor, justification, '', '', 0 FROM rotations WHERE id = $2`, f.Repo, f.ID)
	opening := Event{What: EventOpened, By: tx.Pushers[f.ID]}
	if slices.ContainsFunc(waiting, func(e entry) bool { return e.What == EventReopened }) {
		opening.What = EventReopened
	}
	tx.record(opening, f)
	for _, e := range waiting {
		if e.What != EventReopened && tx.covers(decide.Suppression{Justification: e.Reason, Expires: e.Expires, Places: e.places}, f) {
			tx.record(e.Event, f)
		}
	}
}

// covers reports whether an entry suppresses a finding today.
func (tx *Tx) covers(s decide.Suppression, f Finding) bool {
	s.ID = f.ID
	judged := decide.Policy{Suppressions: []decide.Suppression{s}}.Review([]decide.Finding{f.Finding}, tx.Now)
	return judged[0].Suppression != nil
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

// PruneRecords forgets the days, and the findings that closed, more than keptDays
// ago. An open finding keeps all its events, and a closed one all or none.
func (tx *Tx) PruneRecords() {
	before := tx.Now.AddDate(0, 0, -keptDays-1)
	tx.exec(`DELETE FROM days WHERE day < $1`, date(before))
	tx.exec(`DELETE FROM events WHERE (repo, finding) IN (SELECT repo, finding FROM events e WHERE what = 'closed' AND at < $1
		AND NOT EXISTS (SELECT 1 FROM events later WHERE later.repo = e.repo AND later.finding = e.finding AND later.id > e.id))`, ms{&before})
}
