package dashboard_test

import (
	"encoding/json"
	"strings"
	"testing"

	"secrev/app/store"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/scan/audit"
	"secrev/scan/audit/sandbox"
)

func TestAuditPageHasWhatADecisionRestsOn(t *testing.T) {
	s := newSite(t)
	proof := &audit.Reproduction{
		Command: "sh can.sh\necho done", File: "can.sh", Holds: true, Why: "it depends on the file, and its line was not seen to run",
		With: &sandbox.Run{Output: "allowed <b>\n"}, Without: &sandbox.Run{Exit: 127, Output: "no such file", Cut: true},
	}
	record := audit.Record{
		Paths: []string{"auth"}, Unread: []audit.Unread{{Path: "auth/big.go", Why: "no model asked for it"}},
		Invariants: audit.Invariants{Stated: 3, Passed: 1, NoCheck: 1, Failed: []string{"only an owner reads"}},
		Findings: []audit.Outcome{{Status: decide.Confirmed, Why: "the case is made", ID: "code-1", Evidence: decide.Oracle, Reports: []audit.Report{
			{Title: "Anyone reads", Severity: decide.High, Reproduction: proof},
			{Title: "No check", Lane: audit.Reviewer, Flaw: "its quote is not in the file", Reproduction: &audit.Reproduction{Command: "true", Why: "it was not run"}},
		}}},
		WorkItems: []audit.WorkItem{{Finding: "code-1", DoneWhen: "it has become a test"}},
	}
	data, err := json.Marshal(record)
	gittest.Check(t, err)
	s.write(func(tx *store.Tx) {
		id := tx.AddAudit(store.Audit{Name: "folder", Scope: "reading"})
		tx.PutArtifact(id, audit.Artifact{Step: audit.Final, JSON: data})
		tx.FinishAudit(id, record.Request)
	})
	s.holds(strings.Join(strings.Fields(s.get(token, "/audits/1", 200)), " "),
		"Reproduced</span> It depends on the file, and its line was not seen to run.", "<code>echo done</code>", "allowed &lt;b&gt;", "Exit 127, output cut",
		"<code>/auth</code>", "not read whole: 1 file", "auth/big.go</code>: no model asked for it", "1 passed, 1 failed, 0 not run, 1 without", "only an owner reads",
		"No check", "Unproven: its quote is not in the file", "is no proof: it was not run", "Mended when it has become a test")
}
