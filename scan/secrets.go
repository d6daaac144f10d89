package scan

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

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

// Scan reads the items on every core.
func (Secrets) Scan(ctx context.Context, job Job) ([]Outcome, error) {
	// A worker may start a git process, which a few items do not repay.
	const itemsPerWorker = 4
	outcomes := make([]Outcome, len(job.Items))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(job.Items)/itemsPerWorker+1) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(job.Items) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				o, err := scanItem(ctx, job, job.Items[i])
				if err != nil {
					o.Bucket, o.Detail = decide.Failed, err.Error()
				}
				o.Item = job.Items[i]
				outcomes[i] = o
				job.Done()
			}
		})
	}
	workers.Wait()
	return outcomes, ctx.Err()
}

// scanItem answers from the cache if it can. The key is the path, which
// decides rules and severity, and the content's hash: git's, if there is one.
func scanItem(ctx context.Context, job Job, item mirror.Item) (Outcome, error) {
	digest := item.Object
	if o, hit := job.Cache.Get(item.Path, digest); hit {
		return o, nil
	}
	content, err := job.Snapshot.Open(ctx, item)
	if err != nil {
		return Outcome{}, err
	}
	var reader io.Reader = content
	sum := sha256.New()
	file, onDisk := content.ReadCloser.(*os.File)
	if onDisk && job.Cache != nil {
		if digest, err = hashAndRewind(file); err != nil {
			return Outcome{}, errors.Join(err, content.Close())
		}
		if o, hit := job.Cache.Get(item.Path, digest); hit {
			return o, content.Close()
		}
		reader = io.TeeReader(file, sum)
	}
	result := secrets.Scan(ctx, item.Path, reader, content.Size)
	o := Outcome{Bucket: result.Bucket, Detail: result.Detail, Findings: result.Findings}
	if err := content.Close(); err != nil {
		return o, err
	}
	// A file that was written between the two readings is not remembered.
	if !onDisk || digest == string(sum.Sum(nil)) {
		job.Cache.Put(item.Path, digest, o)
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
