package tools

import (
	"bytes"
	"strings"

	"secrev/scan/secrets"
)

// survey returns what the secret scanner sees in the whole file.
func (f *file) survey() *secrets.Survey {
	if f.surveyed == nil {
		f.surveyed = secrets.NewSurvey(f.item.Path, f.text)
	}
	return f.surveyed
}

// span returns the bytes of the lines from first to last, which count from 1,
// without the final newline. It is empty for lines that the file lacks.
func (f *file) span(first, last int) (from, to int) {
	if f.ends == nil {
		f.ends = []int{0}
		for line := range bytes.Lines(f.text) {
			f.ends = append(f.ends, f.ends[len(f.ends)-1]+len(line))
		}
	}
	if first < 1 || first >= len(f.ends) {
		return 0, 0
	}
	from, to = f.ends[first-1], f.ends[min(max(first, last), len(f.ends)-1)]
	return from, from + len(bytes.TrimRight(f.text[from:to], "\r\n"))
}

// lines returns the lines from first to last, redacted as part of their file.
// Ids are made from it.
func (f *file) lines(first, last int) string { return f.survey().Redact(f.span(first, last)) }

func (f *file) excerpt(line int) string { return shorten(f.lines(line, line), 160) }

// shorten makes one short line of text, which must already be redacted.
func shorten(text string, most int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > most {
		text = text[:most] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
