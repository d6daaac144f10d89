package queue

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"secrev/app/store"
	"secrev/internal/pgtest"
)

// worker starts one more process on a store.
func worker(ctx context.Context, t *testing.T, url string, beat time.Duration, handler Handler) fixture {
	s, err := store.Create(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	q, err := New(s, slog.New(slog.DiscardHandler), strings.ToUpper)
	if err != nil {
		t.Fatal(err)
	}
	q.beat = beat
	q.Handle(task.Kind, handler)
	f, ended := fixture{q, t}, make(chan error, 1)
	f.do(func(tx *store.Tx) { q.Join(tx, "") })
	go func() {
		ended <- q.Run(ctx)
	}()
	t.Cleanup(func() {
		if err := errors.Join(<-ended, s.Close()); err != nil {
			t.Error(err)
		}
	})
	return f
}

func TestWorkersNeverRunOneTaskAtOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	var running, owed, seen atomic.Int32
	handler := func(context.Context, int64) (Next, error) {
		if running.Add(1) > 1 {
			t.Error("two runs at once")
		}
		seen.Store(owed.Load())
		time.Sleep(5 * time.Millisecond)
		running.Add(-1)
		return Next{}, nil
	}
	var workers [3]fixture
	for i := range workers {
		workers[i] = worker(t.Context(), t, url, time.Minute, handler)
	}
	for i := range 90 {
		owed.Add(1)
		workers[i%3].wake()
	}
	workers[0].until("nothing is owed", settled)
	if seen.Load() != 90 {
		t.Errorf("the last run began after %d wakes, want all 90", seen.Load())
	}
}

// stuck is a handler that says when it has begun, and ends only with its process.
func stuck(began chan<- bool) Handler {
	return func(ctx context.Context, _ int64) (Next, error) {
		began <- true
		<-ctx.Done()
		return Next{}, nil
	}
}

func done(context.Context, int64) (Next, error) { return Next{}, nil }

func TestSilentWorkerLosesItsTask(t *testing.T) {
	t.Parallel()
	url, began := pgtest.Database(t), make(chan bool, 1)
	silent := worker(t.Context(), t, url, time.Hour, stuck(began))
	silent.wake()
	<-began
	other := worker(t.Context(), t, url, 10*time.Millisecond, done)
	other.until("the other has done the task", settled)
	if err := silent.store.Beat(t.Context(), silent.process); !errors.Is(err, store.ErrRetired) {
		t.Errorf("the silent one's next beat gave %v, want word that it is retired", err)
	}
}

func TestShutdownHandsTheTaskOver(t *testing.T) {
	t.Parallel()
	url, began := pgtest.Database(t), make(chan bool, 1)
	ctx, stop := context.WithCancel(t.Context())
	leaving := worker(ctx, t, url, time.Hour, stuck(began))
	leaving.wake()
	<-began
	other := worker(t.Context(), t, url, time.Hour, done)
	stop()
	other.until("the other has done the task", settled)
}

func TestOutageOfTheDatabaseRunsNothingTwice(t *testing.T) {
	t.Parallel()
	server, began, release := pgtest.Own(t), make(chan bool, 2), make(chan bool)
	f := worker(t.Context(), t, server.URL, 20*time.Millisecond, func(context.Context, int64) (Next, error) {
		began <- true
		<-release
		return Next{}, nil
	})
	// Only the feed gives this a job, so River has finished its start, which a crash would fail.
	f.do(func(tx *store.Tx) { tx.Owe(task, Push, false) })
	<-began
	server.Crash()
	close(release)
	time.Sleep(2 * missedBeats * f.beat) // The outage outlasts a worker's patience with a silent one.
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	if err := f.store.Insist(t.Context(), func(*store.Tx) {}); err != nil {
		t.Fatal(err)
	}
	f.until("the run's end is recorded", settled)
	if len(began) > 0 {
		t.Error("the task ran again")
	}
}

func TestRetiredWorkersJobIsRefusedByTheStore(t *testing.T) {
	t.Parallel()
	running := make(chan context.Context, 1)
	f := worker(t.Context(), t, pgtest.Database(t), time.Hour, func(ctx context.Context, _ int64) (Next, error) {
		running <- ctx
		<-ctx.Done()
		return Next{}, nil
	})
	f.wake()
	job, nothing := <-running, func(*store.Tx) {}
	if err := errors.Join(f.store.Do(job, nothing), f.store.Read(job, nothing)); err != nil {
		t.Fatal(err)
	}
	f.do(func(tx *store.Tx) { tx.Retire(f.process) })
	if write, read := f.store.Do(job, nothing), f.store.Read(job, nothing); !errors.Is(write, store.ErrRetired) || !errors.Is(read, store.ErrRetired) {
		t.Errorf("a write gave %v and a read %v, want both refused", write, read)
	}
	if err := f.store.Insist(job, nothing); err != nil {
		t.Errorf("the record of a sent alarm would be lost: %v", err)
	}
}

func TestWorkerBeatsUntilItsLastJobEnds(t *testing.T) {
	t.Parallel()
	began, release := make(chan bool, 1), make(chan bool)
	defer close(release)
	ctx, stop := context.WithCancel(t.Context())
	f := worker(ctx, t, pgtest.Database(t), 10*time.Millisecond, func(context.Context, int64) (Next, error) {
		began <- true
		<-release
		return Next{}, nil
	})
	f.wake()
	<-began
	stop()
	var atStop int64
	f.do(func(tx *store.Tx) { atStop = tx.Enrolled()[0].Beats })
	f.until("it has beaten again", func(tx *store.Tx) bool { return tx.Enrolled()[0].Beats > atStop+2 })
}

func TestWorkerThatHasJustDiedIsNotLiving(t *testing.T) {
	t.Parallel()
	f := worker(t.Context(), t, pgtest.Database(t), time.Hour, done)
	asker := &Queue{store: f.store, beat: time.Millisecond}
	if p, found, err := asker.Living(t.Context(), func(store.Process) bool { return true }); found || err != nil {
		t.Errorf("got %v and %v, want nobody", p, err)
	}
}
