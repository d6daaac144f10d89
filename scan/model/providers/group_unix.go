//go:build unix

package providers

import (
	"os/exec"
	"syscall"
	"time"
)

// runInGroup runs cmd, and then ends all that it started. The group is led by a
// shell that kills it when its input closes, which also happens if we are killed.
func runInGroup(cmd *exec.Cmd) error {
	leader := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	leader.Env, leader.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return err
	}
	defer func() {
		// The leader is not yet reaped, so the group's id is still ours.
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		_ = lifeline.Close()
		_ = leader.Wait() // It always ends by a signal.
	}()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	cmd.WaitDelay = time.Second // What it started may still hold its streams.
	if err := cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		return err
	}
	return nil
}
