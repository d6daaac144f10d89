package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"secrev/internal/gittest"
	"secrev/internal/modeltest"
	"secrev/internal/standin"
	"secrev/internal/tooltest"
	"secrev/scan/audit"
	"secrev/scan/model"
)

func auditOf(target string, flags ...string) []string {
	return append([]string{"audit", "--scope", "who may read a document", "--approver", "the security lead", target}, flags...)
}

// fingerprint gives the mode, time and content of all that is in a folder.
func (w *world) fingerprint(dir string) string {
	var rows []string
	w.Must(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		info, statErr := os.Lstat(path)
		if err := errors.Join(err, statErr); err != nil {
			return err
		}
		var data []byte
		if !entry.IsDir() {
			data, err = os.ReadFile(path)
		}
		rows = append(rows, fmt.Sprintf("%s %s %s %x", path, info.Mode(), info.ModTime(), sha256.Sum256(data)))
		return err
	}))
	return strings.Join(rows, "\n")
}

func (w *world) auditRecord(dir string) (r audit.Record) {
	data, err := os.ReadFile(filepath.Join(dir, "5-final.json"))
	w.Must(err)
	w.Must(json.Unmarshal(data, &r))
	return r
}

func (w *world) artifacts(dir string) string {
	entries, err := os.ReadDir(dir)
	w.Must(err)
	var steps []string
	for _, entry := range entries {
		if step, isJSON := strings.CutSuffix(entry.Name(), ".json"); isJSON {
			_, err := os.Stat(filepath.Join(dir, step+".md"))
			w.Must(err)
			steps = append(steps, step)
		}
	}
	return strings.Join(steps, " ")
}

func TestAuditLeavesTheRepositoryAsItWas(t *testing.T) {
	w := newWorld(t)
	roles := modeltest.HonestAuditors()
	honest := roles[audit.Tester]
	roles[audit.Tester] = func(r standin.ModelRequest) any {
		if len(r.Messages) > 1 {
			return honest(r)
		}
		return standin.ModelAnswer{Calls: []model.Call{{Name: "run", Input: `{"command":"echo mended >auth/can.sh && rm -r web && git init -q . ; cat auth/can.sh"}`}}}
	}
	w.model(roles.Script)
	repo, l := w.repo("acme/documents", modeltest.Audited()), w.leak()
	dir := repo.Git("rev-parse", "--show-toplevel")
	w.Must(os.WriteFile(filepath.Join(dir, "untracked.sh"), []byte(l.line), 0o600))
	// The index is now stale, which git status would mend.
	w.Must(os.WriteFile(filepath.Join(dir, "web", "list.sh"), []byte(modeltest.Audited()["web/list.sh"]), 0o600))
	before := w.fingerprint(dir)
	w.holds(before, ".git/index")

	w.ran(2, auditOf(dir, "--out", filepath.Join(dir, "new", "audit")), "--out: it is inside")
	out := w.ran(0, auditOf(dir), "stage 1 of 5 (threat model), spent $0.00 of $20.00", "stage 4 of 5 (courtroom)", "VERDICT: ADVISORY", l.id, "## DECISION-REQUEST")
	gittest.Same(t, "the repository", w.fingerprint(dir), before)
	w.lacks(out, l.token)
	artifacts := filepath.Join(w.DataDir, "audits", "1")
	gittest.Same(t, "the artifacts", w.artifacts(artifacts), "1-threat-model 2-reviewer 2-scanners 2-tester 3-triage 4-defender 4-prosecutor 5-final")
	if why := w.auditRecord(artifacts).NoSandbox; why != "" {
		tooltest.Need(t, errors.New(why))
	}
	tester, err := os.ReadFile(filepath.Join(artifacts, "2-tester.md"))
	w.Must(err)
	w.holds(string(tester), "| mended\n", "| al may read alice\n", "PATCH: status=discarded")
}

func TestAuditShowsNoModelOurKeyOrWhatIsOutsideItsPath(t *testing.T) {
	w := newWorld(t)
	roles := modeltest.HonestAuditors()
	honest := roles[audit.Tester]
	roles[audit.Tester] = func(r standin.ModelRequest) any {
		if len(r.Messages) > 1 {
			return honest(r)
		}
		return standin.ModelAnswer{Calls: []model.Call{{Name: "read", Input: `{"path":"auth/app[1].key"}`}, {Name: "search", Input: `{"text":"no rule"}`}, {Name: "run", Input: `{"command":"grep -r . ."}`}}}
	}
	m := w.model(roles.Script)
	const words = "words that no rule knows"
	files := modeltest.Audited()
	files["auth/app[1].key"], files["plans [old]/next.txt"], files["notes.txt"] = words, words, words
	dir := w.repo("acme/documents", files).Git("rev-parse", "--show-toplevel")
	w.Settings = append(w.Settings, "GITHUB_PRIVATE_KEY_FILE="+filepath.Join(dir, "auth", "app[1].key"))
	w.ran(0, auditOf(filepath.Join(dir, "auth")), "files=7 read_whole=1 read_in_part=0 excluded=6", "`PASS secrets expected=2 checked=1 partial=0 excluded=1")
	for _, attempt := range m.Attempts() {
		w.lacks(string(attempt.Raw), words)
		w.lacks(string(attempt.Raw), dir)
	}
}

func TestAuditWithoutASandboxRunsNothingAndSaysSo(t *testing.T) {
	w := newWorld(t)
	m := w.model(modeltest.HonestAuditors().Script)
	dir := w.repo("acme/documents", modeltest.Audited()).Git("rev-parse", "--show-toplevel")
	w.Settings = append(w.Settings, "PATH="+filepath.Join(w.Dir, "bin"))
	out := w.ran(0, auditOf(dir), "No command was run: `no sandbox is available", "it was not run", "## Backed by an oracle\n\nNone.")
	w.lacks(out, "EXIT:")
	for _, attempt := range m.Attempts() {
		gittest.Same(t, "the tools on offer", len(attempt.Request.Tools), 3)
	}
}

func TestAuditStopsResumesAndIsDecided(t *testing.T) {
	w := newWorld(t)
	dir := w.repo("acme/documents", modeltest.Audited()).Git("rev-parse", "--show-toplevel")
	w.ran(2, auditOf(dir), "SECREV_MODEL: it is not set")
	roles := modeltest.HonestAuditors()
	var hang, mended atomic.Bool
	m := w.model(func(r standin.ModelRequest) standin.ModelAnswer {
		if hang.Load() {
			return standin.ModelAnswer{Fault: standin.Hang}
		} else if modeltest.StepOf(r) == audit.Triage && !mended.Load() {
			return standin.ModelAnswer{Status: 400}
		}
		return roles.Script(r)
	})
	w.ran(2, []string{"audit", "--scope", "all", dir}, "the approver is missing", "SECREV_APPROVER")
	w.ran(2, []string{"audit", "--approver", "me", dir}, "the scope is missing")
	w.ran(2, auditOf("acme/nothing"), "no folder here")
	w.ran(2, auditOf(dir, "--resume"), "there is no audit")

	out, resume := filepath.Join(w.Dir, "out"), []string{"audit", "--resume", "--out", filepath.Join(w.Dir, "out"), dir}
	w.ran(3, auditOf(dir, "--budget", "0.01"), "the audit's cap is $0.01", "--budget to raise")
	w.ran(3, resume, "the audit's cap is $0.01")
	w.Settings = append(w.Settings, "TOTAL_BUDGET_USD=0.01")
	w.ran(3, append(resume, "--budget", "5"), "a higher TOTAL_BUDGET_USD")
	w.Settings = append(w.Settings, "TOTAL_BUDGET_USD=120")
	gittest.Same(t, "requests", len(m.Attempts()), 0)
	w.ran(3, append(resume, "--budget", "5"), "INCOMPLETE: the triage step failed", "audit 1: stopped at stage 3 of 5")
	const lanes = "1-threat-model 2-reviewer 2-scanners 2-tester"
	gittest.Same(t, "what was kept", w.artifacts(out), lanes)
	w.ran(2, []string{"decide", "1", "code-0000000000000000", "confirm", "--why", "early"}, "audit 1 is stopped")

	hang.Store(true)
	w.Settings = append(w.Settings, "SECREV_AUDIT_STEP_LIMIT=1s")
	w.ran(3, resume, "it reached its limit of 1s")
	hang.Store(false)
	mended.Store(true)
	w.Settings = append(w.Settings, "SECREV_AUDIT_STEP_LIMIT=30m")

	w.Must(os.WriteFile(filepath.Join(dir, "new.sh"), []byte("true\n"), 0o600))
	w.ran(2, resume, "have changed since this audit began")
	w.Must(os.Remove(filepath.Join(dir, "new.sh")))
	paid := len(m.Attempts())
	w.ran(0, resume, "audit 1: done", "of $5.00", "STATUS: confirmed", "STATUS: rebutted")
	for _, attempt := range m.Attempts()[paid:] {
		w.lacks(lanes, string(modeltest.StepOf(attempt.Request)))
	}

	id := w.auditRecord(out).Request.Questions[0].Finding
	w.ran(0, []string{"audits"}, "questions=1 unanswered=1")
	w.ran(2, []string{"decide", "1", id, "confirm"}, "the reason is missing")
	w.ran(2, []string{"decide", "1", id, "maybe", "--why", "x"}, "neither confirm nor reject")
	w.ran(2, []string{"decide", "1", "code-0000000000000000", "confirm", "--why", "x"}, "no such finding")
	w.ran(2, []string{"decide", "2", id, "confirm", "--why", "x"}, "there is no audit 2")
	w.ran(0, []string{"decide", "1", id, "reject", "--why", "it worked with " + w.leak().token})
	w.ran(0, []string{"decide", "1", id, "confirm", "--why", "I ran it", "--by", "the security lead"})
	w.ran(0, []string{"audits", "1"}, "unanswered=0", "(command line) rejected "+id+": it worked with [REDACTED]", "the security lead confirmed "+id+": I ran it")
}

func TestAuditInTheAppPostsOneMessage(t *testing.T) {
	w := newWorld(t)
	roles := modeltest.HonestAuditors()
	var triages atomic.Int64
	m := w.model(func(r standin.ModelRequest) standin.ModelAnswer {
		if modeltest.StepOf(r) == audit.Triage && triages.Add(1) == 1 {
			return standin.ModelAnswer{Fault: standin.Hang}
		}
		return roles.Script(r)
	})
	w.Settings = append(w.Settings, "SECREV_PUBLIC_URL=https://secrev.example")
	repo := w.repo("acme/documents", modeltest.Audited())
	w.Start()
	w.install()
	w.silence()

	// Neither a missing mirror nor a crash costs a second message, or a finished step.
	w.Must(os.RemoveAll(w.mirror(repo)))
	w.ran(2, auditOf("acme/documents"), "add --in-app")
	w.ran(0, auditOf("acme/documents", "--in-app"), "audit 1 is with the App")
	w.Wait("triage", func() bool { return triages.Load() > 0 })
	w.ran(2, []string{"audit", "--resume", "acme/documents"}, "the App is still at work")
	w.Kill()
	paid := len(m.Attempts())
	w.Start()
	text := w.alarm("Audit 1 of acme/documents needs a decision on 1 finding", "the security lead", "auth/can.sh:4", "confirmed", "ADVISORY findings=2")
	w.holds(string(w.Slack.Messages()[0].Raw), "https://secrev.example/audits/1")
	for _, attempt := range m.Attempts()[paid:] {
		w.lacks("threat-model reviewer tester", string(modeltest.StepOf(attempt.Request)))
	}
	w.ran(0, []string{"decide", "1", regexp.MustCompile(`code-\w+`).FindString(text), "confirm", "--why", "I ran it"})

	w.ran(0, auditOf("acme/documents"), "audit 2: done", "`acme/documents at ", "STATUS: confirmed")
	w.silence()

	w.ran(0, auditOf("acme/documents", "--in-app", "--budget", "0.01"))
	w.alarm("Audit 3 of acme/documents has stopped", "cap is $0.01")
	clean := modeltest.HonestAuditors()
	clean[audit.Reviewer], clean[audit.Tester] = modeltest.Reports(), modeltest.Reports()
	m.SetScript(clean.Script)
	w.ran(0, []string{"audit", "--resume", "--in-app", "--budget", "5", "acme/documents"})
	w.silence()
	w.ran(0, []string{"audits", "3"}, "audit 3: done", "Nothing needs a decision")
}
