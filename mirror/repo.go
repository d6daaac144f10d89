package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"secrev/mirror/internal/stored"
)

// ErrNotRepository is returned by Open for a path that no repository holds.
var ErrNotRepository = errors.New("not in a git repository")

// A Repo is a git repository, open for reading.
type Repo struct {
	// Root is the top of the work tree. It is empty for a bare repository.
	Root string

	gitDir  string
	git     git
	store   *stored.Store
	batches *batches
}

func newRepo(root, gitDir string, g git) *Repo {
	// The work trees that are linked to a repository share its objects.
	common, _ := os.ReadFile(filepath.Join(gitDir, "commondir"))
	store := stored.New(filepath.Join(gitDir, strings.TrimSpace(string(common)), "objects"))
	return &Repo{Root: root, gitDir: gitDir, git: g, store: store, batches: &batches{git: g}}
}

// Close gives up the repository's open files and idle git processes.
func (r *Repo) Close() {
	r.store.Close()
	r.batches.close()
}

// Open returns the repository that holds path, with the user's own git
// settings. The variables that git gives a hook, such as GIT_INDEX_FILE, apply
// only if that repository is the one in the current folder.
func Open(ctx context.Context, path string) (*Repo, error) {
	dir, err := FolderOf(path)
	if err != nil {
		return nil, err
	}
	here, _ := resolve(".") // A current folder that is gone equals no other.
	if dir == here {
		return discover(ctx, dir, os.Environ())
	}
	r, err := discover(ctx, dir, withoutHookVariables(os.Environ()))
	if err == nil && slices.ContainsFunc(os.Environ(), isHookVariable) {
		if current, err := discover(ctx, here, os.Environ()); err == nil && current.gitDir == r.gitDir {
			return discover(ctx, cmp.Or(r.Root, here), os.Environ())
		}
	}
	return r, err
}

// resolve returns the real, absolute form of a path that the user gave.
func resolve(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist", path)
	}
	return abs, err
}

func discover(ctx context.Context, dir string, env []string) (*Repo, error) {
	out, err := newGit(dir, env).run(ctx, nil, "rev-parse", "--is-inside-work-tree", "--absolute-git-dir", "--show-cdup")
	if err != nil {
		if len(out.said("not a git repository")) > 0 {
			return nil, fmt.Errorf("%s is %w", dir, ErrNotRepository)
		}
		return nil, err
	}
	lines := out.records("\n")
	if lines[0] != "true" {
		return newRepo("", lines[1], newGit(dir, env)), nil
	}
	last := len(lines) - 1
	root := filepath.Join(dir, lines[last])
	return newRepo(root, strings.Join(lines[1:last], "\n"), newGit(root, env)), nil
}

// hookVariables tie git to one repository.
var hookVariables = []string{
	"GIT_DIR=", "GIT_WORK_TREE=", "GIT_IMPLICIT_WORK_TREE=", "GIT_COMMON_DIR=", "GIT_INDEX_FILE=", "GIT_PREFIX=",
	"GIT_OBJECT_DIRECTORY=", "GIT_ALTERNATE_OBJECT_DIRECTORIES=", "GIT_QUARANTINE_PATH=", "GIT_SHALLOW_FILE=", mergeHeadVariable,
}

func isHookVariable(variable string) bool {
	return slices.ContainsFunc(hookVariables, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

func withoutHookVariables(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), isHookVariable)
}

// Origin returns the owner and name in the URL of the remote "origin", or
// empty strings.
func (r *Repo) Origin(ctx context.Context) (owner, name string) {
	out, _ := r.git.run(ctx, nil, "config", "--get", "remote.origin.url") // Fails if there is none.
	url := strings.TrimSuffix(strings.TrimRight(out.stdout, "/\n"), ".git")
	parts := strings.FieldsFunc(url, func(r rune) bool { return r == '/' || r == ':' || r == '\\' })
	if n := len(parts); n >= 2 && !slices.Contains(parts[n-2:], "..") && !slices.Contains(parts[n-2:], ".") {
		return parts[n-2], parts[n-1]
	}
	return "", ""
}

// Folder returns the name of the repository's folder: for a linked work tree,
// that of the main one.
func (r *Repo) Folder() string {
	dir := r.gitDir
	if parent := filepath.Dir(dir); filepath.Base(parent) == "worktrees" {
		dir = filepath.Dir(parent)
	}
	if filepath.Base(dir) == ".git" {
		dir = filepath.Dir(dir)
	}
	return strings.TrimSuffix(filepath.Base(dir), ".git")
}
