// Package gittest gives tests real git repositories, an environment that holds
// nothing of the machine's, and secrets that are made up at run time.
package gittest

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Env returns all the environment that git and our programs need.
func Env(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + os.TempDir(),
		"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com",
	}
}

// Main runs a package's tests with only Env, in a temporary HOME. Call it from TestMain.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	env := append(Env(home), "TMPDIR="+os.TempDir())
	os.Clearenv()
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// Token returns a new string in the shape of a GitHub token, checksum
// included. It opens nothing.
func Token() string {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	body := make([]byte, 36)
	_, _ = rand.Read(body) // It never fails.
	for i, b := range body {
		body[i] = digits[int(b)%len(digits)]
	}
	for i, sum := 35, crc32.ChecksumIEEE(body[:30]); i >= 30; i, sum = i-1, sum/62 {
		body[i] = digits[sum%62]
	}
	return "ghp" + "_" + string(body)
}

// Files maps slash-separated paths to their content.
type Files map[string]string

// A Repo is a folder to run git in. Its methods end the test if they fail.
type Repo struct {
	Dir string

	t     testing.TB
	home  string
	clock int
}

// Folder returns an empty folder named "repo", in no repository.
func Folder(t testing.TB) *Repo {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	r := &Repo{Dir: filepath.Join(home, "repo"), t: t, home: home}
	Check(t, os.Mkdir(r.Dir, 0o755))
	return r
}

// New returns a repository on the branch main, with no commit.
func New(t testing.TB, initOptions ...string) *Repo {
	t.Helper()
	r := Folder(t)
	r.Git(append([]string{"init", "-q", "--template=", "-b", "main"}, initOptions...)...)
	return r
}

// At returns a Repo for another folder, relative to this one.
func (r *Repo) At(dir string) *Repo {
	other := *r
	other.Dir = r.Path(dir)
	return &other
}

// Clone clones r, as over a network, into a folder beside it.
func (r *Repo) Clone(options ...string) *Repo {
	r.t.Helper()
	r.Git("config", "uploadpack.allowFilter", "true")
	clone := r.At("../clone")
	r.Git(append(append([]string{"clone", "-q", "--template="}, options...), "file://"+r.Dir, clone.Dir)...)
	return clone
}

// Path returns the absolute form of a path in the folder.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Try runs git and returns its output. Each call is a second later than the last.
func (r *Repo) Try(args ...string) (string, error) {
	r.clock++
	date := fmt.Sprintf("%d +0000", 1_700_000_000+r.clock)
	var stderr strings.Builder
	cmd := exec.Command("git", append([]string{"-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Stderr = r.Dir, &stderr
	cmd.Env = append(Env(r.home), "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// Git runs a git command that must succeed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := r.Try(args...)
	Check(r.t, err)
	return out
}

// Write puts files on disk.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		Check(r.t, os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
		Check(r.t, os.WriteFile(r.Path(name), []byte(content), 0o644))
	}
}

// Link makes a symbolic link.
func (r *Repo) Link(name, target string) {
	r.t.Helper()
	Check(r.t, os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	Check(r.t, os.Symlink(target, r.Path(name)))
}

// Remove takes a file or folder off the disk.
func (r *Repo) Remove(name string) {
	r.t.Helper()
	Check(r.t, os.RemoveAll(r.Path(name)))
}

// Move renames a file on disk.
func (r *Repo) Move(from, to string) {
	r.t.Helper()
	Check(r.t, os.MkdirAll(filepath.Dir(r.Path(to)), 0o755))
	Check(r.t, os.Rename(r.Path(from), r.Path(to)))
}

// Stage writes files and stages all changes.
func (r *Repo) Stage(files Files) {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "-A")
}

// Commit writes files, commits all changes and returns the commit's id.
func (r *Repo) Commit(message string, files Files) string {
	r.t.Helper()
	r.Stage(files)
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	return r.ID("HEAD")
}

// Submodule stages a submodule at a commit, with an empty folder on disk.
func (r *Repo) Submodule(name, commit string) {
	r.t.Helper()
	Check(r.t, os.MkdirAll(r.Path(name), 0o755))
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+name)
}

// ID returns the object that a revision names.
func (r *Repo) ID(revision string) string {
	r.t.Helper()
	return r.Git("rev-parse", "--verify", revision)
}

func objectFile(id string) string { return filepath.Join(".git/objects", id[:2], id[2:]) }

// Lose removes a loose object.
func (r *Repo) Lose(id string) {
	r.t.Helper()
	Check(r.t, os.Remove(r.Path(objectFile(id))))
}

// Swap stores the content of the loose object other under id.
func (r *Repo) Swap(id, other string) {
	r.t.Helper()
	data, err := os.ReadFile(r.Path(objectFile(other)))
	Check(r.t, err)
	r.Lose(id)
	r.Write(Files{objectFile(id): string(data)})
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Same fails the test unless got and want print alike.
func Same(t testing.TB, what string, got, want any) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); g != w {
		t.Errorf("%s:\n got %s\nwant %s", what, g, w)
	}
}

// Holding returns the files under dir that hold text.
func Holding(t testing.TB, dir, text string) []string {
	t.Helper()
	var files []string
	Check(t, filepath.WalkDir(dir, func(file string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(file)
		if strings.Contains(string(data), text) {
			files = append(files, file)
		}
		return err
	}))
	return files
}
