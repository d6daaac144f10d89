package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"secrev/app/github"
	"secrev/app/night"
	"secrev/app/queue"
	"secrev/app/store"
)

// A listing is GitHub's answer to what there is.
type listing struct {
	repos []store.Repo
	// unlisted has the installations that gave no list: Suspended, or "" after a
	// failure. It is nil if not even the installations are known.
	unlisted map[int64]store.State
	failures []error
	// selected and suspended name accounts.
	selected, suspended []string
}

func (w *Watcher) inventory(ctx context.Context, _ int64) (queue.Next, error) {
	if w.github.Load() == nil {
		return queue.Next{}, nil
	}
	l, err := w.list(ctx)
	return queue.Next{At: time.Now().Add(w.ListEvery), Lane: queue.Service}, errors.Join(append(l.failures, err)...)
}

// list makes the store's repositories those that GitHub lists. An installation
// that cannot be listed keeps its own as they were.
func (w *Watcher) list(ctx context.Context) (l listing, err error) {
	client := w.github.Load()
	if client == nil {
		return l, nil
	}
	var hints []store.Hint
	if err := w.Store.Do(ctx, func(tx *store.Tx) { hints = tx.Hints(0) }); err != nil {
		return l, err
	}
	asked, skips := time.Now(), w.skips()
	installations, err := (*client).Installations(ctx)
	if err != nil {
		return l, err
	}
	l.unlisted = map[int64]store.State{}
	for _, installation := range installations {
		var repos []github.Repo
		err := github.ErrSuspended
		if !installation.Suspended {
			repos, err = (*client).Repos(ctx, installation.ID)
		}
		switch {
		case errors.Is(err, github.ErrSuspended):
			l.unlisted[installation.ID], l.suspended = store.Suspended, append(l.suspended, installation.Account)
		case err != nil:
			l.unlisted[installation.ID] = ""
			l.failures = append(l.failures, fmt.Errorf("listing the repositories of %s: %w", installation.Account, err))
		case installation.Selected:
			l.selected = append(l.selected, installation.Account)
		}
		for _, repo := range repos {
			l.repos = append(l.repos, unlessSkipped(githubFacts(repo, asked), skips))
		}
	}
	return l, w.Store.Do(ctx, func(tx *store.Tx) {
		w.reconcile(tx, l.repos, asked, func(r store.Repo) store.State {
			state, exists := l.unlisted[r.Installation]
			switch {
			case r.IsTarget() || r.State == store.Removed || exists && state == "":
				return r.State
			case exists:
				return state
			}
			return store.Removed
		})
		if len(l.failures) == 0 {
			tx.FinishHints(hints)
		}
	})
}

// skips reads the central skip file. If that cannot be done, more is scanned, never less.
func (w *Watcher) skips() night.SkipList {
	list, err := night.ReadSkipList(w.SkipFile)
	if err != nil {
		w.Log.Warn("cannot read SECREV_SKIP_FILE, so it skips nothing", "error", err)
	}
	return list
}

func unlessSkipped(r store.Repo, skips night.SkipList) store.Repo {
	if skips.Has(r.Name, r.CloneURL) {
		r.State = store.Skipped
	}
	return r
}

// recordTargets makes the store's targets those of the settings, and returns them.
func (w *Watcher) recordTargets(tx *store.Tx) []store.Repo {
	listed, skips := make([]store.Repo, len(w.Targets)), w.skips()
	for i, target := range w.Targets {
		listed[i] = unlessSkipped(targetFacts(target, tx.Now), skips)
		if old, known := tx.Repo(listed[i].ID); known {
			listed[i].DefaultBranch = old.DefaultBranch
		}
	}
	w.reconcile(tx, listed, tx.Now, func(r store.Repo) store.State {
		if r.IsTarget() {
			return store.Removed
		}
		return r.State
	})
	return listed
}

// reconcile records a listing that was asked for at a time, all at once so that
// a digest waits for the whole of it. absent gives the state of each stored
// repository that is not in the listing.
func (w *Watcher) reconcile(tx *store.Tx, listed []store.Repo, asked time.Time, absent func(store.Repo) store.State) {
	stored := map[int64]store.Repo{}
	for _, r := range tx.Repos() {
		stored[r.ID] = r
	}
	for _, r := range listed {
		old := stored[r.ID]
		delete(stored, r.ID)
		w.record(tx, r)
		// PushedAt has whole seconds, so a look within moments of it proves nothing.
		task := store.Task{Kind: kindSync, Subject: r.ID}
		changed := !old.PushedAt.Equal(r.PushedAt) || old.CheckedAt.Sub(r.PushedAt).Abs() < 2*time.Second && !r.IsTarget() ||
			old.State != store.Active || old.DefaultBranch != r.DefaultBranch || old.Archived != r.Archived
		lane := queue.Poll
		if old.CheckedAt.IsZero() {
			lane = queue.Bulk
		}
		if r.State == store.Active && (changed || (r.IsTarget() || old.CheckedAt.IsZero()) && !tx.Owes(task)) {
			w.Queue.Wake(tx, task, lane)
		}
	}
	for _, r := range stored {
		state := absent(r)
		if state == r.State {
			continue
		}
		if r.State, r.FactsAt = state, asked; !tx.PutRepo(r) {
			continue
		}
		w.Log.Warn("a repository is no longer scanned", "repo", r.Name, "state", state)
		if state == store.Removed {
			tx.NoticeDeparture(r.ID)
		}
		if r.IsTarget() { // Only the operator takes one out.
			tx.AnnounceDeparture(r.ID)
		}
	}
}

// record stores a repository's facts. If it has become public, its open
// secrets alarm again.
func (w *Watcher) record(tx *store.Tx, r store.Repo) {
	old, _ := tx.Repo(r.ID)
	if !tx.PutRepo(r) {
		return
	}
	if old.State == store.Removed {
		tx.ForgetDeparture(r.ID)
	}
	if old.Visibility == store.Private && r.Visibility == store.Public {
		w.tellMadePublic(tx, r)
	}
}

// noteFarewell records which repositories a webhook says are leaving.
func noteFarewell(tx *store.Tx, h store.Hint) {
	for _, id := range h.Removed {
		tx.AnnounceDeparture(id)
	}
	if h.Event == "repository" && h.Action == "deleted" {
		tx.AnnounceDeparture(h.Repo)
	}
	if h.Event == "installation" && h.Action == "deleted" {
		for _, r := range tx.Repos() {
			if r.Installation == h.Installation {
				tx.AnnounceDeparture(r.ID)
			}
		}
	}
}
