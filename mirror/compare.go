package mirror

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Comparison is a tip beside its bases, without the commits between them.
type Comparison struct {
	// Commit is empty for an index or folder.
	Commit string
	Tree   *View
	// Changed has the regular files that no base has, and Deleted the paths of
	// those that are gone.
	Changed []Item
	Deleted []string
	// Bases is empty for a whole tree, and has several if the commits merge
	// lines that were known before.
	Bases []Base
}

// A Base is a tree, with its side of the files that the tip changed or lacks.
type Base struct {
	Tree   *View
	Before []Item
}

// Compare returns the difference between two commits as one step. Without a
// base, all of the tip is new.
func (r *Repo) Compare(ctx context.Context, base, tip string) (*Snapshot, error) {
	s := &Snapshot{Scope: "the changes up to " + tip, Change: true, repo: r, Steps: []Step{{Commit: tip}}}
	step := &s.Steps[0]
	if base == "" {
		var err error
		step.After, err = r.wholeTree(ctx, tip)
		return s.unlessRefused(err)
	}
	changes, err := r.diff(ctx, base, tip)
	for _, c := range changes {
		step.add(c)
	}
	step.parents = []string{base}
	return s.unlessRefused(err)
}

// unlessRefused leaves a limit for Comparisons to report, and so makes it each
// scanner's gap: no second try or fresh mirror would get past it.
func (s *Snapshot) unlessRefused(err error) (*Snapshot, error) {
	if errors.Is(err, ErrOversize) {
		s.refused, err = fmt.Errorf("the tree of %s was not read: %w", s.Steps[0].Commit, err), nil
	}
	return s, err
}

// Commit returns the commit that an object is or tags, or "" if there is none.
func (r *Repo) Commit(ctx context.Context, id string) string {
	if commit, err := r.Resolve(ctx, id+"^{commit}"); err == nil && IsObjectID(id) {
		return commit
	}
	return ""
}

// Has reports whether the repository holds each of some objects.
func (r *Repo) Has(ctx context.Context, ids ...string) bool {
	c := r.cursor()
	defer c.Close()
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := c.stored(id)
		return found
	})
	kinds, _ := r.git.kinds(ctx, ids) // What git cannot tell of, it cannot give.
	return !slices.ContainsFunc(ids, func(id string) bool { return kinds[id] == "" })
}

// OnABranch reports whether any branch reaches a commit.
func (r *Repo) OnABranch(ctx context.Context, commit string) bool {
	out, _ := r.git.run(ctx, nil, "for-each-ref", "--count=1", "--contains="+commit, "refs/heads")
	return out.stdout != ""
}

// MergedInto returns the objects of the branches and tags that a commit reaches.
// Whatever git cannot tell of is left out.
func (r *Repo) MergedInto(ctx context.Context, commit string) map[string]bool {
	merged := map[string]bool{}
	if IsObjectID(commit) {
		out, _ := r.git.run(ctx, nil, "for-each-ref", "--format=%(objectname)", "--merged="+commit, "refs/heads", "refs/tags")
		for _, id := range out.records("\n") {
			merged[id] = true
		}
	}
	return merged
}

// MergeBase returns the newest commit that tip shares with any of others, or ""
// if git finds none. Without a base more is read, never less.
func (r *Repo) MergeBase(ctx context.Context, tip string, others ...string) string {
	const fitOnALine = 2000
	ids := append([]string{tip}, others[:min(len(others), fitOnALine)]...)
	if len(others) == 0 || slices.ContainsFunc(ids, func(id string) bool { return !IsObjectID(id) }) {
		return ""
	}
	out, _ := r.git.run(ctx, nil, append([]string{"merge-base"}, ids...)...)
	return strings.TrimSpace(out.stdout)
}

// Comparisons returns the snapshot's tips: one for each commit that no other of
// its commits follows, and for a whole history the tree of HEAD.
func (s *Snapshot) Comparisons(ctx context.Context) ([]Comparison, error) {
	if s.refused != nil {
		return nil, s.refused
	}
	if s.head != "" {
		c, err := s.compare(ctx, s.head, nil)
		return []Comparison{c}, err
	}
	// Only a tag's own step, or a tree or blob that it points to, has no tree around it.
	steps := slices.DeleteFunc(slices.Clone(s.Steps), func(step Step) bool { return step.tag })
	if len(steps) == 1 && len(steps[0].parents) <= 1 {
		return []Comparison{s.comparison(steps[0])}, nil
	}
	parents, followed := map[string][]string{}, map[string]bool{}
	for _, step := range steps {
		parents[step.Commit] = step.parents
		for _, parent := range step.parents {
			followed[parent] = true
		}
	}
	var all []Comparison
	for _, step := range steps {
		if followed[step.Commit] {
			continue
		}
		bases, err := s.independent(ctx, boundary(parents, step.Commit))
		if err != nil {
			return nil, err
		}
		c, err := s.compare(ctx, step.Commit, bases)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

// comparison is that of a step with at most one parent, which needs no more of git.
func (s *Snapshot) comparison(step Step) Comparison {
	c := Comparison{Commit: step.Commit, Tree: s.at(step.Commit), Changed: regular(step.After)}
	if s.root != "" {
		c.Tree = s.onDisk()
	}
	if len(step.parents) == 1 {
		c.Bases = []Base{{s.at(step.parents[0]), regular(step.Before)}}
		changed := map[string]bool{}
		for _, item := range c.Changed {
			changed[item.Path] = true
		}
		for _, item := range c.Bases[0].Before {
			if !changed[item.Path] {
				c.Deleted = append(c.Deleted, item.Path)
			}
		}
	}
	return c
}

// boundary returns the commits outside the snapshot that are parents of tip or of what it reaches inside.
func boundary(parents map[string][]string, tip string) []string {
	seen, outside := map[string]bool{}, map[string]bool{}
	for queue := []string{tip}; len(queue) > 0; queue = queue[1:] {
		if next, inside := parents[queue[0]]; !inside {
			outside[queue[0]] = true
		} else if !seen[queue[0]] {
			seen[queue[0]], queue = true, append(queue, next...)
		}
	}
	return slices.Sorted(maps.Keys(outside))
}

// independent drops each base that another reaches: what it had and the newer
// one mended must not pass for old.
func (s *Snapshot) independent(ctx context.Context, bases []string) ([]string, error) {
	if len(bases) < 2 {
		return bases, nil
	}
	out, err := s.repo.git.run(ctx, nil, append([]string{"merge-base", "--independent"}, bases...)...)
	if err != nil {
		return nil, fmt.Errorf("finding the base: %w", err)
	}
	return out.records("\n"), nil
}

// compare sets a commit, or the index if tip is empty, beside its bases.
func (s *Snapshot) compare(ctx context.Context, tip string, bases []string) (Comparison, error) {
	c := Comparison{Commit: tip, Tree: s.at(tip)}
	if len(bases) == 0 {
		var err error
		c.Changed, err = c.Tree.Files(ctx)
		return c, err
	}
	differs := map[string]int{}
	for _, base := range bases {
		changes, err := s.repo.diff(ctx, base, tip)
		if err != nil {
			return c, err
		}
		step := Step{Commit: tip, parents: []string{base}}
		for _, change := range changes {
			step.add(change)
		}
		one := s.comparison(step)
		for _, item := range one.Changed {
			if differs[item.Path]++; differs[item.Path] == len(bases) {
				c.Changed = append(c.Changed, item)
			}
		}
		c.Deleted, c.Bases = append(c.Deleted, one.Deleted...), append(c.Bases, one.Bases...)
	}
	// What the tip takes unchanged from one base accounts for nothing in another.
	for i, base := range c.Bases {
		c.Bases[i].Before = slices.DeleteFunc(base.Before, func(item Item) bool { return 0 < differs[item.Path] && differs[item.Path] < len(bases) })
	}
	return c, nil
}
