package store

import (
	"math"
	"time"
)

// A Task is one kind of work on one subject, such as a repository's id.
type Task struct {
	Kind    string `json:"kind"`
	Subject int64  `json:"subject"`
}

// Aside is the lane of work that scans nothing, so that no verdict, night or alarm waits for it.
const Aside = "aside"

// Auditing is the lane of audits. The subject of a task there is an audit, and no repository.
const Auditing = "audit"

// Work is a task that is owed, with the record of its failures in a row.
type Work struct {
	Task
	Lane         string
	Failures     int
	FailingSince time.Time
	Error        string
	// ToldAt is when an alarm told of these failures.
	ToldAt time.Time
}

const workFields = ` kind, subject, lane, failures, failing_since, error, told_at `

func workColumns(w *Work) []any {
	return []any{&w.Kind, &w.Subject, &w.Lane, &w.Failures, ms{&w.FailingSince}, &w.Error, ms{&w.ToldAt}}
}

// Owe makes a task due now. queued says that the caller adds its job itself, unless
// the task is running: whoever runs it will then look again.
func (tx *Tx) Owe(t Task, lane string, queued bool) (running bool) {
	process, _ := first(all(tx, column[string], `INSERT INTO work (kind, subject, lane, due_at, queued) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (kind, subject) DO UPDATE SET lane = $3, due_at = $4, queued = work.queued OR $5 AND work.process = '' RETURNING process`,
		t.Kind, t.Subject, lane, ms{&tx.Now}, queued))
	return process != ""
}

// OweBy makes a task due at a time, unless it is waiting for an earlier one.
func (tx *Tx) OweBy(t Task, lane string, at time.Time) {
	tx.exec(`INSERT INTO work (kind, subject, lane, due_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (kind, subject) DO UPDATE SET due_at = $4 WHERE work.due_at > $4`, t.Kind, t.Subject, lane, ms{&at})
}

// Owes reports whether a task is waiting or running.
func (tx *Tx) Owes(t Task) bool {
	return len(all(tx, column[int], `SELECT 1 FROM work WHERE kind = $1 AND subject = $2`, t.Kind, t.Subject)) > 0
}

// OweAll makes every task due. One that was failing counts as such only once it
// fails again, since a restart is how a cause gets mended; it then keeps the time
// of its first failure.
func (tx *Tx) OweAll() {
	tx.exec(`UPDATE work SET queued = FALSE, due_at = $1, failures = 0`, ms{&tx.Now})
}

// ForgetJobs has every due task given a new job, since the one that it had may be lost.
func (tx *Tx) ForgetJobs() { tx.exec(`UPDATE work SET queued = FALSE WHERE queued`) }

// TakeDue returns the due tasks that have no job and are not running, and notes that they now have one.
func (tx *Tx) TakeDue() []Work {
	return all(tx, workColumns, `UPDATE work SET queued = TRUE WHERE NOT queued AND process = '' AND due_at <= $1 RETURNING`+workFields, ms{&tx.Now})
}

// A Run is one attempt at a task: the nth that a process has made at any.
type Run struct {
	Task
	Process string
	N       int64
}

// never is when a running task is due, until it is owed again.
const never int64 = math.MaxInt64

// Begin starts a task if it is due and nobody is running it. Asked twice for one run, it gives the same answer.
func (tx *Tx) Begin(r Run) (Work, bool) {
	tx.exec(`UPDATE work SET queued = FALSE WHERE kind = $1 AND subject = $2 AND queued`, r.Kind, r.Subject)
	return first(all(tx, workColumns, `UPDATE work SET process = $3, run = $4, due_at = $5 WHERE kind = $1 AND subject = $2
		AND (process = '' AND due_at <= $6 OR process = $3 AND run = $4) AND $3 IN (SELECT id FROM processes) RETURNING`+workFields,
		r.Kind, r.Subject, r.Process, r.N, never, ms{&tx.Now}))
}

// End records how a run went: failure is empty for a success. It reports whether
// the task was owed again meanwhile. If not, it is next due at next in lane, or, if
// next is zero, no longer owed. A run that has ended or been taken away changes nothing.
func (tx *Tx) End(r Run, next time.Time, lane, failure string) (again bool) {
	const task = ` WHERE kind = $1 AND subject = $2`
	due, ours := first(all(tx, column[int64], `UPDATE work SET process = ''`+task+` AND process = $3 AND run = $4 RETURNING due_at`, r.Kind, r.Subject, r.Process, r.N))
	switch {
	case !ours:
		return false
	case due == never && next.IsZero():
		tx.exec(`DELETE FROM work`+task, r.Kind, r.Subject)
		return false
	case due == never:
		tx.exec(`UPDATE work SET due_at = $3, lane = $4`+task, r.Kind, r.Subject, ms{&next}, lane)
	}
	if failure == "" {
		tx.exec(`UPDATE work SET failures = 0, failing_since = 0, error = '', told_at = 0`+task, r.Kind, r.Subject)
	} else {
		tx.exec(`UPDATE work SET failures = failures + 1, error = $3, failing_since = CASE failing_since WHEN 0 THEN $4 ELSE failing_since END`+task,
			r.Kind, r.Subject, failure, ms{&tx.Now})
	}
	return due != never
}

// WorkByRepo returns the tasks of repositories, by those, but for those of one lane and Aside.
func (tx *Tx) WorkByRepo(except string) map[int64][]Work {
	work := map[int64][]Work{}
	for _, w := range all(tx, workColumns, `SELECT`+workFields+`FROM work WHERE subject <> 0 AND lane NOT IN ($1, $2, $3) ORDER BY kind`, except, Aside, Auditing) {
		work[w.Subject] = append(work[w.Subject], w)
	}
	return work
}

// ForgiveFailures gives each failing task that has a subject a fresh count, and a try now.
func (tx *Tx) ForgiveFailures() {
	tx.exec(`UPDATE work SET failures = 1, due_at = $1 WHERE failures > 0 AND subject <> 0`, ms{&tx.Now})
}

// Failing returns the tasks whose last run failed, the longest failing first, but for those Aside.
func (tx *Tx) Failing() []Work {
	return all(tx, workColumns, `SELECT`+workFields+`FROM work WHERE failures > 0 AND lane <> $1 ORDER BY failing_since, kind, subject`, Aside)
}

// ToldOfFailures records that an alarm told of all that is failing now.
func (tx *Tx) ToldOfFailures() {
	tx.exec(`UPDATE work SET told_at = $1 WHERE failures > 0 AND told_at = 0`, ms{&tx.Now})
}
