package deep_test

import (
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/modeltest"
	"secrev/scan/deep"
	"secrev/scan/model"
	"secrev/scan/proof"
)

// missing detects nothing, and verifies as script does.
func missing(script modeltest.Script) modeltest.Script {
	return func(q request) answer {
		if isVerifying(q) {
			return script(q)
		}
		return modeltest.Silent(q)
	}
}

var (
	guarded   = strings.Replace(flawed, "log(number)", "require_owner(number)", 1)
	unsure    = verifier(func(c *proof.Claim) { c.Status = decide.Undecided })
	rebutting = verifier(func(c *proof.Claim) { c.Status, c.Guard = decide.Rebutted, cite("app.py", "require_owner(number)") })
)

// confirmed returns a rig that has confirmed the flaw in app.py, and the finding's id.
func confirmed(t *testing.T) (*rig, string) {
	r := newRig(t, honest, files{"app.py": flawed})
	return r, r.expect("HEAD", "BLOCK checked=1 confirmed@app.py:4").Findings[0].ID
}

func TestFindingOutlastsADetectorThatMissesIt(t *testing.T) {
	const still = "BLOCK checked=1 confirmed@app.py:4"
	for name, c := range map[string]struct {
		text       string
		verifier   modeltest.Script
		want, note string
	}{
		"confirmed again":    {sound + flawed, honest, "BLOCK checked=1 confirmed@app.py:6", ""},
		"in other words":     {flawed + sound, verifier(func(c *proof.Claim) { c.CWE, c.Severity = "CWE-862", decide.Low }), still, ""},
		"undecided":          {flawed + sound, unsure, still, "confirmed earlier, and its code is unchanged"},
		"a refusal":          {flawed + sound, modeltest.Refusing, "BLOCK failed=1 confirmed@app.py:4 gap:failed@app.py", "not yet verified"},
		"undecided, changed": {guarded, unsure, "PASS checked=1 undecided@app.py:4", "confirmed earlier, and no longer blocks"},
		"rebutted":           {guarded, rebutting, "PASS checked=1 rebutted@app.py:4", "guarded at app.py:3"},
	} {
		t.Run(name, func(t *testing.T) {
			r, id := confirmed(t)
			r.SetScript(missing(c.verifier))
			r.repo.Commit("edit", files{"app.py": c.text})
			f := r.expect("HEAD", c.want).Findings[0]
			same(t, "the id", f.ID, id)
			holds(t, "the note", f.Note, c.note)
		})
	}
}

func TestFindingEndsWithItsSink(t *testing.T) {
	r, _ := confirmed(t)
	r.repo.Commit("mend", files{"app.py": strings.Replace(flawed, marker, "own_order", 1)})
	r.expect("HEAD", "PASS checked=1")
	same(t, "calls", r.calls(), "3+0")
}

func TestFindingFollowsARenameAndAnotherModel(t *testing.T) {
	r, _ := confirmed(t)
	r.SetScript(missing(honest))
	r.repo.Move("app.py", "orders.py")
	r.repo.Commit("rename", files{"orders.py": sound + flawed})
	r.expect("HEAD", "BLOCK checked=1 confirmed@orders.py:6")
	r.models.Detector = r.provider("anthropic/claude-opus-5")
	r.expect("HEAD", "BLOCK checked=1 confirmed@orders.py:6")
	r.expect("HEAD", "BLOCK checked=1 cached=1 confirmed@orders.py:6")
}

func TestMendOnOneBranchLeavesTheOthersFinding(t *testing.T) {
	r, _ := confirmed(t)
	r.SetScript(missing(rebutting))
	r.repo.Commit("the branch", files{"app.py": guarded})
	r.expect("HEAD", "PASS checked=1 rebutted@app.py:4")
	r.SetScript(missing(unsure))
	r.repo.Commit("the other", files{"app.py": flawed + sound})
	r.expect("HEAD", "BLOCK checked=1 confirmed@app.py:4")
}

func TestDistantGuardKeepsAMendedFindingFromBlocking(t *testing.T) {
	r := newRig(t, honest, files{"app.py": flawed + long(5)})
	r.run("HEAD")
	r.SetScript(missing(rebutting))
	mended := flawed + long(5) + "require_owner(number)\n" + long(5)
	r.repo.Commit("mend", files{"app.py": mended})
	r.expect("HEAD", "PASS checked=1 rebutted@app.py:4")
	r.deferred, r.account.refuse = true, func(stage deep.Stage, _ model.Money) bool { return stage == deep.Verify }
	r.repo.Commit("edit", files{"app.py": mended + sound, "sum.py": sound})
	r.expect("HEAD", "PASS checked=1 deferred=1 undecided@app.py:4")
}

func TestChangeToTheSinksFileKeepsAnotherFilesFinding(t *testing.T) {
	const store = "def run(text):\n    db.execute(text)\n"
	r := newRig(t, modeltest.Confirming(func(lines []modeltest.Line) []proof.Claim {
		claim := lines[0].Claim("across files", "CWE-89", decide.High)
		claim.Steps, claim.Sink = []proof.Citation{lines[1].Cite()}, cite("store.py", "db.execute(text)")
		return []proof.Claim{claim}
	}), files{"store.py": store})
	r.repo.Commit("call it", files{"app.py": "text = request.args['q']\nstore.run(text)\n"})
	r.expect(push, "BLOCK checked=1 confirmed@app.py:2")
	r.SetScript(missing(honest))
	r.repo.Commit("edit", files{"store.py": store + sound})
	r.expect(push, "PASS checked=1 old-confirmed@store.py:2")
}

func TestNewCopyThatIsNoFlawDoesNotDescribeTheOldOne(t *testing.T) {
	for status, want := range map[decide.Status]string{
		decide.Rebutted: "PASS checked=1 old-confirmed@app.py:4", decide.Undecided: "PASS checked=1 old-confirmed@app.py:4,app.py:8",
	} {
		r := newRig(t, verifier(func(c *proof.Claim) {
			if c.Sink.Line > 4 {
				c.Status, c.Guard = status, cite("app.py", "require_owner(number)")
			}
		}), files{"app.py": flawed})
		r.repo.Commit("copy", files{"app.py": flawed + guarded})
		r.expect(push, want)
	}
}

func TestFindingThatCitesOnlyOtherFilesStaysWithItsOwn(t *testing.T) {
	r := newRig(t, modeltest.Confirming(func([]modeltest.Line) []proof.Claim {
		return []proof.Claim{modeltest.Line{Path: "store.py", Text: "db.execute(text)"}.Claim("elsewhere", "CWE-89", decide.High)}
	}), files{"store.py": "db.execute(text)\n"})
	for _, text := range []string{sound, sound + sound} {
		r.repo.Commit("edit", files{"app.py": text})
		r.expect(push, "PASS checked=1 old-confirmed@app.py")
		r.SetScript(missing(honest))
	}
}

func TestGuardThatABranchTookOutCountsThereAlone(t *testing.T) {
	const guard = "use(owner_only)\n"
	rest := long(30) + flawed
	r := newRig(t, verifier(func(c *proof.Claim) { c.Guard = cite("app.py", guard) }), files{"app.py": guard + rest})
	r.repo.Commit("the branch", files{"app.py": rest})
	r.expect(push, "BLOCK checked=1 confirmed@app.py:34")
	r.SetScript(missing(honest))
	r.repo.Commit("more of it", files{"app.py": rest + sound})
	r.expect("HEAD~2..HEAD", "BLOCK checked=1 confirmed@app.py:34")
	r.SetScript(missing(unsure))
	r.expect("HEAD~2", "PASS checked=1 undecided@app.py:35")
}
