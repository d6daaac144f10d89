package deep_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"secrev/decide"
	"secrev/internal/modeltest"
	"secrev/scan"
	"secrev/scan/deep"
	"secrev/scan/model"
	"secrev/scan/proof"
)

func TestSecondPassSendsATenth(t *testing.T) {
	tree := service(48)
	tree["part00/file0.py"] = flawed
	r := newRig(t, honest, tree)
	r.expect("HEAD", "BLOCK checked=48 confirmed@part00/file0.py:4")
	first := r.usage.In
	r.repo.Commit("edit", files{"part03/file3.py": tree["part03/file3.py"] + sound})
	r.expect("HEAD", "BLOCK checked=48 cached=47 confirmed@part00/file0.py:4")
	if t.Logf("%d tokens, then %d", first, r.usage.In); r.usage.In > first/10 {
		t.Error("that is more than a tenth")
	}
	r.expect("HEAD", "BLOCK checked=48 cached=48 confirmed@part00/file0.py:4")
	same(t, "usage", r.usage, deep.Usage{})

	r.models.Verifier = r.provider("anthropic/claude-opus-5")
	r.expect("HEAD", "BLOCK checked=48 confirmed@part00/file0.py:4")
}

func TestVerdictFallsWithAFileThatItCites(t *testing.T) {
	r := newRig(t, verifier(func(c *proof.Claim) { c.Status, c.Guard = decide.Rebutted, cite("guard.py", "require_owner()") }),
		files{"app.py": flawed, "guard.py": "require_owner()\n", "sum.py": sound})
	r.expect("HEAD", "PASS checked=3 rebutted@app.py:4")
	r.SetScript(honest)
	r.repo.Commit("elsewhere", files{"sum.py": sound + sound})
	r.expect("HEAD", "PASS checked=3 cached=2 rebutted@app.py:4")
	r.repo.Commit("drop the guard", files{"guard.py": "pass\n"})
	r.expect("HEAD", "BLOCK checked=3 cached=1 confirmed@app.py:4")
	same(t, "calls", r.calls(), "3+1")
}

func TestRestartRepeatsOnlyTheCallsInFlight(t *testing.T) {
	tree := service(48)
	tree["part00/file0.py"] = flawed
	curious := func(q request) answer {
		if len(q.Messages) == 1 {
			return answer{Thinking: "Let me look.", Calls: []model.Call{{Name: "search", Input: `{"text":"show("}`}}}
		}
		return honest(q)
	}
	whole := newRig(t, curious, tree)
	whole.run("HEAD")

	ctx, stop := context.WithCancel(t.Context())
	var n atomic.Int32
	r := newRig(t, func(q request) answer {
		if n.Add(1) == 21 {
			stop()
		}
		return curious(q)
	}, tree)
	if _, err := r.try(ctx, "HEAD"); !errors.Is(err, context.Canceled) {
		t.Fatalf("the review ended with %v", err)
	}
	settled := len(r.account.costs) - len(r.account.open)
	result := r.run("HEAD")
	same(t, "the result", []any{result.Verdict, result.Coverage[0].Count(decide.Checked), result.Findings[0].First()}, "[BLOCK 48 part00/file0.py:4]")
	same(t, "calls after the restart", r.usage.Calls, whole.usage.Calls-settled)
}

func TestReviewGoesOnWhereTheBudgetEnded(t *testing.T) {
	r := newRig(t, honest, service(64))
	var ceiling model.Money
	r.account.refuse = func(_ deep.Stage, total model.Money) bool { return total > ceiling }
	result := r.run("HEAD")
	same(t, "with no money", []any{result.Verdict, len(result.Findings), result.Findings[0].Note, len(r.sent)}, "[INCOMPLETE 1 the budget is spent: the test's ceiling 0]")

	r.deferred = true
	nights, checked, remaining := 0, 0, r.usage.Remaining
	for ; checked < 64 && nights < 20; nights++ {
		// That is too little for two worst cases at once, so attempts must wait for each other.
		ceiling = r.account.spent() + model.USD/4
		result = r.run("HEAD")
		c := result.Coverage[0]
		if checked = c.Count(decide.Checked); checked+c.Count(decide.Deferred) != 64 || len(result.Findings) > 0 || r.account.spent() > ceiling || r.usage.Remaining > remaining {
			t.Fatalf("night %d: %s, %+v", nights, summary(result), r.usage)
		}
		remaining = r.usage.Remaining
	}
	same(t, "checked, all calls, what remains, and whether it took several nights", []any{checked, len(r.Attempts()), remaining, nights > 1}, "[64 24 $0.00 true]")
}

func TestCandidatesOutlastTheBudget(t *testing.T) {
	r := newRig(t, honest, files{"app.py": flawed, "sum.py": sound})
	r.deferred, r.account.refuse = true, func(stage deep.Stage, _ model.Money) bool { return stage == deep.Verify }
	same(t, "the note", r.expect("HEAD", "PASS checked=1 deferred=1 undecided@app.py:4").Findings[0].Note, "not yet verified")
	r.account.refuse = func(stage deep.Stage, _ model.Money) bool { return stage == deep.Detect }
	r.expect("HEAD", "BLOCK checked=2 cached=1 confirmed@app.py:4")
}

func TestWhatMattersMostIsReadFirst(t *testing.T) {
	r := newRig(t, honest, files{
		"a/tests/login.py": long(500) + flawed, "b/plain.py": long(500), "c/hinted.py": long(500), "d/billing/sum.py": long(500),
		"e/views.py": long(500) + "@app.get('/')\n",
	})
	r.hints = []decide.Finding{{Kind: decide.Code, Severity: decide.Low, Places: []decide.Place{{Path: "c/hinted.py", Line: 1}}}}
	order, err := deep.Order(t.Context(), r.review(), r.snapshot("HEAD"))
	check(t, err)
	same(t, "the order", order, "[e/views.py d/billing/sum.py c/hinted.py b/plain.py a/tests/login.py]")
}

func TestEstimateMakesNoCall(t *testing.T) {
	r := newRig(t, modeltest.Silent, service(16))
	estimate := func() deep.Estimate {
		e, err := r.review().Estimate(t.Context(), r.snapshot("HEAD"), r.policy)
		check(t, err)
		return e
	}
	e := estimate()
	same(t, "files, reviewed, attempts and tickets", []int{e.Files, e.Reviewed, len(r.Attempts()), len(r.account.costs)}, "[16 0 0 0]")
	r.run("HEAD")
	if e.In < r.usage.In || e.In > 4*r.usage.In || e.Likely < r.usage.Cost || e.Most < e.Likely {
		t.Errorf("%+v does not fit %+v", e, r.usage)
	}
	same(t, "the estimate afterwards", estimate(), deep.Estimate{Files: 16, Reviewed: 16})
}

func TestProgressEndsComplete(t *testing.T) {
	r := newRig(t, honest, files{"app.py": flawed, "sum.py": sound})
	review, last := r.review(), map[deep.Stage][2]int{}
	review.Progress = func(stage deep.Stage, done, total int) { last[stage] = [2]int{done, total} }
	_, err := scan.Gate{Review: review}.Run(t.Context(), r.snapshot("HEAD"), r.policy)
	check(t, err)
	same(t, "the last counts", last, "map[detect:[2 2] verify:[1 1]]")
}
