package mirror

import (
	"context"
	"io"
	"slices"
	"strings"
)

// Kind says what an item is.
type Kind uint8

// A Link is read as the text of its target, never followed. Opaque is a
// submodule, pipe, device or .git folder: there is nothing here to read.
const (
	File Kind = iota
	Link
	Opaque
	CommitMessage
	TagMessage
)

// An Item is one thing to examine. A message has no Path, and a file on disk
// no Object. Path and Object together identify it.
type Item struct {
	Path   string
	Object string
	Kind   Kind
}

// treeItem returns the item for an entry of a tree or index.
func treeItem(mode, id, path string) Item {
	switch mode {
	case submoduleMode:
		// The id of a submodule is free to choose, and must not pass for a blob's.
		return Item{path, "submodule " + id, Opaque}
	case linkMode:
		return Item{path, id, Link}
	}
	return Item{path, id, File}
}

// A Step is one commit, tag, index or tree.
type Step struct {
	// Commit is the id of the commit or tag; it is empty for an index or folder.
	Commit string
	// After is what the step adds or changes: for a merge, what no parent has.
	After []Item
	// Before is what it replaces or deletes.
	Before []Item

	parents []string
	// tag is set for a tag, and for a tree or blob that is tagged directly.
	tag bool
}

// IsCommit reports whether the step is a commit of a history, with its message.
func (s Step) IsCommit() bool {
	return len(s.After) > 0 && s.After[len(s.After)-1].Kind == CommitMessage
}

// HoleKind says why a part of the population could not be listed.
type HoleKind uint8

// The ways in which git, or a walk, can fall short.
const (
	Shallow  HoleKind = iota // a commit whose parents were not cloned
	Damaged                  // a ref, commit or tree that cannot be read
	Lost                     // a commit that the server no longer has
	Unlisted                 // a folder that cannot be read, or an unmerged path
	TooLarge                 // a commit or tree with more paths than the limit
)

// A Hole is a part of the population that could not be listed.
type Hole struct {
	Kind HoleKind
	// Commit or Path says where, if that is known. A folder's path ends in a slash.
	Commit, Path string
	Detail       string
}

// A Snapshot is a population, with the base that each part is judged against.
// It can be read until its repository is closed.
type Snapshot struct {
	// Scope says in words what this is.
	Scope string
	// Change is set for a difference, which may be empty.
	Change bool
	// Steps has the oldest first.
	Steps []Step
	Holes []Hole

	repo *Repo
	// root is the folder that holds the items with no Object.
	root string
	// head is the commit whose tree stands for a whole history.
	head string
	// refused says why a comparison was not listed.
	refused error
}

// Content is an item, open for reading. An error from Close means that what
// was read cannot be trusted. The content of a file on disk is an *os.File.
type Content struct {
	io.ReadCloser
	Size int64
}

func textContent(text string) Content {
	return Content{io.NopCloser(strings.NewReader(text)), int64(len(text))}
}

// Open returns the content of an item. It is safe for concurrent use.
func (s *Snapshot) Open(ctx context.Context, item Item) (Content, error) {
	return s.Cursor().openAlone(ctx, item)
}

// Read returns the content of an item of this repository.
func (r *Repo) Read(ctx context.Context, item Item) (Content, error) {
	return r.cursor().openAlone(ctx, item)
}

// Displaced returns, for a merge, all that it replaces or deletes in any one
// parent: more than Before, as it has the old side of a parent's renames. It
// costs a diff with each parent. For any other step it returns Before.
func (s *Snapshot) Displaced(ctx context.Context, step Step) ([]Item, error) {
	changes, err := s.taken(ctx, step)
	before := slices.Clip(step.Before)
	for _, c := range changes {
		if c.deleted() {
			before = append(before, c.before...)
		}
	}
	return before, err
}

// Inherited returns the files that a merge takes unchanged from one parent and
// that another lacks: the new side of a parent's renames.
func (s *Snapshot) Inherited(ctx context.Context, step Step) ([]Item, error) {
	changes, err := s.taken(ctx, step)
	var items []Item
	for _, c := range changes {
		if c.after != nil && len(c.before) == 0 {
			items = append(items, *c.after)
		}
	}
	return items, err
}

// taken returns how a merge differs from each parent, outside its own After.
func (s *Snapshot) taken(ctx context.Context, step Step) ([]change, error) {
	if len(step.parents) < 2 {
		return nil, nil
	}
	own := map[string]bool{}
	for _, item := range step.After {
		own[item.Path] = true
	}
	var all []change
	for _, parent := range step.parents {
		changes, err := s.repo.diff(ctx, parent, step.Commit)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(changes, func(c change) bool { return own[c.path] })...)
	}
	return all, nil
}

// TreeAt returns all the files as they are after a step of this snapshot: in
// a commit, or in the index if commit is empty.
func (s *Snapshot) TreeAt(ctx context.Context, commit string) ([]Item, error) {
	if commit == "" {
		return s.repo.indexItems(ctx)
	}
	if !IsObjectID(commit) {
		// Staged changes name their base, as few scans need its id.
		var err error
		if commit, err = s.repo.Resolve(ctx, commit); err != nil {
			return nil, err
		}
	}
	return s.repo.wholeTree(ctx, commit)
}

// Tip returns all the files as they are at the snapshot's end: on disk, in the
// index, or in its newest commit.
func (s *Snapshot) Tip(ctx context.Context) ([]Item, error) {
	if s.Whole() {
		return s.Steps[0].After, nil
	}
	if commit, exists := s.Newest(); exists {
		return s.TreeAt(ctx, commit)
	}
	return nil, nil
}

// Newest returns the last commit of a history, or "" for an index, as TreeAt
// takes them. A snapshot of tags alone, or of nothing, has neither.
func (s *Snapshot) Newest() (commit string, exists bool) {
	for _, step := range slices.Backward(s.Steps) {
		if step.Commit == "" || step.IsCommit() {
			return step.Commit, true
		}
	}
	return "", false
}

// Size counts the items of all steps. One that several steps add counts each time.
func (s *Snapshot) Size() (n int) {
	for _, step := range s.Steps {
		n += len(step.After)
	}
	return n
}

// Whole reports whether the snapshot is one complete tree or folder.
func (s *Snapshot) Whole() bool { return !s.Change && len(s.Steps) == 1 }
