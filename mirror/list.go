package mirror

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// Folders can share their content, so a few objects can stand for billions of
// paths. These are the limits on one tree, or one commit's changes.
const (
	maxEntries   = 2_000_000
	maxPathBytes = 256 << 20
	maxDepth     = 2048
	// No entry of a tree takes more than 40 bytes besides its name.
	maxTreeSize = maxPathBytes + 40*maxEntries
)

// A merge is compared with all of its parents at once. These are the limits on
// their number, and on that number times the size of any one tree object.
const maxParents, maxMergedTrees = 128, 64 << 20

var errWideMerge = fmt.Errorf("%w: it merges too much to compare", ErrOversize)

// An extent counts entries, and the bytes of their paths, once for each parent.
type extent struct{ entries, bytes int64 }

// A lister finds the paths at which a tree differs from each of its parents, as
// "git diff-tree -r -c" does. It leaves an entry out only if a parent has the
// same bytes there, in a tree that hashes to its id, so nothing that is damaged
// or out of order can hide a file.
type lister struct {
	cursor *Cursor
	// each is given the changes, in git's order. Without it, they are only counted.
	each func(change)
	// roots, if set, remembers the trees of commits.
	roots map[string]string

	total extent
	// top has the trees that the listing began with, until they have been measured.
	top sides
	// known has, while counting, what each folder adds at the top of a tree, so that none is read twice.
	known  map[string]extent
	faults []error
}

// sides are the ids of one folder: in the new tree, and then in each parent.
// One that is absent is empty.
type sides []string

func (r *Repo) list(ctx context.Context, each func(change), to string, parents ...string) error {
	l := lister{cursor: r.cursor(), each: each}
	defer l.cursor.Close()
	return l.list(ctx, to, parents...)
}

// list compares commits or trees. After damage it lists what it can, and
// returns the first fault. Past a limit it stops, and returns ErrOversize.
func (l *lister) list(ctx context.Context, to string, parents ...string) error {
	if len(parents) > maxParents {
		return errWideMerge
	}
	l.top = make(sides, 1+max(len(parents), 1))
	for i, id := range append([]string{to}, parents...) {
		if tree, err := l.root(ctx, id); err != nil {
			l.faults = append(l.faults, err)
		} else {
			l.top[i] = tree
		}
	}
	if l.top[0] == "" {
		return l.faults[0]
	}
	err := l.walk(ctx, l.top, "", 0)
	return cmp.Or(append([]error{err}, l.faults...)...)
}

// root returns the tree of a commit, or the one that an object is or tags.
func (l *lister) root(ctx context.Context, id string) (string, error) {
	if tree, known := l.roots[id]; known {
		return tree, nil
	}
	obj, err := l.cursor.load(ctx, id, maxTreeSize)
	if err != nil || obj.Kind != "commit" && obj.Kind != "tag" {
		return id, err
	}
	// Both name it on their first line.
	line, _, _ := bytes.Cut(obj.Data, []byte("\n"))
	_, named, _ := strings.Cut(string(line), " ")
	if !IsObjectID(named) {
		return "", fmt.Errorf("%s %s is malformed", obj.Kind, id)
	} else if obj.Kind == "tag" {
		return l.root(ctx, named)
	}
	if l.roots != nil {
		l.roots[id] = named
	}
	return named, nil
}

// walk goes through what differs in a folder, whose path is empty or ends in a slash.
func (l *lister) walk(ctx context.Context, folder sides, path string, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("%w: its folders are nested more than %d deep", ErrOversize, maxDepth)
	}
	prefix, before, key := int64(len(path)), l.total, ""
	if l.known != nil {
		key = strings.Join(folder, " ")
		if known, seen := l.known[key]; seen {
			return l.count(ctx, known, prefix)
		}
	}
	found, err := l.differences(ctx, folder, path)
	for i := 0; err == nil && i < len(found); i++ {
		if d := found[i]; d.folder != nil {
			err = l.walk(ctx, d.folder, d.path+"/", depth+1)
		} else if l.each != nil {
			l.each(d.change)
		}
	}
	if entries := l.total.entries - before.entries; l.known != nil {
		l.known[key] = extent{entries, l.total.bytes - before.bytes - entries*prefix}
	}
	return err
}

// count adds to the total. A listing that turns out long is first counted to its
// end, which takes little time or memory however much its folders share.
func (l *lister) count(ctx context.Context, e extent, prefix int64) error {
	const long = 40
	switch l.total = (extent{l.total.entries + e.entries, l.total.bytes + e.bytes + e.entries*prefix}); {
	case l.total.entries > maxEntries:
		return fmt.Errorf("%w: it has more than %d million files and folders", ErrOversize, maxEntries/1_000_000)
	case l.total.bytes > maxPathBytes:
		return fmt.Errorf("%w: its paths come to more than %d MiB", ErrOversize, maxPathBytes>>20)
	case l.top != nil && (l.total.entries > maxEntries/long || l.total.bytes > maxPathBytes/long):
		top, counter := l.top, lister{cursor: l.cursor.repo.cursor(), known: map[string]extent{}}
		defer counter.cursor.Close()
		l.top = nil
		return counter.walk(ctx, top, "", 0)
	}
	return nil
}

// A difference is a file's change, or a folder's path and sides.
type difference struct {
	change
	folder sides
}

// differences returns what differs directly in a folder. It keeps no tree, as
// folders may be both large and deep.
func (l *lister) differences(ctx context.Context, folder sides, path string) (found []difference, err error) {
	trees, parents := make([]treeReader, len(folder)), int64(len(folder)-1)
	l.cursor.trees = l.cursor.trees[:0]
	for i, id := range folder {
		// Without the new side, what the parents have would pass for deleted.
		if trees[i], err = l.open(ctx, id, parents); err != nil {
			if stop := l.fault(ctx, err); stop != nil || i == 0 {
				return nil, stop
			}
		}
	}
	here := make([]*treeReader, len(trees))
	for first(trees, here) {
		differs := true
		for _, parent := range here[1:] {
			differs = differs && parent != here[0] && (parent == nil || here[0] == nil || !bytes.Equal(parent.entry, here[0].entry))
		}
		if differs {
			d := differenceAt(here, path)
			if err := l.count(ctx, extent{parents, parents * int64(len(d.path))}, 0); err != nil {
				return nil, err
			}
			if d.folder != nil || l.each != nil {
				found = append(found, d)
			}
		}
		for _, tree := range here {
			if tree != nil {
				tree.next()
			}
		}
	}
	for i, tree := range trees {
		if len(tree.rest) > 0 {
			return found, l.fault(ctx, fmt.Errorf("tree %s is malformed", folder[i]))
		}
	}
	return found, nil
}

// fault notes damage, and returns it if the listing cannot go on.
func (l *lister) fault(ctx context.Context, err error) error {
	if l.faults = append(l.faults, err); len(l.faults) >= mostHoles || errors.Is(err, ErrOversize) || ctx.Err() != nil {
		return err
	}
	return nil
}

// open returns a reader at a tree's first entry.
func (l *lister) open(ctx context.Context, id string, parents int64) (tree treeReader, err error) {
	if id == "" {
		return tree, nil
	}
	obj, err := l.cursor.load(ctx, id, maxTreeSize)
	switch {
	case err != nil:
		return tree, err
	case obj.Kind != "tree":
		return tree, fmt.Errorf("object %s is a %s, where a tree should be", id, obj.Kind)
	case parents > 1 && parents*int64(len(obj.Data)) > maxMergedTrees:
		return tree, errWideMerge
	}
	l.cursor.trees = append(l.cursor.trees, obj.Data...)
	tree = treeReader{rest: l.cursor.trees[len(l.cursor.trees)-len(obj.Data):], idSize: len(id) / 2}
	tree.next()
	return tree, nil
}

// first sets here to the trees that are at the first name of all, and to nil
// for the others. It reports whether any tree has an entry left.
func first(trees []treeReader, here []*treeReader) bool {
	least := &trees[0]
	here[0] = least
	for i := 1; i < len(trees); i++ {
		order := 0
		if tree := &trees[i]; !bytes.Equal(tree.entry, least.entry) {
			order = tree.compare(least)
		}
		if here[i] = &trees[i]; order < 0 {
			least = here[i]
			clear(here[:i])
		} else if order > 0 {
			here[i] = nil
		}
	}
	return least.entry != nil
}

// differenceAt describes the entries at one name, which are all folders or none.
func differenceAt(here []*treeReader, path string) (d difference) {
	for i, tree := range here {
		if tree == nil {
			continue
		} else if d.path == "" {
			d.path = path + string(tree.name)
		}
		switch {
		case tree.mode == folderMode:
			if d.folder == nil {
				d.folder = make(sides, len(here))
			}
			d.folder[i] = tree.id()
		case i == 0:
			d.after = new(treeItem(tree.mode, tree.id(), d.path))
		default:
			d.before = append(d.before, treeItem(tree.mode, tree.id(), d.path))
		}
	}
	return d
}
