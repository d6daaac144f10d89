// Package mirror holds all use of git: clean mirrors, and snapshots that say
// what there is to examine. It reads objects, never patches or checkouts, so
// attributes, diff drivers and replace refs cannot hide anything.
package mirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A git runs the git program in one folder with one environment.
type git struct {
	dir string
	env []string
}

const noTransport = "GIT_ALLOW_PROTOCOL=none"

// readEnv makes git show the history that was stored, in words that we can
// read, and never fetch on its own for a partial clone.
var readEnv = []string{
	"LC_ALL=C", "GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=" + os.DevNull + "/none", "GIT_LITERAL_PATHSPECS=1",
	"GIT_NO_LAZY_FETCH=1", noTransport, "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_REF_PARANOIA=1",
}

func newGit(dir string, env []string) git { return git{dir, slices.Concat(env, readEnv)} }

// with returns g with more environment variables, which win over its own.
func (g git) with(env ...string) git { return git{g.dir, slices.Concat(g.env, env)} }

// command turns off the two settings by which a repository's own config could
// make these commands run a program.
func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}, args)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = g.dir, g.env, time.Second
	tieToParent(cmd)
	return cmd
}

var errNoGit = errors.New("git is not installed, or not on PATH")

// output is what a command printed, which may be only a part if it failed.
type output struct{ stdout, stderr string }

// run feeds lines to a command and waits for it.
func (g git) run(ctx context.Context, lines []string, args ...string) (output, error) {
	var stdout, stderr strings.Builder
	cmd := g.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if len(lines) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	}
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		err = errNoGit
	case err != nil:
		err = gitError(args[0], stderr.String(), err)
	}
	return output{stdout.String(), stderr.String()}, err
}

// gitError gives the start of what git said, on one line.
func gitError(command, stderr string, err error) error {
	const most = 6
	lines := strings.FieldsFunc(stderr, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return fmt.Errorf("git %s: %w", command, err)
	}
	return fmt.Errorf("git %s: %s", command, strings.Join(lines[:min(len(lines), most)], "; "))
}

// said returns the lines of stderr that hold a phrase.
func (o output) said(phrase string) []string {
	var lines []string
	for line := range strings.Lines(o.stderr) {
		if strings.Contains(line, phrase) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// records splits output that git ended each part of with end, and drops a
// last part that was cut short.
func (o output) records(end string) []string {
	parts := strings.Split(o.stdout, end)
	return parts[:len(parts)-1]
}

// IsObjectID reports whether s is a full id of an object, and not git's
// all-zero "none".
func IsObjectID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == "" && strings.Trim(s, "0") != ""
}

// A capped buffer keeps the start of a long-lived process's stderr.
type capped struct{ buf bytes.Buffer }

func (c *capped) Write(p []byte) (int, error) {
	if c.buf.Len() < 4<<10 {
		c.buf.Write(p)
	}
	return len(p), nil
}
