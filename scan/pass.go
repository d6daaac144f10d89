package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"secrev/decide"
	"secrev/mirror"
)

// A pass is one scanner's part of a run.
type pass struct {
	gate     Gate
	scanner  Scanner
	snapshot *mirror.Snapshot
	policy   decide.Policy
	// cache is opened only if there is something to read: a version can cost a process.
	cache func() *Cache

	plan   decide.Plan
	report decide.Report
	// copies gives, by id, the most places that a finding holds at one time.
	copies map[string]int
}

func (g Gate) newPass(scanner Scanner, snapshot *mirror.Snapshot, policy decide.Policy) *pass {
	name := scanner.Name()
	return &pass{
		gate: g, scanner: scanner, snapshot: snapshot, policy: policy, copies: map[string]int{},
		plan: decide.Plan{Scanner: name, Required: slices.Contains(g.Required, name)}, report: decide.Report{Scanner: name},
	}
}

var errDeferred = errors.New("its time is up")

func (p *pass) run(ctx context.Context, tips func() ([]tip, error)) {
	var opened *Cache
	p.cache = sync.OnceValue(func() *Cache {
		opened = OpenCache(p.gate.CacheDir, p.scanner)
		return opened
	})
	defer func() {
		if cause := recover(); cause != nil {
			p.fail(fmt.Errorf("the scanner crashed: %v", cause))
		}
		opened.Save()
	}()
	if ReadsHistory(p.scanner) {
		newHistoryPass(p).run(ctx)
		return
	}
	all, err := tips()
	if err != nil {
		p.fail(err)
	}
	if p.gate.ToolBudget != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.gate.ToolBudget, errDeferred)
		defer cancel()
	}
	for _, t := range all {
		p.compare(ctx, t)
	}
}

func (p *pass) fail(err error) {
	p.report.Failure = cmp.Or(err.Error(), "the scanner failed and gave no reason")
}

func key(item mirror.Item) decide.Item { return decide.Item{Path: item.Path, Object: item.Object} }

// record adds an outcome to the report. commit is one that holds the item.
func (p *pass) record(o Outcome, commit string) {
	p.report.Outcomes = append(p.report.Outcomes, decide.Outcome{
		Item: key(o.Item), Bucket: o.Bucket, Cached: o.Cached, Detail: o.Detail, Commit: commit, Within: o.Within,
	})
}

// progress returns the Done of a job with this many items of the population.
func (p *pass) progress(total int) func() {
	var done atomic.Int64
	return func() {
		if p.gate.Progress != nil {
			p.gate.Progress(p.plan.Scanner, int(done.Add(1)), total)
		}
	}
}

// scan runs the scanner, unless there is nothing to read or no time, and puts each finding at its item.
func (p *pass) scan(ctx context.Context, job Job) (outcomes []Outcome, err error) {
	if len(job.Items) == 0 {
		return nil, nil
	} else if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the scanner crashed: %v", cause)
		}
	}()
	if job.Snapshot, job.Cache = p.snapshot, p.cache(); job.Done == nil {
		job.Done = func() {}
	}
	outcomes, err = p.scanner.Scan(ctx, job)
	for i, o := range outcomes {
		outcomes[i].Findings = slices.Clone(o.Findings)
		for j, f := range o.Findings {
			outcomes[i].Findings[j] = locate(f, o.Item)
		}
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
