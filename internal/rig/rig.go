// Package rig runs a built secrevd against the stand-in GitHub, Slack and OSV, on
// loopback and with a cleared environment, for the end-to-end tests and the demo.
package rig

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"secrev/app/store"
	"secrev/internal/standin"
)

// A Rig is one secrevd with its surroundings, all inside one folder.
type Rig struct {
	GitHub *standin.GitHub
	Slack  *standin.Slack
	OSV    *standin.OSV
	// Settings go to the next Start or Run. They begin as an App's, with a Slack webhook.
	Settings           []string
	Dir, Home, DataDir string
	// Database is DATABASE_URL. Without it the store is in DataDir.
	Database string
	// URL is where the running secrevd listens.
	URL string
	// Patience bounds each wait. It begins generous, for a busy machine and the race detector.
	Patience time.Duration

	binary, log string
	fail        func(format string, args ...any)
	cmd         *exec.Cmd
	exited      chan struct{}
}

// New makes the stand-ins. fail reports a fault, and must not return.
func New(binary, dir string, fail func(format string, args ...any)) *Rig {
	r := &Rig{
		GitHub: standin.NewGitHub(filepath.Join(dir, "github"), fail), Slack: standin.NewSlack(), OSV: standin.NewOSV(),
		Dir: dir, Home: filepath.Join(dir, "home"), DataDir: filepath.Join(dir, "home", "data"), binary: binary,
		log: filepath.Join(dir, "log"), fail: fail, Patience: 3 * time.Minute,
	}
	r.Must(os.MkdirAll(r.Home, 0o700))
	r.Settings = slices.Concat(r.GitHub.Env(dir), r.Slack.Env())
	return r
}

// Machine returns one more secrevd in the same surroundings, with a data folder and a log of its own.
func (r *Rig) Machine(name string, settings ...string) *Rig {
	other := *r
	other.cmd, other.exited, other.log = nil, nil, r.log+"-"+name
	other.DataDir, other.Settings = filepath.Join(r.DataDir, name), slices.Concat(r.Settings, settings)
	return &other
}

// Must fails on an error.
func (r *Rig) Must(err error) {
	if err != nil {
		r.fail("%v", err)
	}
}

// Close ends secrevd and the stand-ins.
func (r *Rig) Close() {
	r.Kill()
	r.GitHub.Close()
	r.Slack.Close()
	r.OSV.Close()
}

// Command returns a secrevd command in the rig's surroundings.
func (r *Rig) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.binary, args...)
	cmd.Dir = r.Home
	cmd.Env = append([]string{
		"PATH=" + filepath.Join(r.Dir, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + r.Home, "SECREV_DATA_DIR=" + r.DataDir, "DATABASE_URL=" + r.Database, "SECREV_LISTEN=127.0.0.1:0",
		// Settings can change these: no night falls, and no scanner of this machine's is found.
		"SECREV_NIGHTLY=off", "SECREV_TOOLS_DIR=" + filepath.Join(r.Dir, "bin"), "SECREV_OSV_URL=" + r.OSV.URL,
	}, r.Settings...)
	return cmd
}

var listening = regexp.MustCompile(`msg=listening address=(\S+)`)

// Start runs secrevd serve, and points GitHub's webhook at it if it takes any.
func (r *Rig) Start() {
	earlier := len(r.Log())
	log, err := os.OpenFile(r.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	r.Must(err)
	cmd, exited := r.Command("serve"), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	r.Must(errors.Join(cmd.Start(), log.Close()))
	r.cmd, r.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // Stop reads the exit code.
		close(exited)
	}()
	r.Wait("secrevd to listen", func() bool {
		match := listening.FindStringSubmatch(r.Log()[earlier:])
		if match != nil {
			r.URL = "http://" + match[1]
		}
		return match != nil
	})
	if !slices.Contains(r.Settings, "SECREV_ROLE=worker") {
		r.GitHub.SetHook(r.URL + "/webhook")
	}
}

// Kill ends secrevd as kill -9 does.
func (r *Rig) Kill() { r.end(syscall.SIGKILL) }

// Stop asks secrevd to end, and returns its exit code.
func (r *Rig) Stop() int { return r.end(syscall.SIGTERM) }

func (r *Rig) end(signal os.Signal) int {
	if r.cmd == nil {
		return 0
	}
	cmd := r.cmd
	r.cmd = nil
	_ = cmd.Process.Signal(signal) // It may have ended by itself.
	<-r.exited
	return cmd.ProcessState.ExitCode()
}

// Run runs a secrevd command to its end, and returns what it printed and its exit code.
func (r *Rig) Run(args ...string) (string, int) {
	cmd := r.Command(args...)
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	r.Must(cmd.Start())
	defer time.AfterFunc(r.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // The exit code is returned.
	return out.String(), cmd.ProcessState.ExitCode()
}

// Log returns all that secrevd serve has printed, over every start.
func (r *Rig) Log() string {
	data, _ := os.ReadFile(r.log) // Empty before the first start.
	return string(data)
}

// Wait returns once done is true.
func (r *Rig) Wait(what string, done func() bool) {
	for deadline := time.Now().Add(r.Patience); !done(); time.Sleep(20 * time.Millisecond) {
		select {
		case <-r.exited:
			if r.cmd != nil {
				r.fail("secrevd ended while we waited for %s:\n%s", what, r.Log())
			}
		default:
		}
		if time.Now().After(deadline) {
			r.fail("timed out waiting for %s:\n%s", what, r.Log())
		}
	}
}

// OpenStore opens the store that secrevd has made.
func (r *Rig) OpenStore() (*store.Store, error) {
	return store.Open(context.Background(), cmp.Or(r.Database, r.DataDir))
}

// Settle returns once secrevd owes nothing: every delivery is dealt with, every
// history read and every alarm delivered. Silence after it is real silence.
func (r *Rig) Settle() {
	if r.cmd == nil {
		return // Nothing runs, and a sweep ends only when it is settled.
	}
	s, err := r.OpenStore()
	r.Must(err)
	r.Wait("all work to be done", func() bool {
		var owed int
		r.Must(s.DB().QueryRow(`SELECT (SELECT COUNT(*) FROM hints WHERE NOT done) + (SELECT COUNT(*) FROM backlogs)
			+ (SELECT COUNT(*) FROM digest_parts) + (SELECT COUNT(*) FROM outbox WHERE sent_at = 0)
			+ (SELECT COUNT(*) FROM work WHERE queued OR failures > 0 OR due_at <= $1 OR process <> '' OR kind = 'review' AND due_at - 60000 < $1)
			+ (SELECT COUNT(*) FROM nights WHERE finished_at = 0)
			+ (SELECT COUNT(*) FROM repos WHERE state = 'active' AND checked_at = 0)`, time.Now().UnixMilli()).Scan(&owed))
		return owed == 0
	})
	r.Must(s.Close())
}

// Age makes everything that the store remembers of nights, starts and signs of life older.
func (r *Rig) Age(by time.Duration) {
	s, err := r.OpenStore()
	r.Must(err)
	for _, statement := range []string{`UPDATE moments SET at = at - $1`, `UPDATE nights SET started_at = started_at - $1`,
		`UPDATE processes SET seen_at = seen_at - $1`} {
		_, err := s.DB().Exec(statement, by.Milliseconds())
		r.Must(err)
	}
	r.Must(s.Close())
}

// Send delivers webhooks, and fails unless secrevd accepts them.
func (r *Rig) Send(deliveries ...standin.Delivery) {
	if status := r.GitHub.Deliver(deliveries...); status != 202 {
		r.fail("a delivery got status %d, not 202:\n%s", status, r.Log())
	}
}
