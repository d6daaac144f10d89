package queue

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"secrev/app/store"
	"secrev/internal/pgtest"
)

var task = store.Task{Kind: "test", Subject: 7}

type fixture struct {
	*Queue
	t *testing.T
}

func start(t *testing.T, handler Handler) fixture {
	t.Parallel()
	return worker(t.Context(), t, pgtest.Where(t), 2*time.Second, handler)
}

func (f fixture) do(body func(*store.Tx)) {
	if err := f.store.Do(f.t.Context(), body); err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) wake() { f.do(func(tx *store.Tx) { f.Wake(tx, task, Push) }) }

func (f fixture) until(what string, holds func(*store.Tx) bool) {
	f.t.Helper()
	for done, deadline := false, time.Now().Add(time.Minute); !done; time.Sleep(10 * time.Millisecond) {
		if f.do(func(tx *store.Tx) { done = holds(tx) }); time.Now().After(deadline) {
			f.t.Fatalf("timed out waiting until %s", what)
		}
	}
}

func settled(tx *store.Tx) bool { return !tx.Owes(task) }

func TestWakesDuringARunGiveOneMoreRun(t *testing.T) {
	var runs atomic.Int32
	began, release := make(chan bool), make(chan bool)
	f := start(t, func(context.Context, int64) (Next, error) {
		if runs.Add(1) == 1 {
			began <- true
			<-release
		}
		return Next{}, nil
	})
	f.wake()
	<-began
	for range 5 {
		f.wake()
	}
	close(release)
	f.until("nothing is owed", settled)
	if n := runs.Load(); n != 2 {
		t.Errorf("%d runs, want 2", n)
	}
}

func TestCrashIsRecordedRedactedAndRetried(t *testing.T) {
	var mended atomic.Bool
	f := start(t, func(context.Context, int64) (Next, error) {
		if !mended.Load() {
			panic("hush")
		}
		return Next{}, nil
	})
	f.wake()
	f.until("the failure is stored, redacted", func(tx *store.Tx) bool {
		failing := tx.Failing()
		return len(failing) == 1 && failing[0].Task == task && strings.HasSuffix(failing[0].Error, "HUSH")
	})
	mended.Store(true)
	f.until("the retry has succeeded", settled)
}

func TestRetryWaitsAsLongAsItIsTold(t *testing.T) {
	var allowed time.Time
	f := start(t, func(context.Context, int64) (Next, error) {
		if allowed.IsZero() {
			allowed = time.Now().Add(2500 * time.Millisecond)
			return Next{}, Later(errors.New("limited"), allowed)
		}
		if early := time.Until(allowed); early > time.Millisecond {
			t.Errorf("tried again %s too early", early)
		}
		return Next{}, nil
	})
	f.wake()
	f.until("the retry has run", settled)
}

func TestWakeDuringARunAddsNoJob(t *testing.T) {
	began := make(chan bool)
	f := start(t, func(ctx context.Context, _ int64) (Next, error) {
		began <- true
		<-ctx.Done()
		return Next{}, nil
	})
	f.wake()
	<-began
	f.wake()
	var jobs int
	if err := f.store.DB().QueryRow(`SELECT COUNT(*) FROM river_job`).Scan(&jobs); err != nil || jobs != 1 {
		t.Errorf("%d jobs, want 1: %v", jobs, err)
	}
}

func TestAHandlersCommitsWaitForTheDisk(t *testing.T) {
	t.Parallel()
	contexts := make(chan context.Context, 1)
	f := worker(t.Context(), t, t.TempDir(), 2*time.Second, func(ctx context.Context, _ int64) (Next, error) {
		contexts <- context.WithoutCancel(ctx)
		return Next{}, nil
	})
	f.wake()
	const full = 2
	var level int
	err := f.store.Do(<-contexts, func(tx *store.Tx) {
		tx.Run(func(ctx context.Context, t *sql.Tx) error {
			return t.QueryRowContext(ctx, `SELECT synchronous FROM pragma_synchronous`).Scan(&level)
		})
	})
	if err != nil || level != full {
		t.Errorf("synchronous is %d, want %d: %v", level, full, err)
	}
}
