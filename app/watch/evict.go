package watch

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"secrev/app/disk"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/mirror"
)

func mirrorName(repo int64) string { return path.Join("mirrors", folder(repo)+".git") }
func cacheName(repo int64) string  { return path.Join("cache", folder(repo)) }

// using keeps a repository's mirror and cache on this machine while a job runs.
func (w *Watcher) using(run queue.Handler) queue.Handler {
	return func(ctx context.Context, repo int64) (next queue.Next, err error) {
		err = w.use(repo, func() (err error) {
			next, err = run(ctx, repo)
			return err
		})
		return next, err
	}
}

func (w *Watcher) use(repo int64, body func() error) error {
	defer w.disk.Use(mirrorName(repo), cacheName(repo))()
	full, err := w.disk.Blame(body())
	if full {
		w.disk.MakeRoom()
	}
	return err
}

// KeepDisk bounds this machine's data folder until ctx ends. It is no task of
// the queue, since every worker has a folder of its own.
func (w *Watcher) KeepDisk(ctx context.Context) {
	var advice disk.Advice
	var advised, warned time.Time
	for tick := time.Tick(time.Second); ; {
		// A sweep may end before the first tick, so the last round comes after the end.
		last, lasting := ctx.Err() != nil, ctx
		if last && !w.Night.Alone {
			return
		} else if last {
			lasting = context.WithoutCancel(ctx)
		}
		if last || time.Since(advised) > 3*time.Second {
			advice, advised = w.advice(lasting), time.Now()
		}
		if report := w.tidy(lasting, advice); report.Short && time.Since(warned) > time.Hour {
			w.Log.Warn("the data folder is past SECREV_DISK_LIMIT, or its disk is low, and the rest is in use or must be kept", "kept", size(report.Kept))
			warned = time.Now()
		}
		if last {
			return
		}
		select {
		case <-tick:
		case <-w.disk.Used():
			time.Sleep(50 * time.Millisecond) // Jobs that end together share a round.
		case <-ctx.Done():
		}
	}
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

func (w *Watcher) tidy(ctx context.Context, advice disk.Advice) disk.Report {
	report, err := w.disk.Tidy(ctx, advice)
	if err != nil {
		w.Log.Warn("cannot remove from the data folder", "error", err)
	}
	if report.Removed > 0 {
		w.Log.Info("freed disk space", "removed", report.Removed, "freed", size(report.Freed), "kept", size(report.Kept))
	}
	return report
}

// advice tells the keeper what the store knows. Without the store, it only spares more.
func (w *Watcher) advice(ctx context.Context) disk.Advice {
	advice := disk.Advice{Unwanted: map[string]bool{}, Awaited: map[string]bool{}}
	var unread, behind []int64
	_ = w.Store.Read(ctx, func(tx *store.Tx) { unread, behind = tx.Unread(), tx.Awaiting() })
	for _, repo := range unread {
		advice.Unwanted[mirrorName(repo)], advice.Unwanted[cacheName(repo)] = true, true
	}
	for _, repo := range behind {
		advice.Awaited[mirrorName(repo)], advice.Awaited[cacheName(repo)] = true, true
	}
	advice.Irreplaceable = func(name string) bool { return w.holdsUnscanned(ctx, name) }
	return advice
}

// holdsUnscanned reports whether a mirror has pinned commits that are still to be read,
// and may be their last copy. Pins outlast that if another machine finished the job.
func (w *Watcher) holdsUnscanned(ctx context.Context, name string) bool {
	if path.Dir(name) != "mirrors" || !mirror.New(filepath.Join(w.DataDir, name)).HasPins(ctx) {
		return false
	}
	var behind bool
	err := w.Store.Read(ctx, func(tx *store.Tx) {
		for _, repo := range tx.Awaiting() {
			behind = behind || mirrorName(repo) == name
		}
	})
	return behind || err != nil
}

// dormant reports whether a repository has no mirror here and needs none, and if so
// records that it is current. Else each poll would fetch again all that was evicted.
func (w *Watcher) dormant(ctx context.Context, v *visit, began time.Time) (dormant bool) {
	if _, err := os.Stat(filepath.Join(w.DataDir, mirrorName(v.repo.ID))); err == nil {
		return false
	}
	if v.listed == nil {
		listing, err := v.remote.List(ctx)
		if err != nil {
			return false // The fetch will say why.
		}
		v.listed = safeRefs(listing.Refs)
	}
	rules := w.tracks.rules()
	err := w.Store.Do(ctx, func(tx *store.Tx) {
		mark := tx.Mark(w.tracks.history.key(v.repo.ID))
		if dormant = w.atRest(tx, v.repo, mark, v.listed, rules); dormant {
			tx.SetChecked(v.repo.ID, began)
		}
	})
	return dormant && err == nil
}
