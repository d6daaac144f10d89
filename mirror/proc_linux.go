package mirror

import (
	"os/exec"
	"syscall"
)

// tieToParent ends git when we die, so that after kill -9 no orphan goes on
// writing to a mirror. SIGTERM lets it take its own locks away.
func tieToParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}
