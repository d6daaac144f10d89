// Package sandbox runs commands in a throwaway, redacted copy of a repository,
// inside bubblewrap. Where that cannot be had, nothing runs. docs/audit.md
// says what a command can reach.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"secrev/mirror"
	"secrev/scan/deep/shown"
)

var (
	// ErrUnavailable is what New wraps, with the reason and the remedy, if no sandbox works here.
	ErrUnavailable = errors.New("no sandbox is available")
	// ErrRefused is what Run wraps for a command or file name that it cannot take.
	ErrRefused = errors.New("the command was not run")

	errClosed = errors.New("the sandbox is closed")
)

// MaxCommand is the size of the longest command.
const MaxCommand = 32 << 10

// Options say what a box holds.
type Options struct {
	// Tree gives the files, under their shown names, and redacts all output.
	Tree *shown.Tree
	// View is what Tree was loaded from. It says which files are executable; if it is nil, none is.
	View *mirror.View
	// Private lists what no command may see, even among the toolchains: the
	// App's data, settings and keys, and the scanned repository.
	Private []string
	Limits  Limits
}

// Limits bound each command. A zero field takes its default.
type Limits struct {
	// Time defaults to 5 minutes.
	Time time.Duration
	// Memory is for all processes together (2 GiB), and Disk for what they write (1 GiB).
	Memory, Disk int64
	// Processes counts threads too (1,024).
	Processes int
	// Output is the most bytes that are kept (16 KiB).
	Output int
}

func (l Limits) orDefaults() Limits {
	return Limits{cmp.Or(l.Time, 5*time.Minute), cmp.Or(l.Memory, 2<<30), cmp.Or(l.Disk, 1<<30), cmp.Or(l.Processes, 1024), cmp.Or(l.Output, 16<<10)}
}

// A Run is the engine's record of one command. All of its text is redacted.
type Run struct {
	Command string `json:"command"`
	// Exit is 128 plus the signal for a command that was killed.
	Exit int `json:"exit"`
	// Output has both streams, as valid text with no control character but tab and newline.
	Output string `json:"output"`
	// Cut is set if Output has only the start and the end.
	Cut      bool `json:"cut"`
	TimedOut bool `json:"timed_out"`
	// Stopped says at which limit the engine ended the command, if it did.
	Stopped string `json:"stopped,omitempty"`
}

// A Box runs commands on one tree. It is safe for concurrent use.
type Box struct {
	tree   *shown.Tree
	limits Limits
	files  contents
	host   *host

	// Each command holds running for reading, so that Close can wait for all.
	running sync.RWMutex
	open    context.Context
	close   context.CancelFunc
}

// New returns a box once a first command has run in it.
func New(ctx context.Context, o Options) (*Box, error) {
	files, err := gather(ctx, o.Tree, o.View)
	if err != nil {
		return nil, err
	}
	b := &Box{tree: o.Tree, limits: o.Limits.orDefaults(), files: files}
	if b.host, err = newHost(ctx, o.Private); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	b.open, b.close = context.WithCancel(context.Background())
	return b, nil
}

// Omitted names the tree's files that the copy lacks, because they could not be
// redacted: binary, oversize or unreadable ones.
func (b *Box) Omitted() []string { return b.files.omitted }

// Run gives command to bash at the root of a fresh copy, less the files that
// without names as the tree shows them. An exit code or a limit is no error.
func (b *Box) Run(ctx context.Context, command string, without ...string) (Run, error) {
	edits := map[string]*string{}
	for _, name := range without {
		if b.tree.Named(name) == nil {
			return Run{}, fmt.Errorf("%w: the tree has no such file to leave out", ErrRefused)
		}
		edits[name] = nil
	}
	return b.run(ctx, command, edits)
}

// run gives each file in edits another text, or for nil leaves it out.
func (b *Box) run(ctx context.Context, command string, edits map[string]*string) (Run, error) {
	if strings.TrimSpace(command) == "" || len(command) > MaxCommand || strings.Contains(command, "\x00") {
		return Run{}, fmt.Errorf("%w: it must be text of 1 to %d bytes", ErrRefused, MaxCommand)
	}
	b.running.RLock()
	defer b.running.RUnlock()
	if b.open.Err() != nil {
		return Run{}, errClosed
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(b.open, func() { stop(errClosed) })()
	end, err := b.host.execute(ctx, command, b.files.with(edits), b.limits)
	if ctx.Err() != nil {
		return Run{}, context.Cause(ctx)
	} else if err != nil {
		return Run{}, errors.New(b.tree.Redact("the sandbox failed: " + err.Error()))
	}
	run := Run{Command: b.tree.Redact(command), Exit: end.exit, TimedOut: errors.Is(end.stopped, errTime)}
	// It is redacted first, since half a secret matches no rule.
	run.Output, run.Cut = shorten(b.tree.Redact(plain(end.output)), b.limits.Output)
	if end.stopped != nil {
		run.Stopped, run.Cut = end.stopped.Error(), run.Cut || errors.Is(end.stopped, errOutput)
	}
	return run, nil
}

// Close ends the commands that still run, and waits for them. Nothing is left on disk.
func (b *Box) Close() error {
	b.close()
	b.running.Lock()
	defer b.running.Unlock()
	return nil
}
