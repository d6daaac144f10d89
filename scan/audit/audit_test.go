package audit_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"secrev/app/watch"
	"secrev/decide"
	"secrev/internal/gittest"
	mt "secrev/internal/modeltest"
	"secrev/internal/scantest"
	"secrev/internal/standin"
	"secrev/scan"
	"secrev/scan/audit"
	"secrev/scan/model"
)

func TestHonestAudit(t *testing.T) {
	r := newRig(t, nil)
	record := r.sandboxed()
	same(t, "the findings", summary(record), "oracle confirmed auth/can.sh:4, model rebutted web/show.sh:5")
	flaw := record.Findings[0]
	same(t, "its lanes", flaw.Lanes, "[tester reviewer]")
	same(t, "its output", flaw.Lead().Reproduction.With.Output, "al may read alice\n")
	same(t, "work items", len(record.WorkItems), 1)
	same(t, "the fix", record.WorkItems[0].Fix, "Compare the names for equality.")
	same(t, "questions", len(record.Request.Questions), 1)
	same(t, "the question", record.Request.Questions[0].Finding, flaw.ID)
	same(t, "the ledger", r.stored().Spent, r.Usage().Billed)
	holds(t, r.artifacts[audit.ThreatModel].Markdown, "## Invariants that have no check\n\n- `no name leaves its folder`")
	holds(t, r.artifacts[audit.Tester].Markdown, "Run: `only its owner reads a document`", "EXIT: 0, no output")
	_, last, _ := strings.Cut(record.Markdown(), "\n## DECISION-REQUEST\n")
	holds(t, last, "To: `the approver`", "Option confirm. Cost:", "Option reject. Cost:", "Recommendation: confirm, once", "that the result is a flaw is the model's word", "Irreversible:")
	same(t, "sections after the request", strings.Count(last, "\n## "), 0)
	manual, err := os.ReadFile("../../docs/audit.md")
	check(t, err)
	example := strings.TrimPrefix(strings.Split(string(manual), "````")[1], "markdown")
	holds(t, strings.ReplaceAll(record.Markdown(), "\n\n", "\n"), strings.Split(example, "\n…\n")...)
	for _, a := range r.Attempts() {
		step := mt.StepOf(a.Request)
		same(t, string(step)+" may run commands", len(a.Request.Tools) == 4, step != audit.ThreatModel && step != audit.Triage)
	}
}

func TestWhatWasNotReadComesFromTheEngine(t *testing.T) {
	r := newRig(t, mt.Auditors{audit.ThreatModel: func(q request) any {
		if len(q.Messages) > 1 {
			return object{"scope_paths": []string{"web", "nowhere"}, "invariants": []object{}, "unread": []object{}, "read": object{"whole": []string{"web/list.sh"}}}
		}
		return standin.ModelAnswer{Calls: []model.Call{{Name: "read", Input: `{"path":"web/show.sh","line":2}`}, {Name: "run", Input: `{"command":"cat web/list.sh"}`}}}
	}})
	r.dir.Write(gittest.Files{"web/logo.png": strings.Repeat("\x00", 100), "web/vendor/lib.sh": "true\n"})
	r.policy.Exclude = []decide.Exclusion{{Path: "web/vendor", Justification: "not ours"}}
	same(t, "unread at the end", r.run().Unread, []audit.Unread{{Path: "web/list.sh", Why: "never opened"}, {Path: "web/logo.png", Why: "not text"}})
	adr := r.artifacts[audit.ThreatModel].Markdown
	holds(t, adr, "`web/list.sh`: never opened", "`web/show.sh`: read in part", "files=5 read_whole=0 read_in_part=1 excluded=1")
	same(t, "commands that the threat model ran", strings.Count(adr, "EXIT"), 0)
}

func TestReviewerWhoReadsNothingFailsTheAudit(t *testing.T) {
	r := newRig(t, mt.Auditors{audit.Reviewer: func(request) any { return object{"findings": []object{}} }})
	r.fails("you have read no file", audit.Scanners, audit.Tester, audit.ThreatModel)
}

func TestSensitivePathNeedsAPersonWhateverTheConfidence(t *testing.T) {
	list := mt.Line{Path: "web/list.sh", Number: 1, Text: "ls docs"}
	doubt := object{"confidence": "low", "severity": "low"}
	r := newRig(t, mt.Auditors{
		audit.Reviewer: mt.Reports(mt.Check.Finding("a", "CWE-863", doubt), mt.Cat.Finding("b", "CWE-22", doubt), list.Finding("c", "CWE-200", doubt)),
		audit.Tester:   mt.Reports(),
	})
	var err error
	r.auditor.Tier2.Audit.Sensitive, err = audit.ParseSensitive("**/list.*, core")
	check(t, err)
	record := r.run()
	var got []string
	for _, o := range record.Findings {
		got = append(got, fmt.Sprint(o.Lead().Title, " ", o.Appendix, o.ApproverRequired, o.Prosecution != nil, " ", o.Sensitive))
	}
	same(t, "appendix, approver, court", strings.Join(got, ", "), "a true true false auth, b true false false , c true true false **/list.*")
	same(t, "questions", len(record.Request.Questions), 2)
	same(t, "markers", strings.Count(record.Markdown(), "\nHUMAN-APPROVER-REQUIRED"), 2)
}

func TestNoSecretIsSentOrKept(t *testing.T) {
	r := newRig(t, nil)
	token := r.leak()
	// Only the first file shows this to be a password, and a scanner quotes the second.
	password := gittest.Token()[4:24]
	r.dir.Write(gittest.Files{"db.ini": "url = postgres://shop:" + password + "@db.internal/shop\n", "job.py": "eval(connect('" + password + "'))\n"})
	r.scanners = []scan.Scanner{&scantest.Grep{}}
	r.roles[audit.Tester] = runs("cat web/env.sh", mt.Reports())
	holds(t, summary(r.sandboxed()), "oracle undecided web/env.sh:1", "oracle undecided job.py:1")
	holds(t, r.artifacts[audit.Tester].Markdown, "GH_TOKEN=[REDACTED]")
	for _, a := range r.Attempts() {
		same(t, "a request holds the secret", bytes.Contains(a.Raw, []byte(token[4:])), false)
		same(t, "a request holds the password", bytes.Contains(a.Raw, []byte(password)), false)
		same(t, "a request holds the folder's path", bytes.Contains(a.Raw, []byte(r.dir.Dir)), false)
	}
	for step, a := range r.artifacts {
		same(t, string(step)+" holds the secret", strings.Contains(a.Markdown+string(a.JSON), token[4:]), false)
		same(t, string(step)+" holds the password", strings.Contains(a.Markdown+string(a.JSON), password), false)
	}
}

func TestFailedInvariantIsInTheRecordThoughNoLaneReportsIt(t *testing.T) {
	r := newRig(t, mt.Auditors{audit.Reviewer: mt.Reports(), audit.Tester: mt.Reports(), audit.ThreatModel: mt.Says(object{
		"scope_paths": []string{"auth"},
		"invariants":  []object{{"text": "al cannot read", "command": ". auth/can.sh && ! can_read al alice"}, {"text": "it holds", "command": "true"}, {"text": "it has no check"}},
	})})
	holds(t, r.sandboxed().Markdown(), "took it to mean: `/auth`\n", "stated=3 passed=1 failed=1 not_run=0 no_check=1\n", "artifact shows: `al cannot read`\n")
}

func TestResumePaysForNoCallTwice(t *testing.T) {
	var down atomic.Bool
	down.Store(true)
	r := newRig(t, mt.Auditors{audit.Tester: runs("echo $RANDOM $RANDOM $RANDOM", func(q request) any {
		if down.Load() {
			return standin.ModelAnswer{Status: 400}
		}
		return mt.HonestAuditors()[audit.Tester](q)
	})})
	r.fails("the tester step failed", audit.Reviewer, audit.Scanners, audit.ThreatModel)
	before := r.Attempts()
	down.Store(false)
	holds(t, summary(r.sandboxed()), "oracle confirmed auth/can.sh:4")
	// The one that failed is sent again as it was, with the output that the first run saw.
	var failed, resent []byte
	answered := map[string]int{}
	for i, a := range r.Attempts() {
		if a.Status != 200 {
			failed = a.Raw
		} else if answered[fmt.Sprint(mt.StepOf(a.Request), len(a.Request.Messages), a.Request.Messages[0].Text)]++; i == len(before) {
			resent = a.Raw
		}
	}
	same(t, "the first call after resuming is the one that failed", bytes.Equal(failed, resent), true)
	for call, n := range answered {
		same(t, "times paid for "+call[:12], n, 1)
	}
	paid := len(r.Attempts())
	r.run()
	same(t, "calls for an audit that is complete", len(r.Attempts())-paid, 0)
}

func TestResumeRefusesAChangedTree(t *testing.T) {
	r := newRig(t, mt.Auditors{audit.Triage: mt.Says(standin.ModelAnswer{Text: "No.", Stop: model.Refused})})
	r.leak()
	r.fails("refused to answer", audit.Reviewer, audit.Scanners, audit.Tester, audit.ThreatModel)
	paid := len(r.Attempts())
	r.leak() // No model could see this change.
	_, err := r.try()
	same(t, "refused as changed", errors.Is(err, watch.ErrChanged), true)
	same(t, "calls", len(r.Attempts())-paid, 0)
}

func TestCapStopsTheAuditAndKeepsWhatWasFinished(t *testing.T) {
	// A lane's call can cost the most, since it is sent the most.
	long := mt.Caller.Point(strings.Repeat("long ", 400))
	r := newRig(t, mt.Auditors{audit.ThreatModel: mt.Says(object{"invariants": []object{}, "entry_points": []object{long, long, long, long, long, long, long, long, long, long}})})
	r.cap = 13 * model.USD / 100
	r.fails("the audit's cap is $0.13", audit.Scanners, audit.ThreatModel)
	same(t, "within the cap", r.Usage().Billed <= r.cap, true)
	r.cap = 20 * model.USD
	holds(t, summary(r.run()), "confirmed auth/can.sh:4")
}

func TestStepLimitStopsTheAudit(t *testing.T) {
	r := newRig(t, mt.Auditors{audit.Triage: mt.Says(standin.ModelAnswer{Status: 400})})
	lanes := []audit.Step{audit.Reviewer, audit.Scanners, audit.Tester, audit.ThreatModel}
	r.fails("the triage step failed", lanes...)
	r.SetScript(func(request) standin.ModelAnswer { return standin.ModelAnswer{Fault: standin.Hang} })
	r.auditor.Tier2.Audit.StepLimit = 200 * time.Millisecond
	r.fails("the triage step failed: it reached its limit of 200ms", lanes...)
}

func TestModelThatReadsWithoutEndIsStopped(t *testing.T) {
	read := model.Call{Name: "read", Input: `{"path":"web/big.sh"}`}
	r := newRig(t, mt.Auditors{audit.ThreatModel: func(request) any { return standin.ModelAnswer{Calls: []model.Call{read, read, read, read, read, read}} }})
	r.dir.Write(gittest.Files{"web/big.sh": strings.Repeat("echo one more line\n", 2000)})
	r.fails("it still called tools after 3 turns")
}
