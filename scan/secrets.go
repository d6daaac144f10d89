package scan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan/secrets"
)

const secretsName = "secrets"

// Secrets is the built-in secret scanner. It reads every item.
type Secrets struct{}

// Name is "secrets".
func (Secrets) Name() string { return secretsName }

// Version covers the rules and the engine.
func (Secrets) Version() string { return secrets.Version() }

// Reads is true for every kind of file.
func (Secrets) Reads(Kinds) bool { return true }

func (Secrets) everyCommit() {}

// Scan reads the items on every core. The versions of one path go to one worker,
// the newest first: git stores each as a change to the next, and the search
// skips what it has just seen.
func (Secrets) Scan(ctx context.Context, job Job) ([]Outcome, error) {
	outcomes := make([]Outcome, len(job.Items))
	queue := make([]*Outcome, len(job.Items))
	for i, item := range job.Items {
		outcomes[i].Item, queue[i] = item, &outcomes[i]
	}
	if !job.Snapshot.Whole() {
		slices.Reverse(queue)
		slices.SortStableFunc(queue, func(a, b *Outcome) int {
			return cmp.Or(strings.Compare(path.Base(a.Item.Path), path.Base(b.Item.Path)), strings.Compare(a.Item.Path, b.Item.Path))
		})
	}
	// A worker may start a git process, which a few items do not repay.
	const itemsPerWorker = 4
	cores := min(runtime.GOMAXPROCS(0), len(queue)/itemsPerWorker+1)
	var mu sync.Mutex
	// Shares shrink, so that the workers end together.
	take := func() (share []*Outcome) {
		mu.Lock()
		defer mu.Unlock()
		n := min(len(queue)/(8*cores)+1, len(queue))
		share, queue = queue[:n], queue[n:]
		return share
	}
	var workers sync.WaitGroup
	for range cores {
		workers.Go(func() {
			w := &secretsWorker{Job: job, cursor: job.Snapshot.Cursor()}
			defer w.cursor.Close()
			for share := take(); len(share) > 0; share = take() {
				for run := range slices.Chunk(share, mirror.MaxExpected) {
					w.scanRun(ctx, run)
				}
			}
		})
	}
	workers.Wait()
	return outcomes, ctx.Err()
}

type secretsWorker struct {
	Job
	cursor *mirror.Cursor
	series secrets.Series
}

// scanRun fills in the outcome of each item, from the cache if it can. The key
// is the path, which decides rules and severity, and the content's hash: git's,
// if there is one.
func (w *secretsWorker) scanRun(ctx context.Context, run []*Outcome) {
	unread := make([]mirror.Item, 0, len(run))
	for _, o := range run {
		if cached, hit := w.Cache.Get(o.Item.Path, o.Item.Object); hit {
			cached.Item = o.Item
			*o = cached
		} else {
			unread = append(unread, o.Item)
		}
	}
	w.cursor.Expect(unread)
	for _, o := range run {
		if item := o.Item; !o.Cached {
			err := ctx.Err()
			if err == nil {
				*o, err = w.scanItem(ctx, item)
			}
			if o.Item = item; err != nil {
				o.Bucket, o.Detail = decide.Failed, err.Error()
			}
		}
		w.Done()
	}
}

func (w *secretsWorker) scanItem(ctx context.Context, item mirror.Item) (Outcome, error) {
	digest := item.Object
	content, err := w.cursor.Open(ctx, item)
	if err != nil {
		return Outcome{}, err
	}
	var reader io.Reader = content
	sum := sha256.New()
	file, onDisk := content.ReadCloser.(*os.File)
	if onDisk && w.Cache != nil {
		if digest, err = hashAndRewind(file); err != nil {
			return Outcome{}, errors.Join(err, content.Close())
		}
		if o, hit := w.Cache.Get(item.Path, digest); hit {
			return o, content.Close()
		}
		reader = io.TeeReader(file, sum)
	}
	result := w.series.Scan(ctx, item.Path, reader, content.Size)
	o := Outcome{Bucket: result.Bucket, Detail: result.Detail, Findings: result.Findings}
	if err := content.Close(); err != nil {
		return o, err
	}
	// A file that was written between the two readings is not remembered.
	if !onDisk || digest == string(sum.Sum(nil)) {
		w.Cache.Put(item.Path, digest, o)
	}
	return o, nil
}

var hashBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func hashAndRewind(file io.ReadSeeker) (string, error) {
	buffer := hashBuffers.Get().(*[64 << 10]byte)
	defer hashBuffers.Put(buffer)
	sum := sha256.New()
	// The wrapper hides WriteTo, which would allocate a buffer for each file.
	if _, err := io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer[:]); err != nil {
		return "", err
	}
	_, err := file.Seek(0, io.SeekStart)
	return string(sum.Sum(nil)), err
}
