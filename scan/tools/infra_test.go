package tools

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"secrev/decide"
)

// expect compares what a result says of each path with want: "blocking:RULE:LINE"
// for each place, sorted, and "partial". Any other path must be quiet. With
// serious set, findings that never block are passed over.
func expect(t *testing.T, r decide.Result, serious bool, want map[string]string) {
	t.Helper()
	said := map[string][]string{}
	for _, f := range r.Findings {
		if serious && f.Kind != decide.Gap && !f.Severity.Serious() && f.Note == "" {
			continue
		}
		class := "listed"
		switch {
		case f.Kind == decide.Gap:
			class = "gap"
		case f.Preexisting:
			class = "preexisting"
		case f.Blocking:
			class = "blocking"
		}
		for _, p := range f.Places {
			said[p.Path] = append(said[p.Path], fmt.Sprintf("%s:%s:%d", class, f.Rule, p.Line))
		}
	}
	for _, s := range r.Partial {
		said[s.Path] = append(said[s.Path], "partial")
	}
	for name := range want {
		said[name] = slices.Clip(said[name])
	}
	for name, words := range said {
		slices.Sort(words)
		if got := strings.Join(words, " "); got != want[name] {
			t.Errorf("%s: got %q, want %q", name, got, want[name])
		}
	}
}

// idAt returns the id of the one finding of a rule at a path.
func idAt(t *testing.T, r decide.Result, rule, path string) string {
	t.Helper()
	for _, f := range r.Findings {
		if f.Rule == rule && slices.ContainsFunc(f.Places, func(p decide.Place) bool { return p.Path == path }) {
			return f.ID
		}
	}
	t.Fatalf("no %s at %s in: %s", rule, path, summary(r))
	return ""
}

// A sample is a file and what expect should say of it.
type sample struct{ text, want string }

func judgeSamples(t *testing.T, name string, serious bool, samples map[string]sample) decide.Result {
	t.Helper()
	content, want := files{}, map[string]string{}
	for path, s := range samples {
		content[path], want[path] = s.text, s.want
	}
	result := judgeFiles(t, content, newTool(t, name, nil))
	expect(t, result, serious, want)
	return result
}
