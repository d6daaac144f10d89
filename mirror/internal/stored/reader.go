package stored

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

// A Reader reads a store for one goroutine. It is quickest over the versions of
// one file, the newest first.
type Reader struct {
	store *Store
	// file is on blocks while a pack is read, and stream inflates from it.
	file    *bufio.Reader
	blocks  blocks
	stream  io.Reader
	recent  ring
	scratch []byte
	sum     hash.Hash
}

var readers = sync.Pool{New: func() any { return &Reader{file: bufio.NewReader(nil), stream: flate.NewReader(nil)} }}

// Reader returns a reader, which must be closed.
func (s *Store) Reader() *Reader {
	r := readers.Get().(*Reader)
	r.store = s
	return r
}

// Close leaves the reader's memory to another.
func (r *Reader) Close() { readers.Put(r) }

// Read returns the object with this id, if it can. Its Data is good until the
// next Read or Close, and must not be changed.
func (r *Reader) Read(id string) (Object, bool) {
	raw, err := hex.DecodeString(id)
	if err != nil || len(raw) == 0 {
		return Object{}, false
	}
	o, ok := r.find(id, raw)
	r.sum = StartHash(r.sum, id, o.Kind, int64(len(o.Data)))
	if r.sum.Write(o.Data); !ok || !bytes.Equal(r.sum.Sum(nil), raw) {
		return Object{}, false
	}
	return o, true
}

func (r *Reader) find(id string, raw []byte) (o Object, ok bool) {
	folders, packs := r.store.list()
	for _, p := range packs {
		if at, found := p.find(raw); found {
			return r.unpack(at, len(raw), 0)
		}
	}
	for i := 0; !ok && i < len(folders); i++ {
		o, ok = r.loose(filepath.Join(folders[i], id[:2], id[2:]))
	}
	return o, ok
}

// seek moves the file to a place in a pack.
func (r *Reader) seek(to place) {
	behind := r.blocks.at.offset - to.offset
	if buffered := int64(r.file.Buffered()); to.pack == r.blocks.at.pack && 0 <= behind && behind <= buffered {
		_, _ = r.file.Discard(int(buffered - behind))
	} else {
		r.blocks.at = to
		r.file.Reset(&r.blocks)
	}
}

// inflate fills data from the zlib stream that the file has reached. The
// object's hash stands in for that stream's header and checksum.
func (r *Reader) inflate(data []byte) bool {
	_, _ = r.file.Discard(2)
	_ = r.stream.(flate.Resetter).Reset(r.file, nil)
	_, err := io.ReadFull(r.stream, data)
	return err == nil
}

// loose reads a file of one object: "KIND SIZE", a zero byte and the content, compressed.
func (r *Reader) loose(path string) (Object, bool) {
	const longestHeader = 20
	file, err := os.Open(path)
	if err != nil {
		return Object{}, false
	}
	defer file.Close() //nolint:errcheck // It is only read.
	r.blocks.at = place{}
	r.file.Reset(file)
	// A small object ends before this is full.
	start := make([]byte, longestHeader)
	r.inflate(start)
	header, begun, _ := bytes.Cut(start, []byte{0})
	kind, digits, _ := strings.Cut(string(header), " ")
	size, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || size > MaxSize {
		return Object{}, false
	}
	r.scratch = slices.Grow(r.scratch[:0], int(size))[:size]
	_, err = io.ReadFull(r.stream, r.scratch[copy(r.scratch, begun):])
	return Object{kind, r.scratch}, err == nil
}
