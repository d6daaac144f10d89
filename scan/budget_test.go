package scan_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/mirror"
	"secrev/scan"
)

// A tool reads source files in the way that a test says.
type tool func(context.Context, scan.Job) ([]scan.Outcome, error)

func (tool) Name() string            { return "tool" }
func (tool) Version() string         { return "1" }
func (tool) Reads(k scan.Kinds) bool { return k&scan.Source != 0 }

func (t tool) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) { return t(ctx, job) }

func TestToolsInHooks(t *testing.T) {
	folder := gittest.Folder(t)
	folder.Write(gittest.Files{"a.py": "pass\n", "b.py": "pass\n", "c.txt": "text\n"})
	snapshot, err := mirror.Folder(t.Context(), folder.Dir)
	gittest.Check(t, err)
	never := tool(func(context.Context, scan.Job) ([]scan.Outcome, error) { panic("it was started") })
	crashing := tool(func(context.Context, scan.Job) ([]scan.Outcome, error) { return nil, errors.New("crashed") })
	slow := tool(func(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
		<-ctx.Done()
		return []scan.Outcome{{Item: job.Items[0], Bucket: decide.Checked}}, ctx.Err()
	})
	for name, c := range map[string]struct {
		tool     tool
		budget   time.Duration
		required []string
		// want is the verdict, the tool's checked, deferred and failed, and whether git stops.
		want string
	}{
		"deferred from the start": {never, scan.DeferTools, nil, "[PASS 0 2 0 false]"},
		"out of time":             {slow, 300 * time.Millisecond, nil, "[PASS 1 1 0 false]"},
		"an optional one fails":   {crashing, time.Hour, []string{"secrets"}, "[INCOMPLETE 0 0 2 false]"},
		"a required one fails":    {crashing, time.Hour, []string{"tool"}, "[INCOMPLETE 0 0 2 true]"},
	} {
		gate := scan.Gate{Scanners: []scan.Scanner{scan.Secrets{}, c.tool}, Required: c.required, ToolBudget: c.budget}
		result, err := gate.Run(t.Context(), snapshot, decide.Policy{})
		gittest.Check(t, err)
		got := result.Coverage[1]
		gittest.Same(t, name, []any{result.Verdict, got.Count(decide.Checked), got.Count(decide.Deferred), got.Count(decide.Failed), result.StopsGit(c.required)}, c.want)
		gittest.Same(t, name+": secrets checked", result.Coverage[0].Count(decide.Checked), 3)
	}
}
