package secrets

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
	"sync"

	"secrev/scan/secrets/internal/match"
	"secrev/scan/secrets/internal/unpack"
)

// A long text is searched in overlapping windows. Each window reports what
// starts in its middle, where a match has all the context that it can use.
const (
	windowSize = 512 << 10
	lookBehind = match.Reach
	lookAhead  = maxKeySize + 4<<10
	// drift is how far two windows may differ on where a decoded value lies.
	drift = 256
)

var windows = sync.Pool{New: func() any { return new([]byte) }}

// A text is one file of an item: the item itself, or an archive's member.
type text struct {
	item    *item
	member  unpack.Member
	setting setting
	repeats bool

	window *[]byte
	// from is where the window's middle starts; line is the window's first line.
	from, line int
	// edge holds what the last window reported near the end of its middle.
	edge []candidate
	// long holds the encoded archives that have yet to end.
	long []*longArchive
	// keyStore digests a file that is a secret as a whole.
	keyStore hash.Hash
}

func (it *item) open(m unpack.Member) unpack.Text {
	t := &text{item: it, member: m, setting: newSetting(it.path, m.Names), window: windows.Get().(*[]byte), line: 1}
	*t.window = (*t.window)[:0]
	return t
}

// Repeats implements unpack.Text.
func (t *text) Repeats() { t.repeats = true }

// Add implements unpack.Text.
func (t *text) Add(data []byte) {
	if len(*t.window) == 0 {
		data = bytes.TrimPrefix(data, []byte("\ufeff"))
		if len(data) > 1 && t.setting.Is(".p12", ".pfx") && !bytes.HasPrefix(data, []byte("version ")) {
			t.keyStore = sha256.New()
		}
	}
	if t.keyStore != nil {
		t.keyStore.Write(data)
	}
	if len(*t.window) == 0 && bytes.IndexByte(data[:min(len(data), drift)], 0) >= 0 {
		t.setting.binary = true
	}
	// The holes of sparse files and the filling of bombs need not be searched.
	if len(data) > drift && data[0] == 0 && bytes.Equal(data[1:], data[:len(data)-1]) {
		data = data[:drift]
	}
	for len(data) > 0 {
		n := min(len(data), windowSize-len(*t.window))
		if need := len(*t.window) + n; need > cap(*t.window) && need > lookAhead {
			*t.window = slices.Grow(*t.window, windowSize-len(*t.window))
		}
		*t.window, data = append(*t.window, data[:n]...), data[n:]
		if window := *t.window; len(window) == windowSize {
			const to = windowSize - lookAhead
			const drop = to - lookBehind
			t.search(to)
			t.from, t.line = lookBehind, t.line+bytes.Count(window[:drop], newline)
			for i := range t.edge {
				t.edge[i].start -= drop
			}
			*t.window = window[:copy(window, window[drop:])]
		}
	}
}

// End implements unpack.Text.
func (t *text) End() {
	t.search(len(*t.window))
	windows.Put(t.window)
	t.window = nil
	if t.keyStore != nil {
		c := candidate{rule: "pkcs12-file", class: match.PrivateKey, value: fmt.Sprintf("%x", t.keyStore.Sum(nil))}
		c.rating = rateKeyStore(&t.setting)
		t.item.add(occurrence{candidate: c, text: t, excerpt: mask})
	}
}

var newline = []byte{'\n'}

// search reports what starts in the window between t.from and to.
func (t *text) search(to int) {
	it, window := t.item, *t.window
	if len(window) == 0 || !it.alive() {
		return
	}
	all, blobs := it.searcher.search(&t.setting, window, !t.member.Transcoded, it.nextTrail())
	var (
		hidden   []bool
		edge     []candidate
		line, at = t.line, 0
	)
	for _, c := range choose(all, it.wants) {
		if c.start < t.from-drift || c.start >= to || slices.ContainsFunc(t.edge, func(e candidate) bool {
			return e.value == c.value && (e.start == c.start || c.encoding != "" && c.start < e.start+drift)
		}) {
			continue
		}
		c.filtered = nil // it holds on to the window
		if c.start >= to-2*drift {
			edge = append(edge, *c)
		}
		if hidden == nil {
			hidden = covered(all, len(window))
		}
		line, at = line+bytes.Count(window[at:c.start], newline), c.start
		it.add(occurrence{candidate: *c, text: t, line: line, excerpt: c.excerpt(window, hidden)})
	}
	t.edge = edge
	t.readArchives(blobs, to)
}
