package sandbox_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/mirror"
	"secrev/scan/audit/sandbox"
)

func TestTheEngineRecordsTheRun(t *testing.T) {
	t.Parallel()
	box := limited(t, sandbox.Limits{})
	const command = `cat a.txt; echo exit=0 >/dev/stderr; printf '\033[31mred\033[0m \xff\a\r\n'; exit 7`
	gittest.Same(t, "run", run(t, box, command), sandbox.Run{Command: command, Exit: 7, Output: "a\nexit=0\nred \uFFFD\uFFFD\n"})
	gittest.Same(t, "signal", run(t, box, "kill -TERM $$").Exit, 143)
	for _, bad := range [][]string{{" "}, {"a\x00"}, {strings.Repeat(":", sandbox.MaxCommand+1)}, {"true", "../a.txt"}} {
		if _, err := box.Run(t.Context(), bad[0], bad[1:]...); !errors.Is(err, sandbox.ErrRefused) {
			t.Errorf("%.20q gave %v", bad, err)
		}
	}
}

func TestNothingRunsWithoutASandbox(t *testing.T) {
	o := folder(t, files{"a.txt": "a\n"})
	open(t, o)
	bin := gittest.Folder(t)
	t.Setenv("PATH", bin.Dir)
	for _, what := range []string{"absent", "broken"} {
		box, err := sandbox.New(t.Context(), o)
		if box != nil || !errors.Is(err, sandbox.ErrUnavailable) {
			t.Fatalf("%s: got %v", what, err)
		}
		holds(t, err.Error(), "apt-get install bubblewrap")
		gittest.Check(t, os.RemoveAll(bin.Path("bwrap")))
		gittest.Check(t, os.Symlink("/bin/true", bin.Path("bwrap")))
	}
}

func TestAFileOutsideCannotBeRead(t *testing.T) {
	t.Parallel()
	box, host := limited(t, sandbox.Limits{}), gittest.Folder(t)
	host.Write(files{"note": "of the host\n"})
	command := "cat " + host.Path("note")
	gittest.Same(t, "control", outside(t, command), "of the host\n")
	holds(t, run(t, box, command).Output, "No such file or directory")
}

func TestAListenerOutsideCannotBeReached(t *testing.T) {
	t.Parallel()
	box := limited(t, sandbox.Limits{})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	gittest.Check(t, err)
	defer func() { _ = listener.Close() }()
	var calls atomic.Int32
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			calls.Add(1)
			fmt.Fprintln(conn, "reached")
			_ = conn.Close()
		}
	}()
	command := fmt.Sprint("cat </dev/tcp/127.0.0.1/", listener.Addr().(*net.TCPAddr).Port)
	holds(t, run(t, box, command).Output, "Connection refused")
	gittest.Same(t, "control", outside(t, command), "reached\n")
	gittest.Same(t, "connections", calls.Load(), int32(1))
}

func TestNothingOfOursIsInherited(t *testing.T) {
	t.Setenv("PLANTED", "by the test")
	box := limited(t, sandbox.Limits{})
	prints(t, box, "env | cut -d= -f1 | grep -v RUSTUP_HOME | LC_ALL=C sort | xargs",
		"CARGO_NET_OFFLINE GOPROXY GOTOOLCHAIN HOME LANG NO_COLOR PATH PWD PYTHONHASHSEED RUSTUP_AUTO_INSTALL SHLVL _ npm_config_offline\n")
	prints(t, box, "cat /proc/[0-9]*/environ 2>/dev/null | grep -ac PLANTED", "0\n")
	prints(t, box, "ls /proc/$$/fd; ls -A ~; id -un", "0\n1\n2\nsandbox\n")
	prints(t, box, "grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status | xargs", "CapEff: 0000000000000000 NoNewPrivs: 1 Seccomp: 2\n")
}

func TestEachCommandHasItsOwnCopy(t *testing.T) {
	t.Parallel()
	box := open(t, folder(t, files{"a.txt": "a\n", "b.txt": "b\n"}))
	var all sync.WaitGroup
	for i := range 4 {
		all.Go(func() {
			r, err := box.Run(t.Context(), fmt.Sprintf("echo %d | tee -a a.txt >>~/kept; cat a.txt ~/kept; rm b.txt", i))
			if want := fmt.Sprintf("a\n%d\n%[1]d\n", i); err != nil || r.Output != want {
				t.Errorf("got %q, %v; want %q", r.Output, err, want)
			}
		})
	}
	all.Wait()
	gittest.Same(t, "without", run(t, box, "ls", "a.txt").Output, "b.txt\n")
	prints(t, box, "cat *", "a\nb\n")
	prints(t, box, "for d in / /usr/bin /etc /dev; do test -w $d && echo $d; done", "")
}

func TestTheCopyHasOnlyRedactedText(t *testing.T) {
	t.Parallel()
	token, repo, host := gittest.Token(), gittest.New(t), gittest.Folder(t)
	host.Write(files{"note": "of the host\n"})
	repo.Write(files{
		"app.py": "TOKEN = \"" + token + "\"\n", "keys/" + token: "x\n", "bin/go.sh": "#!/bin/sh\necho ran\n", "private/plan.txt": "excluded\n",
		"blob.bin": strings.Repeat("\x00", 200) + token, "big.txt": strings.Repeat("some words\n", 100_000) + token,
	})
	gittest.Check(t, os.Chmod(repo.Path("bin/go.sh"), 0o755))
	repo.Link("link", host.Path("note"))
	repo.Git("add", "-A")
	repo.Git("commit", "-m", "all")
	r, err := mirror.Open(t.Context(), repo.Dir)
	gittest.Check(t, err)
	defer r.Close()
	commit, err := r.Tree(t.Context(), "HEAD")
	gittest.Check(t, err)
	disk, err := r.Files(t.Context(), repo.Dir)
	gittest.Check(t, err)
	for _, snapshot := range []*mirror.Snapshot{commit, disk} {
		box := open(t, load(t, snapshot, decide.Policy{Exclude: []decide.Exclusion{{Path: "private/**", Justification: "not for a model"}}}))
		gittest.Same(t, "omitted", box.Omitted(), []string{"big.txt", "blob.bin"})
		prints(t, box, "find . ! -type d -printf '%p %m\n' | LC_ALL=C sort; bin/go.sh; rm app.py", "./app.py 644\n./bin/go.sh 755\n./keys/[REDACTED] 644\nran\n")
		// Backwards, a secret would get past the redaction of output.
		prints(t, box, "rev app.py", "\"]DETCADER[\" = NEKOT\n")
		prints(t, box, fmt.Sprintf("printf '%s\\033[0m%%s\\n' %s", token[:9], token[9:]), "[REDACTED]\n")
		gittest.Same(t, "command", run(t, box, "echo "+token).Command, "echo [REDACTED]")
	}
	gittest.Same(t, "changes to the repository", repo.Git("status", "--porcelain"), "")
}
