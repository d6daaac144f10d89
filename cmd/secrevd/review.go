package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"secrev/app"
	"secrev/app/budget"
	"secrev/cmd/internal/cli"
	"secrev/decide"
	"secrev/scan/deep"
)

func reviewCommand() *cobra.Command {
	var estimate bool
	var format string
	cmd := &cobra.Command{
		Use:   "review [--estimate] PATH",
		Short: "Have a model review the files in a folder, within the budget",
		Long: `Scan the files in PATH that git does not ignore, then have SECREV_MODEL review them.
What was reviewed before and has not changed costs nothing.

Exit codes: 0 PASS, 1 BLOCK, 2 wrong usage or settings, 3 INCOMPLETE.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cli.CheckFormat(format); err != nil {
				return err
			}
			return review(cmd.Context(), args[0], format, estimate)
		},
	}
	cmd.Flags().BoolVar(&estimate, "estimate", false, "say what it would cost, and send nothing")
	cmd.Flags().StringVar(&format, "format", "text", strings.Join(cli.Formats, ", "))
	cmd.MarkFlagsMutuallyExclusive("estimate", "format")
	return cmd
}

func review(ctx context.Context, path, format string, estimate bool) (err error) {
	l, err := loadLocal()
	if err != nil {
		return err
	}
	r, err := app.NewPathReview(ctx, l.gate, l.tier2, l.Home, path)
	if err != nil {
		return err
	}
	defer func() {
		if closing := r.Close(); closing != nil {
			err = errors.Join(err, closing)
		}
	}()
	if estimate {
		e, err := r.Price(ctx)
		if err == nil {
			writeEstimate(e, l.tier2.Limits)
		}
		return err
	}
	var shown time.Time
	r.Progress = func(stage deep.Stage, done, total int) {
		if time.Since(shown) > 10*time.Second {
			shown = time.Now()
			fmt.Fprintf(os.Stderr, "%s: %d of %d\n", stage, done, total)
		}
	}
	result, err := r.Run(ctx)
	used := r.Usage()
	fmt.Fprintf(os.Stderr, "spent %s in %s: tokens_in=%d tokens_out=%d\n", used.Cost, decide.Plural(used.Calls, "call"), used.In, used.Out)
	if err != nil {
		return err
	}
	return cmp.Or(cli.Write(os.Stdout, result, format, decide.Style{}), cli.Verdict(result.Verdict))
}

func writeEstimate(e deep.Estimate, limits budget.Limits) {
	fmt.Printf("likely=%s most=%s files=%d reviewed_before=%d tokens_in=%d tokens_out=%d\n", e.Likely, e.Most, e.Files, e.Reviewed, e.In, e.Out)
	if day := min(limits.Total, limits.PerTarget); e.Likely > day*budget.DetectPercent/100 {
		fmt.Printf("One day's budget for it is %s, so a run may stop early. The next goes on from there.\n", day)
	}
}
