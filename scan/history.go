package scan

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"secrev/decide"
	"secrev/mirror"
)

// A historyPass gives a scanner every version of every file, and every message.
type historyPass struct {
	*pass
	// found has the findings of each item that has any, of the population or its base.
	found map[decide.Item][]decide.Finding
	// readings has a key for each item read so far, which is true unless that
	// failed. It is built on demand, since most runs need no base.
	readings func() map[decide.Item]bool
}

func newHistoryPass(p *pass) *historyPass {
	return &historyPass{p, map[decide.Item][]decide.Finding{}, sync.OnceValue(func() map[decide.Item]bool {
		sound := make(map[decide.Item]bool, len(p.report.Outcomes))
		for _, o := range p.report.Outcomes {
			sound[o.Item] = o.Bucket != decide.Failed
		}
		return sound
	})}
}

// run plans what is expected of the scanner, and then runs it.
func (p *historyPass) run(ctx context.Context) {
	items := p.expect()
	err := p.note(ctx, Job{Items: items, Done: p.progress(len(items))}, func(o Outcome) { p.record(o, "") })
	if err != nil {
		p.fail(err)
	}
	p.dateShortfalls()
	p.report.Findings = p.attribute(ctx)
}

// expect fills in the plan, and returns the items that there are to read.
func (p *historyPass) expect() []mirror.Item {
	most := p.snapshot.Size()
	seen, items := make(map[decide.Item]struct{}, most), make([]mirror.Item, 0, most)
	p.plan.Expected, p.report.Outcomes = make([]decide.Item, 0, most), make([]decide.Outcome, 0, most)
	for _, step := range p.snapshot.Steps {
		for _, item := range step.After {
			if _, again := seen[key(item)]; again || !p.scanner.Reads(Classify(item)) {
				continue
			}
			seen[key(item)], p.plan.Expected = struct{}{}, append(p.plan.Expected, key(item))
			if item.Kind == mirror.Opaque {
				p.record(Outcome{Item: item, Bucket: decide.Opaque}, "")
			} else if !p.policy.Excludes(item.Path) {
				items = append(items, item)
			}
		}
	}
	return items
}

// dateShortfalls gives each item that was not simply checked its oldest commit.
func (p *historyPass) dateShortfalls() {
	short := map[decide.Item]*decide.Outcome{}
	for i, o := range p.report.Outcomes {
		if o.Bucket != decide.Checked {
			short[o.Item] = &p.report.Outcomes[i]
		}
	}
	for _, step := range slices.Backward(p.snapshot.Steps) {
		for _, item := range step.After {
			if o := short[key(item)]; o != nil {
				o.Commit = step.Commit
			}
		}
	}
}

// note scans, keeps what was found, and gives each outcome to then. It goes in
// batches, since an outcome takes more room than what is kept of it.
func (p *historyPass) note(ctx context.Context, job Job, then func(Outcome)) error {
	const batch = 32 << 10
	if !p.snapshot.Whole() {
		groupVersions(job.Items)
	}
	for job.Items = range slices.Chunk(job.Items, batch) {
		outcomes, err := p.scan(ctx, job)
		for _, o := range outcomes {
			if then(o); len(o.Findings) > 0 {
				p.found[key(o.Item)] = append(p.found[key(o.Item)], o.Findings...)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// groupVersions puts the versions of a file together, even one that has moved,
// with the newest first. git stores each as a change to the one after it, and a
// search is quicker for being like the last.
func groupVersions(items []mirror.Item) {
	versions := map[string][]mirror.Item{}
	var files []string
	for _, item := range slices.Backward(items) {
		if versions[item.Path] == nil {
			files = append(files, item.Path)
		}
		versions[item.Path] = append(versions[item.Path], item)
	}
	slices.SortStableFunc(files, func(a, b string) int { return strings.Compare(path.Base(a), path.Base(b)) })
	for _, file := range files {
		items = items[copy(items, versions[file]):]
	}
}
