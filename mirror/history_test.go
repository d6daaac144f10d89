package mirror

import (
	"context"
	"errors"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

func TestHistoryListsEveryVersionOldestFirst(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		r := gittest.New(t, "--object-format="+format)
		first := r.Commit("one", files{"a": "1", "dir/b": "1"})
		r.Move("dir/b", "c")
		r.Link("link", "a")
		second := r.Commit("two", files{"a": "2"})
		third := r.Commit("empty", nil)
		s := history(t, r)
		wantItems(t, s, "a=1", "a=2", "c=1", "dir/b=1", "link->a", "commit one", "commit two", "commit empty")
		wantHoles(t, s)
		same(t, "order", []string{s.Steps[0].Commit, s.Steps[1].Commit, s.Steps[2].Commit}, []string{first, second, third})
		same(t, "replaced", describe(t, s, s.Steps[1].Before), []string{"a=1", "dir/b=1"})
		same(t, "change, whole", []bool{s.Change, s.Whole()}, []bool{false, false})
	}
}

func TestAMergeAddsOnlyWhatNoParentHas(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", files{"shared": "0"})
	for _, side := range []string{"x", "y"} {
		r.Git("checkout", "-q", "-b", side, "main")
		r.Commit(side, files{side: side})
	}
	r.Git("checkout", "-q", "main")
	r.Commit("m", files{"m": "m"})
	r.Git("merge", "-q", "--no-commit", "x", "y")
	r.Commit("octopus", files{"y": "edited", "new": "new"})
	s := history(t, r)
	merge := s.Steps[len(s.Steps)-1]
	same(t, "added", describe(t, s, merge.After), []string{"commit octopus", "new=new", "y=edited"})
	same(t, "replaced", describe(t, s, merge.Before), []string{"y=y"})
	wantHoles(t, s)
}

func TestAMergeKnowsBothSidesOfAParentsRename(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", files{"old": "text"})
	r.Git("checkout", "-q", "-b", "side")
	r.Move("old", "new")
	r.Commit("rename", nil)
	r.Git("checkout", "-q", "main")
	r.Git("merge", "-q", "--no-ff", "--no-commit", "side")
	r.Commit("merge", files{"own": "own"})
	s := history(t, r)
	displaced, err := s.Displaced(t.Context(), s.Steps[2])
	check(t, err)
	same(t, "displaced", describe(t, s, displaced), []string{"old=text"})
	inherited, err := s.Inherited(t.Context(), s.Steps[2])
	check(t, err)
	same(t, "inherited", describe(t, s, inherited), []string{"new=text"})
}

func TestAFileAndAFolderTradePlacesInAMerge(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", files{"file": "0", "dir/a": "0"})
	r.Git("checkout", "-q", "-b", "side")
	r.Commit("side", nil)
	r.Git("checkout", "-q", "main")
	r.Git("merge", "-q", "--no-ff", "--no-commit", "side")
	r.Remove("file")
	r.Remove("dir")
	r.Commit("merge", files{"file/deep/b": "1", "dir": "1"})
	s := history(t, r)
	same(t, "added", describe(t, s, s.Steps[2].After), []string{"commit merge", "dir=1", "file/deep/b=1"})
	same(t, "replaced", describe(t, s, s.Steps[2].Before), []string{"dir/a=0", "file=0"})
	wantHoles(t, s)
}

func TestASwappedTreeInAMergeIsAHole(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", files{"dir/a": "0"})
	r.Git("checkout", "-q", "-b", "side")
	r.Commit("side", nil)
	r.Git("checkout", "-q", "main")
	r.Git("merge", "-q", "--no-ff", "--no-commit", "side")
	merge := r.Commit("merge", files{"dir/a": "1"})
	r.Swap(r.ID("HEAD:dir"), r.ID("side:dir"))
	wantHoles(t, history(t, r), Hole{Kind: Damaged, Commit: merge})
}

func TestHistoryReadsTagsOfEveryKind(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", nil)
	r.Commit("only tagged", files{"a": "1"})
	r.Git("tag", "-m", "inner", "inner")
	r.Git("tag", "-m", "outer", "outer", "inner")
	r.Git("tag", "-d", "inner")
	r.Git("reset", "-q", "--hard", "HEAD~")
	r.Stage(files{"dir/in-tree": "2"})
	r.Git("tag", "-m", "of a tree", "tree", r.Git("write-tree"))
	r.Write(files{"loose": "3"})
	blob := r.Git("hash-object", "-w", "loose")
	r.Git("tag", "blob", blob)
	s := history(t, r)
	wantItems(t, s, "commit base", "commit only tagged", "a=1", "tag inner", "tag outer", "tag of a tree", "dir/in-tree=2", "(tagged blob "+blob+")=3")
	wantHoles(t, s)
}

func TestHistoryReadsStashesAndDetachedHeads(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", files{"a": "0"})
	for _, content := range []string{"older stash", "newer stash"} {
		r.Write(files{"a": content, "untracked": content})
		r.Git("stash", "-q", "-u")
	}
	r.Git("worktree", "add", "-q", "--detach", "../linked")
	r.At("../linked").Commit("there", files{"b": "linked"})
	r.Git("checkout", "-q", "--detach")
	r.Commit("here", files{"c": "detached"})
	s := history(t, r)
	for i := range s.Steps {
		s.Steps[i].After = s.Steps[i].After[:len(s.Steps[i].After)-1]
	}
	wantItems(t, s, "a=0", "a=older stash", "a=newer stash", "untracked=older stash", "untracked=newer stash", "b=linked", "c=detached")
	wantHoles(t, s)
}

func TestReplaceRefsAndGraftsHideNothing(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	base := r.Commit("base", files{"harmless": "harmless"})
	r.Commit("hidden", files{"a": "hidden"})
	tip := r.Commit("tip", files{"a": "tip"})
	r.Git("replace", r.ID("HEAD~:a"), r.ID("HEAD:harmless"))
	r.Git("replace", "--graft", tip, base)
	r.Write(files{".git/info/grafts": tip + "\n"})
	s, err := open(t, r.Dir).Range(t.Context(), base+"..main")
	check(t, err)
	wantItems(t, s, "a=hidden", "a=tip", "commit hidden", "commit tip")
	wantHoles(t, s)
}

func TestAMessageComesWithItsAuthor(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Git("commit", "-q", "--allow-empty", "-m", "subject\n\nbody", "--author", "pasted <in@example.com>")
	s := history(t, r)
	text, err := read(t, s, s.Steps[0].After[0])
	check(t, err)
	if !strings.HasPrefix(text, "subject\n\nbody\n\npasted <in@example.com>") {
		t.Errorf("read %q", text)
	}
}

func TestRange(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", files{"a": "0"})
	r.Git("tag", "-m", "first", "v1")
	r.Git("checkout", "-q", "-b", "side")
	r.Commit("side", files{"s": "1"})
	r.Git("checkout", "-q", "main")
	r.Commit("main", files{"a": "1"})
	r.Git("tag", "-m", "second", "v2")
	repo := open(t, r.Dir)
	for spec, want := range map[string][]string{
		"main..side":  {"s=1", "commit side"},
		"side..":      {"a=1", "commit main"},
		"main...side": {"s=1", "commit side", "a=1", "commit main"},
		"v1..v2":      {"a=1", "commit main", "tag second"},
	} {
		s, err := repo.Range(t.Context(), spec)
		check(t, err)
		wantItems(t, s, want...)
		same(t, "scope, change", []any{s.Scope, s.Change}, []any{"the range " + spec, true})
	}
	for spec, want := range map[string]string{
		"": "is not a range", "main": "is not a range", "--all..main": "is not a range",
		"main..main": "holds no commit", "main..main~": "holds no commit", "v2..v1": "holds no commit", "main..v2": "holds no commit",
		"typo..main": "does not have", absent + "..main": "does not have", "main.." + absent: "does not have", "main..main:a": "does not have",
	} {
		_, err := repo.Range(t.Context(), spec)
		wantError(t, err, want)
	}
}

func TestBetween(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	first, second := r.Commit("one", files{"a": "1"}), r.Commit("two", files{"a": "2"})
	repo := open(t, r.Dir)
	between := func(known []string, tips ...string) *Snapshot {
		s, err := repo.Between(t.Context(), known, tips)
		check(t, err)
		return s
	}
	wantItems(t, between([]string{first}, second, second), "a=2", "commit two")
	wantItems(t, between([]string{second}, first, second))
	s := between([]string{absent}, first)
	wantItems(t, s, "a=1", "commit one")
	wantHoles(t, s)
	s = between([]string{first}, absent, second)
	wantItems(t, s, "a=2", "commit two")
	wantHoles(t, s, Hole{Kind: Damaged, Commit: absent, Detail: "missing"})

	same(t, "reaches", []bool{repo.Reaches(t.Context(), second, first), repo.Reaches(t.Context(), first, first),
		repo.Reaches(t.Context(), first, second), repo.Reaches(t.Context(), "main", first)}, []bool{true, true, false, false})

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := repo.Between(ctx, nil, []string{second}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestTreeAndLookup(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Link("link", "/nowhere")
	r.Submodule("module", absent)
	commit := r.Commit("one", files{"dir/a": "1", "tab\tand\nline": "2", "*": "3"})
	r.Commit("two", files{"later": "4"})
	repo := open(t, r.Path("dir"))
	s, err := repo.Tree(t.Context(), "HEAD~")
	check(t, err)
	wantItems(t, s, "dir/a=1", "tab\tand\nline=2", "*=3", "link->/nowhere", "module opaque")
	same(t, "commit, whole", []any{s.Steps[0].Commit, s.Whole()}, []any{commit, true})
	_, err = repo.Tree(t.Context(), "typo")
	wantError(t, err, "typo names no commit")

	found, err := repo.Lookup(t.Context(), commit, "*", "dir", "later")
	check(t, err)
	same(t, "lookup", found, map[string]Item{"*": {Path: "*", Object: r.ID(commit + ":*")}})
}
