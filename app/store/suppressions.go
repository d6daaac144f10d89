package store

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"secrev/decide"
)

// Everywhere stands for every repository in Suppress.
const Everywhere int64 = 0

// findingsIn returns the finding with this id in one repository, or Everywhere.
func (tx *Tx) findingsIn(repo int64, id string) []Finding {
	if repo == Everywhere {
		return tx.FindingEverywhere(id)
	}
	if f, open := tx.Finding(repo, id); open {
		return []Finding{f}
	}
	return nil
}

// Suppress records the operator's suppression for one repository, or Everywhere.
func (tx *Tx) Suppress(repo int64, s decide.Suppression) {
	tx.putSuppression(repo, s)
	tx.record(Event{What: EventSuppressed, Reason: s.Justification, Expires: s.Expires}, tx.findingsIn(repo, s.ID)...)
}

func (tx *Tx) putSuppression(repo int64, s decide.Suppression) {
	tx.exec(`INSERT INTO suppressions (id, repo, justification, expires, created_at, actor) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (id, repo) DO UPDATE SET justification = $3, expires = $4, created_at = $5, actor = $6`,
		s.ID, repo, s.Justification, s.Expires, ms{&tx.Now}, tx.actor())
}

// Lift removes the operator's suppressions of an id, and its rotation, and reports whether there were any.
func (tx *Tx) Lift(id string) bool {
	repos := all(tx, column[int64], `DELETE FROM suppressions WHERE id = $1 RETURNING repo`, id)
	if tx.exec(`DELETE FROM rotations WHERE id = $1`, id) || slices.Contains(repos, Everywhere) {
		repos = []int64{Everywhere}
	}
	for _, repo := range repos {
		tx.record(Event{What: EventLifted}, tx.findingsIn(repo, id)...)
	}
	return len(repos) > 0
}

// LiftIn removes the operator's suppression of an id in one repository, and reports whether there was one.
func (tx *Tx) LiftIn(repo int64, id string) bool {
	lifted := tx.exec(`DELETE FROM suppressions WHERE id = $1 AND repo = $2`, id, repo)
	if lifted {
		tx.record(Event{What: EventLifted}, tx.findingsIn(repo, id)...)
	}
	return lifted
}

// HoldsEverywhere reports whether an id is rotated, or suppressed Everywhere.
func (tx *Tx) HoldsEverywhere(id string) bool {
	return len(all(tx, column[int], `SELECT 1 FROM suppressions WHERE id = $1 AND repo = $2 UNION ALL SELECT 1 FROM rotations WHERE id = $1`, id, Everywhere)) > 0
}

// Suppressions returns the operator's entries that apply to a repository.
func (tx *Tx) Suppressions(repo int64) []decide.Suppression {
	return all(tx, func(s *decide.Suppression) []any { return []any{&s.ID, &s.Justification, &s.Expires} },
		`SELECT id, justification, expires FROM suppressions WHERE repo IN ($1, $2)
		UNION ALL SELECT id, '`+rotated+`' || justification, '' FROM rotations`, repo, Everywhere)
}

// rotated begins the justification of a rotation that is read as a suppression.
const rotated = "rotated: "

// Rotate records that a secret no longer works. That closes its findings, and
// counts as a suppression wherever it shows again.
func (tx *Tx) Rotate(id, justification string) {
	tx.exec(`INSERT INTO rotations (id, justification, created_at, actor) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET justification = $2, actor = $4`,
		id, justification, ms{&tx.Now}, tx.actor())
	tx.record(Event{What: EventResolved, Reason: justification}, tx.FindingEverywhere(id)...)
}

// RotateIn records it for one repository alone, where it then counts as suppressed.
func (tx *Tx) RotateIn(repo int64, id, justification string) {
	tx.putSuppression(repo, decide.Suppression{ID: id, Justification: rotated + justification})
	tx.record(Event{What: EventResolved, Reason: justification}, tx.findingsIn(repo, id)...)
}

// NoteFileSuppressions gives events to the findings whose entries in a repository's
// own file have changed. pusher is who brought the policy, or "".
func (tx *Tx) NoteFileSuppressions(repo int64, policy decide.Policy, pusher string) {
	before, now := map[string]decide.Suppression{}, map[string]decide.Suppression{}
	for _, s := range all(tx, func(s *decide.Suppression) []any { return []any{&s.ID, &s.Justification, &s.Expires, &s.Places} },
		`SELECT id, justification, expires, places FROM file_suppressions WHERE repo = $1`, repo) {
		before[s.ID] = s
	}
	for _, s := range policy.Suppressions {
		// Of two entries for one id, the one that lasts longer counts.
		const never = "9999"
		if other, twice := now[s.ID]; decide.IsID(s.ID) && s.Flaw(time.Time{}) == "" && (!twice || cmp.Or(s.Expires, never) > cmp.Or(other.Expires, never)) {
			now[s.ID] = s
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(now))))) {
		s, kept := now[id]
		if s == before[id] {
			continue
		}
		if tx.exec(`DELETE FROM file_suppressions WHERE repo = $1 AND id = $2`, repo, id); kept {
			tx.exec(`INSERT INTO file_suppressions VALUES ($1, $2, $3, $4, $5, $6)`, repo, id, s.Justification, s.Expires, s.Places, cmp.Or(pusher, tx.actor()))
		}
		switch f, open := tx.Finding(repo, id); {
		case open && tx.covers(s, f):
			tx.record(Event{What: EventSuppressed, By: pusher, Reason: s.Justification, Expires: s.Expires, Source: decide.PolicyFile}, f)
		case open && tx.covers(before[id], f):
			tx.record(Event{What: EventLifted, By: pusher, Source: decide.PolicyFile}, f)
		}
	}
}
