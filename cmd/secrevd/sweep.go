package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"secrev/app"
	"secrev/app/env"
	"secrev/app/store"
	"secrev/cmd/internal/cli"
	"secrev/decide"
)

func sweepCommand() *cobra.Command {
	var timer bool
	cmd := &cobra.Command{
		Use:   "sweep [PATH|URL…]",
		Short: "Run a night now: the canary, then every repository into one bucket",
		Long: `Run a night now, and print each repository's result as it comes.

With no arguments it covers what serve would: the App's installations, or
SECREV_ORG with GH_TOKEN, and TARGETS. If serve is running, that does the work.

Of a PATH it reads the branches and tags; secrev scan reads what is not committed.

Exit codes: 0 PASS or EMPTY, 1 BLOCK, 2 wrong usage or settings, 3 INCOMPLETE.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if timer && len(args) > 0 {
				return errors.New("--timer takes no paths or URLs; put them in TARGETS")
			}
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
			if timer {
				return delivered(cmd.Context())
			}
			return cli.Verdict(verdict)
		},
	}
	cmd.Flags().BoolVar(&timer, "timer", false, "exit with 0 after any verdict, unless an alarm is not delivered")
	return cmd
}

// delivered is INCOMPLETE while the outbox holds an alarm.
func delivered(ctx context.Context) error {
	setting, err := env.Load()
	if err != nil {
		return err
	}
	var unsent int
	if err := readStore(ctx, setting, func(tx *store.Tx, _ bool) { unsent = tx.Unsent() }); err != nil || unsent == 0 {
		return err
	}
	fmt.Fprintf(os.Stderr, "secrevd: %s not delivered; mend Slack's settings, and sweep again\n", decide.Plural(unsent, "alarm"))
	return cli.Verdict(decide.Incomplete)
}
