package disk

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A thing is a file or folder that is kept or removed whole.
type thing struct {
	name           string
	size           int64
	used, measured time.Time
}

// patterns match all that may be removed. So the store, the App's credentials and
// the records of audits never are, and a sweep by hand keeps its suppressions.
var patterns = []string{
	"mirrors/*", "cache/*", "reports/????-??-??*", copies + "*",
	"by-hand/*/mirrors*", "by-hand/*/cache*", "by-hand/*/reports/????-??-??*",
}

const (
	copies     = "secrev.db.before-"
	newSuffix  = ".new"
	goneSuffix = ".gone"

	// listEvery is how often the folder is listed, for what other processes put there.
	listEvery = 5 * time.Minute
	// reportsStay is how long a night's report is safe from eviction.
	reportsStay = 30 * 24 * time.Hour
)

// leftover reports whether only a job that was cut short leaves such a thing behind.
func (t thing) leftover() bool {
	return strings.HasSuffix(t.name, newSuffix) || strings.HasSuffix(t.name, goneSuffix) ||
		strings.HasSuffix(t.name, ".partial") && time.Since(t.used) > time.Hour
}

// owner is the name under which a job holds the thing.
func (t thing) owner() string { return strings.TrimSuffix(t.name, newSuffix) }

// folder is the one of folders that holds the thing.
func (t thing) folder() string {
	if first, _, _ := strings.Cut(t.name, "/"); slices.Contains(folders, first) {
		return first
	}
	return "."
}

// withoutRecords leaves out the recent reports, and the copy of the store that undoes the last upgrade.
func withoutRecords(things []thing) []thing {
	var lastCopy thing
	for _, t := range things {
		if strings.HasPrefix(t.name, copies) && path.Ext(t.name) != ".partial" && t.used.After(lastCopy.used) {
			lastCopy = t
		}
	}
	return slices.DeleteFunc(things, func(t thing) bool {
		return t.name == lastCopy.name || path.Base(path.Dir(t.name)) == "reports" && time.Since(t.used) < reportsStay
	})
}

// list finds what has come, gone or changed without a Use.
func (k *Keeper) list(ctx context.Context) {
	found := map[string]bool{}
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(k.dir), pattern) // It fails only for a bad pattern.
		for _, name := range names {
			found[name] = true
			info, err := os.Lstat(k.path(name))
			// Other processes write deep inside these, which leaves the time at their top as it was.
			foreign := strings.HasPrefix(name, "by-hand/") || strings.HasPrefix(name, "cache/path-")
			if t := k.things[name]; ctx.Err() == nil && (err != nil || info.ModTime().After(t.used) || foreign && time.Since(t.measured) > time.Hour) {
				k.measure(name)
			}
		}
	}
	maps.DeleteFunc(k.things, func(name string, _ thing) bool { return !found[name] })
	k.listedAt = time.Now()
}

// measure walks a thing. Each file counts in whole blocks, since most are tiny.
func (k *Keeper) measure(name string) {
	const block = 4096
	t := thing{name: name, measured: time.Now()}
	_ = filepath.WalkDir(k.path(name), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // A job may be changing it, and it is measured again after that.
		}
		if info, err := entry.Info(); err == nil {
			if t.size += max(info.Size()+block-1, block) / block * block; info.ModTime().After(t.used) {
				t.used = info.ModTime()
			}
		}
		return nil
	})
	if k.things[name] = t; t.size == 0 {
		delete(k.things, name)
	}
}

// lockSweep keeps a sweep by hand from starting in the folder that holds a thing, unless one is running there.
func (k *Keeper) lockSweep(t thing) (unlock func(), free bool) {
	parts := strings.Split(t.name, "/")
	if parts[0] != "by-hand" {
		return func() {}, true
	}
	lock := flock.New(k.path(path.Join(parts[0], parts[1], LockFile)))
	free, _ = lock.TryLock() // What cannot be locked is left alone.
	return func() { _ = lock.Close() }, free
}

// LockFile is held by the process that works in a data folder.
const LockFile = "serve.lock"
