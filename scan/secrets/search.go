package secrets

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"secrev/decide"
	"secrev/scan/secrets/internal/decode"
	"secrev/scan/secrets/internal/match"
	"secrev/scan/secrets/internal/overlap"
	"secrev/scan/secrets/internal/unpack"
)

// maxLayers is how many encodings, one inside another, are taken off.
const maxLayers = 5

// A candidate is a value that a rule matched, with its rating.
type candidate struct {
	rule  string
	class match.Class
	own   bool
	value string
	// heading names the kind of a private key.
	heading string
	rating
	// filtered, if set, gives the catalogue's reason to discard it. It is slow,
	// and good only until the searcher's next search.
	filtered func() bool

	extent
	// encoding names the outermost encoding, and depth counts them.
	encoding string
	depth    int
}

// An extent places something in the searched text. coverFrom and coverTo take
// in all of any encoded run that holds it.
type extent struct{ start, end, coverFrom, coverTo int }

// A searcher holds the scratch space of one goroutine.
type searcher struct {
	finder     match.Finder
	layers     [maxLayers]decode.Layer
	judgements judgements
	// marks has room for those of the text at each depth.
	marks [maxLayers + 1]marks
	index overlap.Index
	spans []overlap.Span
}

var searchers = sync.Pool{New: func() any { return new(searcher) }}

// search returns every candidate in text, also those rated as no secret, and
// the archives that are encoded in it. wide asks for stretches of UTF-16.
// last, unless nil, speeds the search and is then made to stand for this text.
func (s *searcher) search(in *setting, text []byte, wide bool, last *trail) (all []candidate, blobs []archive) {
	var parent *decode.Layer
	marks := s.mark(text, last)
	for depth := 0; ; depth++ {
		matches := s.finder.Find(in.File, text, &marks.hits, parent != nil)
		if parent != nil {
			matches = slices.DeleteFunc(matches, func(m match.Match) bool {
				switch class := m.Rule.Class; {
				case class == match.PrivateKey || class == match.Manifest:
					return false
				case m.Glued:
					return parent.Encoding(m.From+1, m.From+1) == ""
				case class.Provider():
					return parent.Encoding(m.From, m.To) == ""
				}
				return parent.Encoding(m.From, m.End-1) == ""
			})
		}
		found := candidates(rater{in, &s.judgements}, text, matches)
		if depth == 0 {
			all = found[:0]
		}
		for _, c := range found {
			if parent != nil && c.class == match.PrivateKey && parent.Encoding(c.start, c.end) == "" {
				continue
			}
			c.coverFrom, c.coverTo, c.depth = c.start, c.end, depth
			c.encoding = s.trace(&c.extent, depth)
			all = append(all, c)
		}
		if depth == maxLayers {
			return all, blobs
		}
		layer := &s.layers[depth]
		changed := layer.Decode(text, &marks.runs, decode.Options{Parent: parent, Wide: wide || depth > 0, IsArchive: unpack.IsArchive})
		for _, blob := range layer.Blobs {
			a := archive{extent{blob.From, blob.To, blob.From, blob.To}, blob.Data, depth}
			s.trace(&a.extent, depth)
			blobs = append(blobs, a)
		}
		if !changed {
			return all, blobs
		}
		s.spans = layer.Unchanged(s.spans[:0])
		s.marks[depth+1].fill(layer.Text, marks, s.spans)
		parent, text, marks = layer, layer.Text, &s.marks[depth+1]
	}
}

// trace moves an extent from the layer at depth to the searched text, and
// returns the outermost encoding on the way.
func (s *searcher) trace(e *extent, depth int) (encoding string) {
	for i := depth - 1; i >= 0; i-- {
		layer := &s.layers[i]
		encoding = cmp.Or(layer.Encoding(e.start, e.end), encoding)
		e.start, e.end = layer.Source(e.start, e.end)
		e.coverFrom, e.coverTo = layer.Cover(e.coverFrom, e.coverTo)
	}
	return encoding
}

// choose gives one finding for each occurrence, in the order of the text. Of
// candidates that overlap, the most specific wins.
func choose(all []candidate, wanted func(*candidate) bool) []*candidate {
	var live []*candidate
	for i := range all {
		if c := &all[i]; c.severity != "" && (c.specific() || wanted(c)) {
			live = append(live, c)
		}
	}
	if len(live) == 0 {
		return nil
	}
	slices.SortStableFunc(live, func(a, b *candidate) int {
		if a.specific() && b.specific() {
			return cmp.Or(decide.TrueFirst(a.blocks(), b.blocks()), cmp.Compare(a.class, b.class),
				cmp.Compare(len(b.value), len(a.value)), cmp.Compare(a.depth, b.depth))
		}
		return cmp.Or(decide.TrueFirst(a.specific(), b.specific()), decide.TrueFirst(a.blocks(), b.blocks()), cmp.Compare(a.class, b.class),
			decide.TrueFirst(a.class == match.URL && !a.own, b.class == match.URL && !b.own), decide.TrueFirst(a.own, b.own), cmp.Compare(b.depth, a.depth))
	})
	// The candidates' bounds cut the text into pieces.
	bounds := make([]int, 0, 4*len(live))
	for _, c := range live {
		bounds = append(bounds, c.start, c.end, c.coverFrom, c.coverTo)
	}
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	piece := func(at int) int { return sort.SearchInts(bounds, at) }
	// owners holds, for each piece, 1 + the index of the candidate chosen there.
	owners, chosen, listed := make([]int32, len(bounds)), live[:0], 0
	// opened holds, for each piece, the depth at which it gave up a blocking secret.
	opened := make([]uint8, len(bounds))
	for _, c := range live {
		start, end := piece(c.start), piece(c.end)
		if !c.specific() && (!c.blocks() && listed > 2*maxListed || int(slices.Max(opened[start:end])) > c.depth) {
			continue
		}
		if slices.ContainsFunc(owners[start:end], func(n int32) bool {
			return n > 0 && chosen[n-1].explains(c)
		}) || c.filtered != nil && c.filtered() {
			continue
		}
		if !c.blocks() {
			listed++
		} else if depth, from, to := uint8(c.depth), piece(c.coverFrom), piece(c.coverTo); opened[from] < depth || opened[to-1] < depth {
			for i := from; i < to; i++ {
				opened[i] = max(opened[i], depth)
			}
		}
		chosen = append(chosen, c)
		for i := start; i < end; i++ {
			owners[i] = int32(len(chosen))
		}
	}
	slices.SortStableFunc(chosen, func(a, b *candidate) int { return cmp.Compare(a.start, b.start) })
	return chosen
}

// explains reports whether c, once chosen, stands for a candidate that overlaps it.
func (c *candidate) explains(other *candidate) bool {
	switch {
	case !other.blocks():
		return true
	case c.class == match.PrivateKey && other.class == match.Prefixed:
		return false // a key with no last line may have run on into a token
	}
	return c.blocks() || 2*(c.end-c.start) >= other.end-other.start
}

// specific reports whether the value's own form says what it is.
func (c *candidate) specific() bool {
	return c.class == match.PrivateKey || c.class.Provider() && c.rating != unnamed && c.rating != encoded
}

// covered marks the bytes of a text that any candidate lies in.
func covered(all []candidate, size int) []bool {
	spans := make([][2]int, len(all))
	for i, c := range all {
		spans[i] = [2]int{c.coverFrom, c.coverTo}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	marks, done := make([]bool, size), 0
	for _, span := range spans {
		for done = max(done, span[0]); done < span[1]; done++ {
			marks[done] = true
		}
	}
	return marks
}
