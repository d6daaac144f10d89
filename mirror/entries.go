package mirror

import (
	"bytes"
	"cmp"
	"encoding/hex"
)

// The modes that git lists. It takes any with a folder's, file's or link's type
// bits for that, and all others for a submodule's.
const (
	folderMode    = "040000"
	fileMode      = "100644"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// A treeReader steps through the entries of a tree object: "MODE NAME", a zero byte and a raw id.
type treeReader struct {
	rest   []byte
	idSize int
	// entry is empty after the last, and name and mode are its own.
	entry, name []byte
	mode        string
}

// next stops at an entry that is malformed, and leaves it in rest.
func (t *treeReader) next() {
	t.entry = nil
	bits, digits := 0, 0
	for ; digits < len(t.rest) && t.rest[digits]-'0' < 8; digits++ {
		bits = bits<<3 | int(t.rest[digits]-'0')
	}
	end := bytes.IndexByte(t.rest, 0)
	if digits == 0 || end < digits+2 || t.rest[digits] != ' ' || len(t.rest) < end+1+t.idSize {
		return
	}
	t.name, t.entry, t.rest = t.rest[digits+1:end], t.rest[:end+1+t.idSize], t.rest[end+1+t.idSize:]
	switch bits & 0o170000 {
	case 0o040000:
		t.mode = folderMode
	case 0o100000:
		t.mode = fileMode
	case 0o120000:
		t.mode = linkMode
	default:
		t.mode = submoduleMode
	}
}

func (t *treeReader) id() string { return hex.EncodeToString(t.entry[len(t.entry)-t.idSize:]) }

// compare gives git's order, in which a folder's name ends in a slash. A reader
// that has ended comes last.
func (t *treeReader) compare(other *treeReader) int {
	if t.entry == nil || other.entry == nil {
		return cmp.Compare(len(other.entry), len(t.entry))
	}
	n := min(len(t.name), len(other.name))
	if order := bytes.Compare(t.name[:n], other.name[:n]); order != 0 {
		return order
	}
	// A malformed name may hold a slash, and must not pass for another.
	return cmp.Or(cmp.Compare(t.byteAt(n), other.byteAt(n)), cmp.Compare(len(t.name), len(other.name)))
}

func (t *treeReader) byteAt(i int) byte {
	switch {
	case i < len(t.name):
		return t.name[i]
	case t.mode == folderMode:
		return '/'
	}
	return 0
}
