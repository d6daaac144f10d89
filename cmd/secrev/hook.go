package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"secrev/cmd/internal/cli"
	"secrev/cmd/secrev/hooks"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "hook", Short: "Run as a git hook; install sets this up", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return fmt.Errorf("name the hook: %s", strings.Join(hooks.Gated, ", "))
		},
	}
	for _, name := range hooks.Gated {
		cmd.AddCommand(&cobra.Command{
			Use: name, Short: "Judge what git is about to do, as its " + name + " hook", DisableFlagParsing: true,
			RunE: func(cmd *cobra.Command, args []string) error { return runHook(cmd.Context(), name, args) },
		})
	}
	// The installed scripts call these two.
	cmd.AddCommand(&cobra.Command{
		Use: "adopt", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := hooks.Adopt(cmd.Context(), ".")
			if err == nil {
				say(os.Stderr, "secrev: husky hides global hooks, so this repository now has its own; husky's still run")
				fmt.Println(dir)
			}
			return err
		},
	}, &cobra.Command{
		Use: "make-room DIR HOOK", Hidden: true, Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			restored, intact, err := hooks.MakeRoom(cmd.Context(), args[0])
			if restored {
				say(os.Stderr, "secrev: another installer had replaced its pre-push hook, which is now back; a push made in between was not checked")
			} else if err == nil && !intact && slices.Contains(hooks.Gated, args[1]) {
				say(os.Stderr, "secrev: its pre-push hook has been replaced or removed, so pushes are NOT checked; run: %s verify", program())
			}
			return err
		},
	})
	return cmd
}

// runHook writes to standard error only, since git push keeps the other for its own use.
func runHook(ctx context.Context, name string, args []string) error {
	p, err := openProject(ctx, ".")
	defer p.close()
	if err := cmp.Or(err, p.needRepo()); err != nil {
		return err
	}
	if p.skipped() {
		say(os.Stderr, "secrev: skipped %s, and checked nothing: this repository has %s", name, decide.SkipMarker)
		return nil
	}
	if p.gate.ToolBudget, err = toolBudget(p, name); err != nil {
		return err
	}
	var notes []string
	result, err := p.judge(ctx, p.policy(ctx), func() (snapshot *mirror.Snapshot, err error) {
		if name != "pre-push" {
			return p.repo.Staged(ctx)
		}
		snapshot, notes, err = outgoing(ctx, p.repo, args)
		return snapshot, err
	})
	if err != nil {
		return err
	}
	for _, note := range notes {
		say(os.Stderr, "%s", note)
	}
	style := p.style(os.Stderr)
	style.Brief = true
	if err := style.Write(result, os.Stderr); err != nil || !result.StopsGit(p.gate.Required) {
		return err
	}
	return cli.Verdict(result.Verdict)
}

// toolBudget returns the time that a hook gives each scanner that is not built in.
func toolBudget(p project, hook string) (time.Duration, error) {
	if hook == "pre-push" {
		value := cmp.Or(p.setting("SECREV_PUSH_BUDGET"), "10s")
		budget, err := time.ParseDuration(value)
		if err != nil || budget < 0 {
			return 0, fmt.Errorf("SECREV_PUSH_BUDGET: %q is not a time; write it as 10s, or 0 for no limit", value)
		}
		return budget, nil
	}
	switch value := p.setting("SECREV_PRE_COMMIT"); value {
	case "", "built-in":
		return scan.DeferTools, nil
	case "all":
		return 0, nil
	default:
		return 0, fmt.Errorf("SECREV_PRE_COMMIT: %q is neither built-in nor all", value)
	}
}

// outgoing returns what a push brings to its destination, and what to say of it.
func outgoing(ctx context.Context, repo *mirror.Repo, args []string) (*mirror.Snapshot, []string, error) {
	var notes []string
	var url string
	var updates []mirror.Update
	switch tip := cmp.Or(os.Getenv("PRE_COMMIT_TO_REF"), os.Getenv("PRE_COMMIT_LOCAL_BRANCH")); {
	case len(args) == 2:
		input, err := io.ReadAll(os.Stdin)
		if err == nil {
			updates, err = mirror.ParseUpdates(string(input))
		}
		if url = args[1]; err != nil {
			return nil, nil, err
		}
	case len(args) == 0 && tip != "":
		// The framework's own base comes from remote-tracking refs, so the destination is asked instead.
		id, err := repo.Resolve(ctx, tip)
		if err != nil {
			return nil, nil, err
		}
		url, updates = os.Getenv("PRE_COMMIT_REMOTE_URL"), []mirror.Update{{New: id}}
		notes = append(notes, "note       the pre-commit framework passes on only a push's first ref; secrev install covers them all")
	default:
		return nil, nil, errors.New("pre-push needs the remote's name and URL, and git's list of refs on standard input")
	}
	snapshot, unasked, err := repo.Outgoing(ctx, url, updates)
	if err != nil {
		return nil, nil, err
	}
	if unasked != nil {
		notes = append(notes, "note       the destination did not say what it has, so older commits may be judged too: "+unasked.Error())
	}
	return snapshot, append(notes, reviewNotes(snapshot)...), nil
}

// reviewNotes names the changed files that deserve more than rules can give.
func reviewNotes(snapshot *mirror.Snapshot) []string {
	const shown = 5
	paths, seen := map[string][]string{}, map[string]bool{}
	for _, step := range snapshot.Steps {
		for _, item := range slices.Concat(step.After, step.Before) {
			if !seen[item.Path] {
				seen[item.Path] = true
				area := scan.Area(item)
				paths[area] = append(paths[area], item.Path)
			}
		}
	}
	var notes []string
	for _, area := range scan.Areas {
		if list := slices.Sorted(slices.Values(paths[area])); len(list) > shown {
			notes = append(notes, fmt.Sprintf("review     %s: %s and %d more", area, strings.Join(list[:shown], ", "), len(list)-shown))
		} else if len(list) > 0 {
			notes = append(notes, fmt.Sprintf("review     %s: %s", area, strings.Join(list, ", ")))
		}
	}
	if len(notes) > 0 {
		notes = append(notes, "           for a deep review of these, run: claude /sh-security-review")
	}
	return notes
}
