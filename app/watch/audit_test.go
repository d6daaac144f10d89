package watch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"secrev/app/budget"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/internal/gittest"
	"secrev/internal/modeltest"
	"secrev/internal/standin"
	"secrev/scan/model"
	"secrev/scan/model/providers"
)

func TestStartedAuditAsksOnceHoweverOftenItsJobRuns(t *testing.T) {
	f := watching(t, 1)
	repo := targetID(f.Targets[0])
	refused := func(repo int64, scope, reason string) {
		t.Helper()
		_, err := f.StartAudit(t.Context(), repo, scope, "", "an admin")
		if refusal, _ := errors.AsType[AuditRefusal](err); !strings.Contains(string(refusal), reason) {
			t.Errorf("got %v, want a refusal with %q", err, reason)
		}
	}
	refused(repo, "all", "SECREV_MODEL")
	m := standin.NewModel(modeltest.HonestAuditors().Script)
	t.Cleanup(m.Close)
	p, err := providers.New(standin.AnthropicModel, m.Setting)
	f.must(err)
	f.Tier2.Detector, f.Tier2.Verifier, f.Tier2.Limits = p, p, budget.Limits{Total: 120 * model.USD}
	refused(repo, "all", "the approver is missing")
	f.Tier2.Audit = AuditConfig{Approver: "the security lead", Cap: 20 * model.USD, StepLimit: time.Hour}
	refused(repo, " \n", "the scope is missing")
	refused(repo, strings.Repeat("x", mostWords+1), "over 2000 characters")
	refused(repo, "all", "no scanned commit")
	refused(7, "all", "not watched")

	f.repos[0].Commit("Add documents", modeltest.Audited())
	f.visitAll(0)
	id, err := f.StartAudit(t.Context(), repo, "who may\nread \x1b[2J", "", "an admin")
	f.must(err)
	gittest.Same(t, "hidden from commands", f.auditor().Private, []string{f.Targets[0].URL})
	for range 2 {
		_, err := f.audit(t.Context(), id)
		f.must(err)
	}
	f.posted("needs a decision on 1 finding", "To: the security lead", `Scope: who may read \x1b[2J`, "Started by an admin")
	f.later(0, func(tx *store.Tx) {
		a := tx.Audits(repo)[0]
		gittest.Same(t, "the audit", []any{a.ID, a.State, a.Unanswered, a.Spent}, []any{id, store.AuditDone, 1, m.Usage().Billed})
	})
}

func TestAnAuditsTaskIsNotThatOfTheRepositoryWithItsNumber(t *testing.T) {
	f := watching(t, 1)
	id := targetID(f.Targets[0])
	f.later(0, func(tx *store.Tx) {
		OweAudit(tx, id)
		due := tx.TakeDue()
		gittest.Same(t, "its lane", due[slices.IndexFunc(due, func(w store.Work) bool { return w.Kind == kindAudit })].Lane, queue.Audit)
		task := store.Task{Kind: kindAudit, Subject: id}
		tx.Begin(runOf(tx, task))
		tx.End(runOf(tx, task), tx.Now, queue.Audit, "it crashed")
		gittest.Same(t, "a night waits for it", strings.Contains(fmt.Sprint(tx.WorkByRepo(queue.Review)), kindAudit), false)
		status := ReadStatus(tx, f.Gate.Scanners, true)
		gittest.Same(t, "the repository is failing", strings.Contains(fmt.Sprint(status.Repos[0].Waiting), "it crashed"), false)
		gittest.Same(t, "the App is", strings.Contains(fmt.Sprint(status.Problems), "it crashed"), true)
	})
	f.later(time.Hour, f.tellOutage)
	f.posted(fmt.Sprint("Failing: audit ", id), "repositories=1 failing=0")
}
