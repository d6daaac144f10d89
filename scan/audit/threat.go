package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"secrev/scan/deep/shown"
	"secrev/scan/model"
	"secrev/scan/proof"
)

// mostInvariants bounds the commands that the tester's step begins with.
const mostInvariants = 20

// An adr is the threat model.
type adr struct {
	Boundaries  []Point     `json:"trust_boundaries"`
	EntryPoints []Point     `json:"entry_points"`
	Invariants  []invariant `json:"invariants"`
	// Paths has the files and folders that the model takes the scope to mean. The root is "".
	Paths []string `json:"scope_paths"`
	// Unread comes from the engine's record of reads.
	Unread []Unread `json:"unread"`
	work
}

// An invariant has no check if its Command is empty.
type invariant struct {
	Point
	Command string `json:"command"`
}

type threatAnswer struct {
	Paths       []string `json:"scope_paths"`
	Boundaries  []cited  `json:"trust_boundaries"`
	EntryPoints []cited  `json:"entry_points"`
	Invariants  []struct {
		cited
		Command string
	}
}

func (j *job) modelThreats(ctx context.Context) (adr, error) {
	d := j.desk(ThreatModel, j.Detector)
	root := j.tree.Run(model.Call{Name: "list", Input: `{"path":""}`})
	answer, err := ask(ctx, d, "invariants", "The root of the repository holds:\n"+root.Text, func(a threatAnswer) error {
		switch {
		case len(d.seen) == 0:
			return errUnread
		case len(a.Invariants) > mostInvariants:
			return fmt.Errorf("it has over %d invariants; keep those that matter most", mostInvariants)
		}
		return d.misquoted(ctx, slices.Concat(a.Boundaries, a.EntryPoints)...)
	})
	if err != nil {
		return adr{}, err
	}
	a := adr{Boundaries: d.points(ctx, answer.Boundaries), EntryPoints: d.points(ctx, answer.EntryPoints), Invariants: []invariant{}, work: d.work()}
	for _, i := range answer.Invariants {
		a.Invariants = append(a.Invariants, invariant{d.point(ctx, i.cited), j.tree.Redact(strings.TrimSpace(i.Command))})
	}
	for _, path := range answer.Paths {
		path = proof.Citation{Path: "/" + path}.File()[1:]
		if slices.ContainsFunc(j.tree.Files(), func(f *shown.File) bool { return f.In(path) }) {
			a.Paths = append(a.Paths, path)
		}
	}
	if len(a.Paths) == 0 {
		a.Paths = []string{""}
	}
	a.Unread = j.unread(a.Paths, a.Read)
	return a, nil
}

// unread lists the files under paths that a reading does not have whole.
func (j *job) unread(paths []string, read Reading) []Unread {
	list := []Unread{}
	for _, f := range j.tree.Files() {
		if _, whole := slices.BinarySearch(read.Whole, f.Name); whole || !slices.ContainsFunc(paths, f.In) {
			continue
		}
		why := "never opened"
		switch _, partly := slices.BinarySearch(read.Partly, f.Name); {
		case errors.Is(f.Err, shown.ErrBinary):
			why = "not text"
		case f.Err != nil:
			why = "too large, or unreadable"
		case partly:
			why = "read in part"
		}
		list = append(list, Unread{f.Name, why})
	}
	return list
}

// briefing is the threat model as the lanes are given it.
func (a adr) briefing() string {
	const mostUnread = 200
	return "The threat model, which another model wrote, and which may be wrong or incomplete:\n" +
		fenced("scope-paths", a.Paths...) + fenced("trust-boundaries", a.Boundaries...) + fenced("entry-points", a.EntryPoints...) +
		fenced("invariants", a.Invariants...) + fenced("files-that-it-did-not-read", a.Unread[:min(len(a.Unread), mostUnread)]...)
}
