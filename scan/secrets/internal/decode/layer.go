// Package decode rewrites a text with its encoded parts decoded in place, and
// maps positions in the result back to the source.
package decode

import (
	"cmp"
	"slices"
	"sort"

	"secrev/scan/secrets/internal/overlap"
)

// The encodings, as a finding's note names them.
const (
	Base64  = "base64"
	Hex     = "hex"
	Percent = "percent encoding"
	Escapes = "escapes"
	UTF16   = "UTF-16"
)

// An edit replaces source[from:to] with what lies from start to end: in
// Layer.decoded while edits are collected, and in Layer.Text afterwards.
type edit struct {
	from, to, start, end int
	encoding             string
}

// A Blob is an encoded run that holds an archive.
type Blob struct {
	From, To int
	Data     []byte
}

// A Layer is a text with one level of encoding taken off. Its buffers are
// reused by the next call to Decode.
type Layer struct {
	Text  []byte
	Blobs []Blob

	edits            []edit
	decoded          []byte
	joined, unpacked []byte
	lines            []line
}

// Options says what Decode looks for.
type Options struct {
	// Parent is the layer whose text is the source, if any. Only what its
	// edits brought to light is decoded further.
	Parent *Layer
	// Wide asks for stretches of UTF-16.
	Wide bool
	// IsArchive recognises the start of a Blob.
	IsArchive func(data []byte) bool
}

// Decode fills the layer from source, which has these runs, and reports whether
// Text differs from it.
func (l *Layer) Decode(source []byte, runs *Runs, o Options) bool {
	l.edits, l.decoded, l.Blobs = l.edits[:0], l.decoded[:0], nil
	l.findEscapes(source)
	l.sortEdits()
	l.findRuns(source, runs, o)
	if o.Wide {
		l.findWide(source)
	}
	if o.Parent != nil {
		l.edits = slices.DeleteFunc(l.edits, func(e edit) bool { return o.Parent.Encoding(e.from, e.to) == "" })
	}
	if len(l.edits) == 0 {
		return false
	}
	l.sortEdits()
	l.Text = slices.Grow(l.Text[:0], len(source))
	kept, done := l.edits[:0], 0
	for _, e := range l.edits {
		if e.to <= done {
			continue
		}
		e.from = max(e.from, done)
		l.Text = append(l.Text, source[done:e.from]...)
		start := len(l.Text)
		l.Text = append(l.Text, l.decoded[e.start:e.end]...)
		e.start, e.end, done = start, len(l.Text), e.to
		kept = append(kept, e)
	}
	l.Text, l.edits = append(l.Text, source[done:]...), kept
	return true
}

// Unchanged appends the spans of Text that are as in the source.
func (l *Layer) Unchanged(spans []overlap.Span) []overlap.Span {
	var span overlap.Span
	for _, e := range l.edits {
		if span.To = e.start; span.To-span.From >= overlap.MinSpan {
			spans = append(spans, span)
		}
		span = overlap.Span{From: e.end, Shift: e.end - e.to}
	}
	span.To = len(l.Text)
	return append(spans, span)
}

func (l *Layer) sortEdits() {
	slices.SortStableFunc(l.edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
}

// add records that source[from:to] stands for l.decoded[start:].
func (l *Layer) add(from, to, start int, encoding string) {
	l.edits = append(l.edits, edit{from, to, start, len(l.decoded), encoding})
}

// Encoding names the encoding of the first decoded part that Text[start:end]
// overlaps or touches, or is empty if there is none.
func (l *Layer) Encoding(start, end int) string {
	i := sort.Search(len(l.edits), func(i int) bool { return l.edits[i].end >= start })
	if i == len(l.edits) || l.edits[i].start > end {
		return ""
	}
	return l.edits[i].encoding
}

// Source returns the part of the source that Text[start:end] came from. Inside
// a decoded part that is an estimate, good to a few bytes a line.
func (l *Layer) Source(start, end int) (from, to int) {
	from, _, _ = l.origin(start)
	to, _, _ = l.origin(end - 1)
	return from, to + 1
}

// Cover is like Source, but takes in the whole of each decoded part.
func (l *Layer) Cover(start, end int) (from, to int) {
	_, from, _ = l.origin(start)
	_, _, to = l.origin(end - 1)
	return from, to
}

func (l *Layer) origin(pos int) (at, from, to int) {
	i := sort.Search(len(l.edits), func(i int) bool { return l.edits[i].start > pos })
	if i == 0 {
		return pos, pos, pos + 1
	}
	e := l.edits[i-1]
	if pos >= e.end {
		at = e.to + pos - e.end
		return at, at, at + 1
	}
	return e.from + (pos-e.start)*(e.to-e.from)/(e.end-e.start), e.from, e.to
}

func isText(b byte) bool { return b-' ' < 0x7f-' ' || b == '\n' || b == '\r' || b == '\t' }
