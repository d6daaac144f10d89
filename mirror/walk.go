package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// mostHoles is the number of holes after which no more damage is looked for.
const mostHoles = 20

// damaged records a hole, once for each commit.
func (s *Snapshot) damaged(commit string, err error) {
	kind := Damaged
	if errors.Is(err, ErrOversize) {
		kind = TooLarge
	}
	if commit == "" || !slices.ContainsFunc(s.Holes, func(h Hole) bool { return h.Commit == commit && h.Kind == kind }) {
		s.Holes = append(s.Holes, Hole{Kind: kind, Commit: commit, Detail: err.Error()})
	}
}

// walk returns a step for each commit that tips reach and known do not, oldest first.
func (s *Snapshot) walk(ctx context.Context, known, tips []string) []Step {
	revisions := slices.Clone(tips)
	for _, id := range known {
		revisions = append(revisions, "^"+id)
	}
	var steps []Step
	if out, err := s.repo.git.run(ctx, revisions, "rev-list", "--parents", "--topo-order", "--reverse", "--stdin"); err == nil {
		for _, line := range out.records("\n") {
			ids := strings.Fields(line)
			steps = append(steps, Step{Commit: ids[0], parents: ids[1:]})
		}
	} else {
		holes := len(s.Holes)
		if steps = s.salvage(ctx, known, tips); len(s.Holes) == holes {
			s.damaged("", err)
		}
	}
	s.diffAll(ctx, steps)
	for i, step := range steps {
		if len(step.parents) == 0 {
			s.checkRoot(ctx, step.Commit)
		}
		steps[i].After = append(steps[i].After, Item{Object: step.Commit, Kind: CommitMessage})
	}
	return steps
}

// diffAll fills in the steps, on every core if there are many.
func (s *Snapshot) diffAll(ctx context.Context, steps []Step) {
	const worthACore = 200
	shares := slices.Collect(slices.Chunk(steps, max(len(steps)/Cores+1, worthACore)))
	parts := make([]Snapshot, len(shares))
	var workers sync.WaitGroup
	for i, share := range shares {
		parts[i] = Snapshot{repo: s.repo, Holes: slices.Clip(s.Holes)}
		workers.Go(func() { parts[i].fill(ctx, share) })
	}
	workers.Wait()
	known := len(s.Holes)
	for _, part := range parts {
		s.Holes = append(s.Holes, part.Holes[known:]...)
	}
}

// salvage follows parents itself, since git gives up on all tips at the first
// commit that it cannot read. Each such commit is a hole.
func (s *Snapshot) salvage(ctx context.Context, known, tips []string) []Step {
	seen := map[string]bool{}
	if len(known) > 0 {
		out, _ := s.repo.git.run(ctx, known, "rev-list", "--stdin") // What it fails to list is read again.
		for _, id := range out.records("\n") {
			seen[id] = true
		}
	}
	var steps []Step
	var visit func(ids []string)
	visit = func(ids []string) {
		for _, id := range ids {
			if seen[id] || ctx.Err() != nil {
				continue
			}
			seen[id] = true
			commit, err := s.repo.parse(ctx, id)
			if err != nil {
				s.damaged(id, err)
				continue
			}
			parents := commit.fields("parent")
			visit(parents)
			steps = append(steps, Step{Commit: id, parents: parents})
		}
	}
	visit(tips)
	return steps
}

// fill diffs the commits, the newest first, since git stores a tree as a change
// to a later one. What a damaged parent cannot account for counts as new.
func (s *Snapshot) fill(ctx context.Context, steps []Step) {
	// Together, the commits may list so much and perCommit more for each.
	const most, perCommit, perEntry = 512 << 20, 32 << 10, 100
	room := most + perCommit*int64(len(steps))
	roots, cursor := map[string]string{}, s.Cursor()
	defer cursor.Close()
	for i := len(steps) - 1; i >= 0 && ctx.Err() == nil; i-- {
		step := &steps[i]
		l := lister{cursor: cursor, roots: roots, each: step.add}
		var err error
		InTurn(ctx, func() { err = l.list(ctx, step.Commit, step.parents...) })
		if room -= l.total.bytes + perEntry*l.total.entries; errors.Is(err, ErrOversize) {
			// A commit that deletes more than the limit hides nothing, once all that it keeps is read.
			step.Before = nil
			step.After, err = s.repo.wholeTree(ctx, step.Commit)
			for _, item := range step.After {
				room -= perEntry + int64(len(item.Path))
			}
		}
		if err != nil {
			s.damaged(step.Commit, err)
		}
		if room < 0 {
			err = errLongListing
		}
		if i > 0 && err != nil && (room < 0 || len(s.Holes) >= mostHoles) {
			s.damaged(steps[i-1].Commit, fmt.Errorf("this commit and %d before it were not read: %w", i-1, err))
			return
		}
	}
}

var errLongListing = fmt.Errorf("%w: together they change far more paths than the limit for one commit", ErrOversize)

// checkRoot records a commit that git shows without the parents that it names.
func (s *Snapshot) checkRoot(ctx context.Context, commit string) {
	p, err := s.repo.parse(ctx, commit)
	if err != nil {
		s.damaged(commit, err)
	} else if p.field("parent") != "" {
		s.Holes = append(s.Holes, Hole{Kind: Shallow, Commit: commit, Detail: "this is a shallow clone, and the commits before this one are not in it"})
	}
}
