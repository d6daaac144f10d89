package unpack

import (
	"archive/tar"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"secrev/decide"
)

const (
	lfsPointerSize = 1024
	maxZstdWindow  = 32 << 20
	gzipMagic      = "\x1f\x8b\x08"
)

// closedFormats lists the starts of archives that we cannot open.
var closedFormats = [...]struct{ magic, name string }{
	{"7z\xbc\xaf\x27\x1c", "7z"}, {"Rar!\x1a\x07", "rar"}, {"\xfd7zXZ\x00", "xz"}, {"\x5d\x00\x00\x80\x00", "lzma"},
	{"\x04\x22\x4d\x18", "lz4"}, {"LZIP\x01", "lzip"}, {"\x89LZO\x00", "lzop"}, {"\x1f\x9d\x90", "compress"},
	{"\xff\x06\x00\x00sNaPpY", "snappy"}, {"MSCF\x00\x00\x00\x00", "cab"}, {"\xed\xab\xee\xdb", "rpm"},
	{"!<arch>\ndebian-binary", "deb"}, {"xar!\x00\x1c", "xar"}, {"PACK\x00\x00\x00\x02", "git pack"},
	{"# v2 git bundle\n", "git bundle"}, {"# v3 git bundle\n", "git bundle"},
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}

// IsArchive reports whether data starts like a gzip stream or a zip archive.
func IsArchive(data []byte) bool { return isGzip(data) || isZipMember(data) }

func isGzip(h []byte) bool {
	return len(h) >= 10 && hasPrefix(h, gzipMagic) && h[3] < 0x20 && h[8]&^6 == 0 && (h[9] <= 19 || h[9] == 255)
}

// isZlib knows the headers that are not also the start of a text.
func isZlib(h []byte) bool {
	return hasPrefix(h, "x\x01") || hasPrefix(h, "x\x9c") || hasPrefix(h, "x\xda")
}

func isBzip2(h []byte) bool { return len(h) >= 10 && hasPrefix(h, "BZh") && hasPrefix(h[4:], "1AY&SY") }

// isZstd also asks that the frame header's reserved, unused and dictionary bits are clear.
func isZstd(h []byte) bool { return len(h) > 4 && hasPrefix(h, "\x28\xb5\x2f\xfd") && h[4]&0x1b == 0 }

// isTar checks the first header's checksum, since old archives have no magic.
func isTar(h []byte) bool {
	const size, from, to = 512, 148, 156
	if len(h) < size || h[to-1] > ' ' && h[to-2] > ' ' {
		return false
	}
	want, err := strconv.ParseUint(strings.Trim(string(h[from:to]), " \x00"), 8, 32)
	if err != nil {
		return false
	}
	var sum uint64
	for i, b := range h[:size] {
		if from <= i && i < to {
			b = ' '
		}
		sum += uint64(b)
	}
	return sum == want
}

func isLFSPointer(h []byte) bool {
	return len(h) < lfsPointerSize && hasPrefix(h, "version https://git-lfs.github.com/spec/") && bytes.Contains(h, []byte("\noid sha256:"))
}

// contents reads the archive that s starts with, if any, and then the zip
// members and gzip streams that lie anywhere in the rest.
func (w *Walker) contents(m Member, s *source) {
	head := s.peek(0)
	zip := zipState{atStart: isZipMember(head), claimed: hasPrefix(head, "PK\x03\x04")}
	switch {
	case isTar(head):
		w.damaged(m, "tar archive", w.tar(m, s))
	case isGzip(head) || hasPrefix(head, gzipMagic[:2]) && w.named(m, ".gz", ".tgz"):
		w.damaged(m, "gzip stream", w.gzip(m.inside(), s))
	case isBzip2(head):
		w.damaged(m, "bzip2 stream", w.muted(m.inside(), s, w.bzip2(s)))
	case isZstd(head):
		before := w.unpacked
		if err := w.zstd(m.inside(), s, s); w.unpacked > before || w.named(m, "zst") {
			w.damaged(m, "zstd stream", err)
		}
	case isZlib(head):
		w.unsure(m, "zlib stream", func() error { return w.zlib(m.inside(), s) })
	case len(head) > 262 && hasPrefix(head[257:], "ustar") && w.named(m, ".tar", ".tgz", ".tar.gz"):
		w.damaged(m, "tar archive", tar.ErrHeader)
	default:
		for _, format := range closedFormats {
			if hasPrefix(head, format.magic) {
				w.Note(decide.Opaque, m, "cannot open the "+format.name+" format")
			}
		}
	}
	for !w.stopped && seekMagic(s) {
		switch head := s.peek(zipHeaderSize + maxZipName); {
		case isZipMember(head):
			w.zipMember(m, s, &zip)
		case isGzip(head):
			w.unsure(m, "gzip stream", func() error { return w.gzip(m.inside("gzip data"), s) })
		default:
			zip.readEnd(head)
			s.pos++
		}
	}
	w.damaged(m, "zip archive", zip.check(w.named(m, ".zip", ".jar", ".war", ".apk", ".whl", ".nupkg", ".docx", ".xlsx", ".pptx")))
}

// seekMagic advances to the next bytes that may start a zip record or a gzip stream.
func seekMagic(s *source) bool {
	// A short step keeps the search for one magic from running far past the other.
	const step, magicSize = 4 << 10, 4
	for {
		data := s.peek(magicSize)
		if len(data) < magicSize {
			return false
		}
		data = data[:min(len(data), step)]
		first := len(data)
		// Each magic is sought by a control byte, which text does not hold.
		for _, magic := range [...]struct {
			text string
			rare int
		}{{"PK\x03\x04", 2}, {"PK\x05\x06", 2}, {gzipMagic, 0}} {
			for at := magic.rare; at < min(first+magic.rare, len(data)); at++ {
				i := bytes.IndexByte(data[at:], magic.text[magic.rare])
				if i < 0 {
					break
				}
				if at += i; hasPrefix(data[at-magic.rare:], magic.text) {
					first = min(first, at-magic.rare)
				}
			}
		}
		if first < len(data) {
			s.pos += first
			return true
		}
		s.pos += len(data) - magicSize + 1
	}
}

func (w *Walker) damaged(m Member, what string, err error) {
	if err != nil && !w.stopped {
		w.Note(decide.Unparsed, m, fmt.Sprintf("damaged %s (%v)", what, err))
	}
}

// unsure reads a stream whose header may be chance, or a constant in a program.
// Its damage is a gap only once it has unpacked more than chance would.
func (w *Walker) unsure(m Member, what string, read func() error) {
	const byChance = 64
	before := w.unpacked
	if err := read(); w.unpacked-before > byChance {
		w.damaged(m, what, err)
	}
}

// muted reads a member that r decodes from s.
func (w *Walker) muted(m Member, s *source, r io.Reader) error {
	s.mute()
	err := w.member(m, r)
	s.unmute(err != nil)
	return err
}

func (w *Walker) tar(m Member, s *source) error {
	for archive := tar.NewReader(s); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if header.Size > 0 {
			if err := w.muted(m.inside(header.Name), s, archive); err != nil {
				return err
			}
		}
	}
}

// gzip reads consecutive gzip members as one stream. Their headers, with any
// name and comment, go to the raw text.
func (w *Walker) gzip(m Member, s *source) error {
	stream, err := gzip.NewReader(s)
	if err != nil {
		return err
	}
	return w.muted(m, s, readerFunc(func(p []byte) (int, error) {
		stream.Multistream(false)
		n, err := stream.Read(p)
		if errors.Is(err, io.EOF) && isGzip(s.peek(10)) {
			s.unmute(false)
			err = stream.Reset(s)
			s.mute()
		}
		return n, err
	}))
}

func (w *Walker) zlib(m Member, s *source) error {
	stream, err := zlib.NewReader(s)
	if err != nil {
		return err
	}
	return w.muted(m, s, stream)
}

func (w *Walker) bzip2(r io.Reader) io.Reader {
	stream := bzip2.NewReader(r)
	return readerFunc(func(p []byte) (int, error) {
		n, err := stream.Read(p)
		if w.bzip2Unpacked += int64(n); w.bzip2Unpacked > w.bzip2Allowance {
			w.Stop(decide.Oversize, fmt.Sprintf("bzip2 unpacks to more than the limit of %d MiB for its size", w.bzip2Allowance>>20))
		}
		return n, err
	})
}

// zstd reads a member whose compressed bytes r takes from s.
func (w *Walker) zstd(m Member, s *source, r io.Reader) error {
	stream, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return err
	}
	defer stream.Close()
	err = w.muted(m, s, stream)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		w.Note(decide.Oversize, m, fmt.Sprintf("a zstd window over the limit of %d MiB", maxZstdWindow>>20))
	}
	return err
}
