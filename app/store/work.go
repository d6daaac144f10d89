package store

import "time"

// A Task is one kind of work on one subject, such as a repository's id.
type Task struct {
	Kind    string `json:"kind"`
	Subject int64  `json:"subject"`
}

// Aside is the lane of work that scans nothing, so that no verdict, night or alarm waits for it.
const Aside = "aside"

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

// Owe makes a task due now. queued says that the caller adds its job itself.
func (tx *Tx) Owe(t Task, lane string, queued bool) {
	tx.exec(`INSERT INTO work (kind, subject, lane, due_at, queued) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (kind, subject) DO UPDATE SET lane = $3, due_at = $4, queued = work.queued OR $5`,
		t.Kind, t.Subject, lane, ms{&tx.Now}, queued)
}

// OweBy makes a task due at a time, unless it is waiting for an earlier one.
func (tx *Tx) OweBy(t Task, lane string, at time.Time) {
	tx.exec(`INSERT INTO work (kind, subject, lane, due_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (kind, subject) DO UPDATE SET due_at = $4 WHERE work.running OR work.due_at > $4`, t.Kind, t.Subject, lane, ms{&at})
}

// Owes reports whether a task is waiting or running.
func (tx *Tx) Owes(t Task) bool {
	return len(all(tx, column[int], `SELECT 1 FROM work WHERE kind = $1 AND subject = $2`, t.Kind, t.Subject)) > 0
}

// OweAll makes every task due, whatever a process that died had made of it. One
// that was failing counts as such only once it fails again, since a restart is
// how a cause gets mended; it then keeps the time of its first failure.
func (tx *Tx) OweAll() {
	tx.exec(`UPDATE work SET queued = FALSE, running = FALSE, due_at = $1, failures = 0`, ms{&tx.Now})
}

// TakeDue returns the due tasks that have no job, and notes that they now do.
func (tx *Tx) TakeDue() []Work {
	return all(tx, workColumns, `UPDATE work SET queued = TRUE WHERE NOT queued AND due_at <= $1 RETURNING`+workFields, ms{&tx.Now})
}

// Begin starts a task if it is due. It falls due again at lease unless End is called.
func (tx *Tx) Begin(t Task, lease time.Time) (Work, bool) {
	tx.exec(`UPDATE work SET queued = FALSE WHERE kind = $1 AND subject = $2 AND queued`, t.Kind, t.Subject)
	return first(all(tx, workColumns, `UPDATE work SET running = TRUE, due_at = $4 WHERE kind = $1 AND subject = $2 AND due_at <= $3 RETURNING`+workFields,
		t.Kind, t.Subject, ms{&tx.Now}, ms{&lease}))
}

// End records how a run went: failure is empty for a success. Unless the task
// was owed again meanwhile, it is next due at next in lane, or, if next is
// zero, no longer owed.
func (tx *Tx) End(t Task, lease, next time.Time, lane, failure string) {
	if failure == "" {
		tx.exec(`UPDATE work SET running = FALSE, failures = 0, failing_since = 0, error = '', told_at = 0 WHERE kind = $1 AND subject = $2`, t.Kind, t.Subject)
	} else {
		tx.exec(`UPDATE work SET running = FALSE, failures = failures + 1, error = $3, failing_since = CASE failing_since WHEN 0 THEN $4 ELSE failing_since END
			WHERE kind = $1 AND subject = $2`, t.Kind, t.Subject, failure, ms{&tx.Now})
	}
	if next.IsZero() {
		tx.exec(`DELETE FROM work WHERE kind = $1 AND subject = $2 AND due_at = $3`, t.Kind, t.Subject, ms{&lease})
	} else {
		tx.exec(`UPDATE work SET due_at = $4, lane = $5 WHERE kind = $1 AND subject = $2 AND due_at = $3`, t.Kind, t.Subject, ms{&lease}, ms{&next}, lane)
	}
}

// WorkByRepo returns the tasks that have a subject, by that, but for those of one lane and Aside.
func (tx *Tx) WorkByRepo(except string) map[int64][]Work {
	work := map[int64][]Work{}
	for _, w := range all(tx, workColumns, `SELECT`+workFields+`FROM work WHERE subject <> 0 AND lane NOT IN ($1, $2) ORDER BY kind`, except, Aside) {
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
