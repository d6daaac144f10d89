package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"secrev/cmd/secrev/hooks"
	"secrev/decide"
	"secrev/scan"
)

const sharedUsage = "write the repository's " + decide.PolicyFile + ", which the App reads too"

func suppressCommand() *cobra.Command {
	var entry decide.Suppression
	var shared bool
	cmd := &cobra.Command{
		Use: "suppress ID --why TEXT [PATH]", Short: "Accept a finding, with a reason", Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			entry.ID, entry.Justification = args[0], strings.TrimSpace(entry.Justification)
			if err := entry.Check(time.Now()); err != nil {
				return err
			}
			p, err := openProject(cmd.Context(), append(args, ".")[1])
			defer p.close()
			if err != nil {
				return err
			}
			return p.addSuppressions(cmd.Context(), []decide.Suppression{entry.Redacted(scan.Redact)}, shared, "suppressed "+entry.ID)
		},
	}
	cmd.Flags().StringVar(&entry.Justification, "why", "", "why it needs no action (required)")
	cmd.Flags().StringVar(&entry.Expires, "expires", "", "the last `day` on which it holds, as 2027-06-30")
	cmd.Flags().IntVar(&entry.Places, "places", 0, "the most places that the finding may hold")
	cmd.Flags().BoolVar(&shared, "shared", false, sharedUsage)
	return cmd
}

// policyTarget returns the file that new entries go to: the repository's if
// shared, else the one in force, else a new one on this machine.
func (p project) policyTarget(ctx context.Context, inForce string, shared bool) (string, error) {
	switch {
	case shared && p.root == "":
		return "", errors.New("--shared: a bare repository has no files to keep it in")
	case shared:
		return filepath.Join(p.root, decide.PolicyFile), nil
	case inForce == "" && strings.HasPrefix(p.machineDir(), "~"):
		return "", errors.New("SH_SECURITY_SUPPRESSIONS_DIR: there is no home folder to keep suppressions in; set it, or use --shared")
	}
	return cmp.Or(inForce, scan.MachineFiles(ctx, p.machineDir(), p.root, p.repo)[0]), nil
}

// addSuppressions writes entries, says done, and says who will see them.
func (p project) addSuppressions(ctx context.Context, entries []decide.Suppression, shared bool, done string) error {
	inForce := p.policy(ctx).Source
	file, err := p.policyTarget(ctx, inForce, shared)
	if err != nil {
		return err
	}
	inRepo := file == filepath.Join(p.root, decide.PolicyFile)
	mode := map[bool]fs.FileMode{true: 0o644, false: 0o600}[inRepo]
	if err := appendTo(ctx, file, mode, entries); err != nil {
		return fmt.Errorf("%s was left as it is: %w", file, err)
	}
	say(os.Stdout, "%s in %s", done, file)
	switch {
	case !inRepo:
		say(os.Stdout, "that file is only on this machine, so the App will not see it; --shared writes the repository's file")
	case inForce != "" && inForce != file:
		say(os.Stdout, "it has no effect on this machine, where %s shadows that file; run this again without --shared", inForce)
	default:
		say(os.Stdout, "commit that file: the App applies it to pushes that come after it reaches the default branch")
	}
	return nil
}

func appendTo(ctx context.Context, file string, mode fs.FileMode, entries []decide.Suppression) error {
	if broken := scan.LocalPolicy([]string{file}).Broken; broken != "" {
		return errors.New(broken)
	}
	// A link in the repository must not decide where we write.
	if info, err := os.Lstat(filepath.Dir(file)); err == nil && !info.IsDir() {
		return errors.New("its folder is a link or a file")
	}
	if err := os.MkdirAll(filepath.Dir(file), mode|mode&0o444>>2); err != nil {
		return err
	}
	unlock, err := lock(ctx, file)
	if err != nil {
		return err
	}
	defer unlock()
	before, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	after, err := decide.WithSuppressions(before, entries)
	if err != nil {
		return err
	}
	return hooks.WriteFile(file, after, mode)
}

// lock makes the writers of a file take turns, so that none loses another's entry.
func lock(ctx context.Context, file string) (unlock func(), err error) {
	name := file + ".lock"
	for start := time.Now(); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		// Making a folder is atomic on every system, and git never lists an empty one.
		if err := os.Mkdir(name, 0o700); !errors.Is(err, fs.ErrExist) {
			return func() { _ = os.Remove(name) }, err // If it stays, the next writer names it.
		} else if time.Since(start) > 10*time.Second {
			return nil, fmt.Errorf("another secrev is writing it; if none is running, remove %s", name)
		}
	}
	return nil, ctx.Err()
}
