package deps

import (
	"cmp"
	"context"
	"slices"

	"secrev/decide"
	"secrev/scan"
	"secrev/scan/deps/lockfile"
)

// Scan reads the files and matches their packages. If advisories cannot be had,
// it returns why, and no outcome for the files that needed them.
func (s *Scanner) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	reader := lockfile.NewReader(ctx, job.Tree, extract)
	var read []scan.Outcome
	var packages []scan.Package
	for _, item := range job.Items {
		o := reader.Read(item)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		read, packages = append(read, o), append(packages, o.Packages...)
		job.Done()
	}
	findings, failures := s.match(ctx, packages, false)
	var outcomes []scan.Outcome
	var outage error
	for _, o := range read {
		n, unmatched := len(o.Packages), false
		for _, err := range failures[:n] {
			if isRefusal(err) {
				o.Bucket, o.Detail = decide.Failed, redacted(err).Error()
			} else if err != nil {
				outage, unmatched = cmp.Or(outage, err), true
			}
		}
		if o.Findings = slices.Concat(findings[:n]...); !unmatched {
			outcomes = append(outcomes, o)
		}
		findings, failures = findings[n:], failures[n:]
	}
	return outcomes, redacted(outage)
}
