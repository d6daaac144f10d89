package main

import (
	"os"

	"github.com/spf13/cobra"

	"secrev/app"
	"secrev/cmd/internal/cli"
	"secrev/decide"
)

func sweepCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sweep [PATH|URL…]",
		Short: "Run a night now: the canary, then every repository into one bucket",
		Long: `Run a night now, and print each repository's result as it comes.

With no arguments it covers what serve would: the App's installations, or
SECREV_ORG with GH_TOKEN, and TARGETS. If serve is running, that does the work.

Of a PATH it reads the branches and tags; secrev scan reads what is not committed.

Exit codes: 0 PASS or EMPTY, 1 BLOCK, 2 wrong usage or settings, 3 INCOMPLETE.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := loadSettings()
			if err != nil {
				return err
			}
			var verdict decide.Verdict
			if len(args) > 0 {
				verdict, err = app.SweepOnly(cmd.Context(), settings, args, os.Stdout, os.Stderr)
			} else {
				verdict, err = app.Sweep(cmd.Context(), settings, os.Stdout, os.Stderr)
			}
			if err != nil {
				return err
			}
			return cli.Verdict(verdict)
		},
	}
}
