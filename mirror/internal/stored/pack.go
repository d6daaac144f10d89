package stored

import (
	"encoding/binary"
	"math"
	"slices"
)

// The types of a pack's entries. A delta says how to make an object from a base,
// which it names by its distance or its id.
var kinds = [8]string{1: "commit", 2: "tree", 3: "blob", 4: "tag"}

const deltaByOffset, deltaByID = 6, 7

// maxChain is how many deltas may rest on one another. git makes 50 by default.
const maxChain = 300

// unpack returns the object at a place, on which depth deltas wait.
func (r *Reader) unpack(at place, idSize, depth int) (o Object, ok bool) {
	if o, ok = r.recent.get(at); ok || depth > maxChain {
		return o, ok
	}
	e, ok := r.entry(at, idSize)
	if !ok {
		return o, false
	}
	if kind := kinds[e.code]; kind != "" {
		o = Object{kind, r.recent.room(int(e.size))}
		ok = r.inflate(o.Data)
	} else if o, ok = r.unpack(e.base, idSize, depth+1); ok {
		// The base came first, so that a chain holds one delta at a time.
		r.scratch = slices.Grow(r.scratch[:0], int(e.size))[:e.size]
		if r.seek(e.body); !r.inflate(r.scratch) {
			return o, false
		}
		o.Data, ok = patch(o.Data, r.scratch, r.recent.room)
	}
	if ok {
		r.recent.put(at, o)
	}
	return o, ok
}

// An entry is what stands before an object's compressed bytes.
type entry struct {
	code byte
	size uint64
	// body is where those start.
	body, base place
}

// entry reads up to those bytes.
func (r *Reader) entry(at place, idSize int) (e entry, ok bool) {
	r.seek(at)
	head, _ := r.file.Peek(binary.MaxVarintLen64 + idSize)
	first, n := binary.Uvarint(head)
	if n <= 0 {
		return e, false
	}
	// The type lies in the first byte, above the size's lowest four bits.
	e.code, e.size = byte(first>>4&7), first>>7<<4|first&15
	switch rest := head[n:]; {
	case e.code == deltaByOffset:
		distance := int64(-1)
		for _, b := range rest {
			if n, distance = n+1, (distance+1)<<7|int64(b&0x7f); b < 0x80 {
				break
			}
		}
		e.base, ok = place{at.pack, at.offset - distance}, 0 < distance && distance < at.offset
	case e.code == deltaByID && len(rest) >= idSize:
		e.base, ok = at.pack.find(rest[:idSize])
		n += idSize
	default:
		ok = kinds[e.code] != ""
	}
	e.body = place{at.pack, at.offset + int64(n)}
	r.seek(e.body)
	return e, ok && e.size <= MaxSize
}

// patch applies a delta: the sizes of the base and the result, and then orders
// to copy from the base or to insert the bytes that follow.
func patch(base, delta []byte, room func(size int) []byte) ([]byte, bool) {
	var size uint64
	for range 2 {
		var n int
		if size, n = binary.Uvarint(delta); n <= 0 || size > MaxSize {
			return nil, false
		}
		delta = delta[n:]
	}
	out := room(int(size))[:0]
	for len(delta) > 0 {
		order, from := delta[0], base
		var start, length uint64
		if delta = delta[1:]; order < 0x80 {
			from, length = delta, uint64(order)
			delta = delta[min(int(order), len(delta)):]
		} else {
			// Each low bit says that a byte follows: four of the start, and three of the length.
			var both uint64
			for bit := range 7 {
				if order>>bit&1 != 0 && len(delta) > 0 {
					both, delta = both|uint64(delta[0])<<(8*bit), delta[1:]
				}
			}
			if start, length = both&math.MaxUint32, both>>32; length == 0 {
				length = 1 << 16
			}
		}
		if start+length > uint64(len(from)) || uint64(len(out))+length > size {
			return nil, false
		}
		out = append(out, from[start:start+length]...)
	}
	return out, uint64(len(out)) == size
}
