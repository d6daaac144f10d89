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

// maxPacks is how many packs are held open, at two descriptors each. A partial
// clone may have thousands, which would leave none to start git with.
const maxPacks = 64

// openPacks opens the packs with the most objects.
func openPacks(folders []string) (packs []*pack) {
	type index struct {
		name string
		size int64
	}
	var all []index
	for _, folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(folder, "pack"))
		for _, entry := range entries {
			if name, isIndex := strings.CutSuffix(entry.Name(), ".idx"); !isIndex {
				continue
			} else if info, err := entry.Info(); err == nil {
				all = append(all, index{filepath.Join(folder, "pack", name), info.Size()})
			}
		}
	}
	sort.Slice(all, func(i, j int) bool { return all[i].size > all[j].size })
	for _, found := range all[:min(len(all), maxPacks)] {
		// A file that fails to open is nil, and fails each read.
		p := &pack{indexSize: found.size}
		p.index, _ = os.Open(found.name + ".idx")
		p.data, _ = os.Open(found.name + ".pack")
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
