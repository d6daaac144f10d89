package mirror

import (
	"strings"
	"testing"

	"secrev/internal/gittest"
)

// line returns a repository with four commits, each with its own version of dir/a.
func line(t *testing.T) (r *gittest.Repo, commits []string) {
	t.Parallel()
	r = gittest.New(t)
	for _, n := range []string{"0", "1", "2", "3"} {
		commits = append(commits, r.Commit(n, files{"dir/a": n}))
	}
	return r, commits
}

func messagesAnd(items ...string) []string {
	return append(items, "commit 0", "commit 1", "commit 2", "commit 3")
}

func TestAShallowCloneHasAHoleAtItsEdge(t *testing.T) {
	r, commits := line(t)
	clone := r.Clone("--depth=2")
	s := history(t, clone)
	wantItems(t, s, "dir/a=2", "dir/a=3", "commit 2", "commit 3")
	wantHoles(t, s, Hole{Kind: Shallow, Commit: commits[2]})

	s, err := open(t, clone.Dir).Range(t.Context(), "HEAD~..HEAD")
	check(t, err)
	wantHoles(t, s)
}

func TestABloblessCloneFailsItsReadsAndFetchesNothing(t *testing.T) {
	r, _ := line(t)
	s := history(t, r.Clone("--filter=blob:none"))
	wantItems(t, s, messagesAnd("dir/a unreadable", "dir/a=3")...)
	wantHoles(t, s)
}

func TestATreelessCloneHasAHoleForEachCommit(t *testing.T) {
	r, commits := line(t)
	s := history(t, r.Clone("--filter=tree:0"))
	wantItems(t, s, messagesAnd("dir/a=3")...)
	var want []Hole
	for _, commit := range commits {
		want = append(want, Hole{Kind: Damaged, Commit: commit})
	}
	wantHoles(t, s, want...)
}

func TestAMissingOrSwappedBlobFailsOnlyItsOwnRead(t *testing.T) {
	r, commits := line(t)
	r.Lose(r.ID(commits[0] + ":dir/a"))
	r.Swap(r.ID(commits[1]+":dir/a"), r.ID(commits[3]+":dir/a"))
	s := history(t, r)
	_, err := read(t, s, s.Steps[0].After[0])
	wantError(t, err, "is missing")
	_, err = read(t, s, s.Steps[1].After[0])
	wantError(t, err, "does not match its id")
	content, err := s.Open(t.Context(), s.Steps[1].After[0])
	check(t, err)
	wantError(t, content.Close(), "does not match its id")
	wantItems(t, s, messagesAnd("dir/a unreadable", "dir/a=2", "dir/a=3")...)
	wantHoles(t, s)
}

func TestAMissingTreeHidesOnlyItsOwnFiles(t *testing.T) {
	r, commits := line(t)
	r.Lose(r.ID(commits[1] + ":dir"))
	s := history(t, r)
	wantItems(t, s, messagesAnd("dir/a=0", "dir/a=2", "dir/a=3")...)
	wantHoles(t, s, Hole{Kind: Damaged, Commit: commits[1]}, Hole{Kind: Damaged, Commit: commits[2]})

	s, err := open(t, r.Dir).Tree(t.Context(), commits[1])
	check(t, err)
	wantHoles(t, s, Hole{Kind: Damaged, Commit: commits[1]})
}

func TestASwappedTreeIsAHole(t *testing.T) {
	for _, tree := range []string{"^{tree}", ":dir"} {
		t.Run(tree, func(t *testing.T) {
			r, commits := line(t)
			swapped := r.ID(commits[3] + tree)
			r.Swap(swapped, r.ID(commits[2]+tree))
			s := history(t, r)
			wantItems(t, s, messagesAnd("dir/a=0", "dir/a=1", "dir/a=2")...)
			wantHoles(t, s, Hole{Kind: Damaged, Commit: commits[3], Detail: swapped})

			s, err := open(t, r.Dir).Tree(t.Context(), "HEAD")
			check(t, err)
			wantHoles(t, s, Hole{Kind: Damaged, Commit: commits[3]})
		})
	}
}

func TestAMissingCommitHidesOnlyWhatLiesBehindIt(t *testing.T) {
	r, commits := line(t)
	r.Git("branch", "old", commits[0])
	r.Lose(commits[1])
	s := history(t, r)
	wantItems(t, s, "dir/a=0", "dir/a=2", "dir/a=3", "commit 0", "commit 2", "commit 3")
	wantHoles(t, s, Hole{Kind: Damaged, Commit: commits[1], Detail: "missing"}, Hole{Kind: Damaged, Commit: commits[2]})

	s, err := open(t, r.Dir).Range(t.Context(), "old..main")
	check(t, err)
	wantItems(t, s, "dir/a=2", "dir/a=3", "commit 2", "commit 3")
}

func TestASwappedCommitIsAHole(t *testing.T) {
	r, commits := line(t)
	r.Swap(commits[3], commits[1])
	r.Git("branch", "intact", commits[2])
	s := history(t, r)
	wantItems(t, s, "dir/a=0", "dir/a=1", "dir/a=2", "commit 0", "commit 1", "commit 2", " unreadable")
	wantHoles(t, s, Hole{Kind: Damaged, Commit: commits[3]})
}

func TestBrokenRefs(t *testing.T) {
	for name, c := range map[string]struct {
		ref, content string
		want         []Hole
	}{
		"garbage":              {"heads/bad", "garbage", []Hole{{Kind: Damaged, Detail: "refs/heads/bad"}}},
		"emptied by a crash":   {"heads/bad", "", []Hole{{Kind: Damaged, Detail: "refs/heads/bad"}}},
		"to a missing object":  {"heads/bad", absent, []Hole{{Kind: Damaged, Commit: absent}}},
		"dangling origin/HEAD": {"remotes/origin/HEAD", "ref: refs/remotes/origin/gone", nil},
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := line(t)
			r.Write(files{".git/refs/" + c.ref: c.content + "\n"})
			s := history(t, r)
			wantItems(t, s, messagesAnd("dir/a=0", "dir/a=1", "dir/a=2", "dir/a=3")...)
			wantHoles(t, s, c.want...)
		})
	}
}

func TestClosingALargeObjectEarlyLeavesTheNextReadWhole(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("one", files{"large": strings.Repeat("x", 9<<20), "small": "text"})
	s := history(t, r)
	content, err := s.Open(t.Context(), s.Steps[0].After[0])
	check(t, err)
	check(t, content.Close())
	same(t, "next", describe(t, s, s.Steps[0].After[1:]), []string{"commit one", "small=text"})
}

func TestACursorGivesEachItemItsOwnContent(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	large := strings.Repeat("L", 2<<20)
	r.Commit("files", files{"0": "A", "1": "lost", "2": "swapped", "3": large, "4": large + "swapped"})
	r.Lose(r.ID("HEAD:1"))
	r.Swap(r.ID("HEAD:2"), r.ID("HEAD:0"))
	r.Swap(r.ID("HEAD:4"), r.ID("HEAD:3"))
	s := history(t, r)
	cursor, got := s.Cursor(), ""
	defer cursor.Close()
	for _, digit := range "0123430310" {
		var data []byte
		content, err := cursor.Open(t.Context(), s.Steps[0].After[digit-'0'])
		if err == nil {
			data, err = content.readAll(4 << 20)
		}
		if err != nil {
			data = []byte("!")
		}
		got += strings.Replace(string(data), large, "L", 1)
	}
	same(t, "contents", got, "A!!L!LAL!A")
}
