package watch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"secrev/app/github"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
)

// sync fetches a repository and scans what is new since the history track's mark.
// It never reads a whole history that was there before: that goes to the
// backlog, so that no push waits for it.
func (w *Watcher) sync(ctx context.Context, id int64) (queue.Next, error) {
	var stored store.Repo
	var hints []store.Hint
	// The hints are read before the fetch, which therefore has all that they name.
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		stored, _ = tx.Repo(id)
		hints = tx.Hints(id)
	}); err != nil {
		return queue.Next{}, err
	}
	if stored.ID = id; stored.State != store.Active {
		if len(hints) == 0 {
			return queue.Next{}, nil
		}
		stored.Installation = hints[len(hints)-1].Installation
	}
	began := time.Now()
	v, err := w.locate(ctx, stored)
	if errors.Is(err, github.ErrGone) || errors.Is(err, github.ErrSuspended) || errors.Is(err, errUnwatched) {
		return w.outOfReach(ctx, stored, hints, err)
	} else if err != nil {
		return queue.Next{}, err
	}
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		if w.record(tx, v.repo); v.repo.State == store.Skipped {
			tx.FinishHints(hints)
		}
	}); err != nil || v.repo.State == store.Skipped {
		return queue.Next{}, err
	}
	if len(hints) == 0 && !stored.CheckedAt.IsZero() && w.dormant(ctx, v, began) {
		return w.nextPoll(stored), nil
	}
	if err := w.fetch(ctx, v); err != nil {
		return queue.Next{}, err
	}
	// That a repository was public and is private again, only a hint can tell.
	exposed := stored.Visibility != store.Public && v.repo.Visibility == store.Private &&
		slices.ContainsFunc(hints, func(h store.Hint) bool { return h.Action == "publicized" })
	if err := w.advance(ctx, v, hints, func(tx *store.Tx) {
		tx.FinishHints(hints)
		tx.SetChecked(id, began)
		if exposed {
			w.tellMadePublic(tx, v.repo)
		}
	}); err != nil {
		return queue.Next{}, err
	}
	w.leave(ctx, v)
	if err := v.mirror.Tidy(ctx); err != nil && ctx.Err() == nil {
		w.Log.Warn("cannot repack a mirror", "repo", v.repo.Name, "error", err)
	}
	return w.nextPoll(stored), nil
}

func (w *Watcher) nextPoll(repo store.Repo) queue.Next {
	if repo.IsTarget() && !w.Night.Alone {
		return queue.Next{At: time.Now().Add(min(w.TargetsEvery, catchUp)), Lane: queue.Poll}
	}
	return queue.Next{}
}

// outOfReach handles a repository that GitHub will not show us. The listing
// settles what became of it. Until then, and for a while after a hint, since a
// webhook can outrun the API, the job is tried again. One that we know keeps its
// hints for the day it comes back.
func (w *Watcher) outOfReach(ctx context.Context, stored store.Repo, hints []store.Hint, cause error) (next queue.Next, err error) {
	err = w.Store.Do(ctx, func(tx *store.Tx) {
		if stored.State == store.Active {
			w.Queue.Wake(tx, inventoryTask, queue.Service)
		} else if age := tx.Now.Sub(hints[len(hints)-1].ReceivedAt); age < catchUp {
			next = queue.Next{At: tx.Now.Add(age + time.Second), Lane: queue.Push}
		} else if stored.State == "" {
			tx.FinishHints(hints)
		}
	})
	if stored.State == store.Active {
		err = errors.Join(cause, err)
	}
	return next, err
}

// An advance is one step of the history track's mark.
type advance struct {
	*visit
	key   store.Key
	hints []store.Hint
	// from is the stored mark, and to the one that replaces it.
	from, to store.Mark
	// base is the refs that the push is judged against, and policy theirs.
	base   map[string]string
	policy decide.Policy
	// want is the tips that base lacks. result is nil if there are none.
	want      []string
	result    *decide.Result
	inherited heirlooms
}

// advance scans what is new, then stores findings, alarms and the mark in one
// transaction, to which it adds finish.
func (w *Watcher) advance(ctx context.Context, v *visit, hints []store.Hint, finish func(*store.Tx)) error {
	a := advance{visit: v, key: w.tracks.history.key(v.repo.ID), hints: hints}
	var operator []decide.Suppression
	err := w.Store.Do(ctx, func(tx *store.Tx) {
		a.from, operator = tx.Mark(a.key), tx.Suppressions(a.key.Repo)
	})
	if err != nil {
		return err
	}
	a.to = store.Mark{Version: a.from.Version, Refs: v.refs, Default: v.repo.DefaultBranch, Rules: w.tracks.history.rules()}
	if a.to.Unhinted, a.to.HealedAt = a.from.Unhinted, a.from.HealedAt; a.from.Version > 0 && !maps.Equal(a.from.Refs, a.to.Refs) {
		if a.to.Unhinted = !slices.ContainsFunc(hints, func(h store.Hint) bool { return h.Ref != "" && h.Action != missed }); a.to.Unhinted {
			a.to.HealedAt = time.Now()
		}
	}
	if a.to.Policy, err = v.policyAt(ctx, v.refs[v.repo.DefaultBranch]); err != nil {
		return errors.Join(err, v.mirror.Rebuild(ctx, v.remote))
	}
	a.base, a.policy = a.from.Refs, a.from.Policy
	if a.from.Version == 0 {
		a.base, a.policy = a.to.Refs, a.to.Policy
	}
	if len(hints) > 0 {
		if err := a.rewind(ctx); err != nil {
			return err
		}
	}

	want := tips(v.refs)
	for _, h := range hints {
		want = append(want, h.Before, h.After)
	}
	if a.want = without(distinct(want), tips(a.base)); len(a.want) > 0 && !w.tracks.history.idle() {
		result, err := w.read(ctx, v, tips(a.base), a.want, withOperator(a.policy, operator))
		if err != nil {
			return err
		}
		a.result, a.inherited = &result, w.inheritedHistory(ctx, v, result, tips(a.base), a.want, withOperator(a.policy, operator))
	}
	origins, rules := a.origins(ctx), w.tracks.tips.rules()
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		tx.SwapMark(a.key, a.to)
		w.tellPush(tx, a, origins)
		w.planBacklog(tx, a)
		w.follow(tx, a, rules)
		w.followWithReview(tx, a)
		finish(tx)
	}); err != nil {
		return err
	}
	if a.result != nil {
		w.Log.Info("scanned a push", "repo", v.repo.Name, "deliveries", deliveries(hints), "result", a.result.Line())
	}
	return nil
}

// rewind sets the base back to before those hinted pushes that it has in it. A
// first scan can fetch a push before its hint comes: this keeps the push from
// passing for what was already there, and from being judged by its own policy.
func (a *advance) rewind(ctx context.Context) error {
	base := maps.Clone(a.base)
	repo := a.mirror.Open()
	defer repo.Close()
	pushes := slices.DeleteFunc(slices.Clone(a.hints), func(h store.Hint) bool { return h.Ref == "" })
	first := a.from.Version == 0
	// Deliveries come in any order, so each ref is followed back push by push.
	for {
		i := slices.IndexFunc(pushes, func(h store.Hint) bool { return h.After == base[h.Ref] })
		if i < 0 && first {
			i = latest(pushes) // The ref has moved on again, and that hint is yet to come.
		}
		if i < 0 {
			break
		}
		// A base must itself have been read. A first backlog reads whatever base it
		// is given; a later one covers only what the mark reaches.
		if h := pushes[i]; first || h.Before == "" || repo.Reaches(ctx, h.After, h.Before) {
			base[h.Ref] = h.Before
		}
		pushes = slices.Delete(pushes, i, i+1)
	}
	// A base must be in the mirror to bound the scan; one that is lost is
	// dropped from it, and so is reported as a gap.
	held, lost, err := a.mirror.Pin(ctx, a.remote, without(without(tips(base), tips(a.refs)), tips(a.from.Refs)))
	if err != nil {
		return err
	}
	a.pinned = distinct(a.pinned, held)
	for _, hole := range lost {
		maps.DeleteFunc(base, func(_, id string) bool { return id == hole.Commit })
	}
	if tip := base[a.repo.DefaultBranch]; tip != a.base[a.repo.DefaultBranch] {
		a.policy, err = a.policyAt(ctx, tip)
	}
	a.base = base
	return err
}

// latest returns the index of the last push to arrive that no other follows on
// from. If they form a ring any will do; if there are none it returns -1.
func latest(pushes []store.Hint) int {
	for i, h := range slices.Backward(pushes) {
		if !slices.ContainsFunc(pushes, func(next store.Hint) bool { return next.Ref == h.Ref && next.Before == h.After }) {
			return i
		}
	}
	return len(pushes) - 1
}

// withOperator adds the entries of the App's store to a repository's policy.
func withOperator(policy decide.Policy, operator []decide.Suppression) decide.Policy {
	policy.Suppressions = slices.Concat(policy.Suppressions, operator)
	return policy
}

func deliveries(hints []store.Hint) []string {
	ids := make([]string, len(hints))
	for i, h := range hints {
		ids[i] = h.Delivery
	}
	return ids
}
