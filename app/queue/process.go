package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"time"

	"secrev/app/store"
)

// Join enrols this process as a worker, as a part of tx, and reports whether no other
// has shown life lately. Then all that is owed is due, as after any restart. setup sums up
// what all workers should have in common.
func (q *Queue) Join(tx *store.Tx, setup string) (alone bool) {
	// Only one process at a time works on an embedded store. Elsewhere, only missed beats retire one.
	if !q.store.Shared() {
		for _, p := range tx.Enrolled() {
			tx.Retire(p.ID)
		}
	}
	if alone = len(tx.Processes()) == 0; alone {
		tx.OweAll()
	}
	host, _ := os.Hostname() // It is only a label.
	q.process = rand.Text()
	tx.Enrol(store.Process{ID: q.process, Host: host, Setup: setup})
	return alone
}

// missedBeats is how many of its own beats a worker gives another to show life.
const missedBeats = 10

// Living returns a worker on a shared store that match accepts, once it has been seen
// to beat. It takes as long as keepAlive does to tell that those it finds have just died.
func (q *Queue) Living(ctx context.Context, match func(store.Process) bool) (_ store.Process, found bool, err error) {
	first := map[string]int64{}
	for i := 0; q.store.Shared() && i < missedBeats; i++ {
		var workers []store.Process
		err = q.store.Read(ctx, func(tx *store.Tx) { workers = tx.Processes() })
		if workers = slices.DeleteFunc(workers, func(p store.Process) bool { return !match(p) }); err != nil || len(workers) == 0 {
			break
		}
		for _, p := range workers {
			if beats, seen := first[p.ID]; seen && beats != p.Beats {
				return p, true, nil
			}
			first[p.ID] = p.Beats
		}
		time.Sleep(q.beat)
	}
	return store.Process{}, false, err
}

// keepAlive shows that this process lives, and retires those that do not. It counts
// beats, and reads no clock: so neither another machine's time nor an outage of the
// database, in which nobody can beat, has a living worker taken for dead.
func (q *Queue) keepAlive(ctx context.Context) error {
	type pulse struct {
		id    string
		beats int64
	}
	missed := map[pulse]int{}
	for tick := time.Tick(q.beat); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return nil
		}
		var workers []store.Process
		err := q.store.Beat(ctx, q.process)
		if errors.Is(err, store.ErrRetired) {
			return err
		} else if err == nil {
			err = q.store.Read(ctx, func(tx *store.Tx) { workers = tx.Enrolled() })
		}
		before := missed
		missed = map[pulse]int{}
		for i := 0; err == nil && i < len(workers); i++ {
			p := pulse{workers[i].ID, workers[i].Beats}
			if missed[p] = before[p] + 1; missed[p] == missedBeats {
				q.log.Warn("a worker shows no life, so its work goes to the others", "host", workers[i].Host)
				// The turn to write may be long in coming, and this one must go on beating.
				go q.store.Insist(ctx, func(tx *store.Tx) { tx.Retire(p.id) }) //nolint:errcheck // It fails only at a shutdown.
			}
		}
	}
}

// Leave hands back this process's tasks, so that nobody has to wait for its beats to stop.
// Run ends with it; one that has joined and will not run must call it.
func (q *Queue) Leave() {
	if q.process == "" || q.left.Swap(true) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if err := q.store.Do(ctx, func(tx *store.Tx) { tx.Retire(q.process) }); err != nil {
		q.log.Warn("cannot hand back the work that was under way; it is taken up later", "error", err)
	}
}
