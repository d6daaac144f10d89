package match

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"secrev/scan/secrets/internal/memo"
)

const (
	genericKey      = "generic-api-key"
	genericPassword = "generic-password"
	// filterContext is how much of the line a filter sees on each side of a match.
	filterContext = 200
)

var filters sync.Map // *Rule to func() filterFunc

// Filters runs the catalogue's filters for one goroutine. The zero value is ready.
type Filters struct{ answers memo.Table[question, bool] }

// A question is all that a filter is told, but for the line. Its bounds are in that line.
type question struct {
	rule                 *Rule
	path                 string
	start, end, from, to int
}

// Drops reports whether the catalogue's filter for the rule discards the
// match. A path never excuses a provider's token.
func (f *Filters) Drops(m Match, file File, text []byte) bool {
	r := m.Rule
	if r.filter == (span{}) {
		return false
	}
	if r.Class.Provider() {
		file.Path = ""
	}
	start, end := max(m.From-filterContext, 0), min(m.To+filterContext, len(text))
	start += bytes.LastIndexAny(text[start:m.From], "\r\n") + 1
	if i := bytes.IndexAny(text[m.End:end], "\r\n"); i >= 0 {
		end = max(m.End+i, m.To)
	}
	line, q := string(text[start:end]), question{r, file.Path, m.Start - start, m.End - start, m.From - start, m.To - start}
	return f.answers.Get(q, line, func() bool { return q.ask(line) })
}

func (q question) ask(line string) bool {
	r := q.rule
	filter, _ := filters.LoadOrStore(r, sync.OnceValue(func() filterFunc {
		source := r.filter.String()
		if r.Class.Provider() {
			// The caller judges randomness: these thresholds discard real tokens.
			source = regexp.MustCompile(`(?:filter\.)?entropy\(finding\["secret"\]\) <=? [\d.]+`).ReplaceAllString(source, "false")
		}
		return compileFilter(source)
	}))
	return filter.(func() filterFunc)()(map[string]any{
		"secret": line[q.start:q.end], "match": strings.Trim(line[q.from:q.to], "\n"),
		"line": line, "fragment_raw": line,
		"match_start_idx": q.from, "match_end_idx": q.to,
		"match_line_start_idx": 0, "match_line_end_idx": len(line),
	}, q.path)
}

// NoPassword reports whether the catalogue knows value, given as a password,
// to be something else: a hash, a ciphertext, an algorithm or a template.
func (f *Filters) NoPassword(value string) bool {
	const before = `password="`
	text := []byte(before + value + `"`)
	for i := range table {
		if r := &table[i]; r.ID == genericPassword {
			return f.Drops(Match{Rule: r, Start: len(before), End: len(text) - 1, To: len(text)}, File{}, text)
		}
	}
	return false
}
