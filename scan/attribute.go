package scan

import (
	"context"
	"slices"

	"secrev/decide"
	"secrev/mirror"
)

// attribute returns the findings of the population, each with its commit and
// whether that step introduced it, and notes in copies how many places each id
// holds. A base is read only for a step that has findings. If it cannot be
// read, it accounts for nothing, and the finding counts as introduced.
func (p *historyPass) attribute(ctx context.Context) []decide.Finding {
	var steps []mirror.Step
	var bases []mirror.Item
	for _, step := range p.snapshot.Steps {
		if slices.ContainsFunc(step.After, func(item mirror.Item) bool { return p.found[key(item)] != nil }) {
			steps, bases = append(steps, step), append(bases, step.Before...)
		}
	}
	p.read(ctx, bases)

	// A file that keeps a secret through many versions is one place, not many.
	type spot struct{ id, path string }
	shown := map[spot]int{}
	introduced := map[string][]string{}
	var findings []decide.Finding
	for _, step := range steps {
		after, kept := p.compare(ctx, step)
		present := map[spot]int{}
		for _, f := range after {
			present[spot{f.ID, f.First().Path}]++
		}
		// The introduced ones go first, to be the ones that are shown.
		for _, old := range []bool{false, true} {
			for i, f := range after {
				at := f.First()
				here := spot{f.ID, at.Path}
				if kept[i] != old || old && shown[here] >= present[here] {
					continue
				}
				shown[here]++
				at.Commit, at.Preexisting = step.Commit, old && p.snapshot.Change
				f.Places = []decide.Place{at}
				findings = append(findings, f)
				p.copies[f.ID] = max(p.copies[f.ID], 1)
				if !old {
					introduced[f.ID] = append(introduced[f.ID], step.Commit)
				}
			}
		}
	}
	for id, commits := range introduced {
		p.copies[id] = max(p.copies[id], p.mostPlaces(ctx, id, commits, findings))
	}
	return findings
}

// in returns what was found in items.
func (p *historyPass) in(items []mirror.Item) []decide.Finding {
	var found []decide.Finding
	for _, item := range items {
		found = append(found, p.found[key(item)]...)
	}
	return found
}

// read scans those of items that have not been, outside the denominator. An
// excluded file is not read, so a secret that moves out of one is introduced.
func (p *historyPass) read(ctx context.Context, items []mirror.Item) {
	var unread []mirror.Item
	for _, item := range items {
		if _, done := p.readings()[key(item)]; !done && p.readable(item) {
			p.readings()[key(item)] = false
			unread = append(unread, item)
		}
	}
	// See attribute for what a failure means.
	_ = p.note(ctx, Job{Items: unread}, func(o Outcome) { p.readings()[key(o.Item)] = o.Bucket != decide.Failed })
}

func (p *historyPass) readable(item mirror.Item) bool {
	return item.Kind != mirror.Opaque && !p.policy.Excludes(item.Path) && p.scanner.Reads(Classify(item))
}

// held returns the occurrences that a base can account for. Each parent of a
// merge has its own version of a file, and what several share counts once.
func (p *historyPass) held(base []mirror.Item) []decide.Finding {
	type line struct{ id, path, excerpt string }
	most := map[line]int{}
	var found []decide.Finding
	for _, item := range base {
		if !p.readings()[key(item)] {
			continue
		}
		here := map[line]int{}
		for _, f := range p.found[key(item)] {
			l := line{f.ID, item.Path, f.First().Excerpt}
			if here[l]++; here[l] > most[l] {
				most[l]++
				found = append(found, f)
			}
		}
	}
	return found
}

// compare returns a step's findings, and which of them its base had already.
// A message has no base.
func (p *historyPass) compare(ctx context.Context, step mirror.Step) ([]decide.Finding, []bool) {
	var files, messages []decide.Finding
	for _, f := range p.in(step.After) {
		if f.First().Path == "" {
			messages = append(messages, f)
		} else {
			files = append(files, f)
		}
	}
	kept := decide.Kept(p.held(step.Before), files)
	if slices.Contains(kept, false) {
		if renamed := p.keptAcrossRenames(ctx, step, files); renamed != nil {
			kept = renamed
		}
	}
	return append(files, messages...), append(kept, make([]bool, len(messages))...)
}

// keptAcrossRenames judges a merge against the old side of its parents' renames
// too, less what their new side already holds. It returns nil if there are none.
func (p *historyPass) keptAcrossRenames(ctx context.Context, step mirror.Step, files []decide.Finding) []bool {
	before, err := p.snapshot.Displaced(ctx, step)
	if err != nil {
		return nil
	}
	if p.read(ctx, before); len(p.held(before)) == len(p.held(step.Before)) {
		return nil
	}
	inherited, err := p.snapshot.Inherited(ctx, step)
	if err != nil {
		return nil
	}
	p.read(ctx, inherited)
	taken := p.held(inherited)
	return decide.Kept(p.held(before), slices.Concat(taken, files))[len(taken):]
}

// mostPlaces returns the most places that id holds at one time, given the commit of
// each occurrence that was introduced. Only a suppression that limits places
// needs that exactly, and only then are whole trees read: the untouched files
// may hold the copies that pass the limit, so one that cannot be read passes it.
func (p *historyPass) mostPlaces(ctx context.Context, id string, commits []string, findings []decide.Finding) int {
	limit := p.policy.PlaceLimit(id)
	if limit == 0 || !p.snapshot.Change && len(commits) <= limit || p.snapshot.Whole() {
		return len(commits)
	}
	isID := func(f decide.Finding) bool { return f.ID == id }
	messages := count(findings, func(f decide.Finding) bool { return isID(f) && f.First().Path == "" })
	most := 0
	// Branches that each keep to the limit may pass it once they are merged.
	if newest, exists := p.snapshot.Newest(); exists {
		commits = append(commits, newest)
	}
	for _, commit := range slices.Compact(commits) {
		tree, err := p.snapshot.TreeAt(ctx, commit)
		p.read(ctx, tree)
		if err != nil || slices.ContainsFunc(tree, func(item mirror.Item) bool { return !p.readings()[key(item)] && p.readable(item) }) {
			return limit + 1
		}
		if most = max(most, messages+count(p.in(tree), isID)); most > limit {
			break
		}
	}
	return most
}

func count(findings []decide.Finding, is func(decide.Finding) bool) int {
	n := 0
	for _, f := range findings {
		if is(f) {
			n++
		}
	}
	return n
}
