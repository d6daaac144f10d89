// Package queue runs the work that the store says is owed, on River.
//
// The store's work table is the truth, and a River job is only a call to look
// at one row now. So a job that is doubled does nothing, one that dies with its
// process needs no rescue, and retries do not wait for River to elect a leader.
// A running task belongs to one process, until that ends it or is retired.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"secrev/app/store"
	"secrev/mirror"
)

// Each lane has workers of its own, so nothing in one waits for another.
const (
	Push    = "push"         // what a webhook asked for
	Poll    = "poll"         // regular looks for changes
	Clone   = "clone"        // the first fetch of a repository that a webhook told of
	Bulk    = "bulk"         // other first fetches, and whole histories
	Check   = "check"        // the scanners that follow secrets, on a push
	Survey  = "survey"       // and on a whole tree
	Review  = "review"       // models, on a push
	Audit   = store.Auditing // audits, which can take hours
	Service = "service"      // listings and alarms
)

// Next says when a task that succeeded is due again. The zero Next is never.
type Next struct {
	At   time.Time
	Lane string
}

// A Handler does one run of a task. It never runs twice at once for one subject,
// but in a process that was taken for dead, which the store then refuses. After an
// error it runs again, later each time, for ever; if the error is a NotBefore, not before then.
type Handler func(ctx context.Context, subject int64) (Next, error)

// NotBefore is a failure that says when to try again.
type NotBefore struct {
	error
	At time.Time
}

// Later returns err as a NotBefore.
func Later(err error, at time.Time) error { return NotBefore{err, at} }

// A Queue runs tasks.
type Queue struct {
	store    *store.Store
	log      *slog.Logger
	redact   func(string) string
	client   *river.Client[*sql.Tx]
	handlers map[string]Handler

	// process is this one's id, once it has joined, and runs counts its attempts.
	process string
	runs    atomic.Int64
	left    atomic.Bool
	// beat is the time between signs of life.
	beat time.Duration
}

type job struct {
	Task store.Task `json:"task"`
}

func (job) Kind() string { return "task" }

// New returns a queue that runs nothing until Run. It passes each error
// through redact before it stores it.
func New(s *store.Store, log *slog.Logger, redact func(string) string) (*Queue, error) {
	q := &Queue{store: s, log: log, redact: redact, handlers: map[string]Handler{}, beat: 2 * time.Second}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, j *river.Job[job]) error {
		q.work(ctx, j.Args.Task)
		return nil
	}))
	var err error
	q.client, err = river.NewClient(s.Jobs(), &river.Config{
		Queues: map[string]river.QueueConfig{
			Push: {MaxWorkers: 16}, Poll: {MaxWorkers: 4}, Bulk: {MaxWorkers: max(3, mirror.Cores/2)}, Service: {MaxWorkers: 8}, Review: {MaxWorkers: 2}, Audit: {MaxWorkers: 2}, store.Aside: {MaxWorkers: 2},
			Check: {MaxWorkers: max(4, mirror.Cores)}, Survey: {MaxWorkers: max(2, mirror.Cores/2)}, Clone: {MaxWorkers: 2},
		},
		Workers: workers, Logger: slog.New(warnings{log.Handler()}),
		FetchCooldown: time.Millisecond, JobTimeout: -1, RescueStuckJobsAfter: 24 * time.Hour, CompletedJobRetentionPeriod: time.Minute,
	})
	return q, err
}

// warnings keeps River's routine lines out of the log.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// Handle sets the handler of a kind of task. Call it before Run.
func (q *Queue) Handle(kind string, h Handler) { q.handlers[kind] = h }

// Wake makes a task due and, unless it is running, adds its job, as a part of tx.
func (q *Queue) Wake(tx *store.Tx, task store.Task, lane string) {
	if running := tx.Owe(task, lane, true); !running {
		q.insert(tx, task, lane)
	}
}

func (q *Queue) insert(tx *store.Tx, task store.Task, lane string) {
	tx.Run(func(ctx context.Context, t *sql.Tx) error {
		_, err := q.client.InsertTx(ctx, t, job{task}, &river.InsertOpts{Queue: lane})
		return err
	})
}

// Run works until ctx ends, and then hands back what it had begun. Call Join first.
func (q *Queue) Run(ctx context.Context) error {
	group, running := errgroup.WithContext(ctx)
	// A job can outlast ctx, as a post to Slack does, and must not be taken over meanwhile.
	living, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group.Go(func() error { return q.keepAlive(living) })
	group.Go(func() error {
		defer stop()
		if err := q.client.Start(running); err != nil {
			return err
		}
		q.feed(running)
		<-q.client.Stopped()
		return nil
	})
	err := group.Wait()
	q.Leave()
	if ctx.Err() != nil {
		err = nil // A shutdown is no failure.
	}
	return err
}

// feed gives each task a job as it falls due, until ctx ends.
func (q *Queue) feed(ctx context.Context) {
	// A job is lost if the database's answer to River is. That is likeliest in an outage.
	const distrustEvery = 10 * time.Minute
	trusted := time.Now()
	for tick := time.Tick(500 * time.Millisecond); ctx.Err() == nil; {
		distrust := time.Since(trusted) > distrustEvery
		err := q.store.Do(store.Unsynced(ctx), func(tx *store.Tx) {
			if distrust {
				tx.ForgetJobs()
			}
			for _, w := range tx.TakeDue() {
				q.insert(tx, w.Task, w.Lane)
			}
		})
		switch {
		case err != nil && ctx.Err() == nil && !trusted.IsZero():
			q.log.Error("cannot queue the work that is due", "error", err)
			trusted = time.Time{}
		case err == nil && distrust:
			trusted = time.Now()
		}
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
}

// work runs a task while it is due. If it is under way already, whoever runs it
// will look again, so one slow subject holds only one worker.
func (q *Queue) work(ctx context.Context, task store.Task) {
	for q.runOnce(ctx, store.Run{Task: task, Process: q.process, N: q.runs.Add(1)}) {
	}
}

// runOnce reports whether the task was owed again while it ran. It outwaits an
// outage of the store; what a shutdown cuts short, Leave hands back. If a power cut
// undoes its records, the task is still owed.
func (q *Queue) runOnce(ctx context.Context, run store.Run) (again bool) {
	var work store.Work
	var due bool
	if ctx.Err() != nil || q.store.Insist(store.Unsynced(ctx), func(tx *store.Tx) { work, due = tx.Begin(run) }) != nil || !due {
		return false
	}
	task := run.Task
	next, err := q.call(store.AsProcess(ctx, run.Process), task)
	if ctx.Err() != nil {
		return false
	}
	failure, ending := "", store.Unsynced(ctx)
	if err != nil {
		failure, ending = q.redact(err.Error()), ctx // An alarm may come to rest on it.
		next = Next{time.Now().Add(Backoff(work.Failures)), work.Lane}
		if later, ok := errors.AsType[NotBefore](err); ok && later.At.After(next.At) {
			next.At = later.At
		}
		q.log.Warn("work failed; it will be tried again", "kind", task.Kind, "subject", task.Subject,
			"in", time.Until(next.At).Round(time.Second), "error", failure)
	}
	return q.store.Insist(ending, func(tx *store.Tx) { again = tx.End(run, next.At, next.Lane, failure) }) == nil && again
}

func (q *Queue) call(ctx context.Context, task store.Task) (next Next, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("secrevd crashed in this job: %v", cause)
		}
	}()
	return q.handlers[task.Kind](ctx, task.Subject)
}

// Backoff is the wait after a number of earlier failures in a row: a second,
// doubling to about a minute.
func Backoff(failures int) time.Duration { return time.Second << min(failures, 6) }
