package mirror

import (
	"context"
	"errors"
	"fmt"
	"runtime"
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
		steps[i].trees = nil
	}
	return steps
}

// diffAll fills in the steps and checks their trees, on every core if there are many.
func (s *Snapshot) diffAll(ctx context.Context, steps []Step) {
	const worthAProcess = 200
	shares := slices.Collect(slices.Chunk(steps, max(len(steps)/runtime.GOMAXPROCS(0)+1, worthAProcess)))
	parts := make([]Snapshot, len(shares))
	var workers sync.WaitGroup
	for i, share := range shares {
		parts[i] = Snapshot{repo: s.repo, Holes: slices.Clip(s.Holes)}
		workers.Go(func() {
			parts[i].fill(ctx, share)
			parts[i].checkTrees(ctx, share)
		})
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
			commit, err := s.repo.objects.parse(ctx, id)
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

// fill diffs the commits. git stops at the first that is damaged, so fill
// finds that one, records it and goes on behind it. The damage may lie in a
// parent, so all of that commit's tree that can be listed counts as new.
func (s *Snapshot) fill(ctx context.Context, steps []Step) {
	for len(steps) > 0 && ctx.Err() == nil {
		whole, err := s.repo.diffSteps(ctx, steps)
		if err == nil {
			return
		}
		step := &steps[whole]
		if len(s.Holes) >= mostHoles || errors.Is(err, errLongListing) {
			s.damaged(step.Commit, fmt.Errorf("%d commits from here on were not read: %w", len(steps)-whole, err))
			return
		}
		if _, err := s.repo.diffSteps(ctx, steps[whole:whole+1]); err != nil {
			var unlisted error
			step.After, unlisted = s.repo.wholeTree(ctx, step.Commit)
			// A commit that deletes more than the limit hides nothing, once all that it keeps is read.
			if step.Before = nil; unlisted != nil || !errors.Is(err, ErrOversize) {
				s.damaged(step.Commit, err)
			}
		}
		steps = steps[whole+1:]
	}
}

// checkTrees verifies the trees that the diffs rest on, and finds a commit
// with a damaged one by halving.
func (s *Snapshot) checkTrees(ctx context.Context, steps []Step) {
	if len(s.Holes) >= mostHoles || ctx.Err() != nil {
		return
	}
	var trees []string
	for _, step := range steps {
		trees = append(trees, step.trees...)
	}
	switch err := s.repo.git.verify(ctx, trees); {
	case err == nil:
	case len(steps) == 1:
		s.damaged(steps[0].Commit, err)
	default:
		s.checkTrees(ctx, steps[:len(steps)/2])
		s.checkTrees(ctx, steps[len(steps)/2:])
	}
}

// checkRoot records a commit that git shows without the parents that it names.
func (s *Snapshot) checkRoot(ctx context.Context, commit string) {
	p, err := s.repo.objects.parse(ctx, commit)
	if err != nil {
		s.damaged(commit, err)
	} else if p.field("parent") != "" {
		s.Holes = append(s.Holes, Hole{Kind: Shallow, Commit: commit, Detail: "this is a shallow clone, and the commits before this one are not in it"})
	}
}
