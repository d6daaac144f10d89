package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Folder returns every file in a plain folder, or one file, with paths from
// FolderOf(target).
func Folder(ctx context.Context, target string) (*Snapshot, error) {
	target, err := resolve(target)
	if err != nil {
		return nil, err
	}
	root := folderOf(target)
	d := newDisk(root, "the files in "+target, nil)
	err = filepath.WalkDir(target, func(file string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimLeft(strings.TrimPrefix(file, root), string(filepath.Separator)))
		switch {
		case err != nil && name == "":
			d.unlisted(name, err)
		case err != nil:
			d.unlisted(name+"/", err)
		case !entry.IsDir():
			d.add(name, entry.Type())
		case entry.Name() == ".git":
			d.add(name, entry.Type())
			return filepath.SkipDir
		}
		return ctx.Err()
	})
	return d.Snapshot, err
}

// FolderOf returns the real path of a folder, or of the one that holds a file.
func FolderOf(target string) (string, error) {
	target, err := resolve(target)
	return folderOf(target), err
}

func folderOf(resolved string) string {
	if info, err := os.Stat(resolved); err == nil && !info.IsDir() {
		return filepath.Dir(resolved)
	}
	return resolved
}

// Files returns the files in target that git does not ignore, as they are on
// disk. For a bare repository it returns the tree of HEAD.
func (r *Repo) Files(ctx context.Context, target string) (*Snapshot, error) {
	if r.Root == "" {
		return r.Tree(ctx, "HEAD")
	}
	target, err := resolve(target)
	if err != nil {
		return nil, err
	}
	within, err := filepath.Rel(r.Root, target)
	if err != nil {
		return nil, err
	}
	d := newDisk(r.Root, "the files in "+target+" that git does not ignore", r)
	return d.Snapshot, d.list(ctx, r.git, "", filepath.ToSlash(within))
}

// A disk collects a snapshot of files that are not in git's store.
type disk struct {
	*Snapshot
	// real says of each folder seen so far whether it is reached through no link.
	real map[string]bool
}

func newDisk(root, scope string, r *Repo) disk {
	return disk{&Snapshot{Scope: scope, Steps: make([]Step, 1), repo: r, root: root}, map[string]bool{".": true}}
}

func (d disk) add(name string, mode fs.FileMode) {
	item := Item{Path: name, Kind: Opaque}
	if mode.IsRegular() {
		item.Kind = File
	} else if mode&fs.ModeSymlink != 0 {
		item.Kind = Link
	}
	d.Steps[0].After = append(d.Steps[0].After, item)
}

func (d disk) unlisted(name string, err error) {
	d.Holes = append(d.Holes, Hole{Kind: Unlisted, Path: name, Detail: err.Error()})
}

// list adds the files of the repository at prefix, and of the untracked
// repositories inside it.
func (d disk) list(ctx context.Context, g git, prefix, within string) error {
	out, err := g.run(ctx, nil, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", "--", within)
	if err != nil {
		return err
	}
	for _, line := range out.said("could not open directory") {
		_, quoted, _ := strings.Cut(line, "'")
		d.unlisted(prefix+quoted[:max(strings.LastIndex(quoted, "'"), 0)], errors.New(line))
	}
	last := ""
	for _, record := range out.records("\x00") {
		name, untracked := strings.CutPrefix(record, "? ")
		if !untracked {
			_, name, _ = strings.Cut(record, "\t")
		}
		switch name = prefix + name; {
		case name == last: // A path in conflict is listed once for each side.
		case strings.HasSuffix(name, "/"):
			// Its own settings may not say that its files are elsewhere.
			inner := git{filepath.Join(d.root, name), withoutHookVariables(g.env)}.with("GIT_WORK_TREE=.")
			if err := d.list(ctx, inner, name, "."); err != nil {
				d.unlisted(name, err)
			}
		default:
			d.visit(name, !untracked && strings.HasPrefix(record[2:], "160000"))
		}
		last = name
	}
	return ctx.Err()
}

// visit adds a listed path, unless it is no longer on disk. If a folder or a
// link took its place, git lists that as untracked.
func (d disk) visit(name string, submodule bool) {
	if !d.isReal(path.Dir(name)) {
		return
	}
	switch info, err := os.Lstat(filepath.Join(d.root, name)); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		d.unlisted(name, err)
	case submodule || !info.IsDir():
		d.add(name, info.Mode())
	}
}

func (d disk) isReal(dir string) bool {
	is, known := d.real[dir]
	if !known && d.isReal(path.Dir(dir)) {
		info, err := os.Lstat(filepath.Join(d.root, dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			d.unlisted(dir+"/", err)
		}
		is = err == nil && info.IsDir()
		d.real[dir] = is
	}
	return is
}

func openOnDisk(root string, item Item) (Content, error) {
	name := filepath.Join(root, item.Path)
	if item.Kind == Link {
		target, err := os.Readlink(name)
		return textContent(target), err
	}
	return OpenRegular(name)
}

// OpenRegular opens a regular file, and refuses a link, pipe or device.
func OpenRegular(name string) (Content, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|openFlags, 0)
	if err != nil {
		return Content{}, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	if err != nil {
		return Content{}, errors.Join(err, file.Close())
	}
	return Content{file, info.Size()}, nil
}
