package mirror

import (
	"os"
	"testing"

	"secrev/internal/gittest"
)

func staged(t *testing.T, dir string) *Snapshot {
	t.Helper()
	s, err := open(t, dir).Staged(t.Context())
	check(t, err)
	return s
}

func TestStagedIsTheIndexNotTheDisk(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		r := gittest.New(t, "--object-format="+format)
		r.Stage(files{"a": "0", "dir/kept": "0", "gone": "0"})
		r.Write(files{"a": "on disk", "intended": "on disk"})
		r.Git("add", "-N", "intended")
		wantItems(t, staged(t, r.Dir), "a=0", "dir/kept=0", "gone=0")

		r.Git("commit", "-q", "-m", "root")
		wantItems(t, staged(t, r.Dir))
		r.Git("add", "a")
		r.Git("rm", "-q", "gone")
		s := staged(t, r.Path("dir"))
		wantItems(t, s, "a=on disk")
		same(t, "replaced", describe(t, s, s.Steps[0].Before), []string{"a=0", "gone=0"})
		same(t, "change, whole", []bool{s.Change, s.Whole()}, []bool{true, false})
	}
}

// diverged returns a repository on main, whose branch side changed the same file.
func diverged(t *testing.T) *gittest.Repo {
	r := gittest.New(t)
	r.Commit("base", files{"both": "0"})
	r.Git("checkout", "-q", "-b", "side")
	r.Commit("side", files{"both": "side", "theirs": "1"})
	r.Git("checkout", "-q", "main")
	r.Commit("main", files{"both": "main"})
	return r
}

func TestStagedDuringAMerge(t *testing.T) {
	t.Parallel()
	r := diverged(t)
	_, err := r.Try("merge", "side")
	wantError(t, err, "CONFLICT")
	s := staged(t, r.Dir)
	wantItems(t, s)
	wantHoles(t, s, Hole{Kind: Unlisted, Path: "both", Detail: "conflict"})
	same(t, "files on disk, each once", len(onDisk(t, r.Dir).Steps[0].After), 2)

	r.Stage(files{"both": "resolved"})
	s = staged(t, r.Dir)
	wantItems(t, s, "both=resolved")
	wantHoles(t, s)
	same(t, "replaced", describe(t, s, s.Steps[0].Before), []string{"both=main", "both=side"})
}

func TestStagedInPreMergeCommit(t *testing.T) {
	r := diverged(t)
	r.Git("checkout", "side", "--", "theirs")
	wantItems(t, staged(t, r.Dir), "theirs=1")
	t.Chdir(r.Dir)
	t.Setenv("GITHEAD_"+r.ID("side"), "side")
	wantItems(t, staged(t, "."))
}

func TestStagedReadsTheIndexThatGitGivesAHook(t *testing.T) {
	for name, c := range map[string]struct{ args, want []string }{
		"commit -a":   {[]string{"-a"}, []string{"a=edited", "dir/b=edited", "c=staged"}},
		"commit PATH": {[]string{"a"}, []string{"a=edited"}},
	} {
		t.Run(name, func(t *testing.T) {
			r, other := gittest.New(t), gittest.New(t)
			other.Stage(files{"other": "1"})
			r.Commit("base", files{"a": "0", "dir/b": "0"})
			r.Stage(files{"c": "staged"})
			r.Write(files{"a": "edited", "dir/b": "edited", ".git/hooks/pre-commit": "#!/bin/sh\ncp \"$GIT_INDEX_FILE\" .git/for-hook\necho stopped\nexit 1\n"})
			check(t, os.Chmod(r.Path(".git/hooks/pre-commit"), 0o755))
			_, err := r.Try(append([]string{"commit", "-m", "next"}, c.args...)...)
			wantError(t, err, "stopped")

			t.Setenv("GIT_INDEX_FILE", r.Path(".git/for-hook"))
			for _, from := range []string{r.Dir, r.Path("dir")} {
				t.Chdir(from)
				for _, path := range []string{".", r.Dir, r.Path("dir")} {
					wantItems(t, staged(t, path), c.want...)
				}
				wantItems(t, staged(t, other.Dir), "other=1")
			}
		})
	}
}

func TestALinkedWorkTreeHasItsOwnIndex(t *testing.T) {
	r := gittest.New(t)
	r.Commit("base", nil)
	r.Git("worktree", "add", "-q", "../linked")
	linked := r.At("../linked")
	linked.Stage(files{"there": "1"})
	r.Stage(files{"here": "1"})
	wantItems(t, staged(t, linked.Dir), "there=1")
	same(t, "folder", open(t, linked.Dir).Folder(), "repo")

	t.Chdir(linked.Dir)
	t.Setenv("GIT_DIR", r.Path(".git/worktrees/linked"))
	wantItems(t, staged(t, "."), "there=1")
	wantItems(t, staged(t, r.Dir), "here=1")
}

func TestStagedFailsWithoutAReadableIndex(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", files{"a": "1"})
	_, err := open(t, r.Clone("--bare").Dir).Staged(t.Context())
	wantError(t, err, "bare repository")
	r.Write(files{".git/index": "torn"})
	_, err = open(t, r.Dir).Staged(t.Context())
	wantError(t, err, "index")
}

func TestOrigin(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	repo := open(t, r.Dir)
	for url, want := range map[string]string{
		"https://git.example.com/acme/api.git": "acme/api", "git@git.example.com:acme/api": "acme/api",
		"ssh://git@git.example.com:22/acme/api.git/": "acme/api", "../api": "/", "api": "/",
	} {
		r.Git("config", "remote.origin.url", url)
		owner, name := repo.Origin(t.Context())
		same(t, url, owner+"/"+name, want)
	}
}

func TestTheBaseOfStagedChangesCanBeListed(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("one", files{"a": "0", "dir/kept": "0"})
	r.Stage(files{"a": "1", "new": "1"})
	s := staged(t, r.Dir)
	tips, err := s.Comparisons(t.Context())
	check(t, err)
	base, err := tips[0].Bases[0].Tree.Files(t.Context())
	check(t, err)
	same(t, "base", describe(t, s, base), []string{"a=0", "dir/kept=0"})
}
