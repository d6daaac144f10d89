package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"secrev/cmd/secrev/gitleaks"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

func importCommand() *cobra.Command {
	var shared, dryRun bool
	cmd := &cobra.Command{
		Use: "import [PATH]", Short: "Turn what gitleaks was told to ignore into suppressions to review", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runImport(cmd.Context(), append(args, ".")[0], shared, dryRun)
		},
	}
	cmd.Flags().BoolVar(&shared, "shared", false, sharedUsage)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the suppressions, and write nothing")
	return cmd
}

func runImport(ctx context.Context, path string, shared, dryRun bool) error {
	p, err := openProject(ctx, path)
	defer p.close()
	if err != nil {
		return err
	}
	if p.root == "" {
		return errors.New("a bare repository has no files to import from")
	}
	p.path = p.root
	files, err := p.files(ctx)
	if err != nil {
		return err
	}
	// With no policy, so that what is excluded today is matched too.
	imported, err := gitleaks.Import(ctx, p.repo, files, func(take func() (*mirror.Snapshot, error)) (decide.Result, error) {
		return p.judge(ctx, decide.Policy{}, take)
	})
	if err != nil {
		return err
	}
	for _, miss := range imported.Unmatched {
		say(os.Stdout, "unmatched  %s", miss)
	}
	// An entry that a person has written, or reviewed, is never replaced.
	target, err := p.policyTarget(ctx, p.policy(ctx).Source, shared)
	if err != nil {
		return err
	}
	present := map[string]bool{}
	for _, s := range scan.LocalPolicy([]string{target}).Suppressions {
		present[s.ID] = true
	}
	entries := slices.DeleteFunc(slices.Clone(imported.Suppressions), func(s decide.Suppression) bool { return present[s.ID] })
	for _, s := range entries {
		say(os.Stdout, "to review  %s: %s", s.ID, s.Justification)
	}
	if len(entries) > 0 && !dryRun {
		if err := p.addSuppressions(ctx, entries, shared, "wrote "+decide.Plural(len(entries), "suppression")); err != nil {
			return err
		}
	}
	say(os.Stdout, "entries=%d matched=%d unmatched=%d | suppressions new=%d present=%d",
		imported.Entries, imported.Entries-len(imported.Unmatched), len(imported.Unmatched), len(entries), len(imported.Suppressions)-len(entries))
	return nil
}
