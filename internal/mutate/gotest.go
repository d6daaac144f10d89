package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// An overlay gives other content to files, named from the module's root.
type overlay map[string]string

// goWith runs the go command in root, and returns all that it printed and whether
// it succeeded. The overlay goes in GOFLAGS, to reach a build that a test starts.
func goWith(root string, o overlay, args ...string) (out []byte, ok bool, err error) {
	dir, err := os.MkdirTemp("", "mutate-")
	if err != nil {
		return nil, false, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	index, err := o.write(root, dir)
	if err != nil {
		return nil, false, err
	}
	flags, err := exec.Command("go", "env", "GOFLAGS").Output()
	if err != nil {
		return nil, false, err
	}
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), fmt.Sprintf("GOFLAGS=%s -trimpath '-overlay=%s'", bytes.TrimSpace(flags), index))
	out, err = cmd.CombinedOutput()
	if errors.As(err, new(*exec.ExitError)) {
		return out, false, nil
	}
	return out, err == nil, err
}

// write puts the overlay in dir, and returns the file that go's -overlay takes.
func (o overlay) write(root, dir string) (string, error) {
	replace := map[string]string{}
	for file, text := range o {
		original, err := filepath.Abs(filepath.Join(root, file))
		replace[original] = filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		if err := errors.Join(err, os.WriteFile(replace[original], []byte(text), 0o600)); err != nil {
			return "", err
		}
	}
	index := filepath.Join(dir, "overlay.json")
	data, err := json.Marshal(map[string]any{"Replace": replace})
	return index, errors.Join(err, os.WriteFile(index, data, 0o600))
}

// A run is what one go test reported.
type run struct {
	// ended has "pass", "fail" or "skip" for each test that ended, and said its own output.
	ended, said map[string]string
	output      string
	unbuilt     bool
}

// goTest runs one package's tests afresh.
func goTest(root string, o overlay, pkg string, flags ...string) (run, error) {
	out, _, err := goWith(root, o, append([]string{"test", "./" + pkg, "-json", "-count=1", "-vet=off", "-timeout=5m"}, flags...)...)
	return readRun(out), err
}

func readRun(events []byte) run {
	r := run{ended: map[string]string{}, said: map[string]string{}}
	for line := range bytes.Lines(events) {
		var e struct{ Action, Test, Output, FailedBuild string }
		if json.Unmarshal(line, &e) != nil {
			e.Output = string(line)
		}
		r.output, r.unbuilt = r.output+e.Output, r.unbuilt || e.FailedBuild != ""
		r.said[e.Test] += e.Output
		if e.Test != "" && (e.Action == "pass" || e.Action == "fail" || e.Action == "skip") {
			r.ended[e.Test] = e.Action
		}
	}
	return r
}

func (r run) timedOut() bool { return strings.Contains(r.output, "panic: test timed out") }

func (r run) panicked() bool { return strings.Contains(r.output, "\npanic: ") }
