package scan

import (
	"context"

	"secrev/decide"
	"secrev/mirror"
)

// A historyPass gives a scanner every version of every file, and every message.
type historyPass struct {
	*pass
	// found has a key for each item read so far, of the population or its base.
	found map[decide.Item][]decide.Finding
	// sound holds those of them whose reading did not fail.
	sound map[decide.Item]bool
}

func newHistoryPass(p *pass) *historyPass {
	return &historyPass{p, map[decide.Item][]decide.Finding{}, map[decide.Item]bool{}}
}

// run plans what is expected of the scanner, and then runs it.
func (p *historyPass) run(ctx context.Context) {
	// commits has the oldest commit of each item.
	commits := map[decide.Item]string{}
	var items []mirror.Item
	for _, step := range p.snapshot.Steps {
		for _, item := range step.After {
			if _, seen := commits[key(item)]; seen || !p.scanner.Reads(Classify(item)) {
				continue
			}
			commits[key(item)], p.plan.Expected = step.Commit, append(p.plan.Expected, key(item))
			if item.Kind == mirror.Opaque {
				p.record(Outcome{Item: item, Bucket: decide.Opaque}, "")
			} else if !p.policy.Excludes(item.Path) {
				items = append(items, item)
			}
		}
	}
	outcomes, err := p.note(ctx, Job{Items: items, Done: p.progress(len(items))})
	if err != nil {
		p.fail(err)
	}
	for _, o := range outcomes {
		p.record(o, commits[key(o.Item)])
	}
	p.report.Findings = p.attribute(ctx)
}

// note scans, and keeps what was found.
func (p *historyPass) note(ctx context.Context, job Job) ([]Outcome, error) {
	outcomes, err := p.scan(ctx, job)
	for _, o := range outcomes {
		p.found[key(o.Item)], p.sound[key(o.Item)] = append(p.found[key(o.Item)], o.Findings...), o.Bucket != decide.Failed
	}
	return outcomes, err
}
