// Package disk keeps a data folder within a size, and its disk from filling, by
// removing what can be fetched or worked out again.
package disk

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// DefaultLimit is the size of a data folder, its store apart, unless a setting gives another.
const DefaultLimit = 20e9

// A Keeper looks after one data folder. It names each thing in it by its path from there.
type Keeper struct {
	dir   string
	limit int64
	space func(dir string) (free, total int64)
	wake  chan struct{}

	mu sync.Mutex
	// users counts the jobs that hold each thing, and touched has those let go of since the last Tidy.
	users   map[string]int
	touched map[string]bool
	// cramped is set once a job has run out of space.
	cramped bool

	// These belong to Tidy.
	things   map[string]thing
	listedAt time.Time
}

// New returns the keeper of a folder that no other process works in.
func New(dir string, limit int64) *Keeper {
	return &Keeper{
		dir: dir, limit: cmp.Or(limit, DefaultLimit), space: space, wake: make(chan struct{}, 1),
		users: map[string]int{}, touched: map[string]bool{}, things: map[string]thing{},
	}
}

// Use keeps things, which need not exist yet, from being removed until release.
func (k *Keeper) Use(names ...string) (release func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, name := range names {
		k.users[name]++
	}
	return func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		for _, name := range names {
			// The time on disk carries the order of use over a restart.
			_ = os.Chtimes(k.path(name), time.Time{}, time.Now())
			if k.users[name]--; k.users[name] == 0 {
				delete(k.users, name)
			}
			k.touched[name] = true
		}
		select {
		case k.wake <- struct{}{}:
		default:
		}
	}
}

// Used signals that something was let go of, and may have grown.
func (k *Keeper) Used() <-chan struct{} { return k.wake }

// MakeRoom has the next Tidy free half of what is kept, for a job that needs more than the reserve.
func (k *Keeper) MakeRoom() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.cramped = true
}

func (k *Keeper) path(name string) string { return filepath.Join(k.dir, filepath.FromSlash(name)) }

// Advice is what only the store knows about the things in the folder.
type Advice struct {
	// Unwanted things go whatever room there is, and Awaited ones go last.
	Unwanted, Awaited map[string]bool
	// Irreplaceable, if set, is asked about each thing that would be evicted.
	Irreplaceable func(name string) bool
}

// A Report says what a Tidy did.
type Report struct {
	Removed     int
	Freed, Kept int64
	// Short is set if what may not be removed is past the limit, or leaves the disk low.
	Short bool
}

// Tidy removes what is unwanted, and then the least recently used until the rest
// fits. It measures only what has changed. Call it from one goroutine.
func (k *Keeper) Tidy(ctx context.Context, advice Advice) (r Report, err error) {
	k.mu.Lock()
	touched, cramped := k.touched, k.cramped
	k.touched, k.cramped = map[string]bool{}, false
	k.mu.Unlock()
	for name := range touched {
		k.measure(name)
	}
	if time.Since(k.listedAt) > listEvery {
		k.list(ctx)
	}
	for _, t := range k.things {
		r.Kept += t.size
	}
	remove := func(t thing, spare func(string) bool) {
		gone, failure := k.remove(t, spare)
		if err = errors.Join(err, failure); gone {
			delete(k.things, t.name)
			r.Removed, r.Freed, r.Kept = r.Removed+1, r.Freed+t.size, r.Kept-t.size
		}
	}
	for _, t := range k.things {
		if t.leftover() || advice.Unwanted[t.name] {
			remove(t, nil)
		}
	}
	limit, low := k.limit, k.lowFolders()
	if cramped {
		limit = min(limit, r.Kept/2)
	}
	if r.Kept <= limit && len(low) == 0 {
		return r, err
	}
	for _, t := range k.inOrder(advice.Awaited) {
		if ctx.Err() == nil && (r.Kept > limit || low[t.folder()]) {
			remove(t, advice.Irreplaceable)
			low = k.lowFolders()
		}
	}
	r.Short = r.Kept > k.limit || len(low) > 0
	return r, err
}

// inOrder returns what may be evicted, the first to go first.
func (k *Keeper) inOrder(awaited map[string]bool) []thing {
	things := withoutRecords(slices.Collect(maps.Values(k.things)))
	rank := map[bool]int{true: 1}
	slices.SortFunc(things, func(a, b thing) int {
		return cmp.Or(rank[awaited[a.name]]-rank[awaited[b.name]], a.used.Compare(b.used), cmp.Compare(a.name, b.name))
	})
	return things
}

// remove deletes a thing unless it is in use, or spared.
func (k *Keeper) remove(t thing, spare func(string) bool) (gone bool, err error) {
	unlock, free := k.lockSweep(t)
	if !free {
		return false, nil
	}
	defer unlock()
	if spare != nil && k.idle(t) && spare(t.name) {
		return false, nil
	}
	path := k.path(t.name)
	k.mu.Lock()
	resume := sync.OnceFunc(k.mu.Unlock)
	defer resume()
	// A job that came and went since Tidy began may have changed what spare saw.
	if k.users[t.owner()] > 0 || k.touched[t.owner()] {
		return false, nil
	}
	// Under another name it holds up no job, and a crash leaves no half of a mirror. A full disk can refuse even that.
	if os.Rename(path, path+goneSuffix) == nil {
		path += goneSuffix
		resume()
	}
	err = os.RemoveAll(path)
	return err == nil, err
}

func (k *Keeper) idle(t thing) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.users[t.owner()] == 0
}
