package mirror

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"secrev/internal/gittest"
)

func newMirror(t *testing.T) *Mirror { return New(filepath.Join(t.TempDir(), "mirror")) }

func fetched(t *testing.T, m *Mirror, remote Remote) map[string]string {
	t.Helper()
	refs, err := m.Fetch(t.Context(), remote)
	check(t, err)
	return refs
}

func since(t *testing.T, m *Mirror, known []string, tips ...string) *Snapshot {
	t.Helper()
	repo := m.Open()
	t.Cleanup(repo.Close)
	s, err := repo.Between(t.Context(), known, tips)
	check(t, err)
	return s
}

func TestFetchIsIncrementalAndTakesOnlyBranchesAndTags(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		r, m := gittest.New(t, "--object-format="+format), newMirror(t)
		remote := Remote{URL: r.Dir}
		first := r.Commit("one", files{"a": "1"})
		for _, ref := range []string{"heads/topic", "tags/moved", "tags/deleted", "pull/1/head", "replace/" + strings.Repeat("1", len(first))} {
			r.Git("update-ref", "refs/"+ref, first)
		}
		same(t, "refs", len(fetched(t, m, remote)), 4)

		second := r.Commit("two", files{"a": "2"})
		r.Git("branch", "-m", "topic", "topic/deeper")
		r.Git("tag", "-f", "moved")
		r.Git("tag", "-d", "deleted")
		want := map[string]string{"refs/heads/main": second, "refs/heads/topic/deeper": first, "refs/tags/moved": second}
		same(t, "refs", fetched(t, m, remote), want)
		all, _, err := m.Open().refs(t.Context())
		check(t, err)
		same(t, "all refs", all, want)
		listing, err := remote.List(t.Context())
		check(t, err)
		same(t, "listing", listing, Listing{Head: "refs/heads/main", Refs: want})
		same(t, "builds", m.Builds(), 1)
		check(t, m.Tidy(t.Context()))
		wantItems(t, since(t, m, []string{first}, second), "a=2", "commit two")
	}
}

func TestAFirstFetchStartsNoNeedlessGit(t *testing.T) {
	r, m := gittest.New(t), newMirror(t)
	tip := r.Commit("one", files{"a": "1"})
	git, err := exec.LookPath("git")
	check(t, err)
	bin := t.TempDir()
	// Two settings come before each command.
	check(t, os.WriteFile(filepath.Join(bin, "git"), fmt.Appendf(nil, "#!/bin/sh\necho $5 >>'%s/log'\nexec '%s' \"$@\"\n", bin, git), 0o700))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	visit := func(ids ...string) (has bool, commands []string) {
		fetched(t, m, Remote{URL: r.Dir})
		check(t, m.Tidy(t.Context()))
		repo := m.Open()
		defer repo.Close()
		has = repo.Has(t.Context(), ids...)
		log, err := os.ReadFile(filepath.Join(bin, "log"))
		check(t, errors.Join(err, os.Remove(filepath.Join(bin, "log"))))
		return has, strings.Fields(string(log))
	}
	has, commands := visit(tip)
	same(t, "it has the tip", has, true)
	same(t, "commands", commands, []string{"init", "fetch", "for-each-ref"})
	has, commands = visit(tip, strings.Repeat("1", len(tip)))
	same(t, "it has a made-up commit", has, false)
	same(t, "commands", commands, []string{"fetch", "for-each-ref", "gc", "cat-file"})
}

func TestFetchMendsAMirror(t *testing.T) {
	write := func(name, content string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600) }
	}
	for name, c := range map[string]struct {
		harm   func(dir string) error
		builds int
	}{
		"stale lock": {write("refs/heads/main.lock", ""), 1},
		"deleted":    {os.RemoveAll, 2},
		"torn HEAD":  {write("HEAD", ""), 2},
		"torn ref":   {write("refs/heads/main", "garbage"), 2},
		"no objects": {func(dir string) error { return os.RemoveAll(filepath.Join(dir, "objects")) }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, m := gittest.New(t), newMirror(t)
			r.Commit("one", files{"a": "1"})
			fetched(t, m, Remote{URL: r.Dir})
			check(t, c.harm(m.dir))
			r.Commit("two", files{"a": "2"})
			tip := fetched(t, m, Remote{URL: r.Dir})["refs/heads/main"]
			wantItems(t, since(t, m, nil, tip), "a=1", "a=2", "commit one", "commit two")
			same(t, "builds", m.Builds(), c.builds)
		})
	}
}

func TestRebuildRestoresALostObject(t *testing.T) {
	t.Parallel()
	r, m := gittest.New(t), newMirror(t)
	tip, blob := r.Commit("one", files{"a": "1"}), r.ID("HEAD:a")
	fetched(t, m, Remote{URL: r.Dir})
	check(t, os.Remove(filepath.Join(m.dir, "objects", blob[:2], blob[2:])))
	wantItems(t, since(t, m, nil, tip), "a unreadable", "commit one")
	check(t, m.Rebuild(t.Context(), Remote{URL: r.Dir}))
	wantItems(t, since(t, m, nil, tip), "a=1", "commit one")
}

func TestAShallowRemoteIsFetchedAndShowsItsEdge(t *testing.T) {
	r, commits := line(t)
	m := newMirror(t)
	s := since(t, m, nil, fetched(t, m, Remote{URL: r.Clone("--depth=1").Dir})["refs/heads/main"])
	wantItems(t, s, "dir/a=3", "commit 3")
	wantHoles(t, s, Hole{Kind: Shallow, Commit: commits[3]})
}

func TestTheCredentialFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()
	first := httptest.NewServer(http.RedirectHandler(other.URL+"/a.git/info/refs?service=git-upload-pack", http.StatusFound))
	defer first.Close()
	_, err := Remote{URL: first.URL + "/a.git", User: gittest.Token()}.List(t.Context())
	wantError(t, err, "302")
	same(t, "reached the other server", reached.Load(), false)
}

func TestParseRemote(t *testing.T) {
	t.Parallel()
	dir, token := gittest.Folder(t).Dir, gittest.Token()
	for target, want := range map[string]Remote{
		dir: {URL: dir}, "file://" + dir: {URL: dir},
		"https://user:" + token + "@git.example.com/a": {"https://git.example.com/a", "user", token},
		"https://" + token + "@git.example.com/a":      {"https://git.example.com/a", token, ""},
		"ssh://git@git.example.com/a":                  {URL: "ssh://git@git.example.com/a"},
		"git@git.example.com:a/b":                      {URL: "git@git.example.com:a/b"},
		"http://127.0.0.1:1/a":                         {URL: "http://127.0.0.1:1/a"},
	} {
		got, err := ParseRemote(target)
		check(t, err)
		same(t, "remote", got, want)
	}
	for target, want := range map[string]string{
		"http://git.example.com/a": "only on loopback", "git://git.example.com/a": "not an https", dir + "/typo": "does not exist",
		"https://user:" + token + "@git.example.com:port/a": "not a valid URL",
	} {
		_, err := ParseRemote(target)
		wantError(t, err, want)
		same(t, "token in the error", strings.Contains(fmt.Sprint(err), token), false)
	}
}
