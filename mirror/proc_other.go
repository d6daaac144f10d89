//go:build !linux

package mirror

import "os/exec"

// tieToParent does nothing here: only Linux can end a child with its parent.
func tieToParent(*exec.Cmd) {}
