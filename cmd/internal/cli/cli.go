// Package cli holds what the two programs' command lines share.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"secrev/decide"
	"secrev/scan"
)

// Version is set by the build.
var Version = "devel"

// Exit is an error that only sets the exit code: its cause has been printed.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// Verdict returns the error that ends a command with a verdict's exit code.
func Verdict(v decide.Verdict) error {
	if code := v.ExitCode(); code != 0 {
		return Exit(code)
	}
	return nil
}

// Run runs a command until it ends or is interrupted, and returns the exit
// code. An error is wrong usage or settings; an interruption is INCOMPLETE.
func Run(root *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)

	root.Version, root.SilenceErrors, root.SilenceUsage = Version, true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[Exit](err); ok || err == nil {
		return int(code)
	}
	if ctx.Err() != nil {
		fmt.Fprintf(os.Stderr, "%s: %s: interrupted\n", root.Name(), decide.Incomplete)
		return decide.Incomplete.ExitCode()
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", root.Name(), decide.Printable(scan.Redact(strings.Join(strings.Fields(err.Error()), " "))))
	return decide.ExitUsage
}
