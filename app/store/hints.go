package store

import "time"

// A Hint is all that is kept of a webhook. It says where to look; git and
// GitHub's API say what is there.
type Hint struct {
	Delivery, Event, Action string
	// Repo is 0 for an event about a whole installation.
	Installation, Repo int64
	// The rest is set for a push. Before is empty for a new ref, and After for a deleted one.
	Ref, Pusher, Before, After string
	ReceivedAt                 time.Time
	// Removed has the repositories that leave an installation. It is not stored with the hint.
	Removed []int64
}

// AddHint records a delivery, and reports whether it is new.
func (tx *Tx) AddHint(h Hint) bool {
	return tx.exec(`INSERT INTO hints (delivery, event, action, installation, repo, ref, pusher, before_id, after_id, received_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING`,
		h.Delivery, h.Event, h.Action, h.Installation, h.Repo, h.Ref, h.Pusher, h.Before, h.After, ms{&tx.Now})
}

// HasHint reports whether a delivery was recorded.
func (tx *Tx) HasHint(delivery string) bool {
	return len(all(tx, column[int], `SELECT 1 FROM hints WHERE delivery = $1`, delivery)) > 0
}

// Hints returns those about a repository that no job has finished, oldest first.
func (tx *Tx) Hints(repo int64) []Hint {
	return all(tx, func(h *Hint) []any {
		return []any{&h.Delivery, &h.Event, &h.Action, &h.Installation, &h.Repo, &h.Ref, &h.Pusher, &h.Before, &h.After, ms{&h.ReceivedAt}}
	}, `SELECT delivery, event, action, installation, repo, ref, pusher, before_id, after_id, received_at
		FROM hints WHERE repo = $1 AND NOT done ORDER BY received_at, delivery`, repo)
}

// Pusher returns who pushed a ref to an object, or "" if no delivery says.
func (tx *Tx) Pusher(repo int64, ref, after string) string {
	name, _ := first(all(tx, column[string], `SELECT pusher FROM hints WHERE repo = $1 AND ref = $2 AND after_id = $3 ORDER BY received_at DESC LIMIT 1`, repo, ref, after))
	return name
}

// StrayHints counts the unfinished hints that are about no stored repository:
// those about an installation, and about a repository that is still to be looked up.
func (tx *Tx) StrayHints() int {
	n, _ := first(all(tx, column[int], `SELECT COUNT(*) FROM hints WHERE NOT done AND repo NOT IN (SELECT id FROM repos)`))
	return n
}

// FinishHints marks hints as dealt with. Their delivery ids stay, to know a redelivery by.
func (tx *Tx) FinishHints(hints []Hint) {
	for _, h := range hints {
		tx.exec(`UPDATE hints SET done = TRUE WHERE delivery = $1`, h.Delivery)
	}
}
