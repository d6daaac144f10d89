package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

// A folder is the files at a path that git does not ignore, with all that a scan of them needs.
type folder struct {
	// root is the top of its repository, and repo is nil if it has none.
	root     string
	repo     *mirror.Repo
	snapshot *mirror.Snapshot
	policy   decide.Policy
	gate     scan.Gate
}

// openFolder lists the files. Close its repo afterwards, even after an error.
func openFolder(ctx context.Context, gate scan.Gate, home Home, path string) (f folder, err error) {
	if f.root, err = mirror.FolderOf(path); err != nil {
		return f, err
	}
	if f.repo, err = mirror.Open(ctx, path); errors.Is(err, mirror.ErrNotRepository) {
		f.snapshot, err = mirror.Folder(ctx, path)
	} else if err == nil {
		if f.repo.Root != "" {
			f.root = f.repo.Root
		}
		f.snapshot, err = f.repo.Files(ctx, path)
	}
	f.policy = scan.LocalPolicy([]string{filepath.Join(f.root, decide.PolicyFile)})
	f.gate = gate
	f.gate.CacheDir = filepath.Join(home.DataDir, "cache", pathTarget(f.root))
	return f, err
}

// holds returns the name in git of a path, if that lies at or below the root.
func (f folder) holds(path string) (name string, inside bool) {
	rel, err := filepath.Rel(f.root, realPath(path))
	return filepath.ToSlash(rel), path != "" && err == nil && filepath.IsLocal(rel)
}

var globSyntax = regexp.MustCompile(`[\\*?[\]{}]`)

// exclude leaves out a file, or a folder whose name ends in a slash.
func (f *folder) exclude(name, why string) {
	f.policy.Exclude = append(f.policy.Exclude, decide.Exclusion{Path: globSyntax.ReplaceAllString(name, `\$0`), Justification: why})
}

// narrow excludes all that lies beside a path and the folders above it. Otherwise
// the rest of its repository would be there as context, for models too.
func (f *folder) narrow(target string) error {
	for name, inside := f.holds(target); inside && name != "."; name = path.Dir(name) {
		beside, err := os.ReadDir(filepath.Join(f.root, path.Dir(name)))
		if err != nil {
			return err
		}
		for _, entry := range beside {
			// A submodule is a folder on disk, and a file to git.
			if other := path.Join(path.Dir(name), entry.Name()); other != name {
				f.exclude(other, "it is outside the path that was given")
				f.exclude(other+"/", "it is outside the path that was given")
			}
		}
	}
	return nil
}

// realPath makes a path absolute, and follows the links in as much of it as exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path) // It fails only without a current folder, where nothing relative can be opened either.
	if resolved, err := filepath.EvalSymlinks(path); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(resolved, path)
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

// pathTarget names a path in the store, and its cache.
func pathTarget(path string) string { return fmt.Sprintf("path-%.8x", sha256.Sum256([]byte(path))) }
