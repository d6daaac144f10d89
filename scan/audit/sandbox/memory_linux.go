package sandbox

import (
	"context"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const memoryInterval = 50 * time.Millisecond

// watchMemory measures what is in use, since a limit on address space breaks the
// runtimes of Go, Java and Node, and an ordinary user has no cgroup to give.
func watchMemory(ctx context.Context, inside *os.Root, limit int64, stop func(error)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(memoryInterval):
			if processMemory(inside.FS())+fileMemory(inside, scratch)+fileMemory(inside, shm) > limit {
				stop(errMemory)
				return
			}
		}
	}
}

// processMemory sums what the processes hold, but for the files that they map.
func processMemory(root fs.FS) (total int64) {
	processes, _ := fs.ReadDir(root, "proc")
	for _, process := range processes {
		if process.Name()[0] > '9' {
			continue
		}
		// Any thread speaks for all, but the first may have ended before the others.
		folder := "proc/" + process.Name() + "/task"
		threads, _ := fs.ReadDir(root, folder)
		for _, thread := range threads {
			status, _ := fs.ReadFile(root, folder+"/"+thread.Name()+"/status")
			if size := held(string(status)); size > 0 {
				total += size
				break
			}
		}
	}
	return total
}

func held(status string) (size int64) {
	for line := range strings.Lines(status) {
		switch key, value, _ := strings.Cut(line, ":"); key {
		case "RssAnon", "RssShmem", "VmSwap", "VmPTE":
			kib, _ := strconv.ParseInt(strings.Trim(value, " \tkB\n"), 10, 64)
			size += kib << 10
		}
	}
	return size
}

// fileMemory is about what the kernel spends on the files in a folder's file
// system, whose size bounds their content and not their number.
func fileMemory(inside *os.Root, folder string) int64 {
	const perFile = 1 << 10
	dir, err := inside.OpenFile(folder[1:], unix.O_PATH, 0)
	if err != nil {
		return 0
	}
	defer closeAll(dir)
	var stat unix.Statfs_t
	if unix.Fstatfs(int(dir.Fd()), &stat) != nil {
		return 0
	}
	return int64(stat.Files-stat.Ffree) * perFile
}
