package secrets

import (
	"bytes"
	"fmt"
	"slices"

	"secrev/decide"
)

// maxEncodedArchive bounds the encoded form of an archive, which is held in memory.
const maxEncodedArchive = 16 << 20

// An archive is one that a text holds in base64 or hex, under depth other encodings.
type archive struct {
	extent
	data  []byte
	depth int
}

// cutOff reports whether the archive may go on past a text of this size.
func (a archive) cutOff(size int) bool { return a.end > size-drift }

// A longArchive collects the text of an archive that ran past its window.
type longArchive struct {
	name    string
	encoded []byte
	// tried is the size of encoded when it last proved too short.
	tried int
}

// readArchives reads the archives that start in the window between t.from and
// to, and those from earlier windows that have now ended.
func (t *text) readArchives(found []archive, to int) {
	window := *t.window
	last := to == len(window)
	t.long = slices.DeleteFunc(t.long, func(l *longArchive) bool {
		l.encoded = append(l.encoded, window[lookBehind+lookAhead:]...)
		return t.readLong(l, last)
	})
	for _, a := range found {
		if a.start < t.from-drift*min(a.depth, 1) || a.start >= to {
			continue
		}
		name := fmt.Sprintf("archive encoded at line %d", t.line+bytes.Count(window[:a.start], newline))
		if last || !a.cutOff(len(window)) {
			t.item.walker.WalkEmbedded(t.member, name, a.data)
			continue
		}
		from := a.start - min(a.start, drift*min(a.depth, 1))
		t.long = append(t.long, &longArchive{name: name, encoded: bytes.Clone(window[from:])})
	}
}

// readLong reads the archive if all of it is there, and reports whether it is done with.
func (t *text) readLong(l *longArchive, last bool) bool {
	size := len(l.encoded)
	if !last && size < 2*l.tried && size <= maxEncodedArchive {
		return false
	}
	l.tried = size
	// A searcher from the pool would keep buffers of this size.
	_, found := new(searcher).search(&t.setting, l.encoded, !t.member.Transcoded, nil)
	i := slices.IndexFunc(found, func(a archive) bool { return a.start < lookBehind && a.end > lookBehind })
	if i < 0 {
		t.item.walker.Note(decide.Unparsed, t.member, "cannot decode the "+l.name)
		return true
	}
	if !last && found[i].cutOff(size) {
		if size <= maxEncodedArchive {
			return false
		}
		t.item.walker.Note(decide.Oversize, t.member, fmt.Sprintf("the %s is over the limit of %d MiB", l.name, maxEncodedArchive>>20))
	}
	t.item.walker.WalkEmbedded(t.member, l.name, found[i].data)
	return true
}
