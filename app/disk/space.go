package disk

import (
	"fmt"
	"slices"
	"strings"
)

// folders may each be a disk of their own.
var folders = []string{".", "mirrors", "cache"}

// lowFolders returns those whose disk has less free than its reserve: a tenth of it, and at most 1 GB.
func (k *Keeper) lowFolders() map[string]bool {
	low := map[string]bool{}
	for _, folder := range folders {
		if free, total := k.space(k.path(folder)); free < min(total/10, 1e9) {
			low[folder] = true
		}
	}
	return low
}

// isFull reports whether the disk that holds dir has next to no room.
func isFull(dir string) bool {
	free, total := space(dir)
	return total > 0 && free < 64<<10
}

// noSpace is how the system, git and the two databases say it.
var noSpace = []string{"no space left on device", "disk quota exceeded", "out of diskspace", "disk is full"}

// Blame reports whether a failure was for want of space, and if so has the error
// begin with that. git and SQLite often say only that they could not write.
func (k *Keeper) Blame(err error) (full bool, named error) {
	if err == nil {
		return false, nil
	}
	said := strings.ToLower(err.Error())
	if slices.ContainsFunc(noSpace, func(phrase string) bool { return strings.Contains(said, phrase) }) || isFull(k.dir) || isFull(k.path("mirrors")) {
		return true, fmt.Errorf("the disk is full: %w", err)
	}
	return false, err
}
