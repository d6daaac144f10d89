package watch

import (
	"context"
	"slices"
	"time"

	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/mirror"
)

// The reasons for a backlog, as the digest gives them.
const (
	firstScan    = "first scan"
	newRules     = "new rules"
	optOutLifted = "an opt-out was lifted"
	gapsRetried  = "gaps tried again"
)

// planBacklog has the history behind a mark read, if this advance calls for it.
func (w *Watcher) planBacklog(tx *store.Tx, a advance) {
	// What the push forced away was read under the old policy, like the rest.
	reason, behind := "", distinct(tips(a.to.Refs), a.want)
	switch {
	case w.tracks.history.idle():
		return
	case a.from.Version == 0 && !lifts(a.policy, a.to.Policy):
		reason, behind = firstScan, tips(a.base)
	case a.from.Version == 0:
		reason = firstScan
	case a.from.Rules != a.to.Rules:
		reason = newRules
	case lifts(a.from.Policy, a.to.Policy) || lifts(a.policy, a.to.Policy):
		reason = optOutLifted
	case w.retryIsDue(tx, a.key):
		reason, behind = gapsRetried, nil
	}
	w.owe(tx, a.key, kindBacklog, reason, behind)
}

// owe adds to a track's backlog, which a task of the given kind reads. Without
// a reason it only makes sure that one that exists has its task.
func (w *Watcher) owe(tx *store.Tx, key store.Key, kind, reason string, behind []string) {
	if reason != "" {
		b := tx.Backlog(key)
		if b.Version == 0 {
			b.Reason, b.Since = reason, tx.Now
		}
		// Scanners that are new to an old repository begin their own wait.
		if reason == firstScan && kind == kindBacklog {
			repo, _ := tx.Repo(key.Repo)
			b.Since = repo.AddedAt
		}
		b.Tips = distinct(b.Tips, behind)
		tx.PutBacklog(key, b)
	}
	if reason != "" || w.owesBacklog(tx, key, kind) {
		w.Queue.Wake(tx, store.Task{Kind: kind, Subject: key.Repo}, map[string]string{kindBacklog: queue.Bulk, kindSurvey: queue.Survey}[kind])
	}
}

// owesBacklog reports whether a track has a backlog and no task to read it.
func (w *Watcher) owesBacklog(tx *store.Tx, key store.Key, kind string) bool {
	return tx.Backlog(key).Version > 0 && !tx.Owes(store.Task{Kind: kind, Subject: key.Repo})
}

// retryIsDue reports whether a track has a gap to try again, and nothing that would do so.
func (w *Watcher) retryIsDue(tx *store.Tx, key store.Key) bool {
	return tx.Backlog(key).Version == 0 && !tx.Mark(key).Policy.Skip &&
		slices.ContainsFunc(w.tracks.restless(tx, key), func(f store.Finding) bool { return retryDue(f, tx.Now, tx.Night().StartedAt) })
}

// lifts reports whether after reads anything that before left out.
func lifts(before, after decide.Policy) bool {
	kept := after.OptOuts()
	return slices.ContainsFunc(before.OptOuts(), func(old decide.Finding) bool {
		return !slices.ContainsFunc(kept, func(f decide.Finding) bool { return f.ID == old.ID })
	})
}

// retryDue reports whether to try a gap again: after as long as it has lasted,
// between a minute and a day, and once in every night.
func retryDue(f store.Finding, now, night time.Time) bool {
	return f.OpenGap() && mayMend(f.Finding) &&
		(f.SeenAt.Before(night) || now.Sub(f.SeenAt) >= min(max(f.SeenAt.Sub(f.FoundAt), time.Minute), 24*time.Hour))
}

// backlog reads the history that lies behind a repository's mark.
func (w *Watcher) backlog(ctx context.Context, id int64) (queue.Next, error) {
	return queue.Next{}, w.readBacklog(mirror.Behind(ctx), id)
}

// readBacklog also reads what each gap hid, and closes the gaps that do
// not show again. What it finds waits for the digest.
func (w *Watcher) readBacklog(ctx context.Context, id int64) error {
	key := w.tracks.history.key(id)
	var repo store.Repo
	var b store.Backlog
	var mark store.Mark
	var policy decide.Policy
	var gaps []store.Finding
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		repo, _ = tx.Repo(id)
		b, mark, policy = tx.Backlog(key), tx.Mark(key), policyOf(tx, key)
		gaps = slices.DeleteFunc(w.tracks.restless(tx, key), func(f store.Finding) bool { return !f.OpenGap() || fromPolicy(f.Finding) })
	}); err != nil || b.Version == 0 || repo.State != store.Active {
		return err
	}
	// What it learns of the repository is not recorded: the listing would then
	// take a push that no sync has seen for one that is known.
	v, err := w.locate(ctx, repo)
	if err != nil {
		return err
	}
	want := b.Tips
	for _, gap := range gaps {
		want = append(want, gap.Tips...)
		for _, at := range gap.Places {
			want = append(want, at.Commit)
		}
	}
	if want, v.refs = distinct(want), mark.Refs; len(without(want, tips(v.refs))) > 0 || !holds(ctx, v.mirror, want) {
		if err := w.fetch(ctx, v); err != nil {
			return err
		}
	}
	if err := w.dropCache(w.tracks.history, id, b.Afresh); err != nil {
		return err
	}
	result, err := w.read(ctx, v, nil, want, policy)
	if err != nil {
		return err
	}
	inherited := w.inheritedHistory(ctx, v, result, nil, want, policy)
	rest, err := w.saveListed(ctx, id, result)
	if err != nil {
		return err
	}
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		// A gap that shows again is stored anew, and so is not closed.
		for _, f := range save(tx, key, rest, want) {
			if !inherited.claim(tx, f, true) {
				tx.SetTold(id, f.ID, store.ToDigest)
			}
		}
		if !policy.Skip {
			for _, gap := range gaps {
				tx.CloseFinding(gap)
			}
		}
		tx.PutDigestPart(store.DigestPart{Key: key, Reason: b.Reason, Since: b.Since, Coverage: result.Coverage})
		tx.EndBacklog(key, b)
		w.digest(tx)
	}); err != nil {
		return err
	}
	w.leave(ctx, v)
	w.Log.Info("scanned a history", "repo", v.repo.Name, "why", b.Reason, "result", result.Line())
	return nil
}
