package match

import (
	"bytes"
	"regexp"
	"sync"
)

const (
	genericKey      = "generic-api-key"
	genericPassword = "generic-password"
	// filterContext is how much of the line a filter sees on each side of a match.
	filterContext = 200
)

var filters sync.Map // *Rule to func() filterFunc

// Filtered reports whether the catalogue's filter for the rule discards the
// match. A path never excuses a provider's token.
func (m Match) Filtered(file File, text []byte) bool {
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
	line := string(text[start:end])
	filter, _ := filters.LoadOrStore(r, sync.OnceValue(func() filterFunc {
		source := r.filter.String()
		if r.Class.Provider() {
			// The caller judges randomness: these thresholds discard real tokens.
			source = regexp.MustCompile(`(?:filter\.)?entropy\(finding\["secret"\]\) <=? [\d.]+`).ReplaceAllString(source, "false")
		}
		return compileFilter(source)
	}))
	return filter.(func() filterFunc)()(map[string]any{
		"secret": string(text[m.Start:m.End]), "match": string(bytes.Trim(text[m.From:m.To], "\n")),
		"line": line, "fragment_raw": line,
		"match_start_idx": m.From - start, "match_end_idx": m.To - start,
		"match_line_start_idx": 0, "match_line_end_idx": len(line),
	}, file.Path)
}

// NoPassword reports whether the catalogue knows value, given as a password,
// to be something else: a hash, a ciphertext, an algorithm or a template.
func NoPassword(value string) bool {
	const before = `password="`
	text := []byte(before + value + `"`)
	for i := range table {
		if r := &table[i]; r.ID == genericPassword {
			return Match{Rule: r, Start: len(before), End: len(text) - 1, To: len(text)}.Filtered(File{}, text)
		}
	}
	return false
}
