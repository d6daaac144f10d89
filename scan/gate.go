// Package scan is the gate: the one path from a snapshot, through the scanners
// and decide, to a result. Every trigger of both programs goes through Gate.Run.
package scan

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"secrev/decide"
	"secrev/mirror"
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
	// Saw, if set, is given each outcome of the scanners that compare a tip with
	// its base, from one goroutine for each scanner. Each finding's one place is
	// filled in, and says whether the base had it. It is not redacted. A review's
	// outcomes come without their findings.
	Saw func(scanner string, o Outcome)
	// ToolBudget, unless 0, is the time given to those scanners. What one has not
	// read by then is deferred; with DeferTools, all of it.
	ToolBudget time.Duration
	// Review, if set, is a model's review to merge in.
	Review Review

	// elsewhere are the scanners that Part left out.
	elsewhere []Scanner
}

// A Review is a model's work on a snapshot. It follows the scanners, and is given
// their findings as hints, which it must not change. A nil pointer is no review:
// its plan names no scanner.
type Review interface {
	Check(ctx context.Context, snapshot *mirror.Snapshot, policy decide.Policy, redact func(string) string, hints []decide.Finding) (decide.Plan, decide.Report)
}

// Part returns a gate that runs only some of g's scanners. What the others read
// in their own runs does not count as unclaimed.
func (g Gate) Part(scanners ...Scanner) Gate {
	g.elsewhere, g.Scanners = g.Scanners, scanners
	return g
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

// Run judges a snapshot, which carries its base, under a policy. The scanners
// run side by side. All text in the result is redacted. The only error is the
// end of ctx: every other failure is a gap in the result.
func (g Gate) Run(ctx context.Context, snapshot *mirror.Snapshot, policy decide.Policy) (decide.Result, error) {
	in := decide.Input{
		Scope: snapshot.Scope, Change: snapshot.Change, Gaps: gaps(snapshot.Holes, policy),
		Copies: map[string]int{}, Policy: policy, Today: time.Now(),
	}
	tips := sync.OnceValues(func() ([]tip, error) { return tipsOf(ctx, snapshot) })
	passes := make([]*pass, len(g.Scanners))
	var running sync.WaitGroup
	for i, scanner := range g.Scanners {
		passes[i] = g.newPass(scanner, snapshot, policy)
		running.Go(func() { passes[i].run(ctx, tips) })
	}
	running.Wait()
	for _, p := range passes {
		in.Plans, in.Reports = append(in.Plans, p.plan), append(in.Reports, p.report)
		for id, n := range p.copies {
			in.Copies[id] = max(in.Copies[id], n)
		}
	}
	in.Unclaimed = g.unclaimed(snapshot, tips, policy)
	if g.Review != nil {
		var hints []decide.Finding
		for _, report := range in.Reports {
			hints = append(hints, report.Findings...)
		}
		if plan, report := g.Review.Check(ctx, snapshot, policy, Redact, hints); plan.Scanner != "" {
			in.Plans, in.Reports = append(in.Plans, plan), append(in.Reports, report)
			for i := 0; g.Saw != nil && i < len(report.Outcomes); i++ {
				o := report.Outcomes[i]
				g.Saw(plan.Scanner, Outcome{Item: mirror.Item{Path: o.Item.Path, Object: o.Item.Object}, Bucket: o.Bucket})
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return decide.Result{}, err
	}
	return decide.Decide(in).Redacted(Redact), nil
}

var holeRules = map[mirror.HoleKind]string{
	mirror.Shallow: decide.RuleShallow, mirror.Damaged: decide.RuleDamaged,
	mirror.Lost: decide.RuleLostCommit, mirror.Unlisted: decide.RuleUnlisted, mirror.TooLarge: string(decide.Oversize),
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

// unclaimed counts, by class, the paths that only secrets reads. If it runs
// alone, it goes by names, so as not to read the files twice.
func (g Gate) unclaimed(snapshot *mirror.Snapshot, tips func() ([]tip, error), policy decide.Policy) map[string]int {
	others := slices.DeleteFunc(slices.Concat(g.Scanners, g.elsewhere), ReadsHistory)
	counts, seen := map[string]int{}, map[string]bool{}
	count := func(path string, kinds Kinds) {
		for class, members := range classes {
			claims := func(s Scanner) bool { return s.Reads(kinds & members) }
			if kinds&members != 0 && !seen[path] && !policy.Excludes(path) && !slices.ContainsFunc(others, claims) {
				seen[path] = true
				counts[class]++
			}
		}
	}
	if slices.ContainsFunc(g.Scanners, func(s Scanner) bool { return !ReadsHistory(s) }) {
		all, _ := tips() // A failure is each scanner's gap.
		for _, t := range all {
			for path, kinds := range t.kinds {
				count(path, kinds)
			}
		}
	} else if len(others) == 0 {
		for _, step := range snapshot.Steps {
			for _, item := range step.After {
				count(item.Path, Classify(item))
			}
		}
	}
	return counts
}
