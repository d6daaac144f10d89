package confine

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"secrev/internal/gittest"
)

// TestMain also lets the test binary play a program: ROLE says which.
func TestMain(m *testing.M) {
	Main()
	switch os.Getenv("ROLE") {
	case "dial":
		_, err := net.Dial("tcp", os.Args[1])
		fmt.Print(err == nil)
	case "grow":
		memory := make([]byte, 200<<20)
		for i := range memory {
			memory[i] = 1
		}
		time.Sleep(time.Minute)
		fmt.Print(memory[0])
	case "caller":
		_, _ = Run(context.Background(), shell(os.Args[1], lingering))
	default:
		gittest.Main(m)
	}
}

var (
	check = gittest.Check
	same  = gittest.Same
)

func shell(scratch, script string) Command {
	return Command{
		Path: "/bin/sh", Args: []string{"-c", script}, Env: []string{"PATH=/usr/bin:/bin"}, Dir: scratch, Scratch: scratch,
		Timeout: time.Minute, Memory: 1 << 30,
	}
}

func playing(t *testing.T, role string, args ...string) Command {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	c := shell(t.TempDir(), "")
	c.Path, c.Args, c.Env, c.Read = self, args, []string{"ROLE=" + role}, []string{self}
	return c
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never true: " + what)
		}
	}
}

// lingering starts a grandchild, and leaves its process id in a file.
const lingering = `sleep 60 & echo $! > new; mv new pid; wait`

func lingerer(t *testing.T, scratch string) string {
	t.Helper()
	var pid []byte
	eventually(t, "the program has started", func() bool { pid, _ = os.ReadFile(filepath.Join(scratch, "pid")); return len(pid) > 0 })
	return strings.TrimSpace(string(pid))
}

func wantEnded(t *testing.T, pid string) {
	t.Helper()
	eventually(t, "the grandchild has ended", func() bool {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestOutputAndCodeComeBack(t *testing.T) {
	out, err := Run(t.Context(), shell(t.TempDir(), `echo out; echo err >&2; cat; echo '{}' 2>/dev/null >&3; exit 7`))
	same(t, "run", fmt.Sprintf("%q %q %d %v", out.Stdout, out.Stderr[:4], out.Code, err), `"out\n" "err\n" 7 <nil>`)
}

func TestEachLimitHasItsReason(t *testing.T) {
	slow, large := shell(t.TempDir(), "sleep 60"), playing(t, "grow")
	slow.Timeout, large.Memory = 50*time.Millisecond, 100<<20
	for reason, c := range map[string]Command{
		"timed out after 50ms": slow, "used more than 100 MiB": large, "printed more than": shell(t.TempDir(), "yes"),
		"crashed (signal: killed)": shell(t.TempDir(), "kill -KILL $$"), "was killed": shell(t.TempDir(), "kill -KILL $PPID; sleep 60"),
	} {
		if _, err := Run(t.Context(), c); err == nil || !strings.HasPrefix(err.Error(), reason) {
			t.Errorf("want %q, got: %v", reason, err)
		}
	}
}

func TestNoProcessOutlivesTheRun(t *testing.T) {
	t.Run("the program ends", func(t *testing.T) {
		scratch := t.TempDir()
		_, err := Run(t.Context(), shell(scratch, strings.TrimSuffix(lingering, "wait")))
		check(t, err)
		wantEnded(t, lingerer(t, scratch))
	})
	t.Run("the caller gives up", func(t *testing.T) {
		scratch, ended := t.TempDir(), make(chan error)
		ctx, stop := context.WithCancel(t.Context())
		go func() { _, err := Run(ctx, shell(scratch, lingering)); ended <- err }()
		pid := lingerer(t, scratch)
		stop()
		same(t, "error", <-ended, context.Canceled)
		wantEnded(t, pid)
	})
	t.Run("the caller is killed", func(t *testing.T) {
		scratch := t.TempDir()
		c := playing(t, "caller", scratch)
		caller := exec.Command(c.Path, c.Args...)
		caller.Env = c.Env
		check(t, caller.Start())
		pid := lingerer(t, scratch)
		check(t, caller.Process.Kill())
		_ = caller.Wait()
		wantEnded(t, pid)
		eventually(t, "the copy is gone", func() bool { left, err := os.ReadDir(scratch); return err == nil && len(left) == 0 })
	})
}

func TestOnlyWhatIsAllowedCanBeRead(t *testing.T) {
	if !Sandboxed() {
		t.Skip(Describe())
	}
	r := gittest.Folder(t)
	r.Write(gittest.Files{
		"tool/lib/code": "x", "tool/lib/data/key": "x", "tool/key": "x", "home/notes": "x", "tool/tmp/mine/copy": "x", "tool/tmp/theirs/copy": "x",
	})
	r.Link("tool/lib/link", r.Path("tool/key"))
	r.Link("tool/away", r.Path("home"))
	r.Link("data", r.Path("tool/lib/data"))
	c := shell(r.Path("tool/tmp/mine"), `cd `+r.Dir+`
		for f in tool/lib/code tool/lib/data/key tool/key tool/lib/link tool/away/notes home/notes tool/tmp/theirs/copy \
			tool/tmp/mine/copy /proc/`+fmt.Sprint(os.Getpid())+`/environ; do cat $f >/dev/null && echo read $f; done
		for f in tool/lib/code home/new tool/tmp/mine/new; do (echo > $f) && echo wrote $f; done`)
	c.Read, c.Private = []string{r.Path("tool")}, []string{r.Path("data"), r.Path("tool/key")}
	out, err := Run(t.Context(), c)
	check(t, err)
	same(t, "done", string(out.Stdout), "read tool/lib/code\nread tool/tmp/mine/copy\nwrote tool/tmp/mine/new\n")
}

func TestTCPIsClosedUnlessNeeded(t *testing.T) {
	if abi() < abiTCP {
		t.Skip(Describe())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { check(t, listener.Close()) }()
	for _, network := range []bool{false, true} {
		c := playing(t, "dial", listener.Addr().String())
		c.Network = network
		out, err := Run(t.Context(), c)
		check(t, err)
		same(t, "connected", string(out.Stdout), network)
	}
}
