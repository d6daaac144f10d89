package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"secrev/app"
	"secrev/app/budget"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/cmd/internal/cli"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/audit"
	"secrev/scan/deep"
)

func auditCommand() *cobra.Command {
	var r app.AuditRequest
	var dollars string
	cmd := &cobra.Command{
		Use:   "audit --scope TEXT PATH|OWNER/REPO",
		Short: "Audit a part of the code with models and scanners, for a person to decide",
		Long: `Build a threat model of the scope, search it in three lanes, rank what they find,
argue the top three, and ask the approver to decide. It is advisory, and changes no code.

Exit codes: 0 it is complete, whatever it found; 2 wrong usage or settings; 3 it stopped early.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if r.Target, r.By = args[0], systemUser(); cmd.Flags().Changed("budget") {
				amount, err := app.Dollars("--budget", dollars)
				if r.Cap = &amount; err != nil {
					return err
				}
			}
			return runAudit(cmd.Context(), r)
		},
	}
	cmd.Flags().StringVar(&r.Scope, "scope", "", "the part of the code to audit, in words (required)")
	cmd.Flags().StringVar(&r.Approver, "approver", "", "the person who will decide (required, unless SECREV_APPROVER is set)")
	cmd.Flags().StringVar(&dollars, "budget", "", "the most dollars that it may cost, over all its runs (default AUDIT_BUDGET_USD, or 20)")
	cmd.Flags().StringVar(&r.Out, "out", "", "the folder for the artifacts (default audits/ID in the data folder)")
	cmd.Flags().BoolVar(&r.Resume, "resume", false, "go on with the last audit of this path or repository")
	cmd.Flags().BoolVar(&r.InApp, "in-app", false, "have the running App do it, and post its request for a decision")
	cmd.MarkFlagsMutuallyExclusive("in-app", "out")
	return cmd
}

func runAudit(ctx context.Context, r app.AuditRequest) (err error) {
	l, err := loadLocal()
	if err != nil {
		return err
	}
	a, err := app.OpenAudit(ctx, l.gate, l.tier2, l.Home, r)
	if err != nil {
		return err
	}
	defer func() {
		if closing := a.Close(); closing != nil {
			err = errors.Join(err, closing)
		}
	}()
	if r.InApp {
		fmt.Printf("audit %d is with the App; secrevd audits %[1]d shows how far it is\n", a.ID)
		return nil
	}
	var last string
	record, err := a.Run(ctx, func(now store.Audit) {
		if line := auditStanding(now); line != last {
			last = line
			fmt.Fprintln(os.Stderr, line)
		}
	})
	if errors.Is(err, watch.ErrChanged) {
		return fmt.Errorf("audit %d: %w, without --resume", a.ID, err)
	}
	if err == nil {
		fmt.Print(record.Markdown())
	}
	fmt.Fprintf(os.Stderr, "%s; artifacts in %s\n", auditStanding(a.Audit), decide.Printable(a.Dir))
	if err == nil {
		if a.Unanswered > 0 {
			fmt.Fprintf(os.Stderr, "to answer: secrevd decide %d FINDING confirm|reject --why TEXT\n", a.ID)
		}
		return nil
	}
	for line := range strings.SplitSeq(scan.Redact(err.Error()), "\n") {
		fmt.Fprintf(os.Stderr, "%s: %s\n", decide.Incomplete, decide.Printable(line))
	}
	hint := "what was finished is kept; add --resume to go on"
	if errors.Is(err, budget.ErrTotal) {
		hint += ", tomorrow or with a higher TOTAL_BUDGET_USD"
	} else if errors.Is(err, deep.ErrBudget) {
		hint += ", with --budget to raise the audit's cap"
	}
	fmt.Fprintln(os.Stderr, hint)
	return cli.Verdict(decide.Incomplete)
}

// auditStanding gives an audit's stage and spend.
func auditStanding(a store.Audit) string {
	where := string(a.State)
	if a.Stage > 0 && a.State != store.AuditDone {
		where += fmt.Sprintf(" at stage %d of %d (%s)", a.Stage, len(audit.Stages), a.StageName())
	}
	return fmt.Sprintf("audit %d: %s, spent %s of %s", a.ID, where, a.Spent, a.Cap)
}
