package decode

import (
	"math/bits"
	"sort"

	"secrev/scan/secrets/internal/overlap"
)

// Runs says where a text has minRun or more digits in a row. The zero value is
// that of an empty text.
type Runs struct{ list []run }

type run struct {
	from, to int32
	// barren is set once the run, taken alone, has proved to hold nothing.
	barren bool
}

// Fill makes r the runs of text. It copies those of an earlier text that lie,
// with both their neighbours, within a span.
func (r *Runs) Fill(text []byte, earlier *Runs, spans []overlap.Span) {
	list, done := r.list[:0], 0
	search := func(end int) {
		for from, to := nextRun(text[:end], done); from < to; from, to = nextRun(text[:end], to) {
			list = append(list, run{from: int32(from), to: int32(to)})
		}
	}
	for _, span := range spans {
		// The span is narrowed to begin and end with a byte that is no digit.
		from, last := endOfDigits(text[:span.To], span.From), span.To-1
		for last > from && base64Value[text[last]] != invalid {
			last--
		}
		if last <= from {
			continue
		}
		search(from)
		first := sort.Search(len(earlier.list), func(i int) bool { return int(earlier.list[i].from)+span.Shift > from })
		for _, old := range earlier.list[first:] {
			if old.from, old.to = old.from+int32(span.Shift), old.to+int32(span.Shift); int(old.from) > last {
				break
			}
			list = append(list, old)
		}
		done = last
	}
	search(len(text))
	r.list = list
}

// isDigit is 1 for each digit of base64.
var isDigit = func() (table [256]uint8) {
	for b := range table {
		table[b] = 1 - base64Value[b]>>7
	}
	return table
}()

// nextRun finds the next minRun or more digits. It branches once for a whole
// block, since no processor can predict the bytes of a text.
func nextRun(source []byte, at int) (from, to int) {
	const block = 64 - minRun
	// Bit i of digits is that of source[at-1-i].
	var digits uint64
	for is := &isDigit; at < len(source); {
		rest := source[at:min(at+block, len(source))]
		for at += len(rest); len(rest) >= 8; rest = rest[8:] {
			digits = digits<<8 | uint64(((is[rest[0]]*2+is[rest[1]])*4+is[rest[2]]*2+is[rest[3]])*16+(is[rest[4]]*2+is[rest[5]])*4+is[rest[6]]*2+is[rest[7]])
		}
		for _, b := range rest {
			digits = digits<<1 | uint64(is[b])
		}
		ends := digits & (digits >> 1)
		ends &= ends >> 2
		ends &= ends >> 4
		if ends &= ends >> 8; ends != 0 {
			end := at + 1 - bits.Len64(ends)
			return end - minRun, endOfDigits(source, end)
		}
	}
	return 0, 0
}
