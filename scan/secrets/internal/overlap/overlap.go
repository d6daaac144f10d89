// Package overlap finds what a text has in common with an earlier one, so that
// what was worked out there need not be again. Every span is compared byte by
// byte: a hash only suggests where to look, and a span that is missed only
// costs time.
package overlap

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// A Span says that text[From:To] equals the earlier text[From-Shift:To-Shift].
// A list of them is in the order of the text, and no two overlap there.
type Span struct{ From, To, Shift int }

const (
	// MinSpan is the length of the shortest span that is worth having.
	MinSpan = 96
	// The earlier text is indexed by gramSize bytes in every stride.
	gramSize = 32
	stride   = 64
)

// An Index is scratch space. The zero value is ready.
type Index struct{ slots []slot }

// A slot holds where a gram lies, and bits of its hash that did not pick the slot.
type slot struct {
	check uint32
	at    int32
}

// Find appends the spans of text that are also in earlier, in linear time.
func (ix *Index) Find(spans []Span, earlier, text []byte) []Span {
	done := commonPrefix(earlier, text)
	if done >= MinSpan {
		spans = append(spans, Span{0, done, 0})
	} else {
		done = 0
	}
	tail := commonSuffix(earlier[done:], text[done:])
	if tail < MinSpan {
		tail = 0
	}
	spans = ix.between(spans, earlier[:len(earlier)-tail], text[:len(text)-tail], done)
	if tail > 0 {
		spans = append(spans, Span{len(text) - tail, len(text), len(text) - len(earlier)})
	}
	return spans
}

// between appends the spans that lie past done in both texts.
func (ix *Index) between(spans []Span, earlier, text []byte, done int) []Span {
	if min(len(earlier), len(text))-done < MinSpan {
		return spans
	}
	size := bits.Len(uint(len(earlier)-done)/stride) + 1
	ix.slots = slices.Grow(ix.slots[:0], 1<<size)[:1<<size]
	clear(ix.slots)
	for at := done; at+gramSize <= len(earlier); at += stride {
		h := hash((*[gramSize]byte)(earlier[at:]))
		ix.slots[h>>(64-size)] = slot{uint32(h >> 16), int32(at)}
	}
	// Steps grow while nothing is found. They are odd, so as to meet every offset in a stride.
	for at, misses := done, 0; at+gramSize <= len(text); {
		h := hash((*[gramSize]byte)(text[at:]))
		if found := ix.slots[h>>(64-size)]; found.check == uint32(h>>16) {
			old := int(found.at)
			from, to := at-commonSuffix(earlier[:old], text[done:at]), at+commonPrefix(earlier[old:], text[at:])
			if to > at && to-from >= MinSpan {
				spans = append(spans, Span{from, to, at - old})
				at, done, misses = to, to, 0
				continue
			}
		}
		misses++
		at += misses/stride*2 + 1
	}
	return spans
}

func hash(gram *[gramSize]byte) uint64 {
	const odd = 0x9e3779b97f4a7c15
	order := binary.LittleEndian
	return (order.Uint64(gram[:]) + order.Uint64(gram[8:])*3 + order.Uint64(gram[16:])*5 + order.Uint64(gram[24:])*9) * odd
}

// blocks are the sizes in which texts are compared.
var blocks = [...]int{1024, 64, 8, 1}

func commonPrefix(a, b []byte) (n int) {
	most := min(len(a), len(b))
	for _, block := range blocks {
		for n+block <= most && bytes.Equal(a[n:n+block], b[n:n+block]) {
			n += block
		}
	}
	return n
}

func commonSuffix(a, b []byte) (n int) {
	most := min(len(a), len(b))
	for _, block := range blocks {
		for n+block <= most && bytes.Equal(a[len(a)-n-block:len(a)-n], b[len(b)-n-block:len(b)-n]) {
			n += block
		}
	}
	return n
}
