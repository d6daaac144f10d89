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
	"secrev/cmd/secrev/hooks"
	"secrev/mirror"
)

// scoped returns a command that works on one repository's path, or with
// --global on the empty one.
func scoped(name, short string, run func(ctx context.Context, path string) error) *cobra.Command {
	var global bool
	cmd := &cobra.Command{
		Use: name + " [--global | PATH]", Short: short, Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case global && len(args) > 0:
				return errors.New("give --global or a PATH, not both")
			case global:
				return run(cmd.Context(), "")
			}
			err := run(cmd.Context(), cmp.Or(append(args, ".")[0], "."))
			if errors.Is(err, mirror.ErrNotRepository) {
				err = fmt.Errorf("%w; did you mean --global?", err)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&global, "global", false, "for every repository of this user")
	return cmd
}

func installCommand() *cobra.Command {
	var hooksPath bool
	cmd := scoped("install", "Install the git hooks, beside any that are there", func(ctx context.Context, path string) error {
		return install(ctx, path, hooksPath)
	})
	cmd.Flags().BoolVar(&hooksPath, "hooks-path", false, "use core.hooksPath, which a git before 2.54 obeys too")
	return cmd
}

func install(ctx context.Context, path string, hooksPath bool) error {
	gits, err := mirror.Gits(ctx)
	if err != nil {
		return err
	}
	in, err := hooks.Install(ctx, hooks.Options{Path: path, Config: gits[0].ConfigHooks && !hooksPath})
	if err != nil {
		return err
	}
	say(os.Stdout, "installed %s for %s, %s", strings.Join(hooks.Gated, ", "), scopeOf(in), mechanismOf(in))
	saySetAside(in)
	if skill, err := hooks.SkillDir(); err == nil && path == "" {
		say(os.Stdout, "installed the review skill for Claude Code in %s", skill)
	}
	// What counts is what git will run, so that is asked and not assumed.
	found, err := hooks.Inspect(ctx, path)
	if err != nil {
		return err
	}
	for _, note := range advice(found, gits) {
		say(os.Stdout, "note: %s", note)
	}
	if len(found.Integrity.Faults) > 0 {
		return reportIntegrity(found, false)
	}
	if here, err := hooks.Inspect(ctx, "."); path == "" && err == nil && len(here.Integrity.Faults) > 0 {
		say(os.Stdout, "note: they do not reach the repository that you are in: %s; run: %s", here.Integrity.Faults[0].Detail, here.Remedy())
	}
	return nil
}

func saySetAside(in *hooks.Installation) {
	for _, file := range in.SetAside {
		say(os.Stdout, "set aside, since secrev did not write it: %s", file)
	}
}

func scopeOf(in *hooks.Installation) string {
	if in.Repo == "" {
		return "every repository"
	}
	return strings.TrimSuffix(in.Repo, string(os.PathSeparator)+".git")
}

func mechanismOf(in *hooks.Installation) string {
	if in.Config {
		return "as config hooks"
	}
	return "through core.hooksPath, forwarding to the hooks that were there"
}

func uninstallCommand() *cobra.Command {
	return scoped("uninstall", "Remove the git hooks, and put back what was there", func(ctx context.Context, path string) error {
		removed, err := hooks.Uninstall(ctx, path)
		if err != nil {
			return err
		}
		if removed == nil {
			say(os.Stdout, "nothing was installed")
		} else {
			say(os.Stdout, "uninstalled")
			saySetAside(removed)
		}
		if left, err := hooks.Inspect(ctx, path); path != "" && err == nil && left.Events[0].Gated {
			say(os.Stdout, "the global hooks still run here; to remove those too: secrev uninstall --global")
		}
		return nil
	})
}

func verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "verify [PATH]", Short: "Check that the hooks are the ones installed, and that git runs them", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := hooks.Inspect(cmd.Context(), append(args, ".")[0])
			if err != nil {
				return err
			}
			return reportIntegrity(found, true)
		},
	}
}

// reportIntegrity prints each fault and the verdict, and returns its exit code.
func reportIntegrity(found hooks.Inspection, remedy bool) error {
	for _, fault := range found.Integrity.Faults {
		say(os.Stdout, "%s %s: %s", fault.Class, fault.Name, fault.Detail)
	}
	if remedy && len(found.Integrity.Faults) > 0 {
		for _, in := range found.Installations {
			say(os.Stdout, "the hooks are in %s", in.Dir)
		}
		say(os.Stdout, "next: find out who changed this, unless you know; then run: %s", found.Remedy())
	}
	say(os.Stdout, "%s", found.Integrity.Line())
	return cli.Verdict(found.Integrity.Verdict())
}
