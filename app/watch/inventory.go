package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"secrev/app/github"
	"secrev/app/queue"
	"secrev/app/store"
)

// inventory makes the store's repositories those that GitHub lists. An
// installation that cannot be listed keeps its own as they were.
func (w *Watcher) inventory(ctx context.Context, _ int64) (queue.Next, error) {
	client := w.github.Load()
	if client == nil {
		return queue.Next{}, nil
	}
	var hints []store.Hint
	if err := w.Store.Do(ctx, func(tx *store.Tx) { hints = tx.Hints(0) }); err != nil {
		return queue.Next{}, err
	}
	asked := time.Now()
	installations, err := (*client).Installations(ctx)
	if err != nil {
		return queue.Next{}, err
	}
	var listed []store.Repo
	var failures []error
	unlisted := map[int64]store.State{}
	for _, installation := range installations {
		var repos []github.Repo
		err := github.ErrSuspended
		if !installation.Suspended {
			repos, err = (*client).Repos(ctx, installation.ID)
		}
		switch {
		case errors.Is(err, github.ErrSuspended):
			unlisted[installation.ID] = store.Suspended
		case err != nil:
			unlisted[installation.ID] = ""
			failures = append(failures, fmt.Errorf("listing the repositories of %s: %w", installation.Account, err))
		default:
			for _, repo := range repos {
				listed = append(listed, githubFacts(repo, asked))
			}
		}
	}
	err = w.Store.Do(ctx, func(tx *store.Tx) {
		w.reconcile(tx, listed, asked, func(r store.Repo) store.State {
			state, exists := unlisted[r.Installation]
			switch {
			case r.IsTarget() || r.State == store.Removed || exists && state == "":
				return r.State
			case exists:
				return state
			}
			return store.Removed
		})
		if len(failures) == 0 {
			tx.FinishHints(hints)
		}
	})
	return queue.Next{At: time.Now().Add(w.ListEvery), Lane: queue.Service}, errors.Join(append(failures, err)...)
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
		changed := !old.PushedAt.Equal(r.PushedAt) || old.CheckedAt.Sub(r.PushedAt).Abs() < 2*time.Second ||
			old.State != store.Active || old.DefaultBranch != r.DefaultBranch
		lane := queue.Poll
		if old.CheckedAt.IsZero() {
			lane = queue.Bulk
		}
		if changed || !tx.Owes(task) {
			w.Queue.Wake(tx, task, lane)
		}
	}
	for _, r := range stored {
		if state := absent(r); state != r.State {
			r.State, r.FactsAt = state, asked
			if tx.PutRepo(r) {
				w.Log.Warn("a repository is no longer scanned", "repo", r.Name, "state", state)
			}
		}
	}
}

// record stores a repository's facts. If it has become public, its open
// secrets alarm again.
func (w *Watcher) record(tx *store.Tx, r store.Repo) {
	old, _ := tx.Repo(r.ID)
	if tx.PutRepo(r) && old.Visibility == store.Private && r.Visibility == store.Public {
		w.tellMadePublic(tx, r)
	}
}
