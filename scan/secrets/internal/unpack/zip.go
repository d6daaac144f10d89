package unpack

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"secrev/decide"
)

// A zip is read by its members' own headers and not by its directory. That
// needs no random access, and reads what is left of a damaged archive. The
// directory only says how many members there should have been.
const (
	zipHeaderSize = 30
	maxZipName    = 4 << 10

	zipEncrypted  = 1 << 0
	zipDescriptor = 1 << 3 // the sizes and checksum follow the data

	zipStore   = 0
	zipDeflate = 8
	zipBzip2   = 12
	zipZstd    = 93

	descriptorMagic = "PK\x07\x08"
)

var le = binary.LittleEndian

func isZipMember(h []byte) bool {
	if len(h) < zipHeaderSize || !hasPrefix(h, "PK\x03\x04") {
		return false
	}
	version, method, nameSize := h[4], le.Uint16(h[8:]), int(le.Uint16(h[26:]))
	return version <= 63 && method <= 99 && 0 < nameSize && nameSize <= min(maxZipName, len(h)-zipHeaderSize) &&
		bytes.IndexByte(h[zipHeaderSize:][:nameSize], 0) < 0
}

// zipState is what one stream has shown of zip archives so far.
type zipState struct {
	// atStart and claimed say that it starts with a member, or with its magic.
	atStart, claimed bool
	members, listed  int
	ended            bool
	err              error
	inflater         io.ReadCloser
}

// readEnd takes note of an end-of-directory record, if h starts with one.
func (z *zipState) readEnd(h []byte) {
	if len(h) < 22 || !hasPrefix(h, "PK\x05\x06") || le.Uint16(h[8:]) != le.Uint16(h[10:]) || le.Uint16(h[4:]) != le.Uint16(h[6:]) {
		return
	}
	z.ended = true
	if count := le.Uint16(h[10:]); count != math.MaxUint16 {
		z.listed = max(z.listed, int(count))
	}
}

// check says how the archive is damaged. Bytes that only look like a part of
// one are not damage, unless the stream is named like an archive.
func (z *zipState) check(named bool) error {
	certain := z.atStart || z.ended && (z.members > 0 || z.claimed || named) || named && (z.claimed || z.members > 0)
	switch {
	case !certain:
		return nil
	case z.err != nil:
		return z.err
	case !z.ended:
		return errors.New("its directory is missing")
	case z.members < z.listed:
		return fmt.Errorf("found %d of %d members", z.members, z.listed)
	}
	return nil
}

// zipMember reads the member whose header is next in s.
func (w *Walker) zipMember(m Member, s *source, z *zipState) {
	h := s.peek(0)
	flags, method, sum, size := le.Uint16(h[6:]), le.Uint16(h[8:]), le.Uint32(h[14:]), int64(le.Uint32(h[18:]))
	nameSize, extraSize := int(le.Uint16(h[26:])), int(le.Uint16(h[28:]))
	m = m.inside(string(h[zipHeaderSize:][:nameSize]))
	s.pos += zipHeaderSize + nameSize
	z.members++
	s.raw.Repeats() // the directory names each member again

	extra := s.peek(extraSize)
	if len(extra) < extraSize {
		z.err = io.ErrUnexpectedEOF
		return
	}
	if size == math.MaxUint32 {
		size = zip64Size(extra[:extraSize])
	}
	s.pos += extraSize

	data := io.LimitReader(s, size)
	if flags&zipDescriptor != 0 && size == 0 {
		data = untilDescriptor(s)
	}
	var err error
	switch {
	case flags&zipEncrypted != 0:
		w.Note(decide.Opaque, m, "encrypted content")
	case method == zipStore:
		err = w.muted(m, s, checked(data, s, flags, sum))
	case method == zipDeflate && (size > 0 || flags&zipDescriptor != 0):
		if z.inflater == nil {
			z.inflater = flate.NewReader(s)
		}
		if err = z.inflater.(flate.Resetter).Reset(s, nil); err == nil {
			err = w.muted(m, s, checked(z.inflater, s, flags, sum))
		}
	case method == zipBzip2:
		err = w.muted(m, s, w.bzip2(data))
	case method == zipZstd:
		err = w.zstd(m, s, data)
	case method != zipDeflate:
		w.Note(decide.Opaque, m, fmt.Sprintf("cannot open zip method %d", method))
	}
	if z.err == nil {
		z.err = err
	}
}

// zip64Size returns the compressed size in a header's extra fields, or 0.
func zip64Size(extra []byte) int64 {
	for ; len(extra) >= 20; extra = extra[min(4+int(le.Uint16(extra[2:])), len(extra)):] {
		if le.Uint16(extra) == 1 {
			return int64(le.Uint64(extra[12:]) & math.MaxInt64)
		}
	}
	return 0
}

// untilDescriptor reads data of unknown size, up to the descriptor that gives
// the size read so far.
func untilDescriptor(s *source) io.Reader {
	const descriptorSize = 12
	var size uint32
	return readerFunc(func(p []byte) (int, error) {
		data := s.peek(descriptorSize)
		if len(data) < descriptorSize {
			return 0, io.ErrUnexpectedEOF
		}
		if hasPrefix(data, descriptorMagic) && le.Uint32(data[8:]) == size {
			return 0, io.EOF
		}
		n := len(data) - len(descriptorMagic)
		if i := bytes.Index(data[1:], []byte(descriptorMagic)); i >= 0 {
			n = i + 1
		}
		n = copy(p, data[:n])
		s.pos, size = s.pos+n, size+uint32(n)
		return n, nil
	})
}

// checked fails at the end of a member's content if its checksum is wrong.
func checked(content io.Reader, s *source, flags uint16, want uint32) io.Reader {
	var sum uint32
	return readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		sum = crc32.Update(sum, crc32.IEEETable, p[:n])
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		if flags&zipDescriptor != 0 {
			if d := bytes.TrimPrefix(s.peek(8), []byte(descriptorMagic)); len(d) >= 4 {
				want = le.Uint32(d)
			}
		}
		if sum != want {
			err = errors.New("wrong checksum")
		}
		return n, err
	})
}
