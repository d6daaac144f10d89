package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

// A work is one call of Scan.
type work struct {
	*tool
	job  scan.Job
	load func(mirror.Item) *file

	mu       sync.Mutex
	outcomes []scan.Outcome
	// failure is the first that befell a whole batch, and failures counts those
	// since the last batch that went well.
	failure  error
	failures int
}

// Scan takes what it can from the cache, and runs the program on the rest, in
// batches. The files of a failed batch have no outcome, and so share one gap.
func (t *tool) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	units, err := t.unitsOf(ctx, job)
	if err != nil {
		return nil, err
	}
	w := &work{tool: t, job: job, load: func(item mirror.Item) *file {
		return load(ctx, job.Tree, item, job.Kinds[item.Path]|scan.Classify(item), t.limit)
	}}
	if t.loader != nil {
		w.load = t.loader(ctx, job.Tree)
	}
	// A middling job is spread over the cores, in parts that repay a program's start.
	largest := min(max(len(job.Items)/cap(slots)+1, t.batch/4), t.batch)
	most := largest
	if _, hurried := ctx.Deadline(); hurried {
		most = max(t.batch/8, 1) // What is finished when time runs out is kept.
	}
	var running errgroup.Group
	running.SetLimit(cap(slots))
	var pending [][]*file
	count, size := 0, 0
	for i, u := range units {
		if ctx.Err() != nil || w.hopeless() {
			break
		}
		if files := w.open(u); files != nil {
			pending, count = append(pending, files), count+len(files)
			for _, f := range files {
				size += len(f.text)
			}
		}
		if full := pending; full != nil && (count >= most || int64(size) >= t.limit || i == len(units)-1) {
			running.Go(func() error { w.examine(ctx, full); return nil })
			pending, count, size, most = nil, 0, 0, min(most+most/2+1, largest)
		}
	}
	_ = running.Wait() // None fails.
	decide.Sort(w.outcomes, func(a, b scan.Outcome) int { return cmp.Compare(a.Item.Path, b.Item.Path) })
	return w.outcomes, cmp.Or(ctx.Err(), w.failure)
}

func (t *tool) unitsOf(ctx context.Context, job scan.Job) ([]unit, error) {
	if t.units != nil {
		return t.units(ctx, job)
	}
	units := make([]unit, len(job.Items))
	for i := range units {
		units[i].items = job.Items[i : i+1]
	}
	return units, nil
}

// open returns the files of a unit to copy, or nil if the cache or their own
// content has settled all of its items.
func (w *work) open(u unit) []*file {
	members := slices.Concat(u.items, u.context)
	files := make([]*file, len(members))
	read := func(i int) *file {
		if files[i] == nil {
			files[i] = w.load(members[i])
		}
		return files[i]
	}
	digests := make([]string, len(members))
	for i, item := range members {
		if digests[i] = item.Path + "\x00" + item.Object; item.Object == "" || w.loader != nil {
			f := read(i)
			digests[i] += fmt.Sprintf("%x %s %s", sha256.Sum256(f.text), f.bucket, f.digest)
		}
	}
	slices.Sort(digests)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", digests))
	key := func(item mirror.Item) string { return fmt.Sprintf("%x %d", digest, w.job.Kinds[item.Path]) }

	wanted := make([]bool, len(members))
	for i, item := range u.items {
		o, hit := w.job.Cache.Get(item.Path, key(item))
		if wanted[i] = !hit; hit {
			o.Item = item
			w.add(o)
		}
	}
	if !slices.Contains(wanted, true) {
		return nil
	}
	for i, item := range members {
		f := read(i)
		if f.context, f.key = !wanted[i], key(item); w.prepare != nil && f.bucket != decide.Failed {
			w.prepare(f)
		}
	}
	return w.settle(files, files[len(u.items):])
}

// settle records the files that have a bucket already, and returns the others
// if any of them needs the program.
func (w *work) settle(files, context []*file) (rest []*file) {
	lost := slices.IndexFunc(context, func(f *file) bool { return f.bucket.IsGap() })
	for _, f := range files {
		if lost >= 0 && !f.context {
			f.mark(context[lost].bucket, "it needs "+context[lost].item.Path+": "+context[lost].detail)
		}
		if f.bucket == "" {
			rest = append(rest, f)
		} else if !f.context {
			w.record(f, true)
		}
	}
	if !slices.ContainsFunc(rest, func(f *file) bool { return !f.context }) {
		return nil
	}
	return rest
}

// examine runs a batch. If that fails and only one half fails again, it follows
// that half down to the unit at fault, so that one file does not cost the rest.
func (w *work) examine(ctx context.Context, units [][]*file) {
	began := time.Now()
	err := w.attempt(ctx, units)
	narrowed := false
	for err != nil && len(units) > 1 && ctx.Err() == nil && time.Since(began) < 3*w.settings.timeout {
		first, second := units[:len(units)/2], units[len(units)/2:]
		errFirst, errSecond := w.attempt(ctx, first), w.attempt(ctx, second)
		if errFirst != nil && errSecond != nil {
			break
		}
		if units, err, narrowed = first, errFirst, true; err == nil {
			units, err = second, errSecond
		}
	}
	if err != nil && narrowed {
		for _, f := range slices.Concat(units...) {
			if f.mark(decide.Failed, err.Error()); !f.context {
				w.record(f, false)
			}
		}
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure, w.failures = cmp.Or(w.failure, err), w.failures+1; err == nil {
		w.failures = 0
	}
}

// hopeless reports whether so many batches have failed in a row that the program must be broken.
func (w *work) hopeless() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failures >= 3
}

// attempt runs the program once, and records what it said unless it failed.
func (w *work) attempt(ctx context.Context, units [][]*file) error {
	return w.inWorkspace(ctx, units, func(b *batch) error {
		if err := w.run(ctx, b); err != nil {
			return err
		}
		for _, f := range b.files {
			if f.bucket == "" && len(f.findings) > 0 {
				f.mark(decide.Failed, w.name+" reported on it, and did not say that it had read it")
			}
			if f.detail = b.clean(f.detail); f.bucket != "" && !f.context {
				// A report with a stray in it is not to be trusted a second time.
				w.record(f, len(b.strays) == 0)
			}
		}
		for name := range b.strays {
			w.add(scan.Outcome{Item: mirror.Item{Path: b.clean(name), Object: "unknown"}, Bucket: decide.Failed})
		}
		return nil
	})
}

func (w *work) record(f *file, remember bool) {
	for i := range f.findings {
		finding := &f.findings[i]
		finding.Scanners, finding.Evidence = []string{w.name}, decide.Oracle
	}
	o := scan.Outcome{Item: f.item, Bucket: f.bucket, Detail: scan.Redact(f.detail), Findings: f.findings, Within: f.within}
	if remember && !f.unsteady {
		w.job.Cache.Put(f.item.Path, f.key, o)
	}
	w.add(o)
}

func (w *work) add(o scan.Outcome) {
	w.mu.Lock()
	w.outcomes = append(w.outcomes, o)
	w.mu.Unlock()
	w.job.Done()
}
