// Package audit is an advisory audit of one scope: a threat model, three lanes,
// triage, one round in court, and a request for a person's decision. Models only
// propose; what counts as evidence, the order and each status are code's.
// docs/audit.md is its manual.
package audit

import (
	"context"
	"encoding/json"
)

// A Step is a part of an audit, and the name of its artifact.
type Step string

// The steps.
const (
	ThreatModel Step = "threat-model"
	Reviewer    Step = "reviewer"
	Tester      Step = "tester"
	Scanners    Step = "scanners"
	Triage      Step = "triage"
	Prosecutor  Step = "prosecutor"
	Defender    Step = "defender"
	Final       Step = "final"
)

// A Stage is some steps that run side by side.
type Stage struct {
	Name  string
	Steps []Step
}

// Stages are in their order.
var Stages = []Stage{
	{"threat model", []Step{ThreatModel}},
	{"three lanes", []Step{Reviewer, Tester, Scanners}},
	{"triage", []Step{Triage}},
	{"courtroom", []Step{Prosecutor, Defender}},
	{"final record", []Step{Final}},
}

// An Artifact is what a finished step leaves. That of Final holds a Record.
type Artifact struct {
	Step     Step
	JSON     json.RawMessage
	Markdown string
}

// A Journal keeps one audit's artifacts, across processes and crashes. It is safe for concurrent use.
type Journal interface {
	// Begin notes that a stage, which counts from 1, is under way.
	Begin(ctx context.Context, stage int) error
	Load(ctx context.Context, step Step) (a Artifact, found bool, err error)
	Save(ctx context.Context, a Artifact) error
}
