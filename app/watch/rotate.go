package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"secrev/app/budget"
	"secrev/app/night"
	"secrev/app/rotation"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan/deep"
	"secrev/scan/model"
)

const (
	pointerMemo = "rotation"
	deepReview  = "deep review"
	// grace is how long past the night's limit a turn may take to end its calls, and store what it found.
	grace = 20 * time.Minute
)

// Canary has the models review the planted project, at the budget's expense.
// It begins no call after until, unless that is zero.
func (t Tier2) Canary(ctx context.Context, s *store.Store, until time.Time) (deep.CanaryReport, error) {
	account := t.Account(s, "canary", budget.Canary)
	account.Until = until
	return deep.Canary(ctx, t.Models, account, t.Floor)
}

// beginReviews runs the models' canary. It returns nil if tier 2 is off.
func (w *Watcher) beginReviews(ctx context.Context) (*night.Reviews, error) {
	if !w.Tier2.On() {
		return nil, nil
	}
	report, err := w.Tier2.Canary(ctx, w.Store, time.Now().Add(w.Night.Limit))
	if err != nil {
		return nil, err
	}
	return &night.Reviews{Models: w.Tier2.Names(), Cycle: w.Tier2.Rotation.Cycle, Canary: report}, w.say(ctx, night.ModelCanaryLine(report))
}

// rotate gives tonight's turns to the repositories that tier 1 has found current,
// brings their rows up to date, and notes in r who is overdue.
func (w *Watcher) rotate(ctx context.Context, n store.Night, rows []night.Repo, r *night.Reviews) error {
	if r == nil {
		return nil
	}
	var members []rotation.Repo
	var pointer int64
	index := map[int64]int{}
	var candidates []store.Repo
	for i, row := range rows {
		if row.Commit != "" && (row.Bucket == night.Current || row.Bucket == night.Healed) {
			index[row.ID], candidates = i, append(candidates, store.Repo{ID: row.ID, Name: row.Name})
		}
	}
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		pointer, _ = strconv.ParseInt(append(tx.Memo(pointerMemo), "")[0], 10, 64) // At first it is 0.
	}); err != nil {
		return err
	}
	failure := w.inChunks(ctx, candidates, func(tx *store.Tx, repo store.Repo) {
		mark := tx.Mark(w.tracks.history.key(repo.ID))
		state := decide.ID("pass", mark.Tip(), fmt.Sprint(mark.Policy.Exclude), fmt.Sprint(r.Models), deep.Version())
		turn := tx.Turn(repo.ID)
		if slices.ContainsFunc(w.tracks.restless(tx, w.tracks.deep.key(repo.ID)), store.Finding.OpenGap) {
			turn.Passed = "" // A gap, on any branch, is tried again at its next turn.
		}
		members = append(members, rotation.Repo{ID: repo.ID, Name: repo.Name, State: state, Turn: turn})
	})
	until := time.Now().Add(w.Night.Limit)
	patient, cancel := context.WithDeadline(ctx, until.Add(grace))
	defer cancel()
	w.Tier2.Rotation.Night(n.StartedAt, pointer, members, func(member rotation.Repo) rotation.Outcome {
		o, err := w.turn(patient, n, until, member.ID, &rows[index[member.ID]])
		if r.Reviewed++; patient.Err() != nil {
			return rotation.Outcome{Left: max(member.Left, 1), Last: true}
		} else if err != nil {
			w.Log.Warn("cannot review a repository", "repo", member.Name, "error", err)
		}
		o.Last = o.Last || !time.Now().Before(until)
		return o
	}, func(member rotation.Repo, pointer int64) {
		failure = cmp.Or(failure, w.Store.Do(ctx, func(tx *store.Tx) {
			tx.PutTurn(member.ID, member.Turn)
			tx.PutMemo(pointerMemo, []string{strconv.FormatInt(pointer, 10)})
		}))
	})
	failure = cmp.Or(failure, w.Store.Do(ctx, func(tx *store.Tx) { r.Spent = tx.Spent(store.Charge{}).All }))
	w.noteOverdue(patient, n, members, r)
	return failure
}

// atLead runs body with a reviewer of a repository as the history track has it.
func (w *Watcher) atLead(ctx context.Context, id int64, body func(r reviewer, own store.Mark, sighted []string) error) error {
	var repo store.Repo
	var lead, own store.Mark
	var policy decide.Policy
	var hints []decide.Finding
	var sighted []string
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		repo, _ = tx.Repo(id)
		key := w.tracks.history.key(id)
		lead, policy, own, hints, sighted = tx.Mark(key), policyOf(tx, key), tx.Mark(w.tracks.deep.key(id)), hintsFor(tx, id), reviewedRefs(tx, id)
	}); err != nil {
		return err
	}
	if own.Version == 0 {
		own = store.Mark{Refs: lead.Refs, Default: lead.Default, Policy: lead.Policy}
	}
	return w.withLooker(ctx, repo, lead, policy, func(l looker) error { return body(w.reviewing(l, id, budget.Rotation, hints), own, sighted) })
}

// reviewedRefs returns the refs, other than the default branch, where a model has a finding or gap.
func reviewedRefs(tx *store.Tx, repo int64) []string {
	return slices.DeleteFunc(tx.SightedRefs(repo), func(ref string) bool {
		return !slices.ContainsFunc(tx.Sightings(repo, ref), func(s store.Sighting) bool { return s.Scanner == deep.Scanner })
	})
}

// turn reviews what has not been reviewed of a default branch, as far as money
// and time go. What it finds waits for the night's message.
func (w *Watcher) turn(ctx context.Context, n store.Night, until time.Time, id int64, row *night.Repo) (o rotation.Outcome, err error) {
	key := w.tracks.deep.key(id)
	try := func(r reviewer, own store.Mark, sighted []string) error {
		r.account.Until = until
		seen, err := r.atDefault(ctx, "")
		if err != nil || seen.result == nil {
			return err
		}
		deferred := seen.result.Coverage[0].Count(decide.Deferred)
		o = rotation.Outcome{Full: deferred == 0 && decide.Count(seen.result.Findings).Gaps == 0}
		if deferred > 0 {
			o.Left, o.Last = max((*r.reviews)[0].Usage().Remaining, 1), r.account.broke.Load()
		}
		looks := []look{seen}
		for _, ref := range sighted {
			other, err := r.atRef(ctx, ref)
			if looks = append(looks, other); err != nil {
				return err
			}
		}
		return w.Store.Do(ctx, func(tx *store.Tx) {
			tx.SwapMark(key, own) // A push that was reviewed meanwhile is newer than this look.
			w.saveWhole(tx, key, []string{deep.Scanner}, store.Backlog{Reason: deepReview, Since: n.StartedAt}, looks)
			repo, _ := tx.Repo(id)
			s := w.tracks.standing(tx, repo)
			s.Waiting = nil // A push since its bucket was settled is no part of tonight.
			row.Verdict, row.Counts, row.Inherited, row.Coverage, row.Findings = s.Verdict(), s.Counts(), s.Counts().Preexisting, s.Coverage, bare(s.Open)
			tx.Say(fmt.Sprintf("reviewed %s for %s: %s", row.Name, (*r.reviews)[0].Usage().Cost, seen.result.Line()))
		})
	}
	// All that was paid for is remembered, so another try costs only what has changed.
	for range mostFailures {
		if err = w.atLead(ctx, id, try); !errors.Is(err, store.ErrConflict) {
			break
		}
	}
	if err != nil {
		o = rotation.Outcome{}
	}
	return o, err
}

// noteOverdue counts the members, and says what it would take to keep the cycle.
func (w *Watcher) noteOverdue(ctx context.Context, n store.Night, members []rotation.Repo, r *night.Reviews) {
	rules := w.Tier2.Rotation
	var costs []model.Money
	for _, member := range members {
		var cost model.Money
		if rules.Overdue(n.StartedAt, member.Turn) {
			if cost = member.Left; cost <= 1 {
				cost = w.estimate(ctx, member.ID)
			}
			since := "it has had none"
			if !member.PassedAt.IsZero() {
				since = "its last was on " + member.PassedAt.UTC().Format(time.DateOnly)
			}
			r.Overdue = append(r.Overdue, fmt.Sprintf("%s: %s, and about %s of review is left", member.Name, since, cost))
		}
		if member.Passed != member.State {
			costs = append(costs, cost)
		}
	}
	slices.Sort(r.Overdue)
	r.Repositories, r.Passed = len(members), len(members)-len(costs)
	if len(r.Overdue) == 0 {
		return
	}
	need := rules.Need(costs, r.Spent, budget.DetectPercent)
	if need.Total > w.Tier2.Limits.Total {
		r.Needed = append(r.Needed, fmt.Sprint("TOTAL_BUDGET_USD=", int64(need.Total/model.USD)))
	}
	if need.PerTarget > w.Tier2.Limits.PerTarget {
		r.Needed = append(r.Needed, fmt.Sprint("PER_TARGET_BUDGET_USD=", int64(need.PerTarget/model.USD)))
	}
	if most := rules.MostPerNight; most > 0 {
		if need.PerNight > most || len(r.Needed) == 0 && r.Reviewed == most {
			r.Needed = append(r.Needed, fmt.Sprint("MAX_AGENTIC_PER_NIGHT=", max(need.PerNight, most+(len(r.Overdue)+rules.Cycle-1)/rules.Cycle)))
		}
	}
}

// estimate returns the likely cost of what is unreviewed in a repository, or 0 if that cannot be told.
func (w *Watcher) estimate(ctx context.Context, id int64) (likely model.Money) {
	if err := w.atLead(ctx, id, func(r reviewer, _ store.Mark, _ []string) error {
		snapshot, err := r.repo.Compare(ctx, "", r.mark.Tip())
		if err != nil {
			return err
		}
		estimate, err := r.newReview().Estimate(ctx, snapshot, r.policy)
		likely = estimate.Likely
		return err
	}); err != nil && ctx.Err() == nil {
		w.Log.Warn("cannot price a review", "repo", id, "error", err)
	}
	return likely
}
