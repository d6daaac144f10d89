package watch

import (
	"context"
	"slices"

	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
)

// planSurvey has the whole of the default branch read, if this move calls for it.
func (w *Watcher) planSurvey(tx *store.Tx, m move) {
	reason := ""
	switch {
	case m.from.Rules == "":
		reason = firstScan
	case m.from.Rules != m.to.Rules:
		reason = newRules
	case lifts(m.from.Policy, m.to.Policy):
		reason = optOutLifted
	case w.retryIsDue(tx, m.key):
		reason = gapsRetried
	}
	w.owe(tx, m.key, kindSurvey, reason, nil)
}

// survey reads the default branch whole, and each other ref that has findings or
// gaps. It pays only for what is not cached. What it finds waits for the digest.
func (w *Watcher) survey(ctx context.Context, id int64) (queue.Next, error) {
	key := w.tracks.tips.key(id)
	var repo store.Repo
	var b store.Backlog
	var mark store.Mark
	var policy decide.Policy
	var sighted []string
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		repo, _ = tx.Repo(id)
		b, mark, policy, sighted = tx.Backlog(key), tx.Mark(key), policyOf(tx, key), tx.SightedRefs(id)
	}); err != nil || b.Version == 0 || repo.State != store.Active || w.tracks.tips.idle() {
		return queue.Next{}, err
	}
	if err := w.dropCache(w.tracks.tips, id, b.Afresh); err != nil {
		return queue.Next{}, err
	}
	var looks []look
	err := w.withLooker(ctx, repo, mark, policy, func(l looker) error {
		seen, err := l.atDefault(ctx, "")
		looks = []look{seen}
		for i := 0; err == nil && i < len(sighted); i++ {
			seen, err = l.atRef(ctx, sighted[i])
			looks = append(looks, seen)
		}
		return err
	})
	if err == nil {
		err = w.Store.Do(ctx, func(tx *store.Tx) {
			tx.SwapMark(key, mark) // A push that was checked meanwhile is newer than these looks.
			w.saveWhole(tx, key, scan.Names(w.tracks.tips.scanners), b, looks)
		})
	}
	if err == nil && looks[0].result != nil {
		w.Log.Info("checked a tree", "repo", repo.Name, "why", b.Reason, "result", looks[0].result.Line())
	}
	return w.again(ctx, id, queue.Survey, err)
}

// saveWhole stores looks of which the first is at the whole default branch, for the digest to tell of.
func (w *Watcher) saveWhole(tx *store.Tx, key store.Key, scanners []string, b store.Backlog, looks []look) {
	book := newLedger(tx, key.Repo, scanners)
	kept := make([][]decide.Finding, len(looks))
	for i, seen := range looks {
		kept[i] = book.enter(seen)
	}
	book.close()
	for i, seen := range looks {
		for _, f := range slices.DeleteFunc(kept[i], func(f decide.Finding) bool { return !needsPerson(f) }) {
			if stored, _ := tx.Finding(key.Repo, f.ID); stored.Told != store.Alarmed && !seen.inherited.claim(tx, stored, true) && !w.tracks.sharesAnOutage(tx, stored) {
				tx.SetTold(key.Repo, f.ID, store.ToDigest)
			}
		}
	}
	var coverage []decide.Coverage
	if result := looks[0].result; result != nil {
		coverage = result.Coverage
	}
	tx.PutScan(key, store.Scan{Coverage: coverage})
	tx.PutDigestPart(store.DigestPart{Key: key, Reason: b.Reason, Since: b.Since, Coverage: coverage})
	tx.EndBacklog(key, b)
	w.digest(tx)
}
