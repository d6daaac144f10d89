package match

import (
	"sort"

	"secrev/scan/secrets/internal/overlap"
)

// Hits says where a text holds the rules' literals. The zero value is that of
// an empty text.
type Hits struct{ list []hit }

// Fill makes h the hits of text. Within the spans it copies those of an earlier
// text, with each shape test that read nothing outside its span.
func (h *Hits) Fill(text []byte, earlier *Hits, spans []overlap.Span) {
	ix, list, done := sharedIndex(), h.list[:0], 0
	for _, span := range spans {
		// A literal that starts from here on may run out of the span.
		end := span.To - ix.longest
		if end <= span.From {
			continue
		}
		list, done = ix.find(list, text, done, span.From), end
		first := sort.Search(len(earlier.list), func(i int) bool { return int(earlier.list[i].at)+span.Shift >= span.From })
		for _, old := range earlier.list[first:] {
			if old.at += int32(span.Shift); int(old.at) >= end {
				break
			}
			old.tested = old.tested && int(old.at)+int(max(old.length, old.read)) < span.To
			list = append(list, old)
		}
	}
	h.list = ix.find(list, text, done, len(text))
}
