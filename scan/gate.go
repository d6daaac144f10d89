// Package scan is the gate: the one path from a snapshot, through the scanners
// and decide, to a result. Every trigger of both programs goes through Gate.Run.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan/proof"
	"secrev/scan/secrets"
)

// A Gate is a choice of scanners, and where they keep results.
type Gate struct {
	Scanners []Scanner
	// Required names the scanners whose absence is a gap.
	Required []string
	// CacheDir holds one repository's results. If it is empty, none are kept.
	CacheDir string
	// Progress, if set, is called from any goroutine after each item.
	Progress func(scanner string, done, total int)
	// ToolBudget, unless 0, is the time given to each scanner that is not built
	// in. What it has not read by then is deferred; with DeferTools, all of it.
	ToolBudget time.Duration
	// Review, if set, is a model's review to merge in.
	Review *proof.Review
}

// DeferTools is the ToolBudget that starts no tool.
const DeferTools time.Duration = -1

// Redact takes every secret that the rules can see out of text.
func Redact(text string) string {
	if text == "" {
		return ""
	}
	return secrets.Redact(text)
}

// Run judges a snapshot, which carries its base, under a policy. All text in
// the result is redacted. The only error is the end of ctx: every other
// failure is a gap in the result.
func (g Gate) Run(ctx context.Context, snapshot *mirror.Snapshot, policy decide.Policy) (decide.Result, error) {
	in := decide.Input{
		Scope: snapshot.Scope, Change: snapshot.Change, Gaps: gaps(snapshot.Holes, policy),
		Copies: map[string]int{}, Policy: policy, Today: time.Now(),
	}
	items := population(snapshot)
	in.Unclaimed = g.unclaimed(items, policy)
	for _, scanner := range g.Scanners {
		p := pass{scanner: scanner, snapshot: snapshot, policy: policy, found: map[decide.Item][]decide.Finding{}, sound: map[decide.Item]bool{}}
		p.cache = OpenCache(g.CacheDir, scanner)
		allowed, cancel := g.allow(ctx, scanner)
		plan, report := p.cover(allowed, items, g.Progress)
		plan.Required = slices.Contains(g.Required, scanner.Name())
		report.Findings = p.attribute(allowed, in.Copies)
		cancel()
		p.cache.Save()
		in.Plans, in.Reports = append(in.Plans, plan), append(in.Reports, report)
	}
	if g.Review != nil {
		plan, report := g.Review.Check(ctx, snapshot, policy, Redact)
		in.Plans, in.Reports = append(in.Plans, plan), append(in.Reports, report)
	}
	if err := ctx.Err(); err != nil {
		return decide.Result{}, err
	}
	return decide.Decide(in).Redacted(Redact), nil
}

var errDeferred = errors.New("its time is up")

// allow returns the context that a scanner runs in.
func (g Gate) allow(ctx context.Context, scanner Scanner) (context.Context, context.CancelFunc) {
	if g.ToolBudget == 0 || slices.Contains(Names(BuiltIn()), scanner.Name()) {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, g.ToolBudget, errDeferred)
}

// A member is an item of the population, with the oldest commit that has it.
type member struct {
	mirror.Item
	commit string
	kinds  Kinds
}

func key(item mirror.Item) decide.Item { return decide.Item{Path: item.Path, Object: item.Object} }

func population(snapshot *mirror.Snapshot) []member {
	var members []member
	seen := map[decide.Item]bool{}
	for _, step := range snapshot.Steps {
		for _, item := range step.After {
			if !seen[key(item)] {
				seen[key(item)] = true
				members = append(members, member{item, step.Commit, Classify(item)})
			}
		}
	}
	return members
}

var holeRules = map[mirror.HoleKind]string{
	mirror.Shallow: decide.RuleShallow, mirror.Damaged: decide.RuleDamaged,
	mirror.Lost: decide.RuleLostCommit, mirror.Unlisted: decide.RuleUnlisted,
}

func gaps(holes []mirror.Hole, policy decide.Policy) []decide.Finding {
	var found []decide.Finding
	for _, h := range holes {
		if !policy.Excludes(h.Path) {
			found = append(found, decide.NewGap(decide.Gate, holeRules[h.Kind], cmp.Or(h.Path, h.Commit), h.Detail,
				decide.Place{Path: h.Path, Commit: h.Commit}))
		}
	}
	return found
}

// unclaimed counts, by kind, the paths that no scanner but secrets reads.
func (g Gate) unclaimed(members []member, policy decide.Policy) map[string]int {
	counts, seen := map[string]int{}, map[string]bool{}
	for _, m := range members {
		claims := func(s Scanner) bool { return s.Name() != secretsName && s.Reads(m.kinds) }
		if m.kinds == 0 || seen[m.Path] || policy.Excludes(m.Path) || slices.ContainsFunc(g.Scanners, claims) {
			continue
		}
		seen[m.Path] = true
		for _, name := range m.kinds.names() {
			counts[name]++
		}
	}
	return counts
}

// A pass is one scanner's part of a run.
type pass struct {
	scanner  Scanner
	snapshot *mirror.Snapshot
	policy   decide.Policy
	cache    *Cache
	// found has a key for each item read so far, of the population or its base.
	found map[decide.Item][]decide.Finding
	// sound holds those of them whose reading did not fail.
	sound map[decide.Item]bool
}

// cover plans what is expected of the scanner, and then runs it.
func (p *pass) cover(ctx context.Context, members []member, progress func(string, int, int)) (decide.Plan, decide.Report) {
	name := p.scanner.Name()
	plan, report := decide.Plan{Scanner: name}, decide.Report{Scanner: name}
	var items []mirror.Item
	for _, m := range members {
		if !p.scanner.Reads(m.kinds) {
			continue
		}
		plan.Expected = append(plan.Expected, key(m.Item))
		if m.Kind == mirror.Opaque {
			report.Outcomes = append(report.Outcomes, decide.Outcome{Item: key(m.Item), Bucket: decide.Opaque})
		} else if !p.policy.Excludes(m.Path) {
			items = append(items, m.Item)
		}
	}
	var done atomic.Int64
	outcomes, err := p.scan(ctx, items, func() {
		if progress != nil {
			progress(name, int(done.Add(1)), len(items))
		}
	})
	if err != nil && errors.Is(context.Cause(ctx), errDeferred) {
		outcomes = deferRest(items, outcomes)
	} else if err != nil {
		report.Failure = cmp.Or(err.Error(), "the scanner failed and gave no reason")
	}
	var commits map[decide.Item]string
	for _, o := range outcomes {
		if commits == nil && o.Bucket.IsGap() {
			commits = make(map[decide.Item]string, len(members))
			for _, m := range members {
				commits[key(m.Item)] = m.commit
			}
		}
		report.Outcomes = append(report.Outcomes, decide.Outcome{
			Item: key(o.Item), Bucket: o.Bucket, Cached: o.Cached, Detail: o.Detail, Commit: commits[key(o.Item)],
		})
	}
	return plan, report
}

// deferRest keeps what a scanner finished before its time was up, and defers the rest.
func deferRest(items []mirror.Item, outcomes []Outcome) []Outcome {
	outcomes = slices.DeleteFunc(outcomes, func(o Outcome) bool { return o.Bucket == decide.Failed || o.Bucket == "" })
	done := map[mirror.Item]bool{}
	for _, o := range outcomes {
		done[o.Item] = true
	}
	for _, item := range items {
		if !done[item] {
			outcomes = append(outcomes, Outcome{Item: item, Bucket: decide.Deferred})
		}
	}
	return outcomes
}

// scan runs the scanner, unless there is nothing to read or no time, and notes what it found.
func (p *pass) scan(ctx context.Context, items []mirror.Item, done func()) (outcomes []Outcome, err error) {
	if len(items) == 0 {
		return nil, nil
	} else if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the scanner crashed: %v", cause)
		}
	}()
	outcomes, err = p.scanner.Scan(ctx, Job{Snapshot: p.snapshot, Items: items, Cache: p.cache, Done: done})
	for _, o := range outcomes {
		found := p.found[key(o.Item)]
		for _, f := range o.Findings {
			found = append(found, locate(f, o.Item))
		}
		p.found[key(o.Item)], p.sound[key(o.Item)] = found, o.Bucket != decide.Failed
	}
	return outcomes, err
}

func locate(f decide.Finding, item mirror.Item) decide.Finding {
	at := f.First()
	at.Path = item.Path
	switch item.Kind {
	case mirror.CommitMessage:
		at.Within = "commit message"
	case mirror.TagMessage:
		at.Within = "tag message"
	}
	f.Places = []decide.Place{at}
	return f
}
