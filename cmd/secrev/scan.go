package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"secrev/cmd/internal/cli"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/proof"
)

type scanOptions struct {
	staged, history, ranged, noCache    bool
	revisions, scanners, format, review string
}

func scanCommand() *cobra.Command {
	var o scanOptions
	cmd := &cobra.Command{
		Use:   "scan [--staged | --history | --range A..B] [PATH]",
		Short: "Scan files, staged changes or history, and give a verdict",
		Long: `Scan the files in PATH that git does not ignore, or a part of the repository that holds PATH.

Exit codes: 0 PASS or EMPTY, 1 BLOCK, 2 wrong usage or settings, 3 INCOMPLETE.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.ranged = cmd.Flags().Changed("range")
			if cmd.Flags().Changed("agent-findings") && o.review == "" {
				return errors.New("--agent-findings: it needs a file")
			}
			return o.run(cmd.Context(), append(args, ".")[0])
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.staged, "staged", false, "judge what the next commit would introduce")
	flags.BoolVar(&o.history, "history", false, "read all that any ref reaches, messages included")
	flags.StringVar(&o.revisions, "range", "", "judge what the commits in `A..B` introduce")
	flags.StringVar(&o.scanners, "scanners", "", "run only the scanners in this `list`")
	flags.StringVar(&o.format, "format", "text", strings.Join(cli.Formats, ", "))
	flags.StringVar(&o.review, "agent-findings", "", "merge in a model's review, from a `file` that follows finding.schema.json")
	flags.Bool("scanners-only", false, "use no model's findings, as is the default")
	flags.BoolVar(&o.noCache, "no-cache", false, "neither read nor keep earlier results")
	cmd.MarkFlagsMutuallyExclusive("staged", "history", "range")
	cmd.MarkFlagsMutuallyExclusive("scanners-only", "agent-findings")
	// The flags exist, so these cannot fail.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(cli.Formats, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("scanners", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		all, _ := allScanners(func(string) string { return "" }) // No setting, no error.
		return scan.Names(all), cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

func (o scanOptions) run(ctx context.Context, path string) error {
	if err := cli.CheckFormat(o.format); err != nil {
		return err
	}
	p, err := openProject(ctx, path)
	if err != nil {
		return err
	}
	defer p.close()
	if o.scanners != "" {
		if p.gate.Scanners, err = scan.Select(p.scanners, o.scanners); err != nil {
			return fmt.Errorf("--scanners: %w", err)
		}
	}
	if o.review != "" {
		review, err := proof.ReadFile(o.review)
		if err != nil {
			return fmt.Errorf("--agent-findings: %w", err)
		}
		review.RelativeTo(p.root)
		p.gate.Review = review
	}
	if o.staged || o.history || o.ranged {
		if err := p.needRepo(); err != nil {
			return err
		}
	}
	p.noCache = o.noCache
	result, err := p.judge(ctx, p.policy(ctx), func() (*mirror.Snapshot, error) {
		switch {
		case o.staged:
			return p.repo.Staged(ctx)
		case o.history:
			return p.repo.History(ctx)
		case o.ranged:
			return p.repo.Range(ctx, o.revisions)
		}
		return p.files(ctx)
	})
	if err != nil {
		return err
	}
	err = cli.Write(os.Stdout, result, o.format, p.style(os.Stdout))
	return cmp.Or(err, cli.Verdict(result.Verdict))
}
