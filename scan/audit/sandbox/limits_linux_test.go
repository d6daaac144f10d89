package sandbox_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"secrev/internal/gittest"
	"secrev/scan/audit/sandbox"
)

func TestLimitOnTime(t *testing.T) {
	t.Parallel()
	// The shorter ones end a sandbox that is still being made.
	for _, limit := range []time.Duration{1, 5, 20, 300} {
		r := run(t, limited(t, sandbox.Limits{Time: limit * time.Millisecond}), "sleep 300")
		gittest.Same(t, "run", []any{r.Exit, r.TimedOut, r.Stopped}, []any{137, true, "it passed the limit on time"})
	}
}

func TestLimitOnMemory(t *testing.T) {
	t.Parallel()
	box := limited(t, sandbox.Limits{Memory: 24 << 20, Time: 2 * time.Minute})
	// Each dd holds its block while it waits for a reader.
	const hold = "for i in $(seq %d); do setsid dd if=/dev/zero bs=10M count=1 2>/dev/null | sleep %s & done; wait"
	gittest.Same(t, "one process", run(t, box, fmt.Sprintf(hold, 1, "0.2")).Stopped, "")
	gittest.Same(t, "four together", run(t, box, fmt.Sprintf(hold, 4, "100")).Stopped, "it passed the limit on memory")
	gittest.Same(t, "empty files", run(t, box, "seq 30000 | xargs touch; sleep 100").Stopped, "it passed the limit on memory")
}

func TestLimitOnProcesses(t *testing.T) {
	t.Parallel()
	// Unlike bash, sh gives up at the first fork that fails.
	const command = `exec sh -c 'for i in $(seq 40); do sleep 100 & done; echo all'`
	prints(t, limited(t, sandbox.Limits{}), command, "all\n")
	r := run(t, limited(t, sandbox.Limits{Processes: 20}), command)
	if holds(t, r.Output, "fork"); strings.Contains(r.Output, "all") {
		t.Errorf("40 processes started: %+v", r)
	}
}

func TestLimitOnDisk(t *testing.T) {
	t.Parallel()
	box := limited(t, sandbox.Limits{Disk: 1 << 20})
	prints(t, box, "head -c 600K /dev/zero >one", "")
	holds(t, run(t, box, "head -c 600K /dev/zero >one; head -c 600K /dev/zero >~/two").Output, "No space left")
	holds(t, run(t, box, "head -c 65M /dev/zero >/dev/shm/big").Output, "No space left")
}

func TestLimitOnOutput(t *testing.T) {
	t.Parallel()
	box := limited(t, sandbox.Limits{Output: 100})
	r := run(t, box, "echo first; yes é | head -1000; echo last; exit 3")
	if !r.Cut || r.Exit != 3 || len(r.Output) > 100 || !strings.HasPrefix(r.Output, "first\n") || !strings.HasSuffix(r.Output, "last\n") {
		t.Errorf("got %+v", r)
	}
	r = run(t, box, "yes '' | head -c 5M; sleep 100")
	gittest.Same(t, "flood", []any{r.Stopped, r.Cut}, []any{"it passed the limit on output", true})
	token := gittest.Token()
	if r = run(t, box, "echo "+token+"; seq 1000"); strings.Contains(r.Output, token[:12]) {
		t.Errorf("the cut left a part of a secret: %q", r.Output)
	}
}

// sleeper returns a command that leaves a process behind, and a test of whether that process exists.
func sleeper(name string) (command string, alive func() bool) {
	return fmt.Sprintf(`setsid bash -c 'touch up; exec -a %s sleep 300' >/dev/null 2>&1 & until test -e up; do sleep 0.01; done`, name), func() bool {
		all, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, file := range all {
			if line, _ := os.ReadFile(file); bytes.HasPrefix(line, []byte(name)) {
				return true
			}
		}
		return false
	}
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("never: " + what)
		}
	}
}

func TestProcessesEndWithTheCommand(t *testing.T) {
	t.Parallel()
	box := limited(t, sandbox.Limits{})
	command, alive := sleeper(rand.Text())
	if run(t, box, command); alive() {
		t.Error("a process outlived its command")
	}
	cancelled, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		ctx  context.Context
		end  func()
		want string
	}{{cancelled, cancel, "context canceled"}, {t.Context(), func() { _ = box.Close() }, "the sandbox is closed"}} {
		failed := make(chan error)
		go func() {
			_, err := box.Run(c.ctx, command+"; sleep 300")
			failed <- err
		}()
		until(t, "it starts", alive)
		c.end()
		gittest.Same(t, "error, alive", []any{fmt.Sprint(<-failed), alive()}, []any{c.want, false})
	}
}

// again returns this test binary, to run some of its tests in another process.
func again(t *testing.T, tests string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", append([]string{"-test.v", "-test.run=" + tests}, args...)...)
	cmd.Dir = "/"
	return cmd
}

func TestProcessesEndWithUs(t *testing.T) {
	t.Parallel()
	box := limited(t, sandbox.Limits{})
	if name, isChild := strings.CutPrefix(os.Args[len(os.Args)-1], "sleeper="); isChild {
		command, _ := sleeper(name)
		run(t, box, command+"; sleep 300")
		return
	}
	name := rand.Text()
	_, alive := sleeper(name)
	child := again(t, t.Name(), "sleeper="+name)
	child.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	gittest.Check(t, child.Start())
	until(t, "it starts", alive)
	gittest.Check(t, child.Process.Kill())
	_ = child.Wait() // It was killed.
	until(t, "it ends", func() bool { return !alive() })
}

func TestAnOrdinaryUserHasTheSameLimits(t *testing.T) {
	t.Parallel()
	if limited(t, sandbox.Limits{}); os.Geteuid() != 0 {
		return // The other tests have shown it.
	}
	child := again(t, "^Test(Limit|Processes|AFile|AListener|NothingOfOurs|Each)")
	child.Env = []string{"PATH=/usr/local/bin:/usr/bin:/bin", "CI=true"}
	child.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	out, err := child.CombinedOutput()
	if holds(t, string(out), "--- PASS: TestLimitOnProcesses"); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}
