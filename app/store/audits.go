package store

import (
	"strconv"
	"time"

	"secrev/scan/audit"
	"secrev/scan/model"
)

// AuditState says how far an audit has come.
type AuditState string

// A stopped audit keeps its finished steps, and can be resumed. So can one that
// is left running by a command that was killed.
const (
	AuditQueued  AuditState = "queued"
	AuditRunning AuditState = "running"
	AuditStopped AuditState = "stopped"
	AuditDone    AuditState = "done"
)

// An Audit is one audit without its artifacts. Its text is redacted, and not escaped.
type Audit struct {
	// Repo is 0 for a folder, which Folder then identifies. Name is either's.
	ID, Repo            int64
	Name, Folder        string
	Scope, Approver, By string
	// InApp is set if the App runs it, and not a command.
	InApp bool
	// Spent counts a call that is under way at its worst case.
	Cap, Spent model.Money
	// Commit is empty for a folder. Digest identifies the files, once they are read.
	Commit, Digest string
	State          AuditState
	// Stage counts from 1 in audit.Stages, and is 0 before the first. Error says why it stopped.
	Stage int
	Error string
	// Questions counts those of its decision request, and Unanswered those that have no decision.
	Questions, Unanswered int
	CreatedAt, EndedAt    time.Time
}

// Target is the audit's name in the ledger.
func (a Audit) Target() string { return "audit " + strconv.FormatInt(a.ID, 10) }

// StageName is empty before the first stage.
func (a Audit) StageName() string {
	if a.Stage == 0 {
		return ""
	}
	return audit.Stages[a.Stage-1].Name
}

const selectAudits = `SELECT id, repo, name, folder, scope, approver, started_by, in_app, cap, commit_id, digest, state, stage, error, created_at, ended_at,
	(SELECT CAST(COALESCE(SUM(cost), 0) AS BIGINT) FROM spend WHERE target = 'audit ' || CAST(audits.id AS TEXT)),
	(SELECT COUNT(*) FROM audit_questions q WHERE q.audit = audits.id),
	(SELECT COUNT(*) FROM audit_questions q WHERE q.audit = audits.id
		AND NOT EXISTS (SELECT 1 FROM audit_decisions d WHERE d.audit = q.audit AND d.finding = q.finding))
	FROM audits `

func auditColumns(a *Audit) []any {
	return []any{&a.ID, &a.Repo, &a.Name, &a.Folder, &a.Scope, &a.Approver, &a.By, &a.InApp, &a.Cap, &a.Commit, &a.Digest, &a.State, &a.Stage, &a.Error,
		ms{&a.CreatedAt}, ms{&a.EndedAt}, &a.Spent, &a.Questions, &a.Unanswered}
}

// Audit returns one audit.
func (tx *Tx) Audit(id int64) (Audit, bool) {
	return first(all(tx, auditColumns, selectAudits+`WHERE id = $1`, id))
}

// Audits returns a repository's audits, the newest first. With 0 it returns those of folders.
func (tx *Tx) Audits(repo int64) []Audit {
	return all(tx, auditColumns, selectAudits+`WHERE repo = $1 ORDER BY id DESC`, repo)
}

// AllAudits returns every audit, the newest first.
func (tx *Tx) AllAudits() []Audit { return all(tx, auditColumns, selectAudits+`ORDER BY id DESC`) }

// AddAudit records a queued audit, and returns its id.
func (tx *Tx) AddAudit(a Audit) int64 {
	id, _ := first(all(tx, column[int64], `INSERT INTO audits (repo, name, folder, scope, approver, started_by, in_app, cap, commit_id, state, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING id`,
		a.Repo, a.Name, a.Folder, a.Scope, a.Approver, a.By, a.InApp, a.Cap, a.Commit, AuditQueued, ms{&tx.Now}))
	return id
}

// RequeueAudit makes an audit that is not done ready to go on, with a's approver, cap and runner.
func (tx *Tx) RequeueAudit(a Audit) {
	tx.exec(`UPDATE audits SET approver = $2, cap = $3, in_app = $4, state = $5, error = '', ended_at = 0 WHERE id = $1 AND state <> $6`,
		a.ID, a.Approver, a.Cap, a.InApp, AuditQueued, AuditDone)
}

// SetAuditStage records that a stage is under way, on the files with a digest.
func (tx *Tx) SetAuditStage(id int64, stage int, digest string) {
	tx.exec(`UPDATE audits SET stage = $2, digest = $3, state = $4 WHERE id = $1 AND state <> $5`, id, stage, digest, AuditRunning, AuditDone)
}

// StopAudit records a failure, and reports whether the audit was still to end.
func (tx *Tx) StopAudit(id int64, why string) bool { return tx.endAudit(id, AuditStopped, why) }

// FinishAudit records that an audit is done, and reports whether it was still to end.
func (tx *Tx) FinishAudit(id int64, request audit.Request) bool {
	if !tx.endAudit(id, AuditDone, "") {
		return false
	}
	for _, q := range request.Questions {
		tx.exec(`INSERT INTO audit_questions VALUES ($1, $2)`, id, q.Finding)
	}
	return true
}

func (tx *Tx) endAudit(id int64, state AuditState, why string) bool {
	return tx.exec(`UPDATE audits SET state = $2, error = $3, ended_at = $4 WHERE id = $1 AND state IN ($5, $6)`, id, state, why, ms{&tx.Now}, AuditQueued, AuditRunning)
}

// PutArtifact keeps what a step left. A step's first artifact stands.
func (tx *Tx) PutArtifact(id int64, a audit.Artifact) {
	tx.exec(`INSERT INTO audit_artifacts VALUES ($1, $2, $3, $4) ON CONFLICT (audit, step) DO NOTHING`, id, a.Step, string(a.JSON), a.Markdown)
}

const selectArtifacts = `SELECT step, data, markdown FROM audit_artifacts WHERE audit = $1 `

func artifactColumns(a *audit.Artifact) []any { return []any{&a.Step, (*[]byte)(&a.JSON), &a.Markdown} }

// Artifact returns what a step left, if it has finished.
func (tx *Tx) Artifact(id int64, step audit.Step) (audit.Artifact, bool) {
	return first(all(tx, artifactColumns, selectArtifacts+`AND step = $2`, id, step))
}

// Artifacts returns what the finished steps left, in the order of their names.
func (tx *Tx) Artifacts(id int64) []audit.Artifact {
	return all(tx, artifactColumns, selectArtifacts+`ORDER BY step`, id)
}

// AuditRecord returns an audit's final record, once it has one.
func (tx *Tx) AuditRecord(id int64) (audit.Record, bool) {
	return first(all(tx, func(r *audit.Record) []any { return []any{asJSON{r}} }, `SELECT data FROM audit_artifacts WHERE audit = $1 AND step = $2`, id, audit.Final))
}

// A Decision is a person's answer on one finding of an audit.
type Decision struct {
	Finding string    `json:"finding"`
	Confirm bool      `json:"confirm"`
	Why     string    `json:"why"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
}

// AddDecision records a decision, as made now.
func (tx *Tx) AddDecision(id int64, d Decision) {
	tx.exec(`INSERT INTO audit_decisions (audit, finding, confirmed, why, decided_by, decided_at) VALUES ($1, $2, $3, $4, $5, $6)`, id, d.Finding, d.Confirm, d.Why, d.By, ms{&tx.Now})
}

// Decisions returns an audit's decisions, the oldest first. A finding's last one stands.
func (tx *Tx) Decisions(id int64) []Decision {
	return all(tx, func(d *Decision) []any { return []any{&d.Finding, &d.Confirm, &d.Why, &d.By, ms{&d.At}} },
		`SELECT finding, confirmed, why, decided_by, decided_at FROM audit_decisions WHERE audit = $1 ORDER BY id`, id)
}

// SpentOn returns what a target has cost over all days, settled or not.
func (tx *Tx) SpentOn(target string) model.Money {
	spent, _ := first(all(tx, column[model.Money], `SELECT CAST(COALESCE(SUM(cost), 0) AS BIGINT) FROM spend WHERE target = $1`, target))
	return spent
}
