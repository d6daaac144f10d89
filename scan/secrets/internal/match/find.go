package match

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"sync"

	"secrev/scan/secrets/internal/memo"
)

// Reach is the length of the longest match that is certain to be found.
const Reach = 16 << 10

// shapeEffort bounds, per byte of text, what one rule's shape test may read.
// Past it the regexp takes the rest in one go, which keeps the time linear.
const shapeEffort = 32

// A Match is one place where a rule matches.
type Match struct {
	Rule *Rule
	// Start and End bound the value; From and To bound the whole match.
	Start, End, From, To int
	// Name is a position inside the name that the value is given.
	Name int
	// Glued is set for a token that runs into its neighbours.
	Glued bool
}

// An index files a rule's anchors under its number, and its keywords under
// that number plus the size of the table.
type index struct {
	literals
	// byFile lists the rules that a file's name alone calls for.
	byFile []int
}

var sharedIndex = sync.OnceValue(func() *index {
	ix := new(index)
	for i := range table {
		r := &table[i]
		for _, word := range r.anchors {
			ix.add(word, i)
		}
		for _, word := range r.keywords {
			ix.add(word, len(table)+i)
		}
		if r.anchors == nil && r.keywords == nil && !r.hidden {
			ix.byFile = append(ix.byFile, i)
		}
	}
	return ix
})

// A Finder holds the scratch space of one goroutine. The zero value is ready.
type Finder struct {
	// places lists the hits on each rule's anchors; called lists the rules with any hit.
	places [len(table)][]*hit
	called []int
	// confirmed holds what regexps have found, by the text that they were given.
	confirmed memo.Table[*Rule, [][]int]
	// found and ofRule are room for the matches of all rules, and of one.
	found, ofRule []Match
}

// Find returns the matches of every rule in text, which is part of file and has
// these hits. decoded says that its encoded parts have been decoded in place.
// The matches are good until the next call.
func (f *Finder) Find(file File, text []byte, hits *Hits, decoded bool) []Match {
	ix := sharedIndex()
	for _, i := range f.called {
		f.places[i] = f.places[i][:0]
	}
	f.called = append(f.called[:0], ix.byFile...)
	var hasHit, hasKeyword [len(table)]bool
	for n := range hits.list {
		h := &hits.list[n]
		i := int(uint32(h.rule) % uint32(len(table)))
		if !hasHit[i] {
			hasHit[i], f.called = true, append(f.called, i)
		}
		if int(h.rule) == i {
			f.places[i] = append(f.places[i], h)
		} else {
			hasKeyword[i] = true
		}
	}
	slices.Sort(f.called)

	f.found = f.found[:0]
	for _, i := range f.called {
		r := &table[i]
		if r.keywords != nil && !hasKeyword[i] || r.anchors != nil && len(f.places[i]) == 0 || !r.reads(file) {
			continue
		}
		matches := f.find(f.ofRule[:0], r, text, f.places[i])
		if r.Class == Prefixed {
			matches = r.addGlued(matches, text, f.places[i], decoded)
		}
		f.found, f.ofRule = append(f.found, f.supported(r, text, matches)...), matches
	}
	return f.found
}

// find appends the rule's matches around places, or anywhere if it has no anchors.
func (f *Finder) find(found []Match, r *Rule, text []byte, places []*hit) []Match {
	var (
		from, to int // the window that the regexp has yet to read
		shape    = r.shaped()
		effort   = shapeEffort*len(text) + Reach
		count    = len(places)
		opening  hit
		// The catalogue's filter drops this rule's many matches that are only words.
		needsDigit = r.ID == genericKey
	)
	if r.anchors == nil {
		count = len(text)
	}
	for i := 0; i < count && to < len(text); i++ {
		h := &opening
		if r.anchors != nil {
			h = places[i]
		} else if i = shape.nextOpening(text, i); i < len(text) {
			opening = hit{at: int32(i)}
		} else {
			break
		}
		at := int(h.at)
		if !h.tested {
			length, read := shape.longest(text[at:min(at+Reach, len(text))])
			h.length, h.read, h.tested = int16(length), int16(read), true
		}
		length, read := int(h.length), int(h.read)
		if effort -= read; effort < 0 {
			length = len(text) - at
		}
		if length < 0 || needsDigit && !bytes.ContainsAny(text[at:at+length], "0123456789+/") {
			continue
		}
		if start := max(at-r.lead, 0); start > to {
			found, from = f.confirm(r, found, text, from, to), start
		}
		to = max(to, at+length)
	}
	return f.confirm(r, found, text, from, to)
}

// confirm appends the matches within text[from:to]. The regexp sees one more
// byte on each side, so that \b, ^ and $ mean what they do in the whole text.
func (f *Finder) confirm(r *Rule, found []Match, text []byte, from, to int) []Match {
	if from == to {
		return found
	}
	re, base := r.compiled(), max(from-1, 0)
	name := max(re.SubexpIndex("name"), 0)
	window := text[base:min(to+1, len(text))]
	for _, m := range f.confirmed.Get(r, string(window), func() [][]int { return re.FindAllSubmatchIndex(window, -1) }) {
		if base+m[0] < from && r.lead == 0 {
			continue
		}
		group := max(r.group, 0)
		for g := 1; r.group == 0 && group == 0 && 2*g < len(m); g++ {
			if g != name && m[2*g] < m[2*g+1] {
				group = g
			}
		}
		if m[2*group] < m[2*group+1] {
			found = append(found, Match{
				Rule: r, Start: base + m[2*group], End: base + m[2*group+1],
				From: base + m[0], To: base + m[1], Name: base + max(m[2*name], m[0]),
			})
		}
	}
	return found
}

// supported keeps the matches that have all the rule's needs nearby.
func (f *Finder) supported(r *Rule, text []byte, found []Match) []Match {
	if len(found) == 0 {
		return nil
	}
	var breaks []int
	for i := 0; r.needs != nil && i < len(text); i++ {
		if text[i] == '\n' {
			breaks = append(breaks, i)
		}
	}
	line := func(at int) int { return sort.SearchInts(breaks, at) }
	for _, n := range r.needs {
		others := f.find(nil, &table[n.rule], text, nil)
		found = slices.DeleteFunc(found, func(m Match) bool {
			if n.lines == 0 {
				return len(others) == 0
			}
			i, _ := slices.BinarySearchFunc(others, line(m.From)-n.lines, func(o Match, first int) int {
				return cmp.Compare(line(o.To), first)
			})
			return i == len(others) || line(others[i].From) > line(m.To)+n.lines
		})
	}
	return found
}
