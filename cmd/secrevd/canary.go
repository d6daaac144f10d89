package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"secrev/app/env"
	"secrev/app/night"
	"secrev/cmd/internal/cli"
	"secrev/decide"
	"secrev/scan/canary"
)

func canaryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "canary",
		Short: "Scan a built-in vulnerable project, and say what the scanners missed",
		Long:  "Scan a built-in vulnerable project, as each night does first.\n\nExit codes: 0 each scanner found all that was planted for it, 3 not.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			setting, err := env.Load()
			if err != nil {
				return err
			}
			gate, err := loadGate(setting)
			if err != nil {
				return err
			}
			report, err := canary.Run(cmd.Context(), gate)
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
