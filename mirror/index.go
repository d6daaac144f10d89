package mirror

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Staged returns what the next commit would add or change.
func (r *Repo) Staged(ctx context.Context) (*Snapshot, error) {
	if r.Root == "" {
		return nil, errors.New("a bare repository has nothing staged; did you mean --history?")
	}
	s := &Snapshot{Scope: "the staged changes", Change: true, repo: r}
	step := Step{parents: append([]string{"HEAD"}, r.mergeHeads()...)}
	changes, err := r.diff(ctx, "HEAD", "")
	if err != nil {
		// There is no commit yet, or none that can be read: all of the index is new.
		if changes, err = r.diffWithNothing(ctx); err != nil {
			return nil, err
		}
		step.parents = nil
	}
	for _, parent := range step.parents[min(1, len(step.parents)):] {
		theirs, err := r.diff(ctx, parent, "")
		if err != nil {
			return nil, err
		}
		changes = inBoth(changes, theirs)
	}
	for _, c := range changes {
		if c.unmerged {
			s.Holes = append(s.Holes, Hole{Kind: Unlisted, Path: c.path, Detail: "it has an unresolved conflict, so nothing is staged for it"})
		} else {
			step.add(c)
		}
	}
	s.Steps = []Step{step}
	return s, nil
}

// diffWithNothing compares the index with the empty tree, whose id depends on
// the repository's hash.
func (r *Repo) diffWithNothing(ctx context.Context) ([]change, error) {
	out, err := r.git.run(ctx, nil, "hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return nil, err
	}
	return r.diff(ctx, strings.TrimSpace(out.stdout), "")
}

// inBoth keeps the paths that differ from both parents, with both old sides.
func inBoth(ours, theirs []change) []change {
	byPath := make(map[string]change, len(theirs))
	for _, c := range theirs {
		byPath[c.path] = c
	}
	var both []change
	for _, c := range ours {
		if other, ok := byPath[c.path]; ok {
			c.before = append(c.before, other.before...)
			both = append(both, c)
		}
	}
	return both
}

// mergeHeads returns the other parents of a merge under way. While git runs
// pre-merge-commit it names them only in GITHEAD_<id> variables.
func (r *Repo) mergeHeads() []string {
	data, _ := os.ReadFile(filepath.Join(r.gitDir, "MERGE_HEAD")) // Absent unless merging.
	heads := strings.Fields(string(data))
	for _, variable := range r.git.env {
		if rest, ok := strings.CutPrefix(variable, mergeHeadVariable); ok {
			id, _, _ := strings.Cut(rest, "=")
			heads = append(heads, id)
		}
	}
	slices.Sort(heads)
	return slices.DeleteFunc(slices.Compact(heads), func(id string) bool { return !IsObjectID(id) })
}

const mergeHeadVariable = "GITHEAD_"

func (r *Repo) indexItems(ctx context.Context) ([]Item, error) {
	out, err := r.git.run(ctx, nil, "ls-files", "-z", "--stage")
	var items []Item
	for _, record := range out.records("\x00") {
		meta, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(meta)
		items = append(items, treeItem(fields[0], fields[1], path))
	}
	return items, err
}
