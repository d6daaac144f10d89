package store

import (
	"time"

	"secrev/app/slack"
)

// A Letter is a message in the outbox.
type Letter struct {
	ID               int64
	Message          slack.Message
	CreatedAt, DueAt time.Time
	Attempts         int
	Error            string
}

// Post puts a message in the outbox.
func (tx *Tx) Post(m slack.Message) {
	tx.exec(`INSERT INTO outbox (data, created_at, due_at) VALUES ($1, $2, $2)`, asJSON{&m}, ms{&tx.Now})
}

// NextLetter returns the unsent letter that is due soonest.
func (tx *Tx) NextLetter() (Letter, bool) {
	return first(all(tx, func(l *Letter) []any {
		return []any{&l.ID, asJSON{&l.Message}, ms{&l.CreatedAt}, ms{&l.DueAt}, &l.Attempts, &l.Error}
	}, `SELECT id, data, created_at, due_at, attempts, error FROM outbox WHERE sent_at = 0 ORDER BY due_at, id LIMIT 1`))
}

// Unsent counts the letters that are not yet delivered.
func (tx *Tx) Unsent() int {
	n, _ := first(all(tx, column[int], `SELECT COUNT(*) FROM outbox WHERE sent_at = 0`))
	return n
}

// Sent records that a letter was delivered.
func (tx *Tx) Sent(id int64) {
	tx.exec(`UPDATE outbox SET sent_at = $2, error = '' WHERE id = $1`, id, ms{&tx.Now})
}

// Postpone records a failed attempt, and when to make the next.
func (tx *Tx) Postpone(id int64, until time.Time, reason string) {
	tx.exec(`UPDATE outbox SET attempts = attempts + 1, due_at = $2, error = $3 WHERE id = $1`, id, ms{&until}, reason)
}

// HurryLetters makes every unsent letter due, as its settings may have been mended.
func (tx *Tx) HurryLetters() { tx.exec(`UPDATE outbox SET due_at = created_at WHERE sent_at = 0`) }
