package scan

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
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

// Scan reads the items on every core. Neighbours mostly go to the same one.
func (Secrets) Scan(ctx context.Context, job Job) ([]Outcome, error) {
	// A worker has scratch space to set up, which a few items do not repay.
	const itemsPerWorker = 4
	cores := min(mirror.Cores, len(job.Items)/itemsPerWorker+1)
	outcomes := make([]Outcome, len(job.Items))
	var mu sync.Mutex
	taken := 0
	// Shares shrink, so that the workers end together.
	next := func() (from, to int) {
		mu.Lock()
		defer mu.Unlock()
		from, taken = taken, min(taken+(len(job.Items)-taken)/(8*cores)+1, len(job.Items))
		return from, taken
	}
	var workers sync.WaitGroup
	for range cores {
		workers.Go(func() {
			w := &secretsWorker{Job: job, cursor: job.Snapshot.Cursor()}
			defer w.cursor.Close()
			for from, to := next(); from < to && ctx.Err() == nil; from, to = next() {
				w.scanShare(ctx, job.Items[from:to], outcomes[from:to])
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

func (w *secretsWorker) scanShare(ctx context.Context, items []mirror.Item, outcomes []Outcome) {
	for i, item := range items {
		mirror.InTurn(ctx, func() {
			o, err := w.scanItem(ctx, item)
			if o.Item = item; err != nil {
				o.Bucket, o.Detail = decide.Failed, err.Error()
			}
			outcomes[i] = o
		})
		w.Done()
	}
}

// scanItem answers from the cache if it can. The key is the path, which decides
// rules and severity, and the content's hash: git's, if there is one.
func (w *secretsWorker) scanItem(ctx context.Context, item mirror.Item) (Outcome, error) {
	if o, hit := w.Cache.Get(item.Path, item.Object); hit {
		return o, nil
	} else if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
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
