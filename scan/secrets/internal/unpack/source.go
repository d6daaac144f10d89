package unpack

import (
	"io"
	"sync"
)

const (
	// history is how far a source can go back after a decoder fails.
	history    = 32 << 10
	sourceSize = 128 << 10
)

var sourceBuffers = sync.Pool{New: func() any { return new([sourceSize]byte) }}

// A source is a buffered stream that copies what is read from it to a text,
// except what a decoder has taken. It is an io.ByteReader, so that decoders
// read no further than their data.
type source struct {
	r   io.Reader
	err error // from r, io.EOF included
	raw Text

	buf      *[sourceSize]byte
	pos, end int
	// copied is the position up to which raw has had its share.
	copied int
	muted  bool
}

// peek returns the unread bytes: at least n, unless the stream ends first.
func (s *source) peek(n int) []byte {
	if s.end-s.pos < n && s.err == nil {
		s.flush()
		if drop := s.pos - history; drop > 0 {
			copy(s.buf[:], s.buf[drop:s.end])
			s.pos, s.end, s.copied = s.pos-drop, s.end-drop, max(s.copied-drop, 0)
		}
		for s.end-s.pos < n && s.end < sourceSize && s.err == nil {
			var got int
			got, s.err = s.r.Read(s.buf[s.end:])
			s.end += got
		}
	}
	return s.buf[s.pos:s.end]
}

func (s *source) flush() {
	if !s.muted && s.copied < s.pos {
		s.raw.Add(s.buf[s.copied:s.pos])
		s.copied = s.pos
	}
}

func (s *source) Read(p []byte) (int, error) {
	data := s.peek(1)
	if len(data) == 0 {
		return 0, s.err
	}
	n := copy(p, data)
	s.pos += n
	return n, nil
}

func (s *source) ReadByte() (byte, error) {
	if s.pos == s.end && len(s.peek(1)) == 0 {
		return 0, s.err
	}
	s.pos++
	return s.buf[s.pos-1], nil
}

// mute keeps what is read from now on out of the raw text.
func (s *source) mute() {
	s.flush()
	s.raw.Add([]byte{'\n'})
	s.muted = true
}

// unmute ends mute. After a failure the last bytes taken are put back, since
// the decoder may have run on into other data.
func (s *source) unmute(failed bool) {
	if failed {
		s.raw.Repeats()
		s.pos = s.copied
	}
	s.copied, s.muted = s.pos, false
}
