package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"secrev/app/env"
	"secrev/app/night"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/cmd/internal/cli"
	"secrev/decide"
)

func statusCommand() *cobra.Command {
	var findings bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show each repository's verdict and its age",
		Long: `Show each repository's verdict, and how long ago it was last known to be current.

The exit code is that of the worst: 0 PASS or EMPTY, 1 BLOCK, 3 INCOMPLETE.
It is never 0 while secrevd serve is not running.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			setting, err := env.Load()
			if err != nil {
				return err
			}
			gate, err := loadGate(setting)
			if err != nil {
				return err
			}
			var status watch.Status
			if err := readStore(cmd.Context(), setting, func(tx *store.Tx, serving bool) {
				status = watch.ReadStatus(tx, gate.Scanners, serving)
			}); err != nil {
				return err
			}
			if err := writeStatus(os.Stdout, status, findings, time.Now()); err != nil {
				return err
			}
			return cli.Verdict(status.Verdict)
		},
	}
	cmd.Flags().BoolVar(&findings, "findings", false, "list each open and each suppressed finding too")
	return cmd
}

func writeStatus(w io.Writer, status watch.Status, findings bool, now time.Time) error {
	out := bufio.NewWriter(w)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	// A note has empty cells, so that it does not end the columns around it.
	note := func(format string, args ...any) {
		fmt.Fprintf(table, "\t\t\t  %s\n", decide.Printable(fmt.Sprintf(format, args...)))
	}
	fmt.Fprintln(table, "REPOSITORY\tVERDICT\tCHECKED\tOPEN | LAST SCAN")
	for _, s := range status.Repos {
		c := s.Counts()
		fmt.Fprintf(table, "%s\t%s\t%s\tblocking=%d gaps=%d suppressed=%d | %s\n", decide.Printable(s.Repo.Name), s.Verdict(),
			decide.Age(s.Repo.CheckedAt, now), c.Blocking, c.Gaps, c.Suppressed, brief(s.Coverage))
		for _, reason := range s.Waiting {
			note("%s", reason)
		}
		if c.Preexisting > 0 {
			note("inherited=%d from the repository that it was forked from", c.Preexisting)
		}
		for _, f := range s.Open {
			switch {
			case f.Kind == decide.OptOut:
				note("%s", f.Title)
			case findings && f.Suppression != nil:
				note("suppressed %s  %s  %s: %s", f.ID, f.Rule, f.Where(), f.Suppression.Justification)
			case findings && f.Preexisting:
				note("inherited %s  %s  %s", f.ID, f.Rule, f.Where())
			case findings && f.Evidence == decide.Model:
				note("open %s  %s  %s  (a model's finding, %s)", f.ID, f.Rule, f.Where(), f.Status)
			case findings:
				note("open %s  %s  %s", f.ID, f.Rule, f.Where())
			}
		}
	}
	if len(status.Repos) == 0 {
		fmt.Fprintln(table, "there is no repository: install the App, or set TARGETS")
	}
	if n := status.Night; n.ID != 0 {
		fmt.Fprintf(table, "the last night ended %s: %s\n", decide.Age(n.FinishedAt, now), n.Verdict)
	}
	if len(status.Models) == 0 {
		fmt.Fprintln(table, night.Off)
	} else {
		fmt.Fprintf(table, "tier 2 uses %s, and has spent %s today\n", decide.Printable(strings.Join(status.Models, " and ")), status.Spent)
	}
	for _, problem := range status.Problems {
		fmt.Fprintln(table, decide.Printable(problem.Text))
	}
	return cmp.Or(table.Flush(), out.Flush())
}

// brief keeps a repository to one line that fits a screen: it leaves out the
// empty buckets, and the scanners that had nothing to read.
func brief(coverage []decide.Coverage) string {
	var parts []string
	for _, c := range coverage {
		part := fmt.Sprintf("%s expected=%d", c.Scanner, c.Expected)
		for _, b := range decide.Buckets {
			if c.Count(b) > 0 || b == decide.Checked {
				part += fmt.Sprintf(" %s=%d", b, c.Count(b))
			}
		}
		if c.Expected > 0 || len(parts) == 0 {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " | ")
}
