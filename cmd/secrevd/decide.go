package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"secrev/app"
	"secrev/app/env"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/scan"
)

func decideCommand() *cobra.Command {
	var d store.Decision
	cmd := &cobra.Command{
		Use:   "decide AUDIT FINDING confirm|reject --why TEXT",
		Short: "Record a person's decision on a finding of an audit",
		Long:  "Record who decided what. It changes no code, and suppresses nothing. A later decision replaces an earlier one, and both are kept.",
		Args:  cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := auditNumber(args[0])
			if err != nil {
				return err
			}
			if d.Finding, d.Confirm, d.By = args[1], args[2] == "confirm", cmp.Or(d.By, systemUser()); !d.Confirm && args[2] != "reject" {
				return fmt.Errorf("%q is neither confirm nor reject", args[2])
			}
			setting, err := env.Load()
			if err != nil {
				return err
			}
			if err := withStore(cmd.Context(), setting, func(s *store.Store, _ app.Home) error {
				return watch.Decide(cmd.Context(), s, id, d.Finding, d.Confirm, d.Why, d.By)
			}); err != nil {
				return err
			}
			fmt.Printf("audit %d: %s\n", id, decisionLine(d))
			return nil
		},
	}
	cmd.Flags().StringVar(&d.Why, "why", "", "what you checked (required)")
	cmd.Flags().StringVar(&d.By, "by", "", "who decided (default: the account that runs this)")
	return cmd
}

func decisionLine(d store.Decision) string {
	verb := "rejected"
	if d.Confirm {
		verb = "confirmed"
	}
	return decide.Printable(scan.Redact(d.By) + " " + verb + " " + d.Finding)
}
