// Package unpack turns a stream into the texts that it holds. It opens
// archives and compressed data by their content, in one pass, with no
// temporary file, and hands on as a raw text every byte that is not a member's.
package unpack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"secrev/decide"
)

// The limits on one item.
const (
	maxDepth   = 8
	maxMembers = 200_000
	// An item may unpack to baseBytes plus bytesPerByte times its size, but
	// to no more than maxBytes beyond its size.
	baseBytes    = 128 << 20
	bytesPerByte = 50
	maxBytes     = 4 << 30
	// bzip2 is ten times slower than the rest, and has a smaller allowance of its own.
	baseBzip2    = 2 << 20
	bzip2PerByte = 16
)

// A Text receives the bytes of one file.
type Text interface {
	Add(data []byte)
	// Repeats warns that some bytes may come twice, or be ones that a member gave.
	Repeats()
	// End follows the last Add.
	End()
}

// A Member says where a text lies.
type Member struct {
	// Names leads from the outermost archive's member to this one. It is
	// empty for the item itself, compressed or not.
	Names []string
	// Transcoded is set on both the raw and the UTF-8 text of a UTF-16 file.
	Transcoded bool
	depth      int
}

func (m Member) inside(names ...string) Member {
	return Member{Names: append(slices.Clip(m.Names), names...), depth: m.depth + 1}
}

// A Walker reads one item.
type Walker struct {
	// Bucket is the worst that has happened, and Detail says what it was. It
	// may quote a member's name, and is not redacted.
	Bucket decide.Bucket
	Detail string

	path      string
	open      func(Member) Text
	stopped   bool
	allowance int64
	unpacked  int64
	members   int

	bzip2Allowance, bzip2Unpacked int64
}

// NewWalker returns a walker for the item at path, which calls open for each text.
func NewWalker(path string, size int64, open func(Member) Text) *Walker {
	size = max(size, 0)
	return &Walker{
		Bucket: decide.Checked, path: path, open: open,
		allowance:      size + min(baseBytes+bytesPerByte*min(size, maxBytes), maxBytes),
		bzip2Allowance: baseBzip2 + bzip2PerByte*min(size, maxBytes),
	}
}

// Note records why the item is not simply checked, unless worse is known.
func (w *Walker) Note(bucket decide.Bucket, m Member, reason string) {
	if slices.Index(decide.Buckets[:], bucket) <= slices.Index(decide.Buckets[:], w.Bucket) {
		return
	}
	if len(m.Names) > 0 {
		reason += " in " + strings.Join(m.Names, "!")
	}
	w.Bucket, w.Detail = bucket, reason
}

// Stop is like Note, and also ends the walk.
func (w *Walker) Stop(bucket decide.Bucket, reason string) {
	w.Note(bucket, Member{}, reason)
	w.stopped = true
}

var errStopped = errors.New("stopped")

type readerFunc func(p []byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// Walk reads the item, which must have at least size bytes.
func (w *Walker) Walk(r io.Reader, size int64) {
	var read int64
	err := w.walk(Member{}, readerFunc(func(p []byte) (int, error) {
		if w.stopped {
			return 0, errStopped
		}
		n, err := r.Read(p)
		read += int64(n)
		return n, err
	}), true)
	switch {
	case err != nil && !errors.Is(err, errStopped):
		w.Stop(decide.Failed, err.Error())
	case !w.stopped && read < size:
		w.Stop(decide.Failed, fmt.Sprintf("ended after %d of %d bytes", read, size))
	}
}

// WalkEmbedded reads an archive that was found encoded in a member. Damage to
// a short one is no gap, as a text may well quote only the start of an archive.
func (w *Walker) WalkEmbedded(m Member, name string, data []byte) {
	const quotation = 256
	bucket, detail := w.Bucket, w.Detail
	_ = w.member(m.inside(name), bytes.NewReader(data)) // only a stop can fail, and that is noted
	if w.Bucket == decide.Unparsed && len(data) <= quotation {
		w.Bucket, w.Detail = bucket, detail
	}
}

// member reads something that was unpacked, within the limits.
func (w *Walker) member(m Member, r io.Reader) error {
	if w.members++; w.members > maxMembers {
		w.Stop(decide.Oversize, fmt.Sprintf("more than the limit of %d archive members", maxMembers))
	}
	return w.walk(m, readerFunc(func(p []byte) (int, error) {
		if w.unpacked > w.allowance {
			w.Stop(decide.Oversize, fmt.Sprintf("unpacks to more than the limit of %d MiB for its size", w.allowance>>20))
		}
		if w.stopped {
			return 0, errStopped
		}
		n, err := r.Read(p)
		w.unpacked += int64(n)
		return n, err
	}), false)
}

// walk reads r to its end, and returns the error that r gave, if any.
func (w *Walker) walk(m Member, r io.Reader, top bool) error {
	buf := sourceBuffers.Get().(*[sourceSize]byte)
	defer sourceBuffers.Put(buf)
	s := &source{r: r, buf: buf}
	head := s.peek(lfsPointerSize)
	s.raw = w.openText(m, head)
	if top && isLFSPointer(head) {
		w.Note(decide.Opaque, m, "a Git LFS pointer; its content is stored elsewhere")
	}
	if m.depth < maxDepth {
		w.contents(m, s)
	} else if IsArchive(head) || isTar(head) || isBzip2(head) || isZstd(head) || isZlib(head) {
		w.Note(decide.Oversize, m, fmt.Sprintf("archives nested deeper than the limit of %d", maxDepth))
	}
	for len(s.peek(1)) > 0 {
		s.pos = s.end
	}
	s.flush()
	s.raw.End()
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// openText opens the text of a member. After a UTF-16 or UTF-32 byte order mark it is
// read both transcoded and raw, since the mark may be chance or hold for only a part.
func (w *Walker) openText(m Member, head []byte) Text {
	var wide encoding.Encoding
	switch {
	case hasPrefix(head, "\xff\xfe\x00\x00"), hasPrefix(head, "\x00\x00\xfe\xff"):
		wide = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case hasPrefix(head, "\xff\xfe"), hasPrefix(head, "\xfe\xff"):
		wide = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	default:
		return w.open(m)
	}
	m.Transcoded = true
	t := &wideText{Text: w.open(m), utf8: w.open(m)}
	t.decoder = transform.NewWriter(t, wide.NewDecoder())
	return t
}

type wideText struct {
	Text
	utf8    Text
	decoder *transform.Writer
}

func (t *wideText) Write(p []byte) (int, error) {
	t.utf8.Add(p)
	return len(p), nil
}

func (t *wideText) Add(data []byte) {
	t.Text.Add(data)
	_, _ = t.decoder.Write(data) // what is invalid becomes U+FFFD, never an error
}

func (t *wideText) End() {
	_ = t.decoder.Close() // as in Add
	t.utf8.End()
	t.Text.End()
}

// named reports whether the member's name ends in one of the extensions.
func (w *Walker) named(m Member, extensions ...string) bool {
	name := w.path
	if len(m.Names) > 0 {
		name = m.Names[len(m.Names)-1]
	}
	return slices.ContainsFunc(extensions, func(e string) bool { return strings.HasSuffix(strings.ToLower(name), e) })
}
