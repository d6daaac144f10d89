package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

// smallDisk mounts 8 MiB at dir. fill leaves no room on it, until its result is called.
func (w trial) smallDisk(dir string) (fill func() (free func())) {
	if users, _ := os.ReadFile("/proc/self/uid_map"); !strings.HasSuffix(string(users), " 1\n") {
		w.t.Fatal("this mounts a disk, so it runs only in the namespace that make soak-limits gives it")
	}
	w.Must(os.MkdirAll(dir, 0o700))
	w.Must(syscall.Mount("secrev-test", dir, "tmpfs", 0, "size=8m,mode=700"))
	w.t.Cleanup(func() {
		w.Kill()
		w.checkPromises()
		w.Must(syscall.Unmount(dir, syscall.MNT_DETACH))
	})
	ballast := filepath.Join(dir, "ballast")
	return func() func() {
		file, err := os.OpenFile(ballast, os.O_CREATE|os.O_WRONLY, 0o600)
		// With no name it cannot be evicted, and holds its space until it is closed.
		w.Must(errors.Join(err, os.Remove(ballast)))
		top := func() {
			for block := make([]byte, 4096); ; {
				if _, err := file.Write(block); err != nil {
					return
				}
			}
		}
		top()
		// Whatever the App frees is taken too, as by a neighbour that keeps writing.
		stop, stopped := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			for {
				select {
				case <-stop:
					return
				case <-w.t.Context().Done():
					return
				case <-time.After(time.Millisecond):
					top()
				}
			}
		}()
		return func() {
			close(stop)
			<-stopped
			w.Must(file.Close())
		}
	}
}

func (w trial) waitForStatus(phrase string) {
	w.Wait("status to say "+phrase, func() bool {
		out, code := w.Run("status")
		time.Sleep(200 * time.Millisecond)
		return strings.Contains(out, phrase) && code == 3
	})
}

func TestLimitFullDiskForMirrors(t *testing.T) {
	w := newTrial(t, smallCap)
	fill := w.smallDisk(filepath.Join(w.DataDir, "mirrors"))
	w.serve()
	free := fill()
	w.waitGone(w.mirror(w.repo))
	l := w.leak()
	w.push(w.repo, standin.Files{"a.sh": l.line})
	w.waitForStatus("the disk is full")
	w.status("acme/api", decide.Incomplete)
	out, code := w.Run("sweep")
	gittest.Same(t, "the night's exit code", code, 3)
	w.holds(out, "the disk is full")
	w.early("acme/api", "the disk is full")

	free()
	w.alarm("A push to acme/api", l.id)
	w.status("acme/api", decide.Block, "blocking=1 gaps=0")

	t.Log("a fetch that needs more than the reserve gets the room of idle mirrors")
	idle := w.world.repo("acme/idle", standin.Files{"big.bin": noise(9 << 19)})
	w.Send(idle.Created())
	w.silence()
	gittest.Same(t, "the idle mirror is there at first", exists(w.mirror(idle)), true)
	l = w.leak()
	w.push(w.repo, standin.Files{"big.bin": noise(9 << 19), "b.sh": l.line})
	w.alarm(l.id)
	if exists(w.mirror(idle)) {
		t.Errorf("the idle mirror is still there:\n%s", w.Log())
	}
	w.report("secrevd")
}

func TestLimitFullDiskForCaches(t *testing.T) {
	w := newTrial(t, smallCap)
	defer w.smallDisk(filepath.Join(w.DataDir, "cache"))()()
	defer w.smallDisk(filepath.Join(w.Home, ".cache"))()()
	w.serve()
	w.scan("", 0, "PASS", "expected=1 checked=1")
	l := w.leak()
	w.repo.Commit("Oops", standin.Files{"a.sh": l.line})
	for range 2 {
		w.scan("", 1, l.id, "expected=2 checked=2", "cached=0")
	}
	w.holds(w.deliver(), l.id)
	w.status("acme/api", decide.Block, "blocking=1 gaps=0")
}

func TestLimitFullDiskForTheStore(t *testing.T) {
	w := newTrial(t, smallCap)
	fill := w.smallDisk(w.DataDir)
	w.serve()
	ready := func() int {
		reply, err := http.Get(w.URL + "/readyz")
		w.Must(err)
		w.Must(reply.Body.Close())
		return reply.StatusCode
	}
	free := fill()
	w.early("secrev cannot write to its store", "the disk is full")
	gittest.Same(t, "/readyz", ready(), http.StatusServiceUnavailable)
	l := w.leak()
	w.repo.Commit("Oops", standin.Files{"a.sh": l.line})
	gittest.Same(t, "the webhook's answer", w.GitHub.Deliver(w.repo.Push("main")...), http.StatusServiceUnavailable)
	w.waitForStatus("its disk may be full")
	out, code := w.Run("sweep")
	if w.holds(out, "disk is full"); code == 0 {
		t.Error("a sweep passes")
	}

	free()
	w.early("A push to acme/api", l.id)
	w.silence()
	w.status("acme/api", decide.Block, "blocking=1 gaps=0")
	w.Wait(fmt.Sprint("/readyz to give ", http.StatusOK), func() bool { return ready() == http.StatusOK })
	w.report("secrevd")
}
