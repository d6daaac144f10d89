package watch

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/audit"
	"secrev/scan/model"
)

// kindAudit is the kind of task whose subject is an audit's id.
const kindAudit = "audit"

// AuditConfig is the settings of audits.
type AuditConfig struct {
	// Approver is SECREV_APPROVER, and may be empty.
	Approver  string
	Cap       model.Money
	StepLimit time.Duration
	Sensitive audit.Sensitive
	// Private lists what neither a command nor a model may see: the files with credentials.
	Private []string
	// PublicURL, if set, is where a message links to.
	PublicURL string
}

// An AuditRefusal says what is wrong with a request for an audit, or with a
// decision. It is for whoever asked; any other error is the store's.
type AuditRefusal string

func (r AuditRefusal) Error() string { return string(r) }

// ErrNoModel refuses what needs a model.
const ErrNoModel AuditRefusal = "SECREV_MODEL: it is not set, and no code goes to a model until it is; write it as anthropic/ID, openai/ID or claude-code/ID"

// The most characters in a scope or reason, and in a person's name.
const (
	mostWords = 2000
	mostName  = 200
)

// oneLine returns what a person typed as it may be stored.
func oneLine(text string, most int, what, hint string) (string, error) {
	if utf8.RuneCountInString(text) > most {
		return "", AuditRefusal(fmt.Sprintf("the %s has over %d characters", what, most))
	}
	if text = decide.Printable(strings.Join(strings.Fields(scan.Redact(text)), " ")); text == "" {
		return "", AuditRefusal(fmt.Sprintf("the %s is missing; %s", what, hint))
	}
	return text, nil
}

// NewAudit checks a request, and returns an audit that has no subject or id yet.
// An empty approver means SECREV_APPROVER.
func (t Tier2) NewAudit(scope, approver, by string) (a store.Audit, err error) {
	if !t.On() {
		return a, ErrNoModel
	}
	var bad [3]error
	a.Cap = t.Audit.Cap
	a.Scope, bad[0] = oneLine(scope, mostWords, "scope", "say in words which part of the code to audit")
	a.Approver, bad[1] = oneLine(cmp.Or(approver, t.Audit.Approver), mostName, "approver", "name the person who will decide, or set SECREV_APPROVER")
	a.By, bad[2] = oneLine(by, mostName, "name of whoever asks", "an audit records it")
	return a, cmp.Or(bad[:]...)
}

// AimAudit gives an audit a repository as its subject, at the last commit of its default branch that was scanned.
func AimAudit(tx *store.Tx, gate scan.Gate, a *store.Audit, id int64) error {
	repo, known := tx.Repo(id)
	mark := tx.Mark(leadKey(gate, id))
	switch {
	case !known || repo.State != store.Active:
		return AuditRefusal(errUnwatched.Error())
	case mark.Tip() == "":
		return AuditRefusal(repo.Name + " has no scanned commit on its default branch yet")
	case mark.Policy.Skip:
		return AuditRefusal(repo.Name + " has a skip marker, so none of it goes to a model")
	}
	a.Repo, a.Name, a.Commit = id, repo.Name, mark.Tip()
	return nil
}

// leadKey is the key of the mark that has a repository's refs and policy.
func leadKey(gate scan.Gate, repo int64) store.Key {
	return tracksOf(gate.Scanners, false).history.key(repo)
}

// OweAudit has the App run an audit that is queued.
func OweAudit(tx *store.Tx, id int64) {
	tx.Owe(store.Task{Kind: kindAudit, Subject: id}, queue.Audit, false)
}

// StartAudit queues an audit of a repository's default branch. An empty approver
// means SECREV_APPROVER. What is wrong with the request is an AuditRefusal.
func (w *Watcher) StartAudit(ctx context.Context, repo int64, scope, approver, by string) (id int64, err error) {
	a, refusal := w.Tier2.NewAudit(scope, approver, by)
	if refusal != nil {
		return 0, refusal
	}
	a.InApp = true
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		if refusal = AimAudit(tx, w.Gate, &a, repo); refusal == nil {
			id = tx.AddAudit(a)
			OweAudit(tx, id)
		}
	}); err != nil {
		return 0, err
	}
	return id, refusal
}

// Decide records a person's decision on any finding of a finished audit. A later
// one replaces it, and both are kept. What is wrong with it is an AuditRefusal.
func Decide(ctx context.Context, s *store.Store, id int64, finding string, confirm bool, why, by string) error {
	why, badWhy := oneLine(why, mostWords, "reason", "say what you checked, for whoever reads this later")
	by, badBy := oneLine(by, mostName, "name of whoever decides", "a decision records it")
	refusal := cmp.Or(badWhy, badBy)
	if refusal != nil {
		return refusal
	}
	err := s.Do(ctx, func(tx *store.Tx) {
		a, known := tx.Audit(id)
		record, _ := tx.AuditRecord(id)
		switch _, found := record.Finding(finding); {
		case !known:
			refusal = AuditRefusal(fmt.Sprintf("there is no audit %d", id))
		case a.State != store.AuditDone:
			refusal = AuditRefusal(fmt.Sprintf("audit %d is %s, and has asked nothing yet", id, a.State))
		case !found:
			refusal = AuditRefusal(fmt.Sprintf("audit %d has no such finding; its decision request gives the ids", id))
		default:
			tx.AddDecision(id, store.Decision{Finding: finding, Confirm: confirm, Why: why, By: by})
		}
	})
	return cmp.Or(err, refusal)
}
