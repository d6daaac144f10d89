package watch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"secrev/app/store"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/scantest"
	"secrev/internal/standin"
	"secrev/scan"
)

// grepping returns a watcher of n targets that has seen them once, with a scanner of tips.
func grepping(t *testing.T, n int) (fixture, *scantest.Grep) {
	g := &scantest.Grep{}
	f := watching(t, n, g)
	for i := range n {
		f.visitAll(i)
	}
	f.posted()
	return f, g
}

// change commits to the first target, and runs its jobs.
func (f fixture) change(files standin.Files) {
	f.repos[0].Commit("Change", files)
	f.visitAll(0)
}

// isOpen checks the places of the first target's open findings.
func (f fixture) isOpen(want ...string) {
	f.t.Helper()
	var got []string
	f.later(0, func(tx *store.Tx) {
		for _, open := range f.tracks.allOpen(tx, store.Repo{ID: targetID(f.Targets[0])}) {
			got = append(got, fmt.Sprint(open.Rule, open.Places))
		}
	})
	gittest.Same(f.t, "open", got, want)
}

// age makes every gap of the first target old enough to be tried again.
func (f fixture) age() {
	f.later(-time.Hour, func(tx *store.Tx) {
		for _, gap := range tx.RestlessFindings(targetID(f.Targets[0])) {
			gap.FoundAt = tx.Now
			tx.PutFinding(gap)
		}
	})
}

func TestFlawAlarmsWhereItFirstAppearsAndAgainIfItReturns(t *testing.T) {
	f, g := grepping(t, 1)
	repo := f.repos[0]
	repo.Git("checkout", "-b", "topic")
	f.change(standin.Files{"a.py": "eval(x)\n"})
	f.posted("brought 1 code flaw", "a.py:1", "on topic", "Id: "+scantest.ID("eval(x)"), "BLOCK grep expected=1 checked=1 ")
	f.stands(decide.Block)

	repo.Git("checkout", "main")
	repo.Git("merge", "--no-ff", "-m", "Merge", "topic")
	f.visitAll(0)
	f.posted()
	repo.Git("mv", "a.py", "b.py")
	f.change(nil)
	f.posted()
	f.isOpen("eval[b.py:1]")

	g.Read()
	f.change(standin.Files{"c.py": "pass\n"})
	gittest.Same(t, "a push reads what it changed", g.Read(), "[c.py]")
	f.isOpen("eval[b.py:1]")
	f.change(standin.Files{"b.py": "pass\n"})
	f.posted()
	f.stands(decide.Pass)
	f.change(standin.Files{"b.py": "eval(x)\n"})
	f.posted("brought 1 code flaw", "b.py:1", "on main")
}

func TestFlawOnABranchEndsWithIt(t *testing.T) {
	f, _ := grepping(t, 1)
	f.repos[0].Git("checkout", "-b", "topic")
	f.change(standin.Files{"a.py": "eval(x)\n"})
	f.posted("brought 1 code flaw")
	f.repos[0].Git("checkout", "main")
	f.change(standin.Files{"a.py": "pass\n"})
	f.isOpen("eval[a.py:1]")
	f.repos[0].Git("branch", "-D", "topic")
	f.visitAll(0)
	f.posted()
	f.stands(decide.Pass)
}

func TestMergedBranchHoldsNoFlawThatIsMendedLater(t *testing.T) {
	f, _ := grepping(t, 1)
	repo := f.repos[0]
	repo.Git("checkout", "-b", "topic")
	f.change(standin.Files{"a.py": "eval(x)\n"})
	f.posted("brought 1 code flaw")
	repo.Git("checkout", "main")
	repo.Git("merge", "--no-ff", "-m", "Merge", "topic")
	repo.Git("tag", "-a", "-m", "Release", "v1")
	f.change(standin.Files{"a.py": "pass\n"})
	f.isOpen()
}

func TestBranchFromBeforeTheFirstScanIsCaughtAtItsMerge(t *testing.T) {
	f := watching(t, 1, &scantest.Grep{})
	repo := f.repos[0]
	repo.Commit("Old", standin.Files{"old.py": "eval(old)\n"})
	repo.Git("checkout", "-b", "topic")
	repo.Commit("Add", standin.Files{"a.py": "eval(x)\n"})
	repo.Git("checkout", "main")
	leak := f.leak(0, "env.sh")
	f.visitAll(0)
	f.posted("Digest (first scan): 1 secret and 1 code flaw already in 1 of 1 repository", leak, "old.py:1", "grep expected=1 checked=1 ")
	repo.Git("merge", "--no-ff", "-m", "Merge", "topic")
	f.visitAll(0)
	f.posted("brought 1 code flaw", "a.py:1")
}

func TestSecretAlarmsBeforeAnyOtherScannerRuns(t *testing.T) {
	f, g := grepping(t, 1)
	f.repos[0].Commit("Add", standin.Files{"a.py": "eval(x)\n"})
	id := f.leak(0, "env.sh")
	_, err := f.sync(t.Context(), targetID(f.Targets[0]))
	f.must(err)
	f.posted("brought 1 secret", id)
	gittest.Same(t, "read", g.Read(), "[]")
	f.later(0, func(tx *store.Tx) {
		gittest.Same(t, "waiting", ReadStatus(tx, f.Gate.Scanners, true).Repos[0].Waiting, "[a push is not yet checked for flaws]")
	})
}

func TestFlawStaysOpenUntilItsFileIsReadWithoutIt(t *testing.T) {
	f, g := grepping(t, 1)
	f.change(standin.Files{"a.py": "eval(x)\n"})
	f.posted("brought 1 code flaw")
	g.Failing = "a.py"
	f.change(standin.Files{"a.py": "eval(y)\n"})
	f.posted("brought 1 coverage gap", "(grep, failed)", "out of memory")
	f.isOpen("eval[a.py:1]", "failed[a.py]")
	f.change(standin.Files{"b.py": "pass\n"})
	f.age()
	f.visitAll(0)
	f.posted()
	f.isOpen("eval[a.py:1]", "failed[a.py]")

	g.Failing = ""
	f.age()
	f.visitAll(0)
	f.posted("Digest (gaps tried again): 1 code flaw", scantest.ID("eval(y)"))
	f.isOpen("eval[a.py:1]")

	g.Absent = "pipx install grep"
	f.change(standin.Files{"a.py": "pass\n"})
	f.isOpen("eval[a.py:1]")
	g.Absent = ""
	f.visitAll(0)
	f.posted()
	f.stands(decide.Pass)
}

func TestNewRulesForTipsGiveOneDigest(t *testing.T) {
	f, g := grepping(t, 2)
	g.Blind = "a.py"
	for i, repo := range f.repos {
		repo.Commit("Add", standin.Files{"a.py": "eval(x)\n"})
		f.visitAll(i)
	}
	f.posted()
	g.Blind, g.Rules = "", "2"
	f.visitAll(0, 1)
	f.posted("Digest (new rules): 2 code flaws already in 2 of 2 repositories")
}

func TestPushCannotSilenceItsOwnFlaw(t *testing.T) {
	f, _ := grepping(t, 1)
	policy := func(line string) string {
		return fmt.Sprintf(`{"suppressions":[{"id":%q,"justification":"it is fine"},{"id":%q,"justification":"agreed"}]}`, scantest.ID(line), scantest.ID("eval(y)"))
	}
	f.change(standin.Files{"a.py": "eval(x)\n", decide.PolicyFile: policy("eval(x)")})
	f.posted("brought 1 code flaw", "Its justification: it is fine")
	f.change(standin.Files{"b.py": "eval(y)\n"})
	f.posted()
	f.stands(decide.Pass)
	f.change(standin.Files{decide.PolicyFile: "{}"})
	f.posted("No longer suppressed", "b.py:1")
}

func TestOperatorAcceptsAFlawOnlyWhereItIs(t *testing.T) {
	f, _ := grepping(t, 2)
	f.change(standin.Files{"a.py": "eval(x)\n"})
	f.posted("brought 1 code flaw")
	f.later(0, func(tx *store.Tx) {
		_, err := Suppress(tx, decide.Suppression{ID: scantest.ID("eval(x)"), Justification: "x is a constant"}, "")
		f.must(err)
	})
	f.stands(decide.Pass)
	f.repos[1].Commit("Add", standin.Files{"a.py": "eval(x)\n"})
	f.visitAll(1)
	f.posted("brought 1 code flaw")
}

func TestRequiredToolThatIsAbsentIsOneAlarm(t *testing.T) {
	f, g := grepping(t, 2)
	f.Gate.Required, g.Absent = []string{"grep"}, "pipx install grep"
	f.change(standin.Files{"a.py": "pass\n"})
	f.posted("1 coverage gap", "A required scanner is not installed", g.Absent)
	f.repos[1].Commit("Add", standin.Files{"b.py": "pass\n"})
	f.visitAll(1)
	f.posted()
	f.stands(decide.Incomplete)
}

func TestSurveyOvertakenByAPushSavesNothingStale(t *testing.T) {
	f, g := grepping(t, 1)
	g.Blind = "a.py"
	f.change(standin.Files{"a.py": "eval(x)\n"})
	g.Blind, g.Rules = "", "2"
	id := targetID(f.Targets[0])
	push := func() {
		_, err := f.sync(t.Context(), id)
		f.must(err)
		_, err = f.check(t.Context(), id)
		f.must(err)
	}
	push()
	g.Before = func(context.Context, scan.Job) error {
		g.Before = nil
		f.repos[0].Commit("Mend", standin.Files{"a.py": "pass\n"})
		push()
		return nil
	}
	next, err := f.survey(t.Context(), id)
	f.must(err)
	gittest.Same(t, "it runs again", !next.At.IsZero(), true)
	f.visitAll(0)
	f.posted()
	f.stands(decide.Pass)
}

func TestLostMirrorIsNoGap(t *testing.T) {
	f, g := grepping(t, 1)
	g.Blind = "a.py"
	f.change(standin.Files{"a.py": "eval(x)\n"})
	g.Blind, g.Rules = "", "2"
	id := targetID(f.Targets[0])
	_, err := f.sync(t.Context(), id)
	f.must(err)
	f.must(os.RemoveAll(filepath.Join(f.DataDir, "mirrors")))
	_, err = f.check(t.Context(), id)
	f.must(err)
	_, err = f.survey(t.Context(), id)
	f.must(err)
	f.posted("Digest (new rules): 1 code flaw already")
}

func TestTipsRunWithoutSecrets(t *testing.T) {
	f := watching(t, 1, &scantest.Grep{})
	f.Gate.Scanners = f.Gate.Scanners[1:]
	f.tracks = tracksOf(f.Gate.Scanners, false)
	f.visitAll(0)
	f.leak(0, "env.sh")
	f.change(standin.Files{"a.py": "eval(x)\n"})
	f.posted("brought 1 code flaw")
	f.later(0, func(tx *store.Tx) {
		gittest.Same(t, "denominator", strings.HasPrefix(f.denominator(tx, targetID(f.Targets[0])), "grep expected=1 checked=1 "), true)
	})
}
