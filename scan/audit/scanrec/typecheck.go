package scanrec

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"secrev/decide"
	"secrev/scan/audit/sandbox"
)

const (
	// maxProjects keeps the lane, at the sandbox's limit on time, within a step's.
	maxProjects = 5
	tailLines   = 30
)

func typeChecks(ctx context.Context, in Input) (checks []Check) {
	all := projects(in.Tree)
	if len(all) == 0 {
		detail := "no file sets up a type check that secrev knows"
		if len(in.Policy.Exclude) > 0 || in.Policy.Skip {
			detail += ", outside what the policy excludes"
		}
		return []Check{{Name: "type check", Status: NotInRepo, Detail: detail}}
	}
	for _, p := range all[:min(len(all), maxProjects)] {
		check := p.check(ctx, in)
		check.Name, check.Detail = fmt.Sprintf("type check: %s in %s", p.name, p.folder), in.Tree.Redact(check.Detail)
		checks = append(checks, check)
	}
	if more := len(all) - maxProjects; more > 0 {
		checks = append(checks, Check{Name: "type check: " + decide.Plural(more, "more project"), Status: CouldNotRun,
			Detail: fmt.Sprintf("only the %d nearest the root are run", maxProjects)})
	}
	return checks
}

func (p project) check(ctx context.Context, in Input) Check {
	if in.Box == nil {
		return Check{Status: CouldNotRun, Detail: cmp.Or(in.NoBox, sandbox.ErrUnavailable).Error()}
	}
	enter := ""
	if p.folder != "." {
		enter = "cd './" + strings.ReplaceAll(p.folder, "'", `'\''`) + "' && "
	}
	// A shim can be there without its program, and would pass for a check that failed.
	program, _, _ := strings.Cut(p.command, " ")
	ask := " --version"
	if program == "go" {
		ask = " version"
	}
	run, err := in.Box.Run(ctx, enter+program+ask)
	starts := run.Exit == 0
	if err == nil && starts {
		run, err = in.Box.Run(ctx, enter+p.command)
	}
	if err != nil {
		return Check{Status: CouldNotRun, Detail: err.Error()}
	}
	// The repository writes this output, so it can only ever turn a failure into "could not run".
	check := Check{Status: CouldNotRun, Run: &run}
	switch {
	case run.Stopped != "":
		check.Detail = run.Stopped
	case !starts:
		check.Detail = program + " is not installed where the sandbox can use it"
	case run.Exit == 0:
		check.Status, check.Detail = Ran, "passed"
	case run.Exit == 127:
		check.Detail = "a program that it needs is not installed"
	case p.offline.MatchString(run.Output):
		check.Detail = "its dependencies need the network"
	default:
		check.Status, check.Detail = Ran, "failed"
	}
	if omitted := len(in.Box.Omitted()); omitted > 0 && starts {
		check.Detail += "; the copy lacks " + decide.Plural(omitted, "binary or oversize file")
	}
	if lines := strings.SplitAfter(strings.TrimSuffix(run.Output, "\n"), "\n"); len(lines) > tailLines {
		run.Output, run.Cut = strings.Join(lines[len(lines)-tailLines:], "")+"\n", true
	}
	return check
}
