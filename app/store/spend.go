package store

import (
	"time"

	"secrev/scan/deep"
	"secrev/scan/model"
)

// A Charge is one attempt at a model.
type Charge struct {
	Target, Purpose, Stage, Provider string
	Cost                             model.Money
}

// Spent is the sum of a day's charges, settled or not: in all, and of those that
// share a charge's target or purpose.
type Spent struct{ All, Target, Purpose model.Money }

func (tx *Tx) day() string { return tx.Now.UTC().Format(time.DateOnly) }

// Spent returns what today has cost so far.
func (tx *Tx) Spent(like Charge) Spent {
	s, _ := first(all(tx, func(s *Spent) []any { return []any{&s.All, &s.Target, &s.Purpose} },
		`SELECT COALESCE(SUM(cost), 0), COALESCE(SUM(CASE target WHEN $2 THEN cost END), 0), COALESCE(SUM(CASE purpose WHEN $3 THEN cost END), 0)
		FROM spend WHERE day = $1`, tx.day(), like.Target, like.Purpose))
	return s
}

// Reserve records a charge against today, and returns its ticket.
func (tx *Tx) Reserve(c Charge) int64 {
	ticket, _ := first(all(tx, column[int64], `INSERT INTO spend (day, target, purpose, stage, provider, cost) VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`,
		tx.day(), c.Target, c.Purpose, c.Stage, c.Provider, c.Cost))
	return ticket
}

// Settle replaces a reservation with what the attempt cost.
func (tx *Tx) Settle(ticket int64, cost model.Money) {
	tx.exec(`UPDATE spend SET cost = $2, settled = TRUE WHERE id = $1 AND NOT settled`, ticket, cost)
}

// PutAnswer keeps a value for a target.
func (tx *Tx) PutAnswer(target, key string, data []byte) {
	tx.exec(`INSERT INTO answers VALUES ($1, $2, $3, $4) ON CONFLICT (target, key) DO UPDATE SET data = $3, used_at = $4`, target, key, string(data), ms{&tx.Now})
}

// Answer returns a kept value, and notes that it is still in use.
func (tx *Tx) Answer(target, key string) ([]byte, bool) {
	data, found := first(all(tx, column[[]byte], `SELECT data FROM answers WHERE target = $1 AND key = $2`, target, key))
	if lately := tx.Now.Add(-7 * 24 * time.Hour); found {
		tx.exec(`UPDATE answers SET used_at = $3 WHERE target = $1 AND key = $2 AND used_at < $4`, target, key, ms{&tx.Now}, ms{&lately})
	}
	return data, found
}

// PruneReviews forgets answers that have long been unused, and charges as old as the oldest reports.
// Leads stay: a repository can lie unchanged, and so unreviewed, for longer.
func (tx *Tx) PruneReviews() {
	unused := tx.Now.AddDate(0, 0, -97) // used_at can be a week behind.
	tx.exec(`DELETE FROM answers WHERE used_at < $1 AND key <> $2`, ms{&unused}, deep.LeadsKey)
	tx.exec(`DELETE FROM spend WHERE day < $1`, tx.Now.UTC().AddDate(0, 0, -400).Format(time.DateOnly))
}
