package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"secrev/app/night"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
)

// mostFailures is how often in a row something fails before a night gives up on it.
const mostFailures = 3

// A roll is a night's population.
type roll struct {
	// repos are as GitHub, or the settings, gave them tonight.
	repos []store.Repo
	// unlisted are those that we know of installations that could not be listed.
	unlisted []store.Repo
}

// takeRoll asks GitHub what there is. Our own tables say only what is missing from
// its answer. farewells are the repositories that were said, before tonight, to be
// leaving: for one that is still listed, that excuses no later departure.
func (w *Watcher) takeRoll(ctx context.Context, facts *night.Facts, farewells []int64) (r roll, err error) {
	var l listing
	err = insist(ctx, func() (err error) {
		l, err = w.list(ctx)
		return errors.Join(append(l.failures, err)...)
	})
	if err != nil && len(l.failures) == 0 {
		l.failures = []error{err}
	}
	for _, failure := range l.failures {
		facts.ListingErrors = append(facts.ListingErrors, w.Night.Redact(failure.Error()))
	}
	err = w.Store.Do(ctx, func(tx *store.Tx) {
		tx.ForgiveFailures()
		r.repos = slices.Concat(l.repos, w.recordTargets(tx))
		for _, repo := range l.repos {
			if slices.Contains(farewells, repo.ID) {
				tx.ForgetDeparture(repo.ID)
			}
		}
		r.unlisted = slices.DeleteFunc(tx.Repos(), func(repo store.Repo) bool {
			_, unlisted := l.unlisted[repo.Installation]
			return repo.IsTarget() || repo.State == store.Removed || !unlisted && (l.unlisted != nil || len(l.failures) == 0)
		})
	})
	facts.Expected, facts.Selected, facts.Suspended = len(r.repos)+len(r.unlisted), l.selected, l.suspended
	return r, err
}

// settle brings every repository up to date, and puts each in its bucket as soon as it can.
func (w *Watcher) settle(ctx context.Context, n store.Night, r roll) ([]night.Repo, error) {
	patient, cancel := context.WithDeadline(ctx, time.Now().Add(w.Night.Limit))
	defer cancel()
	unreachable, err := w.peekTwice(patient, r.repos)
	if err != nil && patient.Err() == nil {
		return nil, err
	}
	var done []night.Repo
	keep := func(tx *store.Tx, id int64, bucket night.Bucket, cause string) {
		done = append(done, w.account(tx, n, id, bucket, cause))
		tx.Say(done[len(done)-1].Lines()...)
	}
	err = w.inChunks(ctx, r.unlisted, func(tx *store.Tx, repo store.Repo) {
		if repo.State == store.Active {
			keep(tx, repo.ID, night.Stale, night.Unlisted)
		} else {
			keep(tx, repo.ID, "", "")
		}
	})
	for pending := r.repos; err == nil && len(pending) > 0; pause(ctx, 200*time.Millisecond) {
		var waiting []store.Repo
		var work map[int64][]store.Work
		late := patient.Err() != nil
		if err = w.Store.Do(ctx, func(tx *store.Tx) { work = tx.WorkByRepo(queue.Review) }); err != nil {
			break
		}
		if !late {
			// Of many that wait, only those whose work has changed are worth a transaction.
			pending = slices.DeleteFunc(slices.Clone(pending), func(repo store.Repo) bool {
				busy := !repo.IsTarget() && len(work[repo.ID]) > 0 && failure(work[repo.ID]) == ""
				if busy {
					waiting = append(waiting, repo)
				}
				return busy
			})
		}
		err = w.inChunks(ctx, pending, func(tx *store.Tx, listed store.Repo) {
			repo, _ := tx.Repo(listed.ID)
			behind := w.behind(tx, n, repo)
			switch cause := failure(work[repo.ID]); {
			case repo.State != store.Active || behind == "":
				keep(tx, repo.ID, "", "")
			case cause != "":
				keep(tx, repo.ID, night.Failed, cause)
			case unreachable[repo.ID] != nil && len(work[repo.ID]) == 0 && repo.CheckedAt.Before(n.StartedAt):
				keep(tx, repo.ID, night.Failed, w.Night.Redact(unreachable[repo.ID].Error()))
			case late:
				keep(tx, repo.ID, night.Stale, behind)
			default:
				waiting = append(waiting, repo)
			}
		})
		if pending = waiting; len(pending) == 0 {
			break
		}
	}
	slices.SortFunc(done, func(a, b night.Repo) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return done, err
}

// peekTwice looks again at the repositories that could not be listed, if they were
// too many for each to get a sync: one lost request can fail a whole batch.
func (w *Watcher) peekTwice(ctx context.Context, repos []store.Repo) (map[int64]error, error) {
	unreachable, err := w.peek(ctx, repos)
	if err != nil || len(unreachable) <= mostRetried || !pause(ctx, queue.Backoff(1)) {
		return unreachable, err
	}
	return w.peek(ctx, slices.DeleteFunc(slices.Clone(repos), func(r store.Repo) bool { return unreachable[r.ID] == nil }))
}

// inChunks visits repositories a few to a transaction, so that neither a webhook
// waits for all of them, nor each for the disk.
func (w *Watcher) inChunks(ctx context.Context, repos []store.Repo, visit func(*store.Tx, store.Repo)) error {
	for chunk := range slices.Chunk(repos, 20) {
		if err := w.Store.Do(ctx, func(tx *store.Tx) {
			for _, repo := range chunk {
				visit(tx, repo)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

// failure returns the error of work that has failed too often to wait for, or "".
func failure(work []store.Work) string {
	if i := slices.IndexFunc(work, func(w store.Work) bool { return w.Failures >= mostFailures }); i >= 0 {
		return work[i].Error
	}
	return ""
}

// behind says what keeps a repository from being current tonight, or is empty.
func (w *Watcher) behind(tx *store.Tx, n store.Night, repo store.Repo) string {
	waiting := w.tracks.waiting(tx, repo)
	if repo.CheckedAt.Before(n.StartedAt) {
		waiting = append(waiting, "its refs have not been fetched tonight")
	} else if len(waiting) == 0 && tx.Owes(store.Task{Kind: kindCheck, Subject: repo.ID}) {
		waiting = append(waiting, "not yet checked for flaws")
	}
	return strings.Join(waiting, "; ")
}

// account returns all that the night says of a repository. Without a bucket, it finds the one that fits.
func (w *Watcher) account(tx *store.Tx, n store.Night, id int64, bucket night.Bucket, cause string) night.Repo {
	repo, _ := tx.Repo(id)
	mark, s := tx.Mark(w.tracks.history.key(id)), w.tracks.standing(tx, repo)
	if bucket != "" {
		s.Waiting = append(s.Waiting, cause)
	}
	switch {
	case bucket != "":
	case repo.State == store.Skipped:
		bucket = night.Skipped
	case repo.State != store.Active:
		bucket = night.Suspended
	case mark.Policy.Skip:
		bucket = night.Marked
	case repo.Archived:
		bucket = night.Archived
	case len(mark.Refs) == 0:
		bucket = night.Empty
	case !mark.HealedAt.Before(n.StartedAt):
		bucket = night.Healed
	default:
		bucket = night.Current
	}
	return night.Repo{
		ID: id, Name: repo.Name, Bucket: bucket, Cause: cause, Verdict: s.Verdict(), Counts: s.Counts(), Inherited: s.Counts().Preexisting,
		Commit: mark.Tip(), Refs: len(mark.Refs), Coverage: append([]decide.Coverage{}, s.Coverage...), Findings: bare(s.Open),
	}
}
