package mirror

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
)

// A View is one whole tree: that of a commit, the index or a folder. It gives a
// file its neighbours. It is safe for concurrent use.
type View struct {
	snapshot *Snapshot
	// commit is empty for the index and for a folder.
	commit string
	list   func(context.Context) ([]Item, error)

	mu     sync.Mutex
	files  []Item
	byPath map[string]Item
}

// at returns the view of a commit, or of the index if commit is empty.
func (s *Snapshot) at(commit string) *View {
	return &View{snapshot: s, commit: commit, list: func(ctx context.Context) ([]Item, error) { return s.TreeAt(ctx, commit) }}
}

// View returns the tree of a commit, which it lists only if it is asked to.
func (r *Repo) View(commit string) (*View, error) {
	if !IsObjectID(commit) {
		return nil, fmt.Errorf("%q is not an object id", commit)
	}
	return (&Snapshot{Scope: "the tree of " + commit, repo: r}).at(commit), nil
}

// onDisk returns the view of a snapshot of files. In a repository that is all
// of its files, even if the snapshot is of one folder.
func (s *Snapshot) onDisk() *View {
	return &View{snapshot: s, list: func(ctx context.Context) ([]Item, error) {
		if s.repo == nil {
			return s.Steps[0].After, nil
		}
		all, err := s.repo.Files(ctx, s.root)
		if err != nil {
			return nil, err
		}
		return all.Steps[0].After, nil
	}}
}

func regular(items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Kind != File })
}

// Files returns every regular file. It lists the tree once; do not change the result.
func (v *View) Files(ctx context.Context) ([]Item, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.byPath == nil {
		items, err := v.list(ctx)
		if err != nil {
			return nil, err
		}
		v.files, v.byPath = regular(items), make(map[string]Item, len(items))
		for _, item := range v.files {
			v.byPath[item.Path] = item
		}
	}
	return v.files, nil
}

// Lookup returns, by path, those of the paths that are regular files. For a few
// paths of a commit it does not list the tree.
func (v *View) Lookup(ctx context.Context, paths ...string) (map[string]Item, error) {
	const few = 100
	v.mu.Lock()
	known := v.byPath
	v.mu.Unlock()
	paths = slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !inTree(name) })
	var err error
	switch {
	case known != nil || len(paths) == 0:
	case v.commit != "" && len(paths) <= few:
		known, err = v.snapshot.repo.Lookup(ctx, v.commit, paths...)
	default:
		_, err = v.Files(ctx)
		known = v.byPath
	}
	found := map[string]Item{}
	for _, name := range paths {
		if item, exists := known[name]; exists && item.Kind == File {
			found[name] = item
		}
	}
	return found, err
}

// inTree reports whether git could list a path. One from a file's text may lead outside.
func inTree(name string) bool {
	return name == path.Clean(name) && !path.IsAbs(name) && name != "." && !strings.HasPrefix(name+"/", "../") && !strings.Contains(name, "\x00")
}

// Read returns the content of a file of at most limit bytes.
func (v *View) Read(ctx context.Context, item Item, limit int64) ([]byte, error) {
	content, err := v.snapshot.Open(ctx, item)
	if err != nil {
		return nil, err
	}
	return content.readAll(limit)
}

// Open returns the content of an item.
func (v *View) Open(ctx context.Context, item Item) (Content, error) {
	return v.snapshot.Open(ctx, item)
}
