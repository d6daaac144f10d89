package secrets

import (
	"secrev/scan/secrets/internal/decode"
	"secrev/scan/secrets/internal/match"
	"secrev/scan/secrets/internal/overlap"
)

// maxTrails is how many of an item's windows are remembered for the next item.
const maxTrails = 8

// marks are the places in a text where a rule or a decoder has work to do.
// Finding them takes every byte, but each depends only on the bytes around it:
// where two texts agree, so do their marks. All else is worked out from the
// whole text each time.
type marks struct {
	hits match.Hits
	runs decode.Runs
}

func (m *marks) fill(text []byte, earlier *marks, spans []overlap.Span) {
	m.hits.Fill(text, &earlier.hits, spans)
	m.runs.Fill(text, &earlier.runs, spans)
}

// A trail is what a search leaves for the next: its text and marks.
type trail struct {
	text []byte
	marks
}

func (it *item) nextTrail() (next *trail) {
	if len(it.trails) > 0 {
		next, it.trails = &it.trails[0], it.trails[1:]
	}
	return next
}

// mark returns the marks of text. If there is a trail, it starts from that,
// and moves it on to text.
func (s *searcher) mark(text []byte, last *trail) *marks {
	fresh := &s.marks[0]
	if last == nil {
		fresh.fill(text, new(marks), nil)
		return fresh
	}
	s.spans = s.index.Find(s.spans[:0], last.text, text)
	fresh.fill(text, &last.marks, s.spans)
	last.text, last.marks, *fresh = append(last.text[:0], text...), *fresh, last.marks
	return &last.marks
}
