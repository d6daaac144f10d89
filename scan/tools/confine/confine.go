// Package confine runs a program that reads untrusted files, within limits of
// time, memory and output, and on Linux with Landlock. docs/scanners.md says
// what holds on each system.
package confine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// A Command is a program and all that it is given.
type Command struct {
	// Path is absolute. Env is the whole environment.
	Path      string
	Args, Env []string
	Dir       string
	// Scratch is the folder that it may write. It is emptied if we are killed.
	// Its neighbours can be read only if Read names them.
	Scratch string
	// Read lists what it may read and run, besides Scratch and the system.
	// Private wins over both Read and the system.
	Read, Private []string
	Network       bool

	Timeout time.Duration
	// Memory bounds the resident bytes of all of its processes together.
	Memory int64
}

// Output is what a program left when it ended by itself.
type Output struct {
	Stdout, Stderr []byte
	Code           int
}

// MaxOutput bounds each of a program's two streams.
const MaxOutput = 64 << 20

// Run waits for the program, and then ends every process that it started. An
// exit code is no error. An error's text continues a sentence that starts with
// the program's name, and is ctx's own if that ended first.
func Run(ctx context.Context, c Command) (Output, error) {
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timer := time.AfterFunc(c.Timeout, func() {
		stop(fmt.Errorf("timed out after %s; SECREV_TOOL_TIMEOUT sets the limit", c.Timeout))
	})
	defer timer.Stop()
	stdout, stderr := &bounded{stop: stop}, &bounded{stop: stop}
	code, err := execute(limited, c, func(cmd *exec.Cmd) {
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, append([]string{}, c.Env...), stdout, stderr
		// A process that left its group may still hold the streams.
		cmd.WaitDelay = 2 * time.Second
	}, func() {
		stop(fmt.Errorf("used more than %d MiB of memory; SECREV_TOOL_MEMORY sets the limit", c.Memory>>20))
	})
	switch {
	case ctx.Err() != nil:
		return Output{}, ctx.Err()
	case limited.Err() != nil:
		err = context.Cause(limited)
	}
	return Output{stdout.kept.Bytes(), stderr.kept.Bytes(), code}, err
}

var errFlood = errors.New("printed more than the limit of 64 MiB")

type bounded struct {
	kept bytes.Buffer
	stop context.CancelCauseFunc
}

func (b *bounded) Write(data []byte) (int, error) {
	if b.kept.Len()+len(data) > MaxOutput {
		b.stop(errFlood)
		return 0, errFlood
	}
	return b.kept.Write(data)
}
