package stored

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"sync"
)

// An index of version 2 has a header; for each first byte, how many ids start
// with it or less; the sorted ids; a checksum for each; an offset for each; and
// the offsets that need more than 31 bits.
const (
	indexMagic = "\xfftOc\x00\x00\x00\x02"
	idsStart   = len(indexMagic) + 256*4
)

// A pack is a file of many objects, with its index. That is read a bucket at a
// time, so that a few objects cost little in a large repository.
type pack struct {
	data, index *os.File
	indexSize   int64
	header      [idsStart]byte
	buckets     [256]bucket
}

// A bucket has the ids with one first byte, and their offsets.
type bucket struct {
	once         sync.Once
	ids, offsets []byte
}

// A place is where an object lies.
type place struct {
	pack   *pack
	offset int64
}

func openPacks(dir string) (packs []*pack) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, isIndex := strings.CutSuffix(filepath.Join(dir, entry.Name()), ".idx")
		info, err := entry.Info()
		if !isIndex || err != nil {
			continue
		}
		// A file that fails to open is nil, and fails each read.
		p := &pack{indexSize: info.Size()}
		p.index, _ = os.Open(name + ".idx")
		p.data, _ = os.Open(name + ".pack")
		if _, err := p.index.ReadAt(p.header[:], 0); err == nil && bytes.HasPrefix(p.header[:], []byte(indexMagic)) {
			packs = append(packs, p)
		} else {
			p.close()
		}
	}
	return packs
}

func (p *pack) close() { _, _ = p.index.Close(), p.data.Close() }

// below returns how many ids start with less than a byte.
func (p *pack) below(first int) int64 {
	if first == 0 {
		return 0
	}
	return int64(binary.BigEndian.Uint32(p.header[len(indexMagic)+4*(first-1):]))
}

// part returns some bytes of the index, or nil.
func (p *pack) part(at, size int64) []byte {
	if size < 0 || at+size > p.indexSize {
		return nil
	}
	data := make([]byte, size)
	if _, err := p.index.ReadAt(data, at); err != nil {
		return nil
	}
	return data
}

func (p *pack) find(id []byte) (place, bool) {
	b, width, total := &p.buckets[id[0]], int64(len(id)), p.below(256)
	offsetsStart := int64(idsStart) + total*(width+4)
	b.once.Do(func() {
		from, to := p.below(int(id[0])), p.below(int(id[0])+1)
		b.ids, b.offsets = p.part(int64(idsStart)+from*width, (to-from)*width), p.part(offsetsStart+from*4, (to-from)*4)
	})
	i, found := sort.Find(min(len(b.ids)/len(id), len(b.offsets)/4), func(i int) int { return bytes.Compare(id, b.ids[i*len(id):][:len(id)]) })
	if !found {
		return place{}, false
	}
	const isLarge = 1 << 31
	offset := int64(binary.BigEndian.Uint32(b.offsets[4*i:]))
	if offset >= isLarge {
		large := p.part(offsetsStart+total*4+(offset-isLarge)*8, 8)
		if large == nil {
			return place{}, false
		}
		offset = int64(binary.BigEndian.Uint64(large))
	}
	return place{p, offset}, offset > 0
}
