package canary_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/canarytest"
	"secrev/internal/gittest"
	"secrev/internal/scantest"
	"secrev/internal/standin"
	"secrev/scan"
	"secrev/scan/canary"
)

const notBlocked = "the verdict on the canary is INCOMPLETE, not BLOCK."

func TestSoundWithSecretsAlone(t *testing.T) {
	r := run(t, gateOf(scan.Secrets{}))
	same(t, "faults", r.Faults, none)
	same(t, "verdict", r.Verdict, decide.Block)
	text, err := json.Marshal(r.Scores)
	check(t, err)
	same(t, "scores", string(text), `[{"scanner":"secrets","absent":false,"planted":7,"found":7,"false_alarms":0}]`)
}

func TestSecretsThatFindsNothingDoesNotBlock(t *testing.T) {
	same(t, "faults", run(t, gateOf(edited(scan.Secrets{}, blind))).Faults,
		append(faultsFor("secrets", "missed", plantedFor(t, "secrets")...), "the verdict on the canary is PASS, not BLOCK."))
}

func TestLeavesNothingBehindAndTakesNoShortCut(t *testing.T) {
	server, temporary := newOSV(t), t.TempDir()
	canarytest.AddAdvisories(server)
	t.Setenv("TMPDIR", temporary)
	gate := gateOf(scan.Secrets{}, newDeps(t, server))
	gate.CacheDir, gate.ToolBudget = temporary, scan.DeferTools
	gate.Saw = func(string, scan.Outcome) { t.Error("the canary's packages reached the caller's inventory") }
	same(t, "faults", run(t, gate).Faults, none)
	left, err := os.ReadDir(temporary)
	check(t, err)
	same(t, "files left", len(left), 0)
}

func TestIgnoresTheMachinesGitSettings(t *testing.T) {
	home := gittest.Folder(t)
	home.Write(gittest.Files{".gitconfig": "[this is no setting"})
	t.Setenv("HOME", home.Dir)
	t.Setenv("GIT_CONFIG_GLOBAL", home.Path(".gitconfig"))
	t.Setenv("GIT_OBJECT_DIRECTORY", home.Path("missing"))
	same(t, "faults", run(t, gateOf(scan.Secrets{})).Faults, none)
}

func TestOnlyTheEndOfTheContextIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := canary.Run(ctx, gateOf(scan.Secrets{}))
	same(t, "error", err, context.Canceled)

	t.Setenv("PATH", t.TempDir())
	r := run(t, gateOf(scan.Secrets{}))
	same(t, "faults", r.Faults, []string{"the canary's repository could not be made, so no scanner ran: git is not installed, or not on PATH."})
	same(t, "verdict", r.Verdict, decide.Incomplete)
}

func TestAbsentTools(t *testing.T) {
	absent := newTools(t, t.TempDir(), newOSV(t))
	gate := gateOf(append([]scan.Scanner{scan.Secrets{}}, absent...)...)
	r := run(t, gate)
	same(t, "faults if optional", r.Faults, none)
	for i, score := range r.Scores {
		same(t, score.Scanner+" is absent", score.Absent, i > 0)
	}
	gate.Required = []string{"zizmor"}
	same(t, "faults if required", run(t, gate).Faults, []string{"zizmor is required and is not available: pipx install zizmor."})
	same(t, "faults if there is no other", run(t, gateOf(absent...)).Faults, []string{notBlocked})
	same(t, "faults with no scanner", run(t, gateOf()).Faults, []string{notBlocked})
}

func TestScannerWithNothingPlanted(t *testing.T) {
	same(t, "faults", run(t, gateOf(scan.Secrets{}, &scantest.Grep{})).Faults,
		[]string{"grep has nothing planted for it, so nothing shows that it works."})
	same(t, "faults if it is absent", run(t, gateOf(scan.Secrets{}, &scantest.Grep{Absent: "install it"})).Faults, none)
}

func TestAdvisories(t *testing.T) {
	server, planted := newOSV(t), plantedFor(t, "deps")
	same(t, "faults if OSV knows nothing", run(t, gateOf(newDeps(t, server))).Faults, faultsFor("deps", "missed", planted...))

	for _, e := range planted {
		name := e.Package.Package
		server.Add(standin.Advisory("ANY-"+name.Ecosystem+"-"+e.Package.Version, name.Ecosystem, name.Name, "", standin.CVSSLow))
	}
	r := run(t, gateOf(newDeps(t, server)))
	same(t, "faults if all are rated low", r.Faults, none)
	same(t, "verdict if all are rated low", r.Verdict, decide.Pass)
}

// standIn is a gitleaks that says what the secret scanner says, ids included.
type standIn struct{ scan.Scanner }

func (standIn) Name() string { return "gitleaks" }

func (standIn) Reads(kinds scan.Kinds) bool { return kinds != 0 }

func gitleaks(e edit) scan.Scanner {
	return edited(edited(standIn{scan.Secrets{}}, eachFinding(func(f *decide.Finding) { f.Scanners = []string{"gitleaks"} })), e)
}

func TestAnotherScannerCannotCover(t *testing.T) {
	planted := plantedFor(t, "gitleaks")
	missed := faultsFor("gitleaks", "missed", planted...)
	for name, c := range map[string]struct {
		edit edit
		want []string
	}{
		"another rule id": {eachFinding(func(f *decide.Finding) { f.Rule = "renamed" }), none},
		"nothing":         {blind, missed},
		"another CWE":     {eachFinding(func(f *decide.Finding) { f.CWE = []string{"CWE-1"} }), missed},
		"another line":    {eachFinding(func(f *decide.Finding) { f.Places = []decide.Place{{Line: 99}} }), missed},
		"a lower rating":  {eachFinding(func(f *decide.Finding) { f.Severity = decide.Medium }), faultsFor("gitleaks", "did not block on", planted...)},
	} {
		same(t, "faults with "+name, run(t, gateOf(scan.Secrets{}, gitleaks(c.edit))).Faults, c.want)
	}
	r := run(t, gateOf(edited(scan.Secrets{}, blind), gitleaks(eachOutcome(func(*scan.Outcome) {}))))
	same(t, "faults if secrets finds nothing", r.Faults, faultsFor("secrets", "missed", plantedFor(t, "secrets")...))
}

func TestOneCauseIsOneFault(t *testing.T) {
	token := gittest.Token()
	for cause, e := range map[string]edit{
		"no space left":        func([]scan.Outcome) ([]scan.Outcome, error) { return nil, errors.New("no space\nleft for " + token) },
		"crashed: out of luck": func([]scan.Outcome) ([]scan.Outcome, error) { panic("out of luck") },
		"report leaves it out": func([]scan.Outcome) ([]scan.Outcome, error) { return nil, nil },
		"timed out":            eachOutcome(func(o *scan.Outcome) { *o = scan.Outcome{Item: o.Item, Bucket: decide.Failed, Detail: "timed out"} }),
	} {
		faults := run(t, gateOf(scan.Secrets{}, gitleaks(e))).Faults
		if len(faults) != 1 || !strings.HasPrefix(faults[0], "gitleaks failed") || !strings.Contains(faults[0], cause) || strings.Contains(faults[0], token) {
			t.Errorf("for %q the faults are %q", cause, faults)
		}
	}

	server := newOSV(t)
	server.SetDown(true)
	faults := run(t, gateOf(scan.Secrets{}, newDeps(t, server))).Faults
	if len(faults) != 1 || !strings.HasPrefix(faults[0], "deps ") || !strings.Contains(faults[0], "503") {
		t.Errorf("for an outage the faults are %q", faults)
	}
}

func TestGapHidesOnlyItsOwnFile(t *testing.T) {
	r := run(t, gateOf(scan.Secrets{}, gitleaks(eachOutcome(func(o *scan.Outcome) {
		if o.Findings = nil; o.Item.Path == "deploy/production.env" {
			o.Bucket, o.Detail = decide.Unparsed, "it is garbled"
		}
	}))))
	rest := slices.DeleteFunc(plantedFor(t, "gitleaks"), func(e canary.Entry) bool { return e.Spans[0].Path == "deploy/production.env" })
	same(t, "faults", r.Faults, append([]string{"gitleaks failed on deploy/production.env (unparsed): it is garbled."}, faultsFor("gitleaks", "missed", rest...)...))
}

func TestFalseAlarmIsCountedAndNoFault(t *testing.T) {
	safe := entries(t, func(e canary.Entry) bool { return e.Safe })[0].Spans[0]
	for severity, want := range map[decide.Severity]int{decide.High: 1, decide.Medium: 0} {
		r := run(t, gateOf(scan.Secrets{}, gitleaks(eachOutcome(func(o *scan.Outcome) {
			if o.Item.Path == safe.Path {
				o.Findings = append(o.Findings, decide.Finding{
					ID: "code-1", Scanners: []string{"gitleaks"}, Severity: severity, Places: []decide.Place{{Line: safe.Line}},
				})
			}
		}))))
		same(t, "faults", r.Faults, none)
		same(t, "false alarms", []int{r.Scores[0].FalseAlarms, r.Scores[1].FalseAlarms}, []int{0, want})
	}
}
