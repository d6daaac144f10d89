package scan

import (
	"context"
	"errors"
	"maps"
	"slices"

	"secrev/decide"
	"secrev/mirror"
)

// A tip is a comparison with the kinds of its changed files.
type tip struct {
	mirror.Comparison
	kinds map[string]Kinds
}

func tipsOf(ctx context.Context, snapshot *mirror.Snapshot) ([]tip, error) {
	comparisons, err := snapshot.Comparisons(ctx)
	tips := make([]tip, len(comparisons))
	for i, c := range comparisons {
		tips[i] = tip{c, Identify(ctx, c.Tree, c.Changed)}
	}
	return tips, err
}

func outOfTime(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errDeferred) }

// compare has the scanner read what a tip changes or affects, and reports what
// that introduces.
func (p *pass) compare(ctx context.Context, t tip) {
	var affected []mirror.Item
	tool, outside := p.scanner.(Tool)
	if outside {
		p.plan.Install, p.plan.Basis = tool.Install(), tool.Basis()
	}
	if p.plan.Install == "" {
		affected = p.affected(ctx, t)
	}
	kinds := Identify(ctx, t.Tree, affected)
	maps.Copy(kinds, t.kinds)
	files := slices.Concat(t.Changed, affected)
	for _, file := range files {
		if p.scanner.Reads(kinds[file.Path]) {
			p.plan.Expected = append(p.plan.Expected, key(file))
		}
	}
	job := p.job(t.Tree, files, kinds)
	job.Done = p.progress(len(job.Items))
	var outcomes []Outcome
	if p.plan.Install != "" {
		outcomes = withRest(nil, job.Items, decide.Unavailable)
	} else {
		outcomes = p.examine(ctx, t, job, affected)
	}
	for _, o := range outcomes {
		if p.record(o, t.Commit); p.gate.Saw != nil {
			p.gate.Saw(p.plan.Scanner, o)
		}
	}
}

// affected returns the files that did not change, and whose result may have.
func (p *pass) affected(ctx context.Context, t tip) []mirror.Item {
	scanner, contextual := p.scanner.(Contextual)
	if !contextual || len(t.Bases) == 0 || ctx.Err() != nil {
		return nil
	}
	paths, err := scanner.Affected(ctx, t.Tree, slices.Concat(slices.Sorted(maps.Keys(t.kinds)), t.Deleted))
	var found map[string]mirror.Item
	if err == nil {
		found, err = t.Tree.Lookup(ctx, slices.DeleteFunc(paths, func(path string) bool { return t.kinds[path] != 0 })...)
	}
	if err != nil && !outOfTime(ctx) {
		p.fail(err)
	}
	var files []mirror.Item
	for _, path := range slices.Sorted(maps.Keys(found)) {
		files = append(files, found[path])
	}
	return files
}

// job returns the job for those of files that are the scanner's to read.
func (p *pass) job(tree *mirror.View, files []mirror.Item, kinds map[string]Kinds) Job {
	return Job{Tree: tree, Kinds: kinds, Items: slices.DeleteFunc(slices.Clone(files), func(file mirror.Item) bool {
		return !p.scanner.Reads(kinds[file.Path]) || p.policy.Excludes(file.Path)
	})}
}

// examine runs a job and reports its findings. If time runs out, what is not
// yet read, or not yet known to be new, is deferred.
func (p *pass) examine(ctx context.Context, t tip, job Job, affected []mirror.Item) []Outcome {
	outcomes, err := p.scan(ctx, job)
	if err != nil && !outOfTime(ctx) {
		p.fail(err)
	}
	findings := findingsOf(outcomes)
	kept, sure := p.kept(ctx, t, findings, affected)
	if outOfTime(ctx) {
		if !sure {
			findings = nil
		}
		outcomes = withRest(slices.DeleteFunc(outcomes, func(o Outcome) bool {
			return o.Bucket == decide.Failed || o.Bucket == "" || !sure && len(o.Findings) > 0
		}), job.Items, decide.Deferred)
	}
	places, limited := map[string]int{}, map[string]bool{}
	for i, f := range findings {
		f.Places[0].Commit, f.Places[0].Preexisting = t.Commit, kept[i]
		if places[f.ID]++; !kept[i] && len(t.Bases) > 0 && p.policy.PlaceLimit(f.ID) > 0 {
			limited[f.ID] = true
		}
	}
	maps.Copy(places, p.placesInTree(ctx, t.Tree, limited))
	for id, n := range places {
		p.copies[id] = max(p.copies[id], n)
	}
	p.report.Findings = append(p.report.Findings, findings...)
	return outcomes
}

func findingsOf(outcomes []Outcome) []decide.Finding {
	var findings []decide.Finding
	for _, o := range outcomes {
		findings = append(findings, o.Findings...)
	}
	return findings
}

// withRest puts the items that have no outcome in a bucket.
func withRest(outcomes []Outcome, items []mirror.Item, bucket decide.Bucket) []Outcome {
	done := map[mirror.Item]bool{}
	for _, o := range outcomes {
		done[o.Item] = true
	}
	for _, item := range items {
		if !done[item] {
			outcomes = append(outcomes, Outcome{Item: item, Bucket: bucket})
		}
	}
	return outcomes
}

// kept says which findings a base had already. A base is read only if there are
// findings. What cannot be read of it accounts for nothing, and then sure is false.
func (p *pass) kept(ctx context.Context, t tip, findings []decide.Finding, affected []mirror.Item) (kept []bool, sure bool) {
	kept, sure = make([]bool, len(findings)), true
	var paths []string
	for _, file := range affected {
		paths = append(paths, file.Path)
	}
	for _, base := range t.Bases {
		if !slices.Contains(kept, false) {
			break
		}
		same, err := base.Tree.Lookup(ctx, paths...)
		files := slices.AppendSeq(slices.DeleteFunc(slices.Clone(base.Before), func(file mirror.Item) bool { return same[file.Path] == file }), maps.Values(same))
		outcomes, failure := p.scan(ctx, p.job(base.Tree, files, Identify(ctx, base.Tree, files)))
		sure = sure && err == nil && failure == nil
		for i, old := range decide.Kept(findingsOf(outcomes), findings) {
			kept[i] = kept[i] || old
		}
	}
	return kept, sure
}

// placesInTree counts the places of findings whose suppression limits them, in
// the whole tree. A file that cannot be read may hold the copy that passes the limit.
func (p *pass) placesInTree(ctx context.Context, tree *mirror.View, ids map[string]bool) map[string]int {
	if len(ids) == 0 {
		return nil
	}
	files, err := tree.Files(ctx)
	outcomes, failure := p.scan(ctx, p.job(tree, files, Identify(ctx, tree, files)))
	unsure := err != nil || failure != nil || slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Bucket == decide.Failed })
	places := map[string]int{}
	for id := range ids {
		places[id] = count(findingsOf(outcomes), func(f decide.Finding) bool { return f.ID == id })
		if unsure && !outOfTime(ctx) {
			places[id] = max(places[id], p.policy.PlaceLimit(id)+1)
		}
	}
	return places
}
