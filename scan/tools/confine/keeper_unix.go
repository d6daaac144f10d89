//go:build unix

package confine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// The keeper is our own binary, run again as the leader of a new process group.
// It reads a Command from its standard input, confines itself, runs the program
// and reports how that ended. Then, or as soon as its input closes because we
// died, it kills the group.
const (
	keeperName = "secrev-keeper"
	reportFD   = 3
)

type ending struct {
	Code  int
	Error string
}

var mainCalled bool

// Main must be called first by every binary that calls Run. It returns at once,
// unless this process is the keeper of a program.
func Main() {
	if mainCalled = true; len(os.Args) != 1 || os.Args[0] != keeperName || syscall.Getpgrp() != os.Getpid() {
		return
	}
	syscall.CloseOnExec(reportFD)
	code, err := keep()
	end := ending{Code: code}
	if err != nil {
		end.Error = err.Error()
	}
	_ = json.NewEncoder(os.NewFile(reportFD, "report")).Encode(end) // Without a report the run has failed.
	killGroup(os.Getpid())
	os.Exit(1)
}

func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }

func keep() (int, error) {
	var c Command
	if err := json.NewDecoder(os.Stdin).Decode(&c); err != nil {
		return 0, fmt.Errorf("could not be started: %w", err)
	}
	if err := restrict(c); err != nil {
		return 0, fmt.Errorf("could not be confined: %w", err)
	}
	cmd := exec.Command(c.Path, c.Args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("could not be started: %w", err)
	}
	ended, orphaned := make(chan error), make(chan struct{})
	go func() { ended <- cmd.Wait() }()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		close(orphaned)
	}()
	select {
	case <-orphaned:
		_ = cmd.Process.Kill()
		// The folder itself lies in one that we may no longer write.
		entries, err := os.ReadDir(c.Scratch)
		for _, entry := range entries {
			_ = os.RemoveAll(filepath.Join(c.Scratch, entry.Name()))
		}
		return 0, err
	case err := <-ended:
		if cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
			return 0, fmt.Errorf("crashed (%w)", err)
		}
		return cmd.ProcessState.ExitCode(), nil
	}
}

func execute(ctx context.Context, c Command, connect func(*exec.Cmd), overMemory func()) (int, error) {
	self, err := executable()
	if !mainCalled {
		err = errors.New("this binary does not call tools.Main")
	}
	if err != nil {
		return 0, fmt.Errorf("could not be started: %w", err)
	}
	report, reporter, err := os.Pipe()
	if err != nil {
		return 0, fmt.Errorf("could not be started: %w", err)
	}
	defer func() { _ = report.Close() }()
	keeper := exec.CommandContext(ctx, self)
	connect(keeper)
	keeper.Args, keeper.ExtraFiles = []string{keeperName}, []*os.File{reporter}
	keeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := keeper.StdinPipe()
	if err == nil {
		err = keeper.Start()
	}
	if _ = reporter.Close(); err != nil {
		return 0, fmt.Errorf("could not be started: %w", err)
	}
	group := keeper.Process.Pid
	watching, stop := context.WithCancel(ctx)
	defer stop()
	go watchMemory(watching, group, c.Memory, overMemory)
	var end ending
	if err = json.NewEncoder(lifeline).Encode(c); err == nil {
		err = json.NewDecoder(report).Decode(&end)
	}
	// The keeper is not yet reaped, so the group's id is still ours.
	killGroup(group)
	_ = keeper.Wait() // It always ends by a signal.
	switch {
	case err != nil:
		return 0, errors.New("was killed")
	case end.Error != "":
		return 0, errors.New(end.Error)
	}
	return end.Code, nil
}

// watchMemory measures what is resident, since a limit on address space breaks
// the runtimes of OCaml, Go and Node, which reserve far more than they use.
func watchMemory(ctx context.Context, group int, limit int64, over func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(memoryInterval):
			if resident(group) > limit {
				over()
			}
		}
	}
}
