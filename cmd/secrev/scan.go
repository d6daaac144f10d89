package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"secrev/app/env"
	"secrev/cmd/internal/cli"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

type scanOptions struct {
	staged, history, ranged, noCache bool
	revisions, scanners, format      string
}

var formats = map[string]func(decide.Result, io.Writer) error{
	"text": decide.Result.WriteText,
	"json": decide.Result.WriteJSON,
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
			return o.run(cmd.Context(), append(args, ".")[0])
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.staged, "staged", false, "judge what the next commit would introduce")
	flags.BoolVar(&o.history, "history", false, "read all that any ref reaches, messages included")
	flags.StringVar(&o.revisions, "range", "", "judge what the commits in `A..B` introduce")
	flags.StringVar(&o.scanners, "scanners", "", "run only the scanners in this `list`")
	flags.StringVar(&o.format, "format", "text", "text or json")
	flags.BoolVar(&o.noCache, "no-cache", false, "neither read nor keep earlier results")
	cmd.MarkFlagsMutuallyExclusive("staged", "history", "range")
	return cmd
}

func (o scanOptions) run(ctx context.Context, path string) error {
	write := formats[o.format]
	if write == nil {
		return fmt.Errorf("--format: there is no format %q; choose text or json", o.format)
	}
	setting, err := env.Load()
	if err != nil {
		return err
	}
	gate, err := scan.NewGate(setting)
	if err != nil {
		return err
	}
	if o.scanners != "" {
		if gate.Scanners, err = scan.Select(scan.BuiltIn(), o.scanners); err != nil {
			return fmt.Errorf("--scanners: %w", err)
		}
	}
	progress := startProgress(os.Stderr)
	defer progress.stop()
	at, snapshot, err := o.snapshot(ctx, path)
	defer at.close()
	if err != nil {
		return err
	}
	if !o.noCache {
		gate.CacheDir = at.cacheDir()
	}
	gate.Progress = progress.update
	result, err := gate.Run(ctx, snapshot, at.policy(ctx, setting))
	progress.stop()
	if err != nil {
		return err
	}
	if err := write(result, os.Stdout); err != nil {
		return err
	}
	return cli.Verdict(result.Verdict)
}

func (o scanOptions) snapshot(ctx context.Context, path string) (at project, s *mirror.Snapshot, err error) {
	repo, err := mirror.Open(ctx, path)
	if errors.Is(err, mirror.ErrNotRepository) && !o.staged && !o.history && !o.ranged {
		s, at.root, err = mirror.Folder(ctx, path)
		return at, s, err
	} else if err != nil {
		return at, nil, err
	}
	switch {
	case o.staged:
		s, err = repo.Staged(ctx)
	case o.history:
		s, err = repo.History(ctx)
	case o.ranged:
		s, err = repo.Range(ctx, o.revisions)
	default:
		s, err = repo.Files(ctx, path)
	}
	return project{repo.Root, repo}, s, err
}
