package deep_test

import (
	"context"
	"testing"

	"secrev/decide"
	"secrev/internal/modeltest"
	"secrev/internal/scantest"
	"secrev/scan"
	"secrev/scan/deep"
	"secrev/scan/proof"
)

func TestThreePassesAndOneVerifierConfirmAFlaw(t *testing.T) {
	r := newRig(t, honest, files{"app.py": flawed, "sum.py": sound, "empty.py": "", "README.md": marker})
	f := r.expect("HEAD", "BLOCK checked=3 confirmed@app.py:4").Findings[0]
	same(t, "the finding", []any{f.ID, f.Scanners, f.Evidence}, []any{decide.CodeID(modeltest.CWE, "return anyones_order(number)"), "[model]", "model"})
	same(t, "calls", r.calls(), "3+1")
	used := r.Usage()
	same(t, "usage", r.usage, deep.Usage{Cost: r.account.spent(), In: used.In, Out: used.Out, Calls: 4})
	if r.sent[1].CacheRead < r.sent[1].In/2 {
		t.Errorf("the second pass read %d of %d tokens from the cache", r.sent[1].CacheRead, r.sent[1].In)
	}
}

func TestOnlyProofSettlesACandidate(t *testing.T) {
	source, step := cite("app.py", "request.args['n']"), []proof.Citation{cite("app.py", "log(number)")}
	const undecided = "PASS checked=2 undecided@app.py:4"
	for name, c := range map[string]struct {
		edit       func(*proof.Claim)
		want, note string
	}{
		"a whole route":      {func(c *proof.Claim) { c.Source, c.Steps = source, step }, "BLOCK checked=2 confirmed@app.py:4", "from app.py:2 through app.py:3"},
		"an invented sink":   {func(c *proof.Claim) { c.Sink.Quote = "eval(number)" }, undecided, "the sink's quote is not in app.py"},
		"an invented source": {func(c *proof.Claim) { c.Source.Quote = "request.form" }, undecided, "the source's quote is not in app.py"},
		"an invented step":   {func(c *proof.Claim) { c.Steps = []proof.Citation{cite("app.py", "x = number")} }, undecided, "the step's quote is not in app.py"},
		"an invented file":   {func(c *proof.Claim) { c.Sink.Path = "lib.py" }, undecided, "the sink's file is not one of those scanned"},
		"no step":            {func(c *proof.Claim) { c.Source = source }, undecided, "it cites no step"},
		"no input":           {func(c *proof.Claim) { c.Input = " " }, undecided, "it gives no input"},
		"no consequence":     {func(c *proof.Claim) { c.Consequence = "" }, undecided, "it gives no consequence"},
		"no guard":           {func(c *proof.Claim) { c.Status = decide.Rebutted }, undecided, "given as rebutted, but it cites no guard"},
		"an invented guard":  {func(c *proof.Claim) { c.Status, c.Guard = decide.Rebutted, cite("guard.py", "is_owner(x)") }, undecided, "the guard's quote is not in guard.py"},
		"a comment as guard": {func(c *proof.Claim) { c.Status, c.Guard = decide.Rebutted, cite("guard.py", "checked upstream") }, undecided, "only a comment"},
		"a tight comment":    {func(c *proof.Claim) { c.Status, c.Guard = decide.Rebutted, cite("guard.py", "audited") }, undecided, "only a comment"},
		"a trailing comment": {func(c *proof.Claim) { c.Status, c.Guard = decide.Rebutted, cite("guard.py", "# is safe") }, undecided, "only a comment"},
		"a guard": {
			func(c *proof.Claim) {
				c.Status, c.Guard, c.Sink = decide.Rebutted, cite("guard.py", "require_owner()"), proof.Citation{}
			},
			"PASS checked=2 rebutted@app.py:4", "guarded at guard.py:2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, verifier(c.edit), files{"app.py": flawed, "guard.py": "# checked upstream\nrequire_owner()  # is safe\n#audited\n"})
			holds(t, "the note", r.expect("HEAD", c.want).Findings[0].Note, c.note)
		})
	}
}

func TestModelThatInventsAllItsQuotesConfirmsNothing(t *testing.T) {
	r := newRig(t, modeltest.Confirming(func([]modeltest.Line) []proof.Claim {
		return []proof.Claim{
			modeltest.Line{Path: "app.py", Number: 2, Text: "os.system(name)"}.Claim("invented", "CWE-78", decide.Critical),
			modeltest.Line{Path: "../nowhere.py", Number: 2, Text: "eval(name)"}.Claim("invented", "CWE-94", decide.High),
		}
	}), files{"app.py": sound})
	r.expect("HEAD", "PASS checked=1 undecided@app.py undecided@app.py")
}

func TestVerifierMayMendItsProofOnce(t *testing.T) {
	sloppy := verifier(func(c *proof.Claim) { c.Sink.Quote = "4| " + c.Sink.Quote })
	r := newRig(t, func(q request) answer {
		if len(q.Messages) == 1 {
			return sloppy(q)
		}
		return honest(q)
	}, files{"app.py": flawed})
	r.expect("HEAD", "BLOCK checked=1 confirmed@app.py:4")
	holds(t, "the second turn", r.sent[4].Request.Messages[2].Text, "the sink's quote is not in app.py")
}

func TestSecondModelOnlyAddsANote(t *testing.T) {
	for note, second := range map[string]modeltest.Script{
		"claude-opus-5 agrees": honest,
		"claude-opus-5 disagrees: rebutted (guarded at a.py:3)": verifier(func(c *proof.Claim) { c.Status, c.Guard = decide.Rebutted, cite("a.py", "log(number)") }),
		"disagrees: it confirms it as low":                      verifier(func(c *proof.Claim) { c.Severity = decide.Low }),
		"not checked again: anthropic/claude-opus-5 refused":    modeltest.Refusing,
		"not checked again: anthropic/claude-opus-5 failed":     func(request) answer { return answer{Status: 401} },
	} {
		t.Run(note, func(t *testing.T) {
			r := newRig(t, func(q request) answer {
				if q.Model == "claude-opus-5" {
					return second(q)
				}
				return honest(q)
			}, files{"a.py": flawed, "b.py": flawed})
			r.models.Second = r.provider("anthropic/claude-opus-5")
			f := r.expect("HEAD", "BLOCK checked=2 confirmed@a.py:4,b.py:4").Findings[0]
			same(t, "the severity", f.Severity, decide.Critical)
			holds(t, "the note", f.Note, note)
		})
	}
}

func TestSecondModelSeesOnlyCriticalsAndOnlyOnce(t *testing.T) {
	r := newRig(t, verifier(func(c *proof.Claim) {
		if c.Sink.Path == "b.py" {
			c.Severity = decide.High
		}
	}), files{"a.py": flawed, "b.py": flawed})
	r.run("HEAD")
	r.models.Second = r.provider("anthropic/claude-opus-5")
	for _, want := range []string{"0+1", "0+0"} {
		holds(t, "the note", r.run("HEAD").Findings[0].Note, "agrees")
		same(t, "calls", r.calls(), want)
	}
}

// lineGrep is a scanner that gives its findings the id that a model's get.
type lineGrep struct{ scantest.Grep }

func (g *lineGrep) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	outcomes, err := g.Grep.Scan(ctx, job)
	for _, o := range outcomes {
		for i := range o.Findings {
			o.Findings[i].ID = decide.CodeID(modeltest.CWE, "eval(anyones_order)")
		}
	}
	return outcomes, err
}

func TestModelCannotLowerAScannersFinding(t *testing.T) {
	const line = "eval(anyones_order)"
	r := newRig(t, verifier(func(c *proof.Claim) {
		c.Status, c.Severity, c.Guard = decide.Rebutted, decide.Low, cite("app.py", line)
	}), files{"app.py": line + "\n"})
	r.scanners = []scan.Scanner{&lineGrep{}}
	f := r.run("HEAD").Findings[0]
	same(t, "the finding", []any{f.Scanners, f.Evidence, f.Blocking}, "[[grep model] oracle true]")
	holds(t, "the question", r.sent[0].Request.Messages[0].Text, "hints=\"app.py\">\nline 1| ")
}

func TestNilReviewIsNoReview(t *testing.T) {
	r := newRig(t, honest, files{"app.py": flawed})
	for _, review := range []scan.Review{nil, (*deep.Review)(nil), (*proof.Review)(nil)} {
		result, err := scan.Gate{Scanners: []scan.Scanner{scan.Secrets{}}, Review: review}.Run(t.Context(), r.snapshot("HEAD"), r.policy)
		check(t, err)
		same(t, "the result", []any{result.Verdict, len(result.Coverage)}, "[PASS 1]")
	}
}
