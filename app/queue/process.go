package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"time"

	"secrev/app/store"
)

// Join enrols this process as a worker, as a part of tx, and reports whether it is
// the only one. Then all that is owed is due, as after any restart. setup sums up
// what all workers should have in common.
func (q *Queue) Join(tx *store.Tx, setup string) (alone bool) {
	// Only one process at a time works on an embedded store.
	others := tx.Enrolled()
	if alone = !q.store.Shared() || len(others) == 0; alone {
		for _, p := range others {
			tx.Retire(p.ID)
		}
		tx.OweAll()
	}
	host, _ := os.Hostname() // It is only a label.
	q.process = rand.Text()
	tx.Enrol(store.Process{ID: q.process, Host: host, Setup: setup})
	return alone
}

// missedBeats is how many of its own beats a worker gives another to show life.
const missedBeats = 10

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

// leave hands back this process's tasks, so that nobody has to wait for its beats to stop.
func (q *Queue) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := q.store.Do(ctx, func(tx *store.Tx) { tx.Retire(q.process) }); err != nil {
		q.log.Warn("cannot hand back the work that was under way; it is taken up later", "error", err)
	}
}
