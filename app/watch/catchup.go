package watch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"secrev/app/delivery"
	"secrev/app/github"
	"secrev/app/queue"
	"secrev/app/store"
)

// recoverDeliveries reads the webhooks that GitHub could not deliver, and takes them
// as hints. Only they know of a commit that was forced away again.
func (w *Watcher) recoverDeliveries(ctx context.Context, _ int64) (queue.Next, error) {
	const moment = "deliveries"
	client := w.github.Load()
	if client == nil {
		return queue.Next{}, nil
	}
	began := time.Now()
	var since time.Time
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		// GitHub lists a delivery late, and by its own clock.
		if since = tx.Moment(moment).Add(-catchUp); since.Before(tx.Moment("first start")) {
			since = tx.Moment("first start").Add(-time.Minute)
		}
	}); err != nil {
		return queue.Next{}, err
	}
	failed, err := (*client).Failed(ctx, since)
	for i := 0; err == nil && i < len(failed); i++ {
		err = w.recoverDelivery(ctx, *client, failed[i])
	}
	if err == nil {
		err = w.Store.Do(ctx, func(tx *store.Tx) { tx.SetMomentAt(moment, began) })
	}
	return queue.Next{At: time.Now().Add(catchUp), Lane: queue.Service}, err
}

func (w *Watcher) recoverDelivery(ctx context.Context, client github.Client, d github.Delivery) error {
	var known bool
	if err := w.Store.Do(ctx, func(tx *store.Tx) { known = tx.HasHint(d.GUID) }); err != nil || known {
		return err
	}
	body, err := client.Payload(ctx, d.ID)
	if err != nil {
		return err
	}
	// What cannot be read leaves the refs to tell.
	if hint, wanted, _ := delivery.Parse(d.GUID, d.Event, body); wanted {
		if hint.Event == "push" {
			hint.Action = missed
		}
		w.Log.Info("recovered a delivery", "delivery", hint.Delivery, "event", hint.Event)
		_, err = w.Hint(ctx, hint)
	}
	return err
}

// missed is the action of a push whose webhook did not arrive by itself.
const missed = "missed"

// compareRefs looks at the refs of every repository, and syncs those that differ from their marks.
func (w *Watcher) compareRefs(ctx context.Context, _ int64) (queue.Next, error) {
	next := queue.Next{At: time.Now().Add(catchUp), Lane: queue.Service}
	var repos []store.Repo
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		w.recordTargets(tx) // The skip file may have changed.
		if !w.holding(tx) { // Else the night is doing this.
			repos = slices.DeleteFunc(tx.Repos(), store.Repo.IsTarget)
		}
	}); err != nil {
		return next, err
	}
	unreachable, err := w.peek(ctx, repos)
	if err == nil && len(unreachable) > mostRetried {
		first := slices.Min(slices.Collect(maps.Keys(unreachable)))
		err = queue.Later(fmt.Errorf("the refs of %d repositories cannot be listed: %w", len(unreachable), unreachable[first]), time.Now().Add(catchUp/3))
	}
	return next, err
}

// mostRetried is how many repositories whose refs cannot be listed get a sync,
// which finds the cause. More than that is an outage, and would only spend the API's allowance.
const mostRetried = 20

// peek lists each active repository's refs, which fetches no object and costs no API
// request of its own, and wakes a sync where there is anything to do. It returns
// the error of each one that it could not list.
func (w *Watcher) peek(ctx context.Context, repos []store.Repo) (map[int64]error, error) {
	repos = slices.DeleteFunc(slices.Clone(repos), func(r store.Repo) bool { return r.State != store.Active })
	rules := w.tracks.rules()
	unreachable := map[int64]error{}
	var mu sync.Mutex
	var listers errgroup.Group
	listers.SetLimit(8)
	for _, batch := range batches(repos) {
		listers.Go(func() error {
			began := time.Now()
			refs, failures := w.listRefs(ctx, batch)
			mu.Lock()
			defer mu.Unlock()
			return w.inChunks(ctx, batch, func(tx *store.Tx, repo store.Repo) {
				if failures[repo.ID] != nil {
					if unreachable[repo.ID] = failures[repo.ID]; len(unreachable) > mostRetried {
						return
					}
				}
				task := store.Task{Kind: kindSync, Subject: repo.ID}
				switch mark := tx.Mark(w.tracks.history.key(repo.ID)); {
				case mark.Version == 0:
					w.Queue.Wake(tx, task, queue.Bulk)
				case refs[repo.ID] != nil && w.atRest(tx, repo, mark, refs[repo.ID], rules):
					tx.SetChecked(repo.ID, began)
				default:
					w.Queue.Wake(tx, task, queue.Poll)
				}
			})
		})
	}
	return unreachable, listers.Wait()
}

// batches groups repositories that can share a token: each has its own while
// that takes few, and else as few as possible share one.
func batches(repos []store.Repo) [][]store.Repo {
	const mostTokens = 50
	byInstallation := map[int64][]store.Repo{}
	for _, repo := range repos {
		if repo.IsTarget() {
			repo.Installation = -1
		}
		byInstallation[repo.Installation] = append(byInstallation[repo.Installation], repo)
	}
	var all [][]store.Repo
	for _, installation := range slices.Sorted(maps.Keys(byInstallation)) {
		repos := byInstallation[installation]
		// In the order of their ids, a new repository changes only the last batch.
		slices.SortFunc(repos, func(a, b store.Repo) int { return int(a.ID - b.ID) })
		all = slices.AppendSeq(all, slices.Chunk(repos, min((len(repos)-1)/mostTokens+1, github.MaxListed)))
	}
	return all
}

// listRefs returns the refs of one batch, keyed as in a mark. A target gets
// none: its sync costs no more.
func (w *Watcher) listRefs(ctx context.Context, batch []store.Repo) (map[int64]map[string]string, map[int64]error) {
	refs, failures := map[int64]map[string]string{}, map[int64]error{}
	client := w.github.Load()
	if client == nil || batch[0].IsTarget() {
		return refs, failures
	}
	ids := make([]int64, len(batch))
	for i, repo := range batch {
		ids[i] = repo.ID
	}
	token, noToken := (*client).ListingToken(ctx, batch[0].Installation, ids)
	for _, repo := range batch {
		var listed map[string]string
		err := noToken
		if err == nil {
			patient, cancel := context.WithTimeout(ctx, time.Minute)
			listed, err = github.ListRefs(patient, withToken(repo.CloneURL, token))
			cancel()
		}
		if err != nil {
			failures[repo.ID] = err
		} else {
			refs[repo.ID] = safeRefs(listed)
		}
	}
	return refs, failures
}

// atRest reports whether a repository with these refs stands at its mark, and needs no sync.
func (w *Watcher) atRest(tx *store.Tx, repo store.Repo, mark store.Mark, refs, rules map[string]string) bool {
	return mark.Version > 0 && mark.SameAs(store.Mark{Refs: refs, Default: repo.DefaultBranch}) && !w.hasBusiness(tx, repo, rules)
}

// hasBusiness reports whether a repository whose refs have not moved needs a sync
// all the same. rules has those of each track.
func (w *Watcher) hasBusiness(tx *store.Tx, repo store.Repo, rules map[string]string) bool {
	key := w.tracks.history.key(repo.ID)
	mark := tx.Mark(key)
	return w.reviewHasLapsed(tx, repo) || w.isDue(tx, key, kindBacklog, mark, rules[key.Scanner]) ||
		w.tracks.follow(repo) && w.isDue(tx, w.tracks.tips.key(repo.ID), kindSurvey, mark, rules[tipsName])
}

// isDue reports whether a track has anything to do, given where the history track
// stands. kind is that of the task that reads its backlog.
func (w *Watcher) isDue(tx *store.Tx, key store.Key, kind string, lead store.Mark, rules string) bool {
	w.tracks.rearm(tx, key)
	mark := tx.Mark(key)
	return !mark.SameAs(lead) || mark.Rules != rules || len(w.tracks.lapsed(tx, key)) > 0 || w.owesBacklog(tx, key, kind) || w.retryIsDue(tx, key)
}
