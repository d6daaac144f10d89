package store

import (
	"time"

	"secrev/decide"
)

// A Night is one reconciliation. It is closed once its message is posted, and
// finished once that is delivered or given up on.
type Night struct {
	ID                              int64
	StartedAt, ClosedAt, FinishedAt time.Time
	Verdict                         decide.Verdict
}

// Running reports whether the night has begun and not finished.
func (n Night) Running() bool { return n.ID != 0 && n.FinishedAt.IsZero() }

// Open reports whether the night can still take something into its message.
func (n Night) Open() bool { return n.ID != 0 && n.ClosedAt.IsZero() }

// Night returns the latest night, or the zero Night.
func (tx *Tx) Night() Night { return tx.lastNight(``) }

func (tx *Tx) lastNight(where string) Night {
	n, _ := first(all(tx, func(n *Night) []any {
		return []any{&n.ID, ms{&n.StartedAt}, ms{&n.ClosedAt}, ms{&n.FinishedAt}, &n.Verdict}
	}, `SELECT id, started_at, closed_at, finished_at, verdict FROM nights `+where+` ORDER BY id DESC LIMIT 1`))
	return n
}

// BeginNight starts a night now: a new one, or from its start the one that was cut short.
func (tx *Tx) BeginNight() {
	n := tx.Night()
	if !n.Running() {
		n.ID++
	}
	tx.exec(`DELETE FROM night_lines`)
	tx.PutNight(Night{ID: n.ID, StartedAt: tx.Now})
}

// PutNight stores a night.
func (tx *Tx) PutNight(n Night) {
	tx.exec(`INSERT INTO nights VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id) DO UPDATE SET started_at = $2, closed_at = $3, finished_at = $4, verdict = $5`,
		n.ID, ms{&n.StartedAt}, ms{&n.ClosedAt}, ms{&n.FinishedAt}, n.Verdict)
}

// Say adds to what the latest night has to say.
func (tx *Tx) Say(lines ...string) {
	for _, line := range lines {
		tx.exec(`INSERT INTO night_lines (text) VALUES ($1)`, line)
	}
}

// Said returns what the latest night has said, less the first lines.
func (tx *Tx) Said(skip int) []string {
	return all(tx, column[string], `SELECT text FROM night_lines ORDER BY id LIMIT 1000000000 OFFSET $1`, skip)
}

// Hold keeps a value for the night's message.
func Hold[T any](tx *Tx, value T) { tx.exec(`INSERT INTO held (data) VALUES ($1)`, asJSON{&value}) }

// Release takes all that is held.
func Release[T any](tx *Tx) []T {
	values := all(tx, func(value *T) []any { return []any{asJSON{value}} }, `SELECT data FROM held ORDER BY id`)
	if len(values) > 0 {
		tx.exec(`DELETE FROM held`)
	}
	return values
}

// A Departure is a repository that a listing lacked.
type Departure struct {
	Repo int64
	// Announced is set if a webhook or the operator said that it would go.
	Announced bool
}

// AnnounceDeparture records that a repository's going is no surprise.
func (tx *Tx) AnnounceDeparture(repo int64) {
	tx.exec(`INSERT INTO departures VALUES ($1, TRUE, FALSE) ON CONFLICT (repo) DO UPDATE SET announced = TRUE`, repo)
}

// NoticeDeparture records that a repository has gone.
func (tx *Tx) NoticeDeparture(repo int64) {
	tx.exec(`INSERT INTO departures VALUES ($1, FALSE, TRUE) ON CONFLICT (repo) DO UPDATE SET noticed = TRUE`, repo)
}

// Farewells returns the repositories that were said to be leaving, and that no listing has lacked.
func (tx *Tx) Farewells() []int64 {
	return all(tx, column[int64], `SELECT repo FROM departures WHERE NOT noticed`)
}

// ForgetDeparture is for a repository that is back.
func (tx *Tx) ForgetDeparture(repo int64) { tx.exec(`DELETE FROM departures WHERE repo = $1`, repo) }

// TakeDepartures returns, once, the repositories that have gone.
func (tx *Tx) TakeDepartures() []Departure {
	return all(tx, func(d *Departure) []any { return []any{&d.Repo, &d.Announced} }, `DELETE FROM departures WHERE noticed RETURNING repo, announced`)
}

// Memo returns a list that was noted under a name.
func (tx *Tx) Memo(name string) []string {
	list, _ := first(all(tx, func(list *[]string) []any { return []any{asJSON{list}} }, `SELECT data FROM memos WHERE name = $1`, name))
	return list
}

// PutMemo notes a list under a name.
func (tx *Tx) PutMemo(name string, list []string) {
	tx.exec(`INSERT INTO memos VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET data = $2`, name, asJSON{&list})
}
