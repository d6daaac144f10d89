package scan_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/scantest"
	"secrev/scan"
)

type files = gittest.Files

func grepping(g *scantest.Grep) scan.Gate { return scan.Gate{Scanners: []scan.Scanner{g}} }

func TestTipAgainstBase(t *testing.T) {
	limited := files{decide.PolicyFile: fmt.Sprintf(`{"suppressions":[{"id":%q,"justification":"a constant","places":1}]}`, scantest.ID("eval(old)"))}
	// fork leaves HEAD on a branch that has merged a newer main.
	fork := func(r *gittest.Repo, onMain, onBranch files) {
		r.Git("checkout", "-b", "topic")
		r.Commit("topic", onBranch)
		r.Git("checkout", "main")
		r.Commit("main", onMain)
		r.Git("checkout", "topic")
		r.Git("merge", "--no-ff", "--no-commit", "main")
	}
	for name, c := range map[string]struct {
		scope, want string
		build       func(*gittest.Repo)
	}{
		"a flaw that came and went": {"base..HEAD", "PASS checked=1", func(r *gittest.Repo) {
			r.Commit("add", files{"new.py": "eval(new)"})
			r.Commit("mend", files{"new.py": "pass"})
		}},
		"a flaw from an early commit": {"base..HEAD", "BLOCK checked=2 blocking:eval@new.py:1", func(r *gittest.Repo) {
			r.Commit("add", files{"new.py": "eval(new)"})
			r.Commit("more", files{"other.py": "pass"})
		}},
		"a moved line": {"staged", "PASS checked=1 preexisting:eval@(old.py:2)", func(r *gittest.Repo) { r.Stage(files{"old.py": "pass\neval(old)\n"}) }},
		"a rename": {"base..HEAD", "PASS checked=1 preexisting:eval@(moved.py:1)", func(r *gittest.Repo) {
			r.Move("old.py", "moved.py")
			r.Commit("move", nil)
			r.Commit("text", files{"a.txt": ""})
		}},
		"a copy": {"staged", "BLOCK checked=1 blocking:eval@copy.py:1", func(r *gittest.Repo) { r.Stage(files{"copy.py": "eval(old)"}) }},
		"a copy past a suppression's places": {"staged", "BLOCK checked=1 blocking:eval@copy.py:1", func(r *gittest.Repo) {
			r.Stage(files{"copy.py": "eval(old)"})
			r.Write(limited)
		}},
		"a script with no extension": {"staged", "BLOCK checked=1 blocking:eval@run:2", func(r *gittest.Repo) {
			r.Stage(files{"run": "#!/usr/bin/env python3\neval(new)", "NOTES": "eval(new)"})
		}},
		"a change that opens a flaw in another file": {"staged", "BLOCK checked=2 blocking:eval@dormant.py:1 preexisting:eval@(old.py:1)", func(r *gittest.Repo) {
			r.Stage(files{scantest.Switch: ""})
		}},
		"a merge of main": {"main..topic", "PASS checked=1", func(r *gittest.Repo) {
			fork(r, files{"theirs.py": "eval(theirs)"}, files{"ours.py": "pass"})
			r.Commit("merge", nil)
		}},
		"a merge under way": {"staged", "BLOCK checked=1 blocking:eval@evil.py:1", func(r *gittest.Repo) {
			fork(r, files{"theirs.py": "eval(theirs)"}, files{"ours.py": "eval(ours)"})
			r.Stage(files{"evil.py": "eval(evil)"})
		}},
		"a merge that brings back what main had mended": {"main..topic", "BLOCK checked=2 blocking:eval@old.py:1", func(r *gittest.Repo) {
			fork(r, files{"old.py": "pass"}, files{"ours.py": "pass"})
			r.Commit("merge", files{"old.py": "eval(old)\n"})
		}},
		"a history is the tree of HEAD": {"history", "BLOCK checked=3 blocking:eval@new.py:1", func(r *gittest.Repo) {
			r.Git("tag", "-a", "-m", "first", "v1")
			r.Commit("swap", files{"old.py": "pass", "new.py": "eval(new)"})
		}},
		"files on disk": {"files", "BLOCK checked=1 excluded=1 blocking:eval@dormant.py:1", func(r *gittest.Repo) {
			r.Write(files{scantest.Switch: "", decide.PolicyFile: `{"exclude":[{"path":"old.py","justification":"generated"}]}`})
		}},
		"a link is no file": {"staged", "EMPTY", func(r *gittest.Repo) {
			r.Link("link.py", "old.py")
			r.Stage(nil)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t)
			r.Commit("base", files{"old.py": "eval(old)\n", "dormant.py": "maybe(x)\n"})
			r.Git("tag", "base")
			c.build(r)
			gittest.Same(t, c.scope, scan.Summary(scan.RunScope(t, grepping(&scantest.Grep{}), r, c.scope)), c.want)
		})
	}
}

func TestABaseIsReadOnlyForFindings(t *testing.T) {
	r, g := gittest.New(t), &scantest.Grep{}
	r.Commit("base", files{"a.py": "pass", "b.py": "pass"})
	r.Stage(files{"a.py": "pass\n"})
	gittest.Same(t, "result", scan.Summary(scan.RunScope(t, grepping(g), r, "staged")), "PASS checked=1")
	gittest.Same(t, "read", g.Read(), "[a.py]")
}

func TestAnOldFlawDoesNotBlockWhenTimeRunsOut(t *testing.T) {
	r := gittest.New(t)
	r.Commit("base", files{"a.py": "eval(old)"})
	r.Stage(files{"a.py": "eval(old)\n", "b.py": "pass"})
	gate := grepping(&scantest.Grep{Before: func(ctx context.Context, job scan.Job) error {
		if len(job.Items) == 1 { // The base.
			<-ctx.Done()
		}
		return ctx.Err()
	}})
	gate.ToolBudget = 3 * time.Second
	gittest.Same(t, "result", scan.Summary(scan.RunScope(t, gate, r, "staged")), "PASS checked=1 deferred=1")
}

func TestAnAbsentToolIsCountedWithItsCommand(t *testing.T) {
	r, g := gittest.Folder(t), &scantest.Grep{Absent: "pipx install grep"}
	r.Write(files{"a.py": "eval(x)", "b.py": "", "c.rb": "", "pod.yaml": "apiVersion: v1\nkind: Pod\n", "other.yaml": "a: b\n"})
	gate := scan.Gate{Scanners: []scan.Scanner{scan.Secrets{}, g}}
	result := scan.RunScope(t, gate, r, "folder")
	gittest.Same(t, "optional", scan.Summary(result), "PASS checked=5 unavailable=2")
	gittest.Same(t, "unclaimed", result.Unclaimed, map[string]int{"source": 1, "infrastructure": 1})
	var text strings.Builder
	gittest.Check(t, result.WriteText(&text))
	gittest.Same(t, "first line", strings.Split(text.String(), "\n")[0], "absent     grep would have read 2 files; install it with: pipx install grep")
	gate.Required = []string{"grep"}
	result = scan.RunScope(t, gate, r, "folder")
	gittest.Same(t, "required", scan.Summary(result), "INCOMPLETE checked=5 unavailable=2 gap:unavailable@a.py,b.py")
	gittest.Same(t, "its note", result.Findings[0].Note, g.Absent)
	gittest.Same(t, "read", g.Read(), "[]")
}

func TestScannersRunSideBySide(t *testing.T) {
	r, met := gittest.Folder(t), make(chan bool)
	r.Write(files{"a.py": "pass"})
	waiting := &scantest.Grep{Before: func(context.Context, scan.Job) error { <-met; return nil }}
	other := tool(func(_ context.Context, job scan.Job) ([]scan.Outcome, error) {
		met <- true
		return []scan.Outcome{{Item: job.Items[0], Bucket: decide.Checked}}, nil
	})
	gittest.Same(t, "result", scan.Summary(scan.RunScope(t, scan.Gate{Scanners: []scan.Scanner{waiting, other}}, r, "folder")), "PASS checked=1 checked=1")
}
