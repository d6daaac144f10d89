package watch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"secrev/app/alarm"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
)

// follow starts the tips track where an advance of the history track began, and
// wakes it if it has anything to do. rules are the tips track's.
func (w *Watcher) follow(tx *store.Tx, a advance, rules string) {
	if !w.tracks.follow(a.repo) {
		return
	}
	key := w.tracks.tips.key(a.repo.ID)
	if tx.Mark(key).Version == 0 {
		tx.SwapMark(key, store.Mark{Refs: a.base, Default: a.repo.DefaultBranch, Policy: a.policy})
	}
	if w.isDue(tx, key, kindSurvey, a.to, rules) {
		w.Queue.Wake(tx, store.Task{Kind: kindCheck, Subject: key.Repo}, queue.Check)
	}
}

// A move is one step of the tips or deep track's mark, up to the history track's.
type move struct {
	repo     store.Repo
	key      store.Key
	scanners []string
	from, to store.Mark
	looks    []look
}

// check has the tips track look at each ref that has moved. All its scanners run
// side by side, so that a push is one message. A whole tree that was there
// before is left to the survey.
func (w *Watcher) check(ctx context.Context, id int64) (queue.Next, error) {
	m := move{key: w.tracks.tips.key(id), scanners: scan.Names(w.tracks.tips.scanners)}
	var policy decide.Policy
	var sighted []string
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		m.repo, _ = tx.Repo(id)
		m.from, m.to, policy, sighted = tx.Mark(m.key), tx.Mark(w.tracks.history.key(id)), policyOf(tx, m.key), tx.SightedRefs(id)
	}); err != nil || m.repo.State != store.Active || m.from.Version == 0 || m.to.Version == 0 || w.tracks.tips.idle() {
		return queue.Next{}, err
	}
	m.to.Version, m.to.Rules = m.from.Version, w.tracks.tips.rules()
	err := w.withLooker(ctx, m.repo, m.to, policy, func(l looker) (err error) {
		m.looks, err = l.atMoved(ctx, m.from, sighted)
		return err
	})
	if err == nil {
		err = w.Store.Do(ctx, func(tx *store.Tx) {
			tx.SwapMark(m.key, m.to)
			w.planSurvey(tx, m)
			w.tellMove(tx, m)
		})
	}
	w.logMove("checked a push", m, err)
	return w.again(ctx, id, queue.Check, err)
}

func (w *Watcher) logMove(what string, m move, err error) {
	for _, seen := range m.looks {
		if err == nil && seen.result != nil {
			w.Log.Info(what, "repo", m.repo.Name, "ref", m.name(seen), "result", seen.result.Line())
		}
	}
}

// again runs a job once more if another got there first. If the mirror lacks what
// the mark names, the refs have moved on, and a sync will say where to.
func (w *Watcher) again(ctx context.Context, repo int64, lane string, err error) (queue.Next, error) {
	if errors.Is(err, store.ErrConflict) {
		return queue.Next{At: time.Now(), Lane: lane}, nil
	}
	if errors.Is(err, errMirror) {
		err = errors.Join(err, w.Store.Do(ctx, func(tx *store.Tx) { w.Queue.Wake(tx, store.Task{Kind: kindSync, Subject: repo}, queue.Poll) }))
	}
	return queue.Next{}, err
}

// atMoved looks at the refs that differ from an earlier mark. Of those that only
// have sightings, it ends the ones that the default branch has taken in.
func (l looker) atMoved(ctx context.Context, from store.Mark, sighted []string) ([]look, error) {
	var looks []look
	if l.mark.Tip() != from.Tip() {
		seen, err := l.atDefault(ctx, from.Tip())
		if err != nil {
			return nil, err
		}
		looks = append(looks, seen)
	}
	merged := sync.OnceValue(func() map[string]bool { return l.repo.MergedInto(ctx, l.mark.Tip()) })
	for _, ref := range distinct(slices.Collect(maps.Keys(l.mark.Refs)), sighted) {
		id, hasSightings := l.mark.Refs[ref], slices.Contains(sighted, ref)
		switch moved := id != from.Refs[ref]; {
		case !moved && !hasSightings:
		case ref == l.mark.Default || merged()[id]:
			looks = append(looks, look{ref: ref})
		case moved:
			seen, err := l.atRef(ctx, ref)
			if err != nil {
				return nil, err
			}
			looks = append(looks, seen)
		}
	}
	return looks, nil
}

func (m move) name(seen look) string {
	if seen.ref == store.DefaultRef {
		return m.to.Default
	}
	return seen.ref
}

// tellMove stores what a move found, and gives it one alarm if it needs any.
func (w *Watcher) tellMove(tx *store.Tx, m move) {
	book := newLedger(tx, m.repo.ID, m.scanners)
	kept := make([][]decide.Finding, len(m.looks))
	known := map[string]bool{}
	tx.Pushers = map[string]string{}
	for i, seen := range m.looks {
		kept[i] = book.enter(seen)
		m.credit(tx, seen, book, kept[i])
		for _, f := range kept[i] {
			stored, found := tx.Finding(m.repo.ID, f.ID)
			known[f.ID] = found && stored.Status != decide.Undecided // Its proof is news.
		}
		if seen.result != nil {
			saveCoverage(tx, m.key, seen.result.Coverage)
		}
	}
	book.close()
	var entries []alarm.Entry
	line := ""
	for i, seen := range m.looks {
		news := w.sort(tx, m, kept[i], known, seen.inherited)
		if len(news) == 0 {
			continue
		}
		ref := m.name(seen)
		pusher := tx.Pusher(m.repo.ID, ref, m.to.Refs[ref])
		for _, e := range tell(tx, m.repo, news) {
			e.Ref, e.Pusher = ref, pusher
			entries = append(entries, e)
		}
		line = cmp.Or(line, pushLine(*seen.result))
	}
	w.announce(tx, m.repo, m.key, entries, m.from.Policy, m.to.Policy, line)
}

// credit names a look's pusher for what it has moved, unless the base had that too.
func (m move) credit(tx *store.Tx, seen look, book ledger, kept []decide.Finding) {
	if len(kept) == 0 && len(book.moved) == 0 {
		return
	}
	pusher := tx.Pusher(m.repo.ID, m.name(seen), m.to.Refs[m.name(seen)])
	for _, f := range kept {
		if _, done := tx.Pushers[f.ID]; !done && f.Preexisting {
			tx.Pushers[f.ID] = ""
		}
	}
	for id := range book.moved {
		if _, done := tx.Pushers[id]; !done {
			tx.Pushers[id] = pusher
		}
	}
}

// sort returns the findings of a look that are the push's news. One that the base
// had too, and that nobody has heard of, goes to the message for its own cause.
func (w *Watcher) sort(tx *store.Tx, m move, findings []decide.Finding, known map[string]bool, inherited heirlooms) (news []store.Finding) {
	var old []store.Finding
	for _, f := range findings {
		stored, _ := tx.Finding(m.repo.ID, f.ID)
		switch {
		case stored.Told == store.Alarmed || !f.Preexisting && !needsPerson(f) || inherited.claim(tx, stored, false):
		case !f.Preexisting:
			if stored.Finding = f; !w.tracks.sharesAnOutage(tx, stored) {
				news = append(news, stored)
			}
		case stored.Told == store.Untold:
			old = append(old, stored)
		}
	}
	surveying := len(old) > 0 && tx.Backlog(m.key).Version > 0
	for _, f := range w.tracks.review(tx, m.key, old) {
		switch {
		case !needsPerson(f.Finding):
		case surveying:
			tx.SetTold(m.repo.ID, f.ID, store.ToDigest)
		case f.Kind == decide.Dependency:
			tx.SetTold(m.repo.ID, f.ID, store.ToAdvise)
			w.Queue.Wake(tx, advisoriesTask, queue.Service)
		case !known[f.ID]:
			news = append(news, f)
		}
	}
	return news
}
