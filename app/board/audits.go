package board

import (
	"context"
	"slices"
	"time"

	"secrev/app/store"
	"secrev/scan/audit"
	"secrev/scan/model"
)

// An Audit is one audit without its record.
type Audit struct {
	ID int64 `json:"id"`
	// RepoID is 0 for a folder, which only a token may see.
	RepoID   int64            `json:"repo_id"`
	Subject  string           `json:"subject"`
	Commit   string           `json:"commit"`
	Scope    string           `json:"scope"`
	Approver string           `json:"approver"`
	By       string           `json:"by"`
	State    store.AuditState `json:"state"`
	Stage    string           `json:"stage"`
	Error    string           `json:"error,omitempty"`
	Spent    model.Money      `json:"spent_micro_usd"`
	Cap      model.Money      `json:"cap_micro_usd"`
	// Unanswered counts the questions of its decision request that have no decision.
	Unanswered int       `json:"unanswered"`
	CreatedAt  time.Time `json:"created_at"`
}

func showAudit(a store.Audit) Audit {
	return Audit{a.ID, a.Repo, a.Name, a.Commit, a.Scope, a.Approver, a.By, a.State, a.StageName(), a.Error, a.Spent, a.Cap, a.Unanswered, a.CreatedAt}
}

func (v *View) audits(all []store.Audit) []store.Audit {
	return slices.DeleteFunc(all, func(a store.Audit) bool { return !v.Viewer.Reads(a.Repo) })
}

// Audits returns a page of one repository's audits, or with 0 of all, the newest first.
func (v *View) Audits(ctx context.Context, repo int64, p Paging) (Page[Audit], error) {
	var all []store.Audit
	err := v.read(ctx, func(tx *store.Tx) {
		if repo == 0 {
			all = tx.AllAudits()
		} else {
			all = tx.Audits(repo)
		}
	})
	return cut(v.audits(all), p, showAudit), err
}

// A Hearing is an audit with its outcome.
type Hearing struct {
	Audit
	// Record is nil until the audit is done.
	Record *audit.Record `json:"record"`
	// Decisions has the oldest first. A finding's last one stands.
	Decisions []store.Decision `json:"decisions"`
}

// Hearing returns one audit.
func (v *View) Hearing(ctx context.Context, id int64) (h Hearing, err error) {
	var known bool
	err = v.read(ctx, func(tx *store.Tx) {
		a, found := tx.Audit(id)
		if known = found && v.Viewer.Reads(a.Repo); !known {
			return
		}
		h = Hearing{Audit: showAudit(a), Decisions: orEmpty(tx.Decisions(id))}
		if record, done := tx.AuditRecord(id); done {
			h.Record = &record
		}
	})
	if err == nil && !known {
		err = ErrNotFound
	}
	return h, err
}

// Question returns what the decision request asks about a finding, or nil.
func (h Hearing) Question(finding string) *audit.Question {
	if i := slices.IndexFunc(h.Record.Request.Questions, func(q audit.Question) bool { return q.Finding == finding }); i >= 0 {
		return &h.Record.Request.Questions[i]
	}
	return nil
}

// DecisionsOn returns those on one finding, the oldest first.
func (h Hearing) DecisionsOn(finding string) []store.Decision {
	return slices.DeleteFunc(slices.Clone(h.Decisions), func(d store.Decision) bool { return d.Finding != finding })
}
