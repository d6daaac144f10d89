//go:build !unix

package providers

import (
	"errors"
	"os/exec"
)

// runInGroup refuses, since a program that outlived us would go on spending.
func runInGroup(*exec.Cmd) error {
	return errors.New("claude-code/ needs Linux or macOS; use anthropic/")
}
