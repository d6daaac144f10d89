package audit

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"secrev/scan/audit/sandbox"
	"secrev/scan/deep/shown"
	"secrev/scan/model"
	"secrev/scan/proof"
)

// discarded is the state of the changes of every step that may run commands.
const discarded = "status=discarded"

var runTool = model.Tool{
	Name: "run", Description: "Gives a command to bash at the root of a fresh copy of the repository, with no network. Nothing that it writes is there for the next command.",
	Schema: json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`),
}

// A work is the engine's record of what a model's step did. No answer can write in it.
type work struct {
	Model string        `json:"model"`
	Read  Reading       `json:"read"`
	Runs  []sandbox.Run `json:"runs,omitempty"`
	// NoSandbox and Patch are only for a step that may run commands.
	NoSandbox string `json:"no_sandbox,omitempty"`
	Patch     string `json:"patch,omitempty"`
}

// A desk is where one step's model works. It is for one goroutine.
type desk struct {
	*job
	step     Step
	provider model.Provider
	code     *proof.Code
	// seen has, by file, whether each line was shown.
	seen map[string][]bool
	runs []sandbox.Run
}

func (j *job) desk(step Step, p model.Provider) *desk {
	return &desk{job: j, step: step, provider: p, code: j.tree.Code(), seen: map[string][]bool{}}
}

func (d *desk) onlyReads() bool { return d.step == ThreatModel || d.step == Triage }
func (d *desk) mayRun() bool    { return !d.onlyReads() && d.box != nil }

func (d *desk) tools() []model.Tool {
	if d.mayRun() {
		return append(slices.Clip(shown.Tools), runTool)
	}
	return shown.Tools
}

func (d *desk) work() work {
	w := work{Model: d.provider.Name(), Runs: d.runs, Read: Reading{Files: d.files, Excluded: d.files - len(d.tree.Files()), Whole: []string{}, Partly: []string{}}}
	for _, name := range slices.Sorted(maps.Keys(d.seen)) {
		if slices.Contains(d.seen[name], false) {
			w.Read.Partly = append(w.Read.Partly, name)
		} else {
			w.Read.Whole = append(w.Read.Whole, name)
		}
	}
	if !d.onlyReads() {
		if w.Patch = discarded; d.box == nil {
			w.NoSandbox = d.say(d.noBox.Error())
		}
	}
	return w
}

func (d *desk) saw(p shown.Part) {
	lines := len(p.Lines())
	if p.Last < p.First && lines > 0 {
		return
	}
	if d.seen[p.Name] == nil {
		d.seen[p.Name] = make([]bool, lines)
	}
	for line := p.First; line <= p.Last; line++ {
		d.seen[p.Name][line-1] = true
	}
}

// call answers a model's call of a tool.
func (d *desk) call(ctx context.Context, call model.Call) (model.Result, error) {
	if call.Name != runTool.Name || !d.mayRun() {
		return d.tree.Watch(call, d.saw), nil
	}
	var in struct{ Command string }
	if json.Unmarshal([]byte(call.Input), &in) != nil || strings.TrimSpace(in.Command) == "" {
		return model.Result{ID: call.ID, Text: "the input has no command", Failed: true}, nil //nolint:nilerr // The fault is the model's to mend.
	}
	run, err := d.run(ctx, in.Command)
	if errors.Is(err, sandbox.ErrRefused) {
		return model.Result{ID: call.ID, Text: d.say(err.Error()), Failed: true}, nil
	}
	return model.Result{ID: call.ID, Text: fenceRun(run)}, err
}

func fenceRun(r sandbox.Run) string {
	return shown.Fence(fmt.Sprintf(`output exit="%d" cut="%t" stopped="%t"`, r.Exit, r.Cut, r.TimedOut || r.Stopped != ""), shown.Row("", strings.TrimSuffix(r.Output, "\n")))
}

// run runs a command, and adds it to the step's record.
func (d *desk) run(ctx context.Context, command string) (sandbox.Run, error) {
	run, err := remembered(ctx, d, fmt.Sprint("run ", len(d.runs), " ", command), func() (sandbox.Run, error) { return d.box.Run(ctx, command) })
	if err == nil {
		d.runs = append(d.runs, run)
	}
	return run, err
}

// reproduce has the engine try a command that a model offers as proof of something
// at a place. Whatever the model saw or says of it plays no part.
func (d *desk) reproduce(ctx context.Context, command string, at proof.Span) (*Reproduction, error) {
	if strings.TrimSpace(command) == "" {
		return nil, nil
	}
	r := &Reproduction{Command: d.tree.Redact(command), File: at.Path, Line: at.Line}
	switch {
	case d.box == nil:
		r.Why = "it was not run: no sandbox is available"
		return r, nil
	case at.Line == 0:
		r.Why = "it was not run: it comes with no quote that is in the code"
		return r, nil
	}
	tried, err := remembered(ctx, d, fmt.Sprintf("reproduce %q %s", at, command), func() (sandbox.Reproduction, error) { return d.box.Reproduce(ctx, command, at.Path, at.Line) })
	if errors.Is(err, sandbox.ErrRefused) {
		r.Why = d.say(err.Error())
		return r, nil
	}
	r.With, r.Holds, r.Why = &tried.With, tried.Counts, tried.Why
	r.Reached = tried.Reach == sandbox.Reached
	if tried.Without.Command != "" {
		r.Without = &tried.Without
	}
	return r, err
}

// remembered does something once in the life of an audit. A command's output can
// differ from run to run, and a conversation that saw another would be paid for again.
func remembered[T any](ctx context.Context, d *desk, what string, do func() (T, error)) (value T, err error) {
	key := fmt.Sprintf("%s-%x", d.step, sha256.Sum256([]byte(what)))
	kept, err := d.Account.Recall(ctx, key)
	if err != nil || json.Unmarshal(kept[key], &value) == nil {
		return value, err
	}
	if value, err = do(); err != nil || ctx.Err() != nil {
		return value, errors.Join(err, ctx.Err())
	}
	data, err := json.Marshal(value)
	if err != nil {
		return value, err
	}
	return value, d.Account.Keep(ctx, map[string][]byte{key: data})
}
