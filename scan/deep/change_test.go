package deep_test

import (
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/modeltest"
	"secrev/scan/proof"
)

const push = "HEAD~1..HEAD"

func TestChangeIsJudgedOnWhatItIntroduces(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want, told string }{
		"a new flaw":        {sound, sound + flawed, "BLOCK checked=1 confirmed@app.py:6", "added| lines 3-6"},
		"an old one, moved": {flawed, sound + flawed + sound, "PASS checked=1 old-confirmed@app.py:6", "added| lines 1-2\nadded| lines 7-8"},
		"an edit far away":  {"a = 1\n" + long(20) + flawed, "a = 2\n" + long(20) + flawed, "PASS checked=1 old-confirmed@app.py:25", "removed before 1| a = 1"},
		"one more copy":     {flawed, flawed + flawed, "BLOCK checked=1 confirmed@app.py:8,app.py:4", "added| lines 5-8"},
		"a guard taken out": {"@owner_only\n" + flawed, flawed, "BLOCK checked=1 confirmed@app.py:4", "removed before 1| @owner_only"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, honest, files{"app.py": c.before, "untouched.py": flawed})
			r.repo.Commit("change", files{"app.py": c.after})
			r.expect(push, c.want)
			holds(t, "the question", r.sent[0].Request.Messages[0].Text, c.told)
		})
	}
}

func TestRenameIntroducesNothing(t *testing.T) {
	r := newRig(t, honest, files{"app.py": flawed})
	r.repo.Move("app.py", "orders.py")
	r.repo.Commit("rename", nil)
	r.expect(push, "PASS checked=1 old-confirmed@orders.py:4")
}

func TestDistantGuardThatIsTakenOutIntroducesTheFlaw(t *testing.T) {
	r := newRig(t, verifier(func(c *proof.Claim) { c.Guard = cite("app.py", "use(owner_only)") }), files{"app.py": "use(owner_only)\n" + long(30) + flawed})
	r.repo.Commit("change", files{"app.py": long(30) + flawed})
	r.expect(push, "BLOCK checked=1 confirmed@app.py:34")
}

func TestSinkOutsideTheChangeIsNoGap(t *testing.T) {
	r := newRig(t, modeltest.Confirming(func(lines []modeltest.Line) []proof.Claim {
		claim := lines[0].Claim("across files", "CWE-89", decide.High)
		claim.Steps, claim.Sink = []proof.Citation{lines[1].Cite()}, cite("store.py", "db.execute(text)")
		return []proof.Claim{claim}
	}), files{"store.py": "def run(text):\n    db.execute(text)\n"})
	r.repo.Commit("call it", files{"app.py": "text = request.args['q']\nstore.run(text)\n"})
	holds(t, "the note", r.expect(push, "BLOCK checked=1 confirmed@app.py:2").Findings[0].Note, "its sink is at store.py:2")
	same(t, "the verifier is shown the sink's file", strings.Contains(r.sent[3].Request.Messages[0].Text, "1| def run(text):"), true)
}

func TestChangeWithNoCodeMakesNoCall(t *testing.T) {
	r := newRig(t, honest, files{"app.py": flawed})
	r.repo.Commit("prose", files{"README.md": marker})
	r.expect(push, "EMPTY")
	same(t, "calls", r.calls(), "0+0")
}
