package mirror

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

func TestATreePastTheLimitIsAHoleAndItsNeighboursAreRead(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	first := r.Commit("one", files{"a": "1"})
	// Each form of listing comes before it, since its place is counted from them.
	r.Git("checkout", "-q", "-b", "side")
	r.Commit("side", files{"a": "2"})
	r.Commit("side again", files{"a": "1"})
	r.Git("checkout", "-q", "main")
	r.Commit("empty", nil)
	r.Git("merge", "-q", "--no-ff", "--no-commit", "side")
	r.Commit("merge", files{"own": "1"})
	r.Remove("own")
	r.Commit("tidy", nil)
	// Were it missed, git would list these three million, which harms no machine.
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

func TestProgressFollowsTheCommitsOfAListing(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	first := r.Commit("one", files{"a": "1", "b": "1"})
	second := r.Commit("two", files{"a": "2", "b": "2"})
	r.Commit("three", files{"a": "3", "b": "3"})
	merge := r.Git("commit-tree", "-m", "merge", "-p", first, "-p", second, "HEAD^{tree}")
	commits := []string{first, second, merge, first}
	for n := 1; n <= len(commits); n++ {
		out, err := history(t, r).repo.git.run(t.Context(), commits[:n], diffCommits...)
		gittest.Check(t, err)
		p := progress{spans: make([]span, len(commits))}
		p.text.WriteString(out.stdout)
		gittest.Same(t, "the last commit begun", p.at(), n-1)
	}
}

func TestMeasureCountsWhatGitLists(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("one", files{"a": "1", "a.b/c": "1", "d/e/f": "1", "d/g": "1", "same/x": "1", "h": "1"})
	r.Remove("d/e")
	r.Remove("h")
	r.Commit("two", files{"a": "2", "d/e": "now a file", "h/i": "now a folder", "twin/x": "1", "deep/twin/x": "1"})
	repo := history(t, r).repo
	for _, from := range []string{r.ID("HEAD~^{tree}"), r.Git("hash-object", "-w", "-t", "tree", "/dev/null")} {
		var want extent
		for path := range strings.Lines(r.Git("diff-tree", "-r", "-t", "--name-only", from, "HEAD")) {
			want = extent{want.entries + 1, want.bytes + int64(len(strings.TrimSpace(path)))}
		}
		m := measurer{repo: repo, known: map[treePair]extent{}}
		gittest.Check(t, m.walk(t.Context(), treePair{from, r.ID("HEAD^{tree}")}, 0, 0))
		same(t, "extent", m.total, want)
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
		err := repo.measure(t.Context(), span{to: gittest.Unfolding(t, r, "x", levels...)})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%v: want %q, got %v", levels, want, err)
		}
	}
}
