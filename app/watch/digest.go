package watch

import (
	"slices"
	"strings"

	"secrev/app/alarm"
	"secrev/app/slack"
	"secrev/app/store"
	"secrev/decide"
)

// A haul is what the backlogs have found since the last digest.
type haul struct {
	entries  []alarm.Entry
	reasons  []string
	coverage []decide.Coverage
	repos    int
}

// digest tells, in one message, of what the backlogs found, once the last of
// them is read or the first has waited long enough. If they found nothing that
// needs a person, it says nothing. While a night is holding, its message tells.
func (w *Watcher) digest(tx *store.Tx) {
	parts := tx.DigestParts()
	// What the rotation finds has been there for days, and can wait for the night's end.
	waits := func(p store.DigestPart) bool { return p.Reason == deepReview && tx.Night().Open() }
	if len(slices.DeleteFunc(slices.Clone(parts), waits)) == 0 || w.holding(tx) {
		return
	}
	behind := 0
	for _, t := range w.tracks.running() {
		behind = max(behind, tx.Behind(t.name, t.rules(), t.name != tipsName))
	}
	if behind > 0 || len(tx.Hints(0)) > 0 {
		oldest := slices.MinFunc(parts, func(a, b store.DigestPart) int { return a.Since.Compare(b.Since) })
		if tx.Now.Sub(oldest.Since) < w.Patience || tx.Now.Sub(tx.Moment("digest")) < w.Patience {
			return
		}
	}
	if h := w.takeDigest(tx); len(h.entries) > 0 {
		tx.SetMoment("digest")
		w.Courier.Post(tx, alarm.Digest(h.entries, h.reasons, h.repos, behind, h.coverage))
	}
}

// takeDigest marks all that waits for a digest as told.
func (w *Watcher) takeDigest(tx *store.Tx) (h haul) {
	scanned := map[int64]bool{}
	for _, part := range tx.DigestParts() {
		h.reasons, h.coverage = distinct(h.reasons, []string{part.Reason}), decide.Sum(h.coverage, part.Coverage)
		if scanned[part.Repo] {
			continue
		}
		scanned[part.Repo], h.repos = true, h.repos+1
		repo, _ := tx.Repo(part.Repo)
		waiting := slices.DeleteFunc(w.tracks.allOpen(tx, repo), func(f store.Finding) bool { return f.Told != store.ToDigest || !needsPerson(f.Finding) })
		h.entries = append(h.entries, tell(tx, repo, waiting)...)
		tx.LeaveOutOfDigest(part.Repo)
	}
	tx.ClearDigestParts()
	return h
}

func (h haul) withCause() []alarm.Entry {
	for i := range h.entries {
		h.entries[i].Cause = "It was already there (" + strings.Join(h.reasons, ", ") + ")."
	}
	return h.entries
}

// holding reports whether news waits for the night's one message. While pushes
// keep coming, it waits no longer than for a digest.
func (w *Watcher) holding(tx *store.Tx) bool {
	n := tx.Night()
	return n.Open() && (w.Night.Alone || tx.Now.Sub(n.StartedAt) < w.Patience)
}

// post sends a message, unless a night is holding: then its entries go into that
// night's message, each with the cause that the title would have given.
func (w *Watcher) post(tx *store.Tx, message slack.Message, cause string, entries []alarm.Entry) {
	if w.holding(tx) {
		hold(tx, cause, entries)
	} else {
		w.Courier.Post(tx, message)
	}
}

func hold(tx *store.Tx, cause string, entries []alarm.Entry) {
	for _, e := range entries {
		e.Cause = cause
		store.Hold(tx, e)
	}
}

// releaseHeld tells of what waited for a night that is taking too long.
func (w *Watcher) releaseHeld(tx *store.Tx) {
	if w.holding(tx) {
		return
	}
	if entries := store.Release[alarm.Entry](tx); len(entries) > 0 {
		w.Courier.Post(tx, alarm.Held(entries))
	}
}
