// Package scantest has a scanner for tests of what the gate and the App do with
// one that compares a tip with its base.
package scantest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

// Grep reads Python files. A line that starts with "eval" is a flaw; so is one
// that starts with "maybe" while the tree has the file Switch.
type Grep struct {
	// Rules is its version. It misses the path Blind, and fails on the path Failing.
	Rules, Blind, Failing string
	// Absent, if set, is the command that would install it.
	Absent string
	// Before, if set, is called first in each Scan, and can fail it.
	Before func(context.Context, scan.Job) error

	mu   sync.Mutex
	read []string
}

// Switch is the file on which every other one's result depends.
const Switch = "switch.txt"

// ID returns the id of the flaw on a line.
func ID(line string) string { return decide.CodeID("CWE-94", line) }

// Name is "grep".
func (*Grep) Name() string { return "grep" }

// Version is Rules, and changes when the tool comes or goes.
func (g *Grep) Version() string { return g.Rules + g.Absent }

// Reads is true for Python.
func (*Grep) Reads(k scan.Kinds) bool { return k&scan.Python != 0 }

// Install is Absent.
func (g *Grep) Install() string { return g.Absent }

// Release is Rules.
func (g *Grep) Release(context.Context) (string, error) { return g.Rules, nil }

// Basis is empty.
func (*Grep) Basis() string { return "" }

// Affected is every file, if Switch has changed.
func (*Grep) Affected(ctx context.Context, tree *mirror.View, changed []string) ([]string, error) {
	if !slices.Contains(changed, Switch) {
		return nil, nil
	}
	files, err := tree.Files(ctx)
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths, err
}

// Read returns the paths that it has read since the last call, in order.
func (g *Grep) Read() (paths []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	paths, g.read = g.read, nil
	return paths
}

// Scan reads each item.
func (g *Grep) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	if g.Before != nil {
		if err := g.Before(ctx, job); err != nil {
			return nil, err
		}
	}
	on, err := job.Tree.Lookup(ctx, Switch)
	var outcomes []scan.Outcome
	for _, item := range job.Items {
		g.mu.Lock()
		g.read = append(g.read, item.Path)
		g.mu.Unlock()
		o := scan.Outcome{Item: item, Bucket: decide.Checked}
		text, err := job.Tree.Read(ctx, item, 1<<20)
		if item.Path == g.Failing {
			text, err = nil, errors.New("out of memory")
		}
		if err != nil {
			o.Bucket, o.Detail = decide.Failed, err.Error()
		}
		for i, line := range strings.Split(string(text), "\n") {
			if item.Path != g.Blind && (strings.HasPrefix(line, "eval") || len(on) > 0 && strings.HasPrefix(line, "maybe")) {
				o.Findings = append(o.Findings, decide.Finding{
					ID: ID(line), Kind: decide.Code, Scanners: []string{"grep"}, Rule: "eval", Title: "Input is run as code", Severity: decide.High,
					CWE: []string{"CWE-94"}, Evidence: decide.Oracle, Places: []decide.Place{{Line: i + 1, Excerpt: line}},
				})
			}
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, err
}
