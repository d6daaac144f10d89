package proof

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"

	"secrev/decide"
	"secrev/mirror"
)

// Scanner is the name under which a review is counted.
const Scanner = "agent"

// maxFile is the largest file in which a quote is looked up.
const maxFile = 16 << 20

// Check returns a review as a scanner's plan and report, on the files as they
// are at the snapshot's end. The list of what was read is the denominator, and
// git says which of those files exist. All text passes through redact.
func (r *Review) Check(ctx context.Context, snapshot *mirror.Snapshot, policy decide.Policy, redact func(string) string, _ []decide.Finding) (decide.Plan, decide.Report) {
	if r == nil {
		return decide.Plan{}, decide.Report{}
	}
	plan, report := decide.Plan{Scanner: Scanner, Required: true}, decide.Report{Scanner: Scanner}
	tip, err := snapshot.Tip(ctx)
	if err != nil {
		report.Failure = err.Error()
	}
	items := make(map[string]mirror.Item, len(tip))
	for _, item := range tip {
		items[item.Path] = item
	}
	code := NewCode(reader(snapshot, items))
	judge := Judge{Scanner: Scanner, Code: code, Redact: redact}
	read := map[string]bool{}
	for _, name := range r.Read {
		read[cleanPath(name)] = true
	}
	for _, claim := range r.Findings {
		if f := judge.Weigh(ctx, claim).Finding; !policy.Excludes(f.First().Path) {
			report.Findings = append(report.Findings, f)
		}
	}
	// A quote that is found shows that its file was read.
	maps.Copy(read, code.quoted)
	for name := range read {
		item, exists := items[name]
		outcome := decide.Outcome{Item: decide.Item{Path: name, Object: item.Object}, Bucket: decide.Checked}
		if item.Kind == mirror.Opaque {
			outcome.Bucket = decide.Opaque
		}
		if err := code.failures[name]; err != nil {
			outcome.Bucket, outcome.Detail = decide.Failed, err.Error()
		}
		report.Outcomes = append(report.Outcomes, outcome)
		if exists {
			plan.Expected = append(plan.Expected, outcome.Item)
		}
	}
	// A file that we could not read may hold the proof of a flaw, so it is a gap even if it is not listed.
	for name, err := range code.failures {
		if item := (decide.Item{Path: name, Object: items[name].Object}); !read[name] {
			plan.Expected = append(plan.Expected, item)
			report.Outcomes = append(report.Outcomes, decide.Outcome{Item: item, Bucket: decide.Failed, Detail: err.Error()})
		}
	}
	return plan, report
}

// reader returns the text of a snapshot's items, for a Code.
func reader(snapshot *mirror.Snapshot, items map[string]mirror.Item) func(context.Context, string) (string, error) {
	return func(ctx context.Context, path string) (string, error) {
		item, exists := items[path]
		if !exists || item.Kind != mirror.File {
			return "", ErrNoFile
		}
		content, err := snapshot.Open(ctx, item)
		if err != nil {
			return "", err
		}
		if content.Size > maxFile {
			return "", errors.Join(fmt.Errorf("quotes are not looked up in a file over %d MiB", maxFile>>20), content.Close())
		}
		data, err := io.ReadAll(content)
		if err := errors.Join(err, content.Close()); err != nil {
			return "", err
		}
		text, err := decide.Text(data)
		return string(text), err
	}
}
