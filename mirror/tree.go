package mirror

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Tree returns the files of one commit.
func (r *Repo) Tree(ctx context.Context, revision string) (*Snapshot, error) {
	out, err := r.git.run(ctx, nil, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("%s names no commit: %w", revision, err)
	}
	commit := strings.TrimSpace(out.stdout)
	s := &Snapshot{Scope: "the tree of " + revision, repo: r}
	items, err := r.wholeTree(ctx, commit)
	if err != nil {
		s.damaged(commit, err)
	}
	s.Steps = []Step{{Commit: commit, After: items}}
	return s, ctx.Err()
}

// Lookup returns, by path, those of the paths that a commit has as a file,
// link or submodule. It does not list the rest of the tree.
func (r *Repo) Lookup(ctx context.Context, commit string, paths ...string) (map[string]Item, error) {
	items, err := r.named(ctx, commit, paths)
	found := make(map[string]Item, len(items))
	for _, item := range items {
		found[item.Path] = item
	}
	return found, err
}

// Paths returns those of the paths that a commit has.
func (r *Repo) Paths(ctx context.Context, commit string, paths ...string) (*Snapshot, error) {
	if !IsObjectID(commit) {
		return nil, fmt.Errorf("%q is not an object id", commit)
	}
	items, err := r.named(ctx, commit, paths)
	return &Snapshot{Scope: "files of " + commit, Steps: []Step{{Commit: commit, After: items}}, repo: r}, err
}

// wholeTree returns all the files of a commit or tree that can be listed.
func (r *Repo) wholeTree(ctx context.Context, id string) ([]Item, error) {
	var step Step
	err := r.list(ctx, step.add, id)
	if errors.Is(err, ErrOversize) {
		return nil, err
	}
	return step.After, err
}

// named returns what a commit has at the paths, but for folders, even if git then fails.
func (r *Repo) named(ctx context.Context, commit string, paths []string) (items []Item, err error) {
	out, err := r.git.run(ctx, nil, append([]string{"ls-tree", "-z", "--full-tree", commit, "--"}, paths...)...)
	for _, record := range out.records("\x00") {
		meta, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(meta); fields[1] != "tree" {
			items = append(items, treeItem(fields[0], fields[2], path))
		}
	}
	return items, err
}
