// Package canary proves that a gate can still find things: it scans a small
// product with planted flaws, and holds the result against an answer key.
// docs/coverage.md is its manual.
package canary

import (
	"context"

	"secrev/decide"
	"secrev/scan"
)

// A Report says how a gate did. It holds no secret.
type Report struct {
	Verdict  decide.Verdict    `json:"verdict"`
	Coverage []decide.Coverage `json:"coverage"`
	// Scores has one for each scanner of the gate, in its order.
	Scores []Score `json:"scores"`
	// Faults has one sentence for each thing that is wrong. It is empty if and
	// only if the canary is sound.
	Faults []string `json:"faults"`
}

// A Score is one scanner's part of a report.
type Score struct {
	Scanner string `json:"scanner"`
	// Absent is set for a tool that is not installed.
	Absent bool `json:"absent"`
	// Planted counts the entries that the key gives the scanner, and Found those
	// that it reported as the key asks.
	Planted int `json:"planted"`
	Found   int `json:"found"`
	// FalseAlarms counts the safe look-alikes on which it blocks.
	FalseAlarms int `json:"false_alarms"`
}

// Run puts the corpus through the gate as a real repository would go, with no
// cache, no time limit and an empty policy. The error is only the end of ctx:
// any other failure is in Report.Faults.
func Run(ctx context.Context, gate scan.Gate) (Report, error) {
	corpus, err := Unpack(ctx)
	if ctx.Err() != nil && err != nil {
		return Report{}, ctx.Err()
	} else if err != nil {
		return unscanned(gate, err), nil
	}
	defer corpus.Close()
	var seen sightings
	gate.CacheDir, gate.ToolBudget, gate.Review, gate.Saw = "", 0, nil, seen.add
	result, err := gate.Run(ctx, corpus.History, decide.Policy{})
	if err != nil {
		return Report{}, err
	}
	return judge(gate, corpus.Key, result, &seen), nil
}

func unscanned(gate scan.Gate, cause error) Report {
	r := Report{
		Verdict: decide.Incomplete, Coverage: []decide.Coverage{}, Scores: []Score{},
		Faults: []string{sentence("the canary's repository could not be made, so no scanner ran: %s", scan.Redact(cause.Error()))},
	}
	for _, scanner := range gate.Scanners {
		r.Scores = append(r.Scores, Score{Scanner: scanner.Name()})
	}
	return r
}
