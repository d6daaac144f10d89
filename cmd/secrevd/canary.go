package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"secrev/app/night"
	"secrev/cmd/internal/cli"
	"secrev/decide"
	"secrev/scan/canary"
)

func canaryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "canary",
		Short: "Scan a built-in vulnerable project, and say what the scanners missed",
		Long:  "Scan a built-in vulnerable project, as each night does first. If SECREV_MODEL is set,\nthe model reviews it too, out of the budget, and its recall, precision and cost are printed.\n\nExit codes: 0 each scanner found all that was planted for it, 3 not.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, err := loadLocal()
			if err != nil {
				return err
			}
			report, err := canary.Run(cmd.Context(), l.gate)
			if err != nil {
				return err
			}
			for _, s := range report.Scores {
				if s.Absent {
					fmt.Printf("%-9s not installed\n", s.Scanner)
				} else {
					fmt.Printf("%-9s planted=%d found=%d false_alarms=%d\n", s.Scanner, s.Planted, s.Found, s.FalseAlarms)
				}
			}
			fmt.Println(report.Verdict, decide.Denominator(report.Coverage))
			faults, err := modelCanary(cmd.Context(), l)
			if err != nil {
				return err
			}
			report.Faults = append(report.Faults, faults...)
			for _, fault := range report.Faults {
				fmt.Println(decide.Printable(fault))
			}
			if len(report.Faults) > 0 {
				fmt.Println(night.Complacency, night.CanaryLine(report))
				return cli.Verdict(decide.Incomplete)
			}
			fmt.Println("SOUND", night.CanaryLine(report))
			return nil
		},
	}
}

// modelCanary prints the models' score, and returns their faults.
func modelCanary(ctx context.Context, l local) ([]string, error) {
	if !l.tier2.On() {
		fmt.Println(night.Off)
		return nil, nil
	}
	ledger, err := l.OpenLedger(ctx)
	if err != nil {
		return nil, err
	}
	report, err := l.tier2.Canary(ctx, ledger, time.Time{})
	if err == nil {
		fmt.Println(night.ModelCanaryLine(report))
	}
	return report.Faults, errors.Join(err, ledger.Close())
}
