package watch

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"secrev/app/budget"
	"secrev/app/queue"
	"secrev/app/rotation"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan/deep"
	"secrev/scan/model"
)

// Tier2 is the settings of review by models.
type Tier2 struct {
	deep.Models
	Limits   budget.Limits
	Rotation rotation.Rules
	// Floor is CANARY_FLOOR, and Delay how long a push's review waits for more pushes.
	Floor int
	Delay time.Duration
	Audit AuditConfig
}

// On reports whether a model is set.
func (t Tier2) On() bool { return t.Detector != nil }

// Names lists the detector and the verifier, or nothing if tier 2 is off.
func (t Tier2) Names() []string {
	if !t.On() {
		return nil
	}
	return slices.Compact([]string{t.Detector.Name(), t.Verifier.Name()})
}

// modelGap is the id of the gap that one cause leaves in a whole review, such as a provider that is down.
var modelGap = decide.NewGap(deep.Scanner, string(decide.Failed), "", "", decide.Place{}).ID

// modelsMemo has the Names of the last process that did the work, for other commands to read.
const modelsMemo = "models"

func (w *Watcher) noteModels(tx *store.Tx) {
	if tx.PutMemo(modelsMemo, w.Tier2.Names()); !w.Tier2.On() {
		tx.ForgetTrack(deep.Scanner)
	}
}

// followWithReview has what an advance brought reviewed, once pushes have had time to gather.
func (w *Watcher) followWithReview(tx *store.Tx, a advance) {
	if !w.tracks.reviews(a.repo) {
		return
	}
	key := w.tracks.deep.key(a.repo.ID)
	mark := tx.Mark(key)
	// A process that lives for one night leaves everything to the rotation.
	if w.Night.Alone {
		mark = store.Mark{Version: mark.Version, Refs: a.to.Refs, Default: a.to.Default, Policy: a.to.Policy}
		tx.SwapMark(key, mark)
		w.announce(tx, a.repo, key, nil, mark.Policy, mark.Policy, "")
		return
	}
	if mark.Version == 0 {
		mark = store.Mark{Refs: a.base, Default: a.repo.DefaultBranch, Policy: a.policy}
		tx.SwapMark(key, mark)
	}
	if !mark.SameAs(a.to) || w.reviewHasLapsed(tx, a.repo) {
		tx.OweBy(store.Task{Kind: kindReview, Subject: key.Repo}, queue.Review, tx.Now.Add(w.Tier2.Delay))
	}
}

// reviewHasLapsed reports whether a model's finding has lost its suppression.
func (w *Watcher) reviewHasLapsed(tx *store.Tx, repo store.Repo) bool {
	if !w.tracks.reviews(repo) {
		return false
	}
	key := w.tracks.deep.key(repo.ID)
	w.tracks.rearm(tx, key)
	return len(w.tracks.lapsed(tx, key)) > 0
}

// reviewPush has the models look at each ref that has moved, after tier 1 has.
// What the pushes' share of the budget cannot pay for is left to the rotation.
func (w *Watcher) reviewPush(ctx context.Context, id int64) (queue.Next, error) {
	m := move{key: w.tracks.deep.key(id), scanners: []string{deep.Scanner}}
	var policy decide.Policy
	var sighted []string
	var hints []decide.Finding
	var early bool
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		m.repo, _ = tx.Repo(id)
		m.from, m.to, policy, sighted = tx.Mark(m.key), tx.Mark(w.tracks.history.key(id)), policyOf(tx, m.key), tx.SightedRefs(id)
		hints, early = hintsFor(tx, id), tx.Owes(store.Task{Kind: kindCheck, Subject: id})
	}); err != nil || m.repo.State != store.Active || m.from.Version == 0 || !w.tracks.reviews(m.repo) {
		return queue.Next{}, err
	} else if early {
		return queue.Next{At: time.Now().Add(min(w.Tier2.Delay+time.Second, 10*time.Second)), Lane: queue.Review}, nil
	}
	m.to.Version = m.from.Version
	err := w.withLooker(ctx, m.repo, m.to, policy, func(l looker) (err error) {
		m.looks, err = w.reviewing(l, id, budget.Push, hints).atMoved(ctx, m.from, sighted)
		return err
	})
	if err == nil {
		err = w.Store.Do(ctx, func(tx *store.Tx) {
			tx.SwapMark(m.key, m.to)
			w.tellMove(tx, m)
		})
	}
	w.logMove("reviewed a push", m, err)
	return w.again(ctx, id, queue.Review, err)
}

// isProof reports whether a sighting is a model's, and confirmed. Only a look that
// settles its file may replace it: one that fails has nothing better to say.
func isProof(s store.Sighting) bool {
	var f decide.Finding
	return s.Scanner == deep.Scanner && json.Unmarshal([]byte(s.Data), &f) == nil && f.Status == decide.Confirmed && f.Severity.Serious()
}

// hintsFor returns the flaws that are known in a repository, listed ones too.
func hintsFor(tx *store.Tx, repo int64) []decide.Finding {
	return bare(append(tx.FindingsOfKind(repo, decide.Code), tx.FindingsOfKind(repo, decide.Infrastructure)...))
}

// A reviewer is a looker whose looks are the models'. It keeps count of them.
type reviewer struct {
	looker
	account *watchedAccount
	reviews *[]*deep.Review
}

func (w *Watcher) reviewing(l looker, repo int64, purpose budget.Purpose, hints []decide.Finding) reviewer {
	r := reviewer{l, &watchedAccount{Account: w.Tier2.Account(w.Store, "repository "+strconv.FormatInt(repo, 10), purpose)}, new([]*deep.Review)}
	r.gate = w.Gate.Part()
	r.newReview = func() *deep.Review {
		review := &deep.Review{Models: w.Tier2.Models, Account: r.account, Hints: hints, Defer: true}
		*r.reviews = append(*r.reviews, review)
		return review
	}
	return r
}

// Account returns a target's part of the ledger in a store.
func (t Tier2) Account(s *store.Store, target string, purpose budget.Purpose) budget.Account {
	return budget.Account{Store: s, Limits: t.Limits, Target: target, Purpose: purpose}
}

// A watchedAccount notices when the whole day's money is gone.
type watchedAccount struct {
	budget.Account
	broke atomic.Bool
}

func (a *watchedAccount) Reserve(ctx context.Context, stage deep.Stage, provider string, worst model.Money) (int64, error) {
	ticket, err := a.Account.Reserve(ctx, stage, provider, worst)
	if stage == deep.Detect {
		a.broke.Store(errors.Is(err, budget.ErrTotal))
	}
	return ticket, err
}
