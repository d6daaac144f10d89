package mirror

import (
	"errors"
	"os"
	"os/exec"
	"testing"

	"secrev/internal/gittest"
)

func onDisk(t *testing.T, target string) *Snapshot {
	t.Helper()
	s, err := open(t, target).Files(t.Context(), target)
	check(t, err)
	return s
}

func pipe(t *testing.T, name string) {
	t.Helper()
	check(t, exec.Command("mkfifo", name).Run())
}

func TestAPlainFolderIsWalkedWithoutFollowingLinks(t *testing.T) {
	t.Parallel()
	r := gittest.Folder(t)
	r.Write(files{"a": "1", ".gitignore": "a", "dir/é\n-x": "2", "nested/.git/config": "3", "nested/b": "4", "../outside/c": "5"})
	r.Link("folder", "../outside")
	r.Link("loop", "loop")
	pipe(t, r.Path("pipe"))
	if _, err := Open(t.Context(), r.Dir); !errors.Is(err, ErrNotRepository) {
		t.Errorf("Open: %v", err)
	}
	s, err := Folder(t.Context(), r.Dir)
	check(t, err)
	root, err := FolderOf(r.Dir)
	check(t, err)
	wantItems(t, s, "a=1", ".gitignore=a", "dir/é\n-x=2", "nested/.git opaque", "nested/b=4", "folder->../outside", "loop->loop", "pipe opaque")
	same(t, "root, whole", []any{root, s.Whole()}, []any{r.Dir, true})

	s, err = Folder(t.Context(), r.Path("nested/b"))
	check(t, err)
	root, err = FolderOf(r.Path("nested/b"))
	check(t, err)
	wantItems(t, s, "b=4")
	same(t, "root of one file", root, r.Path("nested"))
	_, err = Folder(t.Context(), r.Path("typo"))
	wantError(t, err, "typo does not exist")
}

func TestAWorkTreeIsWhatGitDoesNotIgnore(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Submodule("module", absent)
	r.Commit("base", files{"tracked.log": "0", "deleted": "0", "linked/a": "0", "now-folder": "0", "now-pipe": "0", "[d]/a": "1", "d/b": "2"})
	for _, name := range []string{"deleted", "linked", "now-folder", "now-pipe"} {
		r.Remove(name)
	}
	r.Write(files{".gitignore": "*.log", "tracked.log": "edited", "ignored.log": "1", "? odd\t\xff": "3", "now-folder/a": "4", "../outside/a": "5"})
	r.Link("linked", "../outside")
	pipe(t, r.Path("now-pipe"))
	s := onDisk(t, r.Dir)
	wantItems(t, s, ".gitignore=*.log", "tracked.log=edited", "? odd\t\xff=3", "now-folder/a=4", "[d]/a=1", "d/b=2",
		"linked->../outside", "now-pipe opaque", "module opaque")
	wantHoles(t, s)
	wantItems(t, onDisk(t, r.Path("[d]")), "[d]/a=1")
	wantItems(t, onDisk(t, r.Path("d/b")), "d/b=2")
}

func TestAnUntrackedRepositoryIsReadWhateverItsSettings(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Write(files{"inner/.gitignore": "ignored", "inner/ignored": "1", "inner/a": "2", "elsewhere/b": "3"})
	r.Git("init", "-q", "inner")
	r.At("inner").Git("config", "core.worktree", r.Path("elsewhere"))
	s := onDisk(t, r.Dir)
	wantItems(t, s, "inner/.gitignore=ignored", "inner/a=2", "elsewhere/b=3")
	wantHoles(t, s)
}

func TestTheFilesOfABareRepositoryAreItsHead(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("one", files{"a": "1"})
	r.Commit("two", files{"a": "2"})
	wantItems(t, onDisk(t, r.Clone("--bare").Dir), "a=2")
}

func TestAFolderThatCannotBeOpenedIsAHole(t *testing.T) {
	t.Parallel()
	if os.Geteuid() == 0 {
		t.Skip("root opens every folder")
	}
	r := gittest.New(t)
	r.Write(files{"closed/a": "1", "b": "2"})
	check(t, os.Chmod(r.Path("closed"), 0))
	t.Cleanup(func() { check(t, os.Chmod(r.Path("closed"), 0o700)) })
	s := onDisk(t, r.Dir)
	wantItems(t, s, "b=2")
	wantHoles(t, s, Hole{Kind: Unlisted, Path: "closed/"})
	s, err := Folder(t.Context(), r.Dir)
	check(t, err)
	wantHoles(t, s, Hole{Kind: Unlisted, Path: "closed/"})
}

func TestAFileReplacedAfterListingIsNotFollowed(t *testing.T) {
	t.Parallel()
	r := gittest.Folder(t)
	r.Write(files{"a": "1", "b": "2", "c": "3"})
	s, err := Folder(t.Context(), r.Dir)
	check(t, err)
	r.Remove("a")
	r.Remove("b")
	r.Link("a", "c")
	pipe(t, r.Path("b"))
	wantItems(t, s, "a unreadable", "b unreadable", "c=3")
}
