package store

import "time"

// Moment returns when something last happened, or the zero time.
func (tx *Tx) Moment(name string) time.Time {
	at, _ := first(all(tx, func(t *time.Time) []any { return []any{ms{t}} }, `SELECT at FROM moments WHERE name = $1`, name))
	return at
}

// SetMoment records that something happened now.
func (tx *Tx) SetMoment(name string) { tx.SetMomentAt(name, tx.Now) }

// SetMomentAt records the time of something.
func (tx *Tx) SetMomentAt(name string, at time.Time) {
	tx.exec(`INSERT INTO moments VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at = $2`, name, ms{&at})
}

// Prune forgets deliveries and sent messages from before a time.
func (tx *Tx) Prune(before time.Time) {
	tx.exec(`DELETE FROM hints WHERE done AND received_at < $1`, ms{&before})
	tx.exec(`DELETE FROM outbox WHERE sent_at > 0 AND sent_at < $1`, ms{&before})
}
