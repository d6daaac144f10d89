// Package memo remembers what a slow, pure function made of a short text.
package memo

import "strings"

const (
	maxText = 8 << 10
	// maxSize is roughly the memory at which a table starts again.
	maxSize   = 512 << 10
	entrySize = 160
)

// A Table is for one goroutine. The zero value is ready.
type Table[K comparable, V any] struct {
	entries map[key[K]]V
	size    int
}

type key[K comparable] struct {
	rest K
	text string
}

// Get returns work's answer, which must depend on rest and text alone, and
// which the caller must not change.
func (t *Table[K, V]) Get(rest K, text string, work func() V) V {
	if len(text) > maxText {
		return work()
	}
	value, known := t.entries[key[K]{rest, text}]
	if !known {
		if t.size += entrySize + len(text); t.entries == nil || t.size > maxSize {
			t.entries, t.size = map[key[K]]V{}, 0
		}
		value = work()
		t.entries[key[K]{rest, strings.Clone(text)}] = value
	}
	return value
}
