package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"secrev/decide"
)

// Semgrep stops following data in a function after 0.2 s for one rule, and has no
// setting for that. A pause of its garbage collector is enough, so which function
// it hits differs from run to run.

// retries is how often a file is read again before it is a gap.
const retries = 2

// finishFunctions reads again, alone and by the rules that can block, each file
// in which a function was cut short, and returns the matches. A function is done
// once any run has finished it.
func finishFunctions(ctx context.Context, b *batch, s *settings, rules []byte, first semgrepReport) (more []semgrepResult, _ error) {
	for _, f := range b.files {
		cut := first.unfinished(b, f)
		if len(cut) == 0 || f.bucket == "" || f.bucket.IsGap() {
			continue
		}
		detail := fmt.Sprintf("semgrep ran out of time to follow data at line %d, for findings that would only be listed", cut[0].Line)
		cut = slices.DeleteFunc(cut, func(at position) bool { return asideOf(f) != "" || minifiedAt(f, at.Line) != "" })
		for try := 0; try < retries && len(cut) > 0; try++ {
			again, err := execSemgrep(ctx, b, s, "blocking.json", blockingRules(rules), []string{f.arg})
			if err != nil {
				return nil, err
			}
			for _, e := range again.Errors {
				e.mark(b.file(e.Path))
			}
			more = append(more, again.Results...)
			if still := again.unfinished(b, f); slices.ContainsFunc(again.Paths.Scanned, func(name string) bool { return b.file(name) == f }) {
				cut = slices.DeleteFunc(cut, func(at position) bool { return !slices.Contains(still, at) })
			}
		}
		if f.mark(decide.Partial, detail); len(cut) > 0 {
			f.mark(decide.Failed, fmt.Sprintf("semgrep ran out of time to follow data in the function at line %d, %d times; split it, or scan again", cut[0].Line, retries+1))
		}
	}
	return more, nil
}

// unfinished returns where the functions of a file start that were cut short.
func (r semgrepReport) unfinished(b *batch, f *file) (starts []position) {
	for _, cut := range r.Time.Unfinished {
		if b.file(cut.Location.Path) == f {
			starts = append(starts, cut.Location.Start)
		}
	}
	return starts
}

// blockingRules returns a configuration of the pack's without the rules that only list.
func blockingRules(config []byte) []byte {
	var all map[string][]map[string]any
	_ = json.Unmarshal(config, &all) // The pack wrote it.
	all["rules"] = slices.DeleteFunc(all["rules"], func(rule map[string]any) bool { return rule["severity"] == "MEDIUM" || rule["severity"] == "LOW" })
	config, _ = json.Marshal(all) // It was JSON.
	return config
}
