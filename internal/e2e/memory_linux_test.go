package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// capMemory samples secrev and secrevd, with all their descendants, until the test
// ends. If together they hold more than limit it kills them, and the test fails.
// The result logs the peak since its last call.
func capMemory(t *testing.T, limit int64) (report func(what string)) {
	var peak atomic.Int64
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for ; t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			pids, held := ours()
			if peak.Store(max(peak.Load(), held)); held > limit {
				t.Errorf("%d MiB is past the cap of %d MiB", held>>20, limit>>20)
				for _, pid := range pids {
					_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended.
				}
			}
		}
	}()
	t.Cleanup(func() { <-ended })
	began := time.Now()
	return func(what string) {
		t.Logf("%s: peak %d MiB of %d, %s", what, peak.Swap(0)>>20, limit>>20, time.Since(began).Round(100*time.Millisecond))
		began = time.Now()
	}
}

// ours returns the programs under test that this process started, their descendants,
// and the memory that they hold. Mapped files do not count: the system can drop those.
func ours() (pids []int, held int64) {
	children := map[int][]int{}
	files, _ := filepath.Glob("/proc/[0-9]*/stat") // The pattern is sound.
	for _, file := range files {
		data, _ := os.ReadFile(file) // It may have ended.
		head, tail, _ := strings.Cut(string(data), ") ")
		id, name, _ := strings.Cut(head, " (")
		var state string
		var parent int
		if _, err := fmt.Sscan(tail, &state, &parent); err != nil {
			continue
		}
		pid, _ := strconv.Atoi(id)
		if children[parent] = append(children[parent], pid); parent == os.Getpid() && strings.HasPrefix(name, "secrev") {
			pids = append(pids, pid)
		}
	}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
		// Between fork and exec, a child shows its parent's memory as its own.
		if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pids[i])); strings.HasPrefix(string(name), "secrev") && !slices.Contains(children[os.Getpid()], pids[i]) {
			continue
		}
		data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pids[i]))
		var size, resident, mapped int64
		if _, err := fmt.Sscan(string(data), &size, &resident, &mapped); err == nil {
			held += (resident - mapped) * int64(os.Getpagesize())
		}
	}
	return pids, held
}
