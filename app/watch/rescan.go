package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
)

// ErrNotScanned is what Rescan wraps for a repository that nothing would read.
var ErrNotScanned = errors.New("the repository is not scanned")

// Rescan has a repository fetched, and its history and default branch read again
// with no earlier result trusted. It only records that, so any process can call
// it. The repository is INCOMPLETE until it is done, and what is new goes into a
// digest that names by. Models are not asked again.
func (w *Watcher) Rescan(ctx context.Context, repo int64, by string) error {
	var refused error
	err := w.Store.Do(ctx, func(tx *store.Tx) {
		stored, known := tx.Repo(repo)
		mark := tx.Mark(w.tracks.history.key(repo))
		switch {
		case !known:
			refused = fmt.Errorf("%w: it is not known", ErrNotScanned)
		case stored.State != store.Active:
			refused = fmt.Errorf("%w: it is %s", ErrNotScanned, stored.State)
		case mark.Policy.Skip:
			refused = fmt.Errorf("%w: its default branch has %s", ErrNotScanned, decide.SkipMarker)
		}
		if refused != nil {
			return
		}
		w.Queue.Wake(tx, store.Task{Kind: kindSync, Subject: repo}, queue.Bulk)
		for _, t := range w.tracks.in(stored) {
			key, kind, behind := t.key(repo), kindBacklog, tips(mark.Refs)
			if t.name == tipsName {
				kind, behind = kindSurvey, nil
			}
			if m := tx.Mark(key); m.Version == 0 || t.name == tipsName && m.Rules == "" {
				continue // Its first scan is still to come.
			}
			w.owe(tx, key, kind, "a rescan by "+cmp.Or(scan.Redact(by), store.Itself), behind)
			b := tx.Backlog(key)
			b.Afresh = tx.Now
			tx.PutBacklog(key, b)
		}
	})
	return cmp.Or(err, refused)
}

// dropCache removes this machine's results for a track, once for each request, so
// that a job that is tried again keeps what it has read since.
func (w *Watcher) dropCache(t track, repo int64, asked time.Time) error {
	if asked.IsZero() {
		return nil
	}
	dir := w.gate(t, repo).CacheDir
	note, request := filepath.Join(dir, t.name+".dropped"), strconv.FormatInt(asked.UnixNano(), 10)
	if last, _ := os.ReadFile(note); string(last) == request {
		return nil
	}
	err := os.MkdirAll(dir, 0o700)
	for _, name := range scan.Names(t.scanners) {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
	}
	if err != nil {
		return err
	}
	return os.WriteFile(note, []byte(request), 0o600)
}
