package mirror

import (
	"context"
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
	items, _, err := r.treeItems(ctx, nil, append([]string{commit, "--"}, paths...)...)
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
	items, _, err := r.treeItems(ctx, nil, append([]string{commit, "--"}, paths...)...)
	return &Snapshot{Scope: "files of " + commit, Steps: []Step{{Commit: commit, After: items}}, repo: r}, err
}

// wholeTree returns all the files of a commit or tree that can be listed.
func (r *Repo) wholeTree(ctx context.Context, id string) ([]Item, error) {
	items, trees, err := r.treeItems(ctx, []span{{to: id}}, "-r", "-t", id)
	if err == nil {
		err = r.git.verify(ctx, trees)
	}
	return items, err
}

// treeItems returns what ls-tree lists, even if it then fails.
func (r *Repo) treeItems(ctx context.Context, spans []span, args ...string) (items []Item, trees []string, err error) {
	out, err := r.unfold(ctx, spans, nil, append([]string{"ls-tree", "-z", "--full-tree"}, args...)...)
	for _, record := range out.records("\x00") {
		meta, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(meta); fields[1] == "tree" {
			trees = append(trees, fields[2])
		} else {
			items = append(items, treeItem(fields[0], fields[2], path))
		}
	}
	return items, trees, err
}
