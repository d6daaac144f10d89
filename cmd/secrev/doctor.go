package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"secrev/cmd/internal/cli"
	"secrev/cmd/secrev/hooks"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/tools"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor [PATH]", Short: "Say whether you are protected here, and if not, why", Args: cobra.MaximumNArgs(1),
		Long: "Say which hooks git will run here, which scanners there are, and which suppressions are in force.\n\nExit codes: 0 protected, 3 not.",
		RunE: func(cmd *cobra.Command, args []string) error { return doctor(cmd.Context(), append(args, ".")[0]) },
	}
}

func doctor(ctx context.Context, path string) error {
	p, err := openProject(ctx, path)
	defer p.close()
	if err != nil {
		return err
	}
	gits, err := mirror.Gits(ctx)
	if err != nil {
		return err
	}
	found, err := hooks.Inspect(ctx, path)
	if err != nil {
		return err
	}
	row := func(label, format string, args ...any) {
		say(os.Stdout, "%-17s %s", label, fmt.Sprintf(format, args...))
	}
	row("git", "%s, %s", gits[0].Version, gits[0].Path)
	for _, in := range found.Installations {
		row("installed", "for %s, %s", scopeOf(in), mechanismOf(in))
	}
	for _, event := range found.Events {
		row(event.Name, "runs %s", cmp.Or(strings.Join(event.Runs, ", then "), "nothing"))
	}
	row("integrity", "%s", found.Integrity.Line())
	for _, fault := range found.Integrity.Faults {
		row("", "%s %s: %s", fault.Class, fault.Name, fault.Detail)
	}
	for _, line := range describeScanners(ctx, p.gate) {
		row("scanner", "%s", line)
	}
	row("confinement", "%s", tools.Confinement())
	describePolicy(p.policy(ctx).Redacted(scan.Redact), row)
	for _, note := range advice(found, gits) {
		row("note", "%s", note)
	}

	where := map[bool]string{true: "in new repositories", false: "here"}[found.Repo == ""]
	switch {
	case len(found.Integrity.Faults) > 0:
		say(os.Stdout, "You are NOT protected %s. Run: %s", where, found.Remedy())
	case p.skipped():
		say(os.Stdout, "You are NOT protected %s: the hooks skip a repository that has %s.", where, decide.SkipMarker)
	default:
		say(os.Stdout, "You are protected %s.", where)
		return nil
	}
	return cli.Verdict(decide.Incomplete)
}

// describeScanners gives each scanner's version, or how to get it. They are all asked at once.
func describeScanners(ctx context.Context, gate scan.Gate) []string {
	lines := make([]string, len(gate.Scanners))
	var asking sync.WaitGroup
	for i, scanner := range gate.Scanners {
		asking.Go(func() {
			tool, outside := scanner.(scan.Tool)
			switch {
			case !outside:
				lines[i] = scanner.Version() + ", built in"
			case tool.Install() != "" && slices.Contains(gate.Required, tool.Name()):
				lines[i] = "is required and not installed, which stops a push of what it reads; run: " + tool.Install()
			case tool.Install() != "":
				lines[i] = "is not installed; run: " + tool.Install()
			default:
				var err error
				if lines[i], err = tool.Release(ctx); err != nil {
					lines[i] = "does not start: " + err.Error()
				}
			}
			lines[i] = scanner.Name() + " " + lines[i]
		})
	}
	asking.Wait()
	return lines
}

func describePolicy(policy decide.Policy, row func(label, format string, args ...any)) {
	switch {
	case policy.Source == "":
		row("suppressions", "none")
	case policy.Broken != "":
		row("suppressions", "%s cannot be used, which stops every commit: %s", policy.Source, policy.Broken)
	default:
		row("suppressions", "%s", policy.Source)
	}
	for _, s := range policy.Suppressions {
		if flaw := s.Flaw(time.Now()); flaw != "" {
			row("", "%s has no effect: it %s", s.ID, flaw)
		} else {
			row("", "%s: %s", s.ID, s.Justification)
		}
	}
	for _, f := range policy.OptOuts() {
		row("", "%s: %s", f.Title, f.Note)
	}
	for _, file := range policy.Shadows {
		row("", "it shadows %s", file)
	}
}

// advice names what the mechanism in use can get in the way of, on this machine.
func advice(found hooks.Inspection, gits []mirror.Git) []string {
	var notes []string
	for _, in := range found.Installations {
		if in.Config {
			for _, git := range slices.DeleteFunc(slices.Clone(gits[1:]), func(g mirror.Git) bool { return g.ConfigHooks }) {
				notes = append(notes, fmt.Sprintf("%s is git %s, which runs no config hooks; if a client of yours uses it, run: %s --hooks-path",
					git.Path, git.Version, in.Command()))
			}
			continue
		}
		if filepath.Base(found.Repo) != ".git" || len(found.Events[0].Runs) > 1 {
			continue
		}
		for _, manager := range [][2]string{{".pre-commit-config.yaml", "pre-commit"}, {"lefthook.yml", "lefthook"}, {".lefthook.yml", "lefthook"}} {
			if _, err := os.Stat(filepath.Join(filepath.Dir(found.Repo), manager[0])); err == nil {
				notes = append(notes, fmt.Sprintf("%s is not installed here, and may refuse while core.hooksPath is set; run: %s", manager[1], hooks.Beside(manager[1])))
			}
		}
	}
	return notes
}
