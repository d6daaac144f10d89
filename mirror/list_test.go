package mirror

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

func TestATreePastTheLimitIsAHoleAndItsNeighboursAreRead(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	first := r.Commit("one", files{"a": "1"})
	// Were the limit missed, these three million would harm no machine.
	bomb := gittest.CommitTree(r, gittest.Unfolding(t, r, "x", 300, 100, 100))
	last := r.Commit("two", files{"b": "2"})
	s := history(t, r)
	if len(s.Holes) != 1 || s.Holes[0].Kind != TooLarge || s.Holes[0].Commit != bomb || !strings.Contains(s.Holes[0].Detail, "2 million files") {
		t.Errorf("want one hole at %s, got %+v", bomb, s.Holes)
	}
	same(t, "before it", describe(t, s, s.Steps[0].After), []string{"a=1", "commit one"})
	same(t, "after it", describe(t, s, s.Steps[len(s.Steps)-1].After), []string{"a=1", "b=2", "commit two"})

	for _, base := range []string{"", first} {
		compared, err := s.repo.Compare(t.Context(), base, bomb)
		gittest.Check(t, err)
		if _, err := compared.Comparisons(t.Context()); !errors.Is(err, ErrOversize) {
			t.Errorf("beside %q: got %v", base, err)
		}
	}
	across, err := s.repo.Compare(t.Context(), first, last)
	gittest.Check(t, err)
	same(t, "across it", describe(t, s, across.Steps[0].After), []string{"b=2"})
}

// madeHistory is a repository of branches and merges, in which a few names keep
// changing between file, link, submodule and folder, and sort next to each other.
func madeHistory(t *testing.T, random *rand.Rand, format string) *gittest.Repo {
	r := gittest.New(t, "--object-format="+format)
	names := []string{"a", "a.b", "a0", "a-", "b c", "é"}
	var script strings.Builder
	for n := 1; n <= 60; n++ {
		fmt.Fprintf(&script, "commit refs/heads/b%d\nmark :%[1]d\ncommitter a <a@example.com> %[1]d +0000\ndata 0\n", n)
		for i, back := range random.Perm(min(n-1, 5))[:min(n-1, []int{0, 1, 1, 1, 1, 2, 2, 3}[random.IntN(8)])] {
			fmt.Fprintf(&script, "%s :%d\n", []string{"from", "merge"}[min(i, 1)], n-1-back)
		}
		for range random.IntN(8) {
			var path []string
			for range 1 + random.IntN(3) {
				path = append(path, names[random.IntN(len(names))])
			}
			switch mode := []string{"", "100644", "100644", "100644", "100755", "120000", "160000"}[random.IntN(7)]; mode {
			case "":
				fmt.Fprintf(&script, "D %s\n", strings.Join(path, "/"))
			case "160000":
				fmt.Fprintf(&script, "M %s %s %s\n", mode, strings.Repeat("1", map[string]int{"sha1": 40, "sha256": 64}[format]), strings.Join(path, "/"))
			default:
				fmt.Fprintf(&script, "M %s inline %s\ndata 1\n%d\n", mode, strings.Join(path, "/"), random.IntN(3))
			}
		}
	}
	importer := exec.Command("git", "-C", r.Dir, "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(script.String())
	check(t, importer.Run())
	return r
}

// listedByGit returns the new and the old sides of what git says that a commit changes.
func listedByGit(r *gittest.Repo, commit string) (after, before []Item) {
	records := output{stdout: r.Git("diff-tree", "-r", "-z", "--raw", "--root", "--no-renames", "--no-commit-id", "--no-abbrev", "-c", commit)}.records("\x00")
	for ; len(records) >= 2; records = records[2:] {
		fields := strings.Fields(strings.TrimLeft(records[0], ":"))
		sides := len(fields) / 2
		for i, mode := range fields[:sides] {
			if item := treeItem(mode, fields[sides+i], records[1]); mode != "000000" && i == sides-1 {
				after = append(after, item)
			} else if mode != "000000" {
				before = append(before, item)
			}
		}
	}
	return after, before
}

func TestEachCommitListsWhatGitDoes(t *testing.T) {
	t.Parallel()
	for i, format := range []string{"sha1", "sha256", "sha1", "sha1"} {
		r := madeHistory(t, rand.New(rand.NewPCG(uint64(i), 0)), format)
		s := history(t, r)
		wantHoles(t, s)
		same(t, "commits", len(s.Steps), 60)
		for _, step := range s.Steps {
			after, before := listedByGit(r, step.Commit)
			same(t, "new in "+step.Commit, step.After[:len(step.After)-1], after)
			same(t, "old in "+step.Commit, step.Before, before)
		}
	}
}

// literalTree stores a tree as it is given: a mode and name, and then a file's content, for each entry.
func literalTree(t *testing.T, r *gittest.Repo, entries ...string) string {
	store := func(kind, content string) string {
		r.Write(files{".git/object": content})
		return r.Git("hash-object", "-w", "--literally", "-t", kind, ".git/object")
	}
	var tree string
	for entry := range slices.Chunk(entries, 2) {
		id, err := hex.DecodeString(store("blob", entry[1]))
		check(t, err)
		tree += entry[0] + "\x00" + string(id)
	}
	return store("tree", tree)
}

func TestATreeThatGitWouldNotWriteHidesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		entries, want []string
		hole          string
	}{
		"out of order":       {entries: []string{"100644 z", "new", "100644 m", "changed", "100644 a", "new"}, want: []string{"a=new", "m=changed", "z=new"}},
		"one name twice":     {entries: []string{"100644 m", "old", "100644 m", "twin"}, want: []string{"m=twin"}},
		"a slash in a name":  {entries: []string{"100644 m", "old", "100644 m/x", "new"}, want: []string{"m/x=new"}},
		"odd modes":          {entries: []string{"0100664 m", "changed", "100600 n", "new"}, want: []string{"m=changed", "n=new"}},
		"a file as a folder": {entries: []string{"40000 d", "new", "100644 n", "new"}, want: []string{"n=new"}, hole: "where a tree should be"},
		"no mode":            {entries: []string{"100644 a", "new", " b", "new"}, want: []string{"a=new"}, hole: "is malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t)
			r.Commit("one", files{"m": "old"})
			commit := gittest.CommitTree(r, literalTree(t, r, c.entries...))
			s := history(t, r)
			after := s.Steps[1].After
			same(t, "new", describe(t, s, after[:len(after)-1]), c.want)
			if c.hole == "" {
				wantHoles(t, s)
			} else {
				wantHoles(t, s, Hole{Kind: Damaged, Commit: commit, Detail: c.hole})
			}
		})
	}
}

func TestCountingGivesWhatGitLists(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("one", files{"a": "1", "a.b/c": "1", "d/e/f": "1", "d/g": "1", "same/x": "1", "h": "1"})
	r.Remove("d/e")
	r.Remove("h")
	r.Commit("two", files{"a": "2", "d/e": "now a file", "h/i": "now a folder", "twin/x": "1", "deep/twin/x": "1"})
	repo := open(t, r.Dir)
	for _, from := range []string{r.ID("HEAD~^{tree}"), r.Git("hash-object", "-w", "-t", "tree", "/dev/null")} {
		var want extent
		for path := range strings.Lines(r.Git("diff-tree", "-r", "-t", "--name-only", from, "HEAD")) {
			want = extent{want.entries + 1, want.bytes + int64(len(strings.TrimSpace(path)))}
		}
		l := lister{cursor: repo.cursor(), known: map[string]extent{}}
		check(t, l.list(t.Context(), r.ID("HEAD"), from))
		same(t, "extent", l.total, want)
	}
}

func TestEachLimitOnATreeIsNamed(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("one", files{"a": "1"})
	repo := history(t, r).repo
	for want, levels := range map[string][]int{
		"":                  {999, 2000},
		"2 million files":   {1000, 2000},
		"more than 256 MiB": append([]int{1000, 1000}, slices.Repeat([]int{1}, 20)...),
	} {
		err := repo.list(t.Context(), nil, gittest.Unfolding(t, r, "x", levels...))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%v: want %q, got %v", levels, want, err)
		}
	}
}

// What each parent has is held in memory, and a parent costs its author one line.
func TestAMergeTooWideToCompareIsListedWhole(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		parents int
		levels  []int
		whole   bool
	}{
		"as wide as any real one": {100, []int{10}, false},
		"too many parents":        {129, []int{10}, true},
		"large trees":             {100, []int{17_000}, true},
		"many old sides":          {100, []int{150, 150}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t)
			r.Commit("one", files{"a": "1"})
			parent := gittest.CommitTree(r, gittest.Unfolding(t, r, "old", c.levels...))
			r.Write(files{".git/object": "tree " + literalTree(t, r, "100644 b", "new") + "\n" + strings.Repeat("parent "+parent+"\n", c.parents) +
				"author a <a@example.com> 1 +0000\ncommitter a <a@example.com> 1 +0000\n\nmerge\n"})
			s, err := open(t, r.Dir).Between(t.Context(), []string{parent}, []string{r.Git("hash-object", "-w", "-t", "commit", ".git/object")})
			check(t, err)
			wantItems(t, s, "b=new", "commit merge")
			wantHoles(t, s)
			same(t, "listed whole", s.Steps[0].Before == nil, c.whole)
		})
	}
}
