package watch

import (
	"context"
	"fmt"
	"time"

	"secrev/app/alarm"
	"secrev/app/queue"
	"secrev/app/store"
)

// KeepStore tries a write every few seconds, until ctx ends. A store that takes
// none can record no failure and hold no alarm, so this one goes straight to Slack.
// A sweep then ends with the error, since nothing else would end it.
func (w *Watcher) KeepStore(ctx context.Context) error {
	// A fetch that fills the disk and gives up has freed it again within fullPatience.
	const every, fullPatience = 2 * time.Second, 10 * time.Second
	var since, failedAt time.Time
	var told bool
	for tick := time.Tick(every); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return nil
		}
		full, err := w.disk.Blame(w.probe(ctx, !since.IsZero()))
		if ctx.Err() != nil {
			return nil //nolint:nilerr // A shutdown is no failure.
		}
		if err == nil {
			w.unwritable.Store(nil)
			// A disk that is all but full takes a write now and then, and is still the same outage.
			since, told = time.Time{}, told && time.Since(failedAt) < w.Patience
			continue
		}
		err = fmt.Errorf("the store cannot be written: %w", err)
		if failedAt = time.Now(); since.IsZero() {
			since = failedAt
		}
		w.unwritable.Store(&err)
		if lasted := time.Since(since); told || lasted < w.Patience && (!full || lasted < fullPatience) {
			continue
		}
		told = w.Courier.SendNow(ctx, alarm.StoreDown(w.Night.Redact(err.Error()), since)) == nil
		if w.Night.Alone {
			return err
		}
	}
}

// probe writes to the store. After a failure it also asks for the deliveries that were refused meanwhile.
func (w *Watcher) probe(ctx context.Context, failed bool) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return w.Store.Do(ctx, func(tx *store.Tx) {
		if tx.SetMoment("written"); failed {
			tx.Owe(store.Task{Kind: kindDeliveries}, queue.Service, false)
			tx.Owe(store.Task{Kind: kindRefs}, queue.Service, false)
		}
	})
}

// Unwritable returns why the store refused the last try at a write, or nil.
func (w *Watcher) Unwritable() error {
	if err := w.unwritable.Load(); err != nil {
		return *err
	}
	return nil
}
