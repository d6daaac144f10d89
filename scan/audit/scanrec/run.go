package scanrec

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"secrev/decide"
	"secrev/mirror"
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

// fired is a scan.Review that only notes the rules of its hints. Those are the
// findings before they merge, after which one that two rules made names only one.
type fired map[string]bool

func (rules fired) Check(_ context.Context, _ *mirror.Snapshot, policy decide.Policy, _ func(string) string, hints []decide.Finding) (decide.Plan, decide.Report) {
	for _, f := range hints {
		if f.Kind != decide.Gap && f.Kind != decide.OptOut && !policy.Excludes(f.First().Path) {
			rules[scan.Redact(f.Rule)] = true
		}
	}
	return decide.Plan{}, decide.Report{}
}

func (r *Record) tier1(ctx context.Context, in Input) error {
	gate, rules := in.Gate, fired{}
	gate.Review = rules
	result, err := gate.Run(ctx, in.Snapshot, in.Policy)
	if err != nil {
		return err
	}
	// A scanner sees one file at a time. The tree also knows the secrets of the others, and models read these findings.
	result = result.Redacted(in.Tree.Redact)
	for i, f := range result.Findings {
		result.Findings[i].Title = in.Tree.Redact(f.Title)
		for k, at := range f.Places {
			f.Places[k].Excerpt = in.Tree.Redact(at.Excerpt)
		}
	}
	r.Verdict, r.Coverage, r.Findings = result.Verdict, result.Coverage, append([]decide.Finding{}, result.Findings...)
	r.Rules = append([]string{}, slices.Sorted(maps.Keys(rules))...)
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
