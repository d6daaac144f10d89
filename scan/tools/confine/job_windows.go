package confine

import (
	"context"
	"fmt"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Main must be called first by every binary that calls Run. Here it has nothing to do.
func Main() {}

// execute puts the program in a job object, which caps its memory and ends its
// processes when our handle closes, also if we are killed.
func execute(ctx context.Context, c Command, connect func(*exec.Cmd), _ func()) (int, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, fmt.Errorf("could not be confined: %w", err)
	}
	defer func() { _ = windows.CloseHandle(job) }()
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	connect(cmd)
	cmd.Cancel = func() error { return windows.TerminateJobObject(job, 1) }
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("could not be started: %w", err)
	}
	if err := enrol(job, cmd.Process.Pid, c.Memory); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return 0, fmt.Errorf("could not be confined: %w", err)
	}
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, fmt.Errorf("crashed (%w)", err)
	}
	return cmd.ProcessState.ExitCode(), nil
}

func enrol(job windows.Handle, pid int, memory int64) error {
	limits := windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{JobMemoryLimit: uintptr(memory)}
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_JOB_MEMORY
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return windows.AssignProcessToJobObject(job, process)
}
