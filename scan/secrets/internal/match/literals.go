package match

import "encoding/binary"

const (
	gramSize = 3 // also the length of the shortest literal
	gramBits = 15
	// A literal is filed under its first one to maxGrams overlapping grams.
	maxGrams = 4

	// Each number of grams has its own bits in a mask: 1, 2, 3 and 4 of them.
	firstBits = 1<<0 | 1<<1 | 1<<3 | 1<<6
	lastBits  = 1<<0 | 1<<2 | 1<<5 | 1<<9
)

// literals finds many ASCII words at once, in either case. It is a shift-and
// filter over hashed three-byte grams: unlike in an automaton no load depends
// on the one before, and building it takes microseconds.
type literals struct {
	masks [1 << gramBits]uint16
	// heads holds, by first gram, 1 + the index of the last word filed there.
	heads [1 << gramBits]uint16
	words []literal
	// longest is the length of the longest word.
	longest int
}

type literal struct {
	text    string // in lower case
	rule    uint16
	sibling uint16 // as in heads
	grams   uint8
}

// foldCase holds the bit by which a letter's cases differ, for eight bytes.
const foldCase = 0x2020202020202020

// gram hashes the lowest three bytes, which are folded.
func gram(threeBytes uint32) uint32 {
	return threeBytes * 0x9e377900 >> (32 - gramBits)
}

func gramOf[T string | []byte](s T) uint32 {
	return gram(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | foldCase>>32)
}

func firstBit(grams int) int { return grams * (grams - 1) / 2 }

func (l *literals) add(text string, rule int) {
	grams := min(len(text)-gramSize+1, maxGrams)
	for i := range grams {
		l.masks[gramOf(text[i:])] |= 1 << (firstBit(grams) + i)
	}
	head := &l.heads[gramOf(text)]
	l.words = append(l.words, literal{text: text, rule: uint16(rule), sibling: *head, grams: uint8(grams)})
	*head, l.longest = uint16(len(l.words)), max(l.longest, len(text))
}

// A hit is where one of a rule's literals starts.
type hit struct {
	at, rule int32
	// length and read are the answer of the rule's shape test here, once tested is set.
	length, read int16
	tested       bool
}

// find appends the hits that start in text[from:to], in order.
func (l *literals) find(hits []hit, text []byte, from, to int) []hit {
	var alive uint16
	text = text[:min(to+l.longest-1, len(text))]
	for i := from; i+gramSize <= len(text); i++ {
		if i, alive = l.skip(text, i, alive); i+gramSize > len(text) {
			break
		}
		alive = (alive<<1 | firstBits) & l.masks[gramOf(text[i:])]
		for grams := 1; alive&lastBits != 0 && grams <= maxGrams; grams++ {
			if alive>>(firstBit(grams)+grams-1)&1 == 0 {
				continue
			}
			at := i - grams + 1
			for n := l.heads[gramOf(text[at:])]; n != 0; n = l.words[n-1].sibling {
				if w := &l.words[n-1]; int(w.grams) == grams && at < to && hasPrefixFold(text[at:], w.text) {
					hits = append(hits, hit{at: int32(at), rule: int32(w.rule)})
					for j := len(hits) - 1; j > 0 && hits[j-1].at > hits[j].at; j-- {
						hits[j-1], hits[j] = hits[j], hits[j-1]
					}
				}
			}
		}
	}
	return hits
}

// skip advances to the next gram that may complete a word, or to the last few
// bytes. This loop is where a clean text spends its time.
func (l *literals) skip(text []byte, i int, alive uint16) (int, uint16) {
	masks := &l.masks
	for ; i+8 <= len(text); i += 4 {
		w := binary.LittleEndian.Uint64(text[i:i+8]) | foldCase
		a := (alive<<1 | firstBits) & masks[gram(uint32(w))]
		b := (a<<1 | firstBits) & masks[gram(uint32(w>>8))]
		c := (b<<1 | firstBits) & masks[gram(uint32(w>>16))]
		d := (c<<1 | firstBits) & masks[gram(uint32(w>>24))]
		if (a|b|c|d)&lastBits != 0 {
			switch {
			case a&lastBits != 0:
				return i, alive
			case b&lastBits != 0:
				return i + 1, a
			case c&lastBits != 0:
				return i + 2, b
			}
			return i + 3, c
		}
		alive = d
	}
	return i, alive
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func hasPrefixFold(text []byte, word string) bool {
	if len(text) < len(word) {
		return false
	}
	for i := range len(word) {
		if lower(text[i]) != word[i] {
			return false
		}
	}
	return true
}
