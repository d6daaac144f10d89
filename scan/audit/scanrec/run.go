package scanrec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"secrev/decide"
	"secrev/scan"
)

// Run makes the record. A check that fails or cannot run is no error.
func Run(ctx context.Context, in Input) (r Record, err error) {
	tips, err := in.Snapshot.Comparisons(ctx)
	if err != nil {
		return r, err
	} else if len(tips) != 1 || !in.Snapshot.Whole() {
		return r, errors.New("an audit takes one whole tree or folder")
	}
	if err := r.tier1(ctx, in); err != nil {
		return Record{}, err
	}
	now, err := takeInventory(ctx, tips[0].Tree, in)
	if err != nil {
		return Record{}, err
	}
	r.Checks = append(r.Checks, r.Lockfiles.compare(ctx, in, tips[0].Commit, now), r.Licences.gather(ctx, in, now))
	r.Checks = append(r.Checks, typeChecks(ctx, in)...)
	if ctx.Err() != nil {
		return Record{}, ctx.Err()
	}
	return r, nil
}

func (r *Record) tier1(ctx context.Context, in Input) error {
	var mu sync.Mutex
	rules := map[string]bool{}
	note := func(findings []decide.Finding) {
		mu.Lock()
		defer mu.Unlock()
		for _, f := range findings {
			if f.Kind != decide.Gap && f.Kind != decide.OptOut {
				rules[f.Rule] = true
			}
		}
	}
	gate := in.Gate
	// A finding that two rules made keeps the id of one, so they are noted before they merge.
	gate.Review, gate.Saw = nil, func(scanner string, o scan.Outcome) {
		if note(o.Findings); in.Gate.Saw != nil {
			in.Gate.Saw(scanner, o)
		}
	}
	result, err := gate.Run(ctx, in.Snapshot, in.Policy)
	if err != nil {
		return err
	}
	note(result.Findings)
	r.Verdict, r.Coverage, r.Findings = result.Verdict, result.Coverage, append([]decide.Finding{}, result.Findings...)
	r.Rules = []string{}
	for rule := range rules {
		r.Rules = append(r.Rules, scan.Redact(rule))
	}
	slices.Sort(r.Rules)
	r.Checks = append(r.Checks, Check{Name: "tier 1", Status: Ran, Detail: result.Line()})
	return nil
}

// left words the number of files that a check did not read because of the policy.
func left(excluded int) string {
	if excluded == 0 {
		return ""
	}
	return fmt.Sprintf(" excluded=%d", excluded)
}
