package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const install = "apt-get install bubblewrap, or dnf install bubblewrap"

// A host starts sandboxes on this machine.
type host struct {
	bwrap  string
	filter []byte
	system system
}

func newHost(ctx context.Context, private []string) (h *host, err error) {
	h = &host{system: survey(private)}
	if h.bwrap, err = exec.LookPath("bwrap"); err != nil {
		return nil, errors.New("bubblewrap is not installed; run: " + install)
	}
	if h.filter, err = filter(); err != nil {
		return nil, err
	}
	end, err := h.execute(ctx, "echo works", nil, Limits{Time: time.Minute}.orDefaults())
	if err == nil && (end.exit != 0 || !strings.HasSuffix(end.output, "works\n")) {
		err = fmt.Errorf("a first command ended with %d: %q", end.exit, end.output)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; it takes bubblewrap 0.8 (%s), bash, tar, prlimit, and a kernel and container that allow user namespaces", err, install)
	}
	return h, nil
}

// The folders that a command can write. All but shm share one file system in memory.
const (
	scratch = "/tmp"
	workDir = scratch + "/repo"
	homeDir = scratch + "/home"
	shm     = "/dev/shm"
	shmSize = 64 << 20
)

// prologue unpacks the copy, and says so on a descriptor that the command does
// not get. So a sandbox that failed never passes for a command that did. It
// then waits to hear that it is being watched.
const prologue = `tar -xf - && printf . >&3 && read -r _ <&6 &&
exec prlimit --nproc="$1" --core=0 -- bash -c "$2" 3>&- 6<&- </dev/null`

// arguments returns all that bubblewrap is told. The descriptors are those that supervise passes.
func (h *host) arguments(sources []string, command string, files []file, l Limits) []string {
	size, page := l.Disk, int64(os.Getpagesize())
	for _, f := range files {
		size += (int64(len(f.text)) + page - 1) / page * page
	}
	return slices.Concat([]string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent", "--new-session",
		"--hostname", "sandbox", "--info-fd", "4", "--seccomp", "5", "--file", "7", "/etc/hosts", "--file", "8", "/etc/passwd",
		"--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--size", strconv.Itoa(shmSize), "--tmpfs", shm, "--remount-ro", "/dev",
		"--size", fmt.Sprint(size), "--tmpfs", scratch, "--dir", workDir, "--dir", homeDir,
	}, h.system.arguments(sources), []string{
		"--remount-ro", "/", "--chdir", workDir, "--", "/bin/sh", "-c", prologue, "sh", strconv.Itoa(l.Processes), command,
	})
}

// pipes makes the pipes to one sandbox, and keeps its first error.
type pipes struct {
	all []*os.File
	err error
}

func (p *pipes) make() (r, w *os.File) {
	r, w, err := os.Pipe()
	p.all, p.err = append(p.all, r, w), cmp.Or(p.err, err)
	return r, w
}

// holding returns a pipe to read a few bytes from.
func (p *pipes) holding(data []byte) *os.File {
	r, w := p.make()
	_, err := w.Write(data)
	p.err = cmp.Or(p.err, err, w.Close())
	return r
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // Some are closed already.
	}
}

// execute returns when the command and all that it started have ended.
func (h *host) execute(ctx context.Context, command string, files []file, l Limits) (end ending, err error) {
	// Go passes on the descriptors that we inherited ourselves, and bubblewrap does too.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return end, fmt.Errorf("closing descriptors, which takes Linux 5.11: %w", err)
	}
	err = unprivileged(h.system.bound, func(sources []string, user *syscall.Credential) error {
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		cmd := exec.CommandContext(ctx, h.bwrap, h.arguments(sources, command, files, l)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &unix.SysProcAttr{Setpgid: true, Credential: user}
		// Killed alone just after it forks, bubblewrap would leave a child that waits for it for ever.
		cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }
		end, err = h.supervise(ctx, stop, cmd, files, l)
		return err
	})
	return end, err
}

func (h *host) supervise(ctx context.Context, stop context.CancelCauseFunc, cmd *exec.Cmd, files []file, l Limits) (ending, error) {
	var p pipes
	stdin, feed := p.make()
	printed, stdout := p.make()
	ready, saysReady := p.make()
	report, reports := p.make()
	rules := p.holding(h.filter)
	waits, release := p.make()
	hosts := p.holding([]byte("127.0.0.1 localhost sandbox\n::1 localhost\n"))
	uid := cmp.Or(os.Geteuid(), nobody)
	users := p.holding(fmt.Appendf(nil, "sandbox:x:%d:%[1]d::%s:/bin/sh\n", uid, homeDir))
	defer closeAll(p.all...)
	if p.err != nil {
		return ending{}, p.err
	}
	// Another user must be able to open /dev/stderr.
	if err := stdout.Chmod(0o622); err != nil {
		return ending{}, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = stdin, stdout, stdout, []*os.File{saysReady, reports, rules, waits, hosts, users}
	if err := cmd.Start(); err != nil {
		return ending{}, err
	}
	closeAll(stdin, stdout)
	closeAll(cmd.ExtraFiles...)
	timer := time.AfterFunc(l.Time, func() { stop(errTime) })

	var helpers sync.WaitGroup
	output := capture{stop: stop}
	helpers.Go(func() { _, _ = io.Copy(&output, printed) })
	first, err := adopt(report)
	if err == nil {
		// If this fails, so does tar, and says why.
		_ = archive(feed, files)
	}
	closeAll(feed)
	if err == nil {
		_, err = ready.Read(make([]byte, 1))
	}
	var inside *os.Root
	if err == nil {
		inside, err = first.enter()
	}
	watching, unwatch := context.WithCancel(ctx)
	if err == nil {
		defer func() { _ = inside.Close() }()
		helpers.Go(func() { watchMemory(watching, inside, l.Memory, stop) })
		_, err = release.WriteString("\n")
	}
	closeAll(release)
	_ = cmd.Wait() // The state says how it ended.
	timer.Stop()
	unwatch()
	first.end()
	helpers.Wait()

	end := ending{cmd.ProcessState.ExitCode(), output.kept.String(), context.Cause(ctx)}
	if end.exit < 0 {
		end.exit = 128 + int(unix.SIGKILL)
	}
	if err != nil && end.stopped == nil {
		return end, fmt.Errorf("it did not start: %.300s", cmp.Or(strings.Join(strings.Fields(plain(end.output)), " "), err.Error()))
	}
	return end, nil
}

// A leader is a sandbox's first process, with which the kernel ends all the others.
type leader struct{ pid, fd int }

// adopt reads bubblewrap's report. The process waits for its files, so its id is still its own.
func adopt(report io.Reader) (*leader, error) {
	var info struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(report).Decode(&info); err != nil {
		return nil, err
	}
	fd, err := unix.PidfdOpen(info.PID, 0)
	if err != nil {
		return nil, err
	}
	return &leader{info.PID, fd}, nil
}

// enter returns the sandbox's root folder, as its commands see it. It first asks
// the kernel to pick them, should the machine run out of memory.
func (l *leader) enter() (*os.Root, error) {
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", l.pid))
	for child := range strings.FieldsSeq(string(children)) {
		_ = os.WriteFile("/proc/"+child+"/oom_score_adj", []byte("1000"), 0) // The limit holds without it.
	}
	return os.OpenRoot(fmt.Sprintf("/proc/%d/root", l.pid))
}

// end kills what is left in the sandbox, and waits until it is empty.
func (l *leader) end() {
	if l == nil {
		return
	}
	_ = unix.PidfdSendSignal(l.fd, unix.SIGKILL, nil, 0) // It may be gone.
	for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLIN}}, -1)
	}
	_ = unix.Close(l.fd)
}
