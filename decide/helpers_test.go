package decide

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"secrev/internal/gittest"
)

var (
	same  = gittest.Same
	today = time.Date(2027, 6, 30, 23, 59, 0, 0, time.UTC)
)

// leak returns one occurrence of a blocking finding, after the given edits.
func leak(id, path string, edits ...func(*Finding)) Finding {
	f := Finding{
		ID: id, Kind: Secret, Scanners: []string{"secrets"}, Rule: "token", Title: "A token",
		Severity: High, Evidence: Oracle, Places: []Place{{Path: path, Line: 1}},
	}
	for _, edit := range edits {
		edit(&f)
	}
	return f
}

func rated(s Severity) func(*Finding) { return func(f *Finding) { f.Severity = s } }
func byModel(s Status) func(*Finding) {
	return func(f *Finding) { f.Evidence, f.Status, f.Scanners, f.Rule = Model, s, []string{"model"}, "guess" }
}
func onLine(n int) func(*Finding)        { return func(f *Finding) { f.Places[0].Line = n } }
func showing(text string) func(*Finding) { return func(f *Finding) { f.Places[0].Excerpt = text } }
func old(f *Finding)                     { f.Places[0].Preexisting = true }

// scanned returns a run of one scanner over the files a, b, c and so on, one
// for each bucket. An empty bucket leaves its file out of the report.
func scanned(buckets ...Bucket) Input {
	plan, report := Plan{Scanner: "secrets"}, Report{Scanner: "secrets"}
	for i, b := range buckets {
		item := Item{Path: string(rune('a' + i))}
		plan.Expected = append(plan.Expected, item)
		if b != "" {
			report.Outcomes = append(report.Outcomes, Outcome{Item: item, Bucket: b})
		}
	}
	return Input{Scope: "the files", Plans: []Plan{plan}, Reports: []Report{report}, Today: today}
}

func finding(findings ...Finding) Input {
	in := scanned(Checked, Checked, Checked)
	in.Reports[0].Findings = findings
	return in
}

// summary gives the verdict, the numbers that are not zero, and each finding's class, rule and paths.
func summary(r Result) string {
	parts := []string{string(r.Verdict)}
	for _, c := range r.Coverage {
		for i, f := range c.fields() {
			if i > 0 && *f.value != 0 {
				parts = append(parts, fmt.Sprintf("%s=%d", f.name, *f.value))
			}
		}
	}
	for _, f := range r.Findings {
		class := map[Counts]string{
			{Blocking: 1}: "blocking", {Gaps: 1}: "gap", {Listed: 1}: "listed", {Suppressed: 1}: "suppressed", {Preexisting: 1}: "preexisting",
		}[Count([]Finding{f})]
		var paths []string
		for _, p := range f.Places {
			paths = append(paths, p.Path)
		}
		parts = append(parts, class+":"+f.Rule+"@"+strings.Join(paths, ","))
	}
	return strings.Join(parts, " ")
}

func render(t interface{ Fatal(...any) }, write func(io.Writer) error) string {
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func wantPart(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("no %q in %q", part, text)
	}
}
