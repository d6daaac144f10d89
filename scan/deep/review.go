// Package deep is the review by models: several cheap passes look for flaws, a
// verifier proves or kills each one, and code checks its quotes and counts what
// was really read. docs/models.md is its manual.
package deep

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan/deep/shown"
	"secrev/scan/model"
)

// Scanner is the name under which a review is counted.
const Scanner = "model"

// workers is the number of conversations that a review holds at a time.
const workers = 4

// Models are those of a review. Second may be nil.
type Models struct{ Detector, Verifier, Second model.Provider }

// A Review is a scan.Review by models. It is used once.
type Review struct {
	Models
	Account Account
	// Hints are scanners' findings from earlier runs.
	Hints []decide.Finding
	// Defer has what the budget leaves undone count as deferred, and not as a gap.
	Defer bool
	// Progress, if set, is called from any goroutine, one call at a time. It counts
	// files while detecting, and candidates after that, whose total grows.
	Progress func(stage Stage, done, total int)

	usage    Usage
	mu       sync.Mutex
	progress map[Stage][2]int
}

// Usage is what a review took. Answers that were recalled do not count.
type Usage struct {
	// Cost has the worst case of each attempt whose cost is unknown.
	Cost           model.Money
	In, Out, Calls int
	// Remaining is the likely cost of what was left for want of budget.
	Remaining model.Money
}

// Usage returns what Check took.
func (r *Review) Usage() Usage { return r.usage }

// Check reviews the files that a snapshot's tips change. A file is checked only
// if every pass answered for all of it, and each of its candidates was judged.
func (r *Review) Check(ctx context.Context, snapshot *mirror.Snapshot, policy decide.Policy, redact func(string) string, hints []decide.Finding) (decide.Plan, decide.Report) {
	if r == nil {
		return decide.Plan{}, decide.Report{}
	}
	plan := decide.Plan{Scanner: Scanner, Required: true, Basis: "each file was sent whole to " + r.Detector.Name() + ", which answered every pass"}
	caller := &Caller{Account: r.Account}
	var done []*job
	comparisons, failure := snapshot.Comparisons(ctx)
	for _, c := range comparisons {
		items, kinds := population(ctx, c)
		for _, item := range items {
			plan.Expected = append(plan.Expected, itemOf(item))
		}
		j, err := r.prepare(ctx, c, items, kinds, policy, slices.Concat(hints, r.Hints))
		if err != nil {
			failure = err
			continue
		}
		j.caller = caller
		j.run(ctx)
		j.file(context.WithoutCancel(ctx))
		done = append(done, j)
	}
	r.usage = caller.Usage()
	for _, j := range done {
		r.usage.Remaining += j.estimate(ctx, (*unit).starved).Likely
	}
	report := r.report(ctx, done, hints, failure)
	report.Failure = redact(report.Failure)
	return plan, report
}

func itemOf(item mirror.Item) decide.Item { return decide.Item{Path: item.Path, Object: item.Object} }

// advance adds to the counts of a stage, and tells Progress.
func (r *Review) advance(stage Stage, done, total int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Progress == nil || done+total == 0 {
		return
	}
	if r.progress == nil {
		r.progress = map[Stage][2]int{}
	}
	counts := [2]int{r.progress[stage][0] + done, r.progress[stage][1] + total}
	r.progress[stage] = counts
	r.Progress(stage, counts[0], counts[1])
}

// A job is the review of one comparison.
type job struct {
	*Review
	caller *Caller
	commit string
	tree   *shown.Tree
	change change
	// units has the population without what is excluded, and unread an outcome for
	// each file of it that cannot be sent.
	units  []*unit
	unread []decide.Outcome
}

// run verifies what earlier runs left open, and then takes the batches by rank.
// Each batch is verified before its worker takes another.
func (j *job) run(ctx context.Context) {
	var running errgroup.Group
	running.SetLimit(workers)
	var fresh int
	for _, u := range j.units {
		if !u.detected {
			fresh++
		}
	}
	j.advance(Detect, 0, fresh)
	for _, u := range j.units {
		if u.detected {
			running.Go(func() error { j.verifyAll(ctx, u); return nil })
		}
	}
	for _, b := range batches(j.units) {
		running.Go(func() error {
			j.detect(ctx, b)
			for _, u := range b {
				j.verifyAll(ctx, u)
			}
			return nil
		})
	}
	_ = running.Wait() // Each failure is a unit's.
}
