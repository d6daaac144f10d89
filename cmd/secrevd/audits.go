package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"secrev/app"
	"secrev/app/env"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan/audit"
)

func auditsCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "audits [AUDIT [--out DIR]]",
		Short: "List the audits, or show one with its record and decisions",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			setting, err := env.Load()
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return showAudit(cmd, setting, args[0], out)
			} else if out != "" {
				return errors.New("--out needs the number of an audit")
			}
			var audits []store.Audit
			err = readStore(cmd.Context(), setting, func(tx *store.Tx, _ bool) { audits = tx.AllAudits() })
			for _, a := range audits {
				fmt.Println(auditLine(a))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the audit's artifacts in this folder")
	return cmd
}

func auditNumber(arg string) (int64, error) {
	id, err := strconv.ParseInt(arg, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not the number of an audit; secrevd audits lists them", arg)
	}
	return id, nil
}

func auditLine(a store.Audit) string {
	return decide.Printable(fmt.Sprintf("%s, questions=%d unanswered=%d: %s, %s: %s", auditStanding(a), a.Questions, a.Unanswered, a.CreatedAt.Format(time.DateOnly), a.Name, a.Scope))
}

func showAudit(cmd *cobra.Command, setting env.Lookup, number, out string) error {
	id, err := auditNumber(number)
	if err != nil {
		return err
	}
	var a store.Audit
	var artifacts []audit.Artifact
	var decisions []store.Decision
	if err := readStore(cmd.Context(), setting, func(tx *store.Tx, _ bool) {
		a, _ = tx.Audit(id)
		artifacts, decisions = tx.Artifacts(id), tx.Decisions(id)
	}); err != nil {
		return err
	} else if a.ID == 0 {
		return fmt.Errorf("there is no audit %d; secrevd audits lists them", id)
	}
	if fmt.Println(auditLine(a)); a.Error != "" {
		fmt.Println(a.Error)
	}
	for _, artifact := range artifacts {
		if artifact.Step == audit.Final {
			fmt.Printf("\n%s\n", artifact.Markdown)
		}
		if out != "" {
			if err := app.WriteArtifact(out, artifact); err != nil {
				return err
			}
		}
	}
	for _, d := range decisions {
		fmt.Printf("%s %s: %s\n", d.At.UTC().Format(time.RFC3339), decisionLine(d), d.Why)
	}
	return nil
}
