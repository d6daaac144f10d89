package match

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// seeded runs a property on the same inputs every time.
func seeded[V any](values *rapid.Generator[V], check func(V)) {
	for seed := range 300 {
		check(values.Example(seed))
	}
}

func TestLiteralsFindEveryOccurrence(t *testing.T) {
	words := []string{"abc", "abca", "bcabc", "abcabc", "c_ab_ca_b", "a_b"}
	index := new(literals)
	for i, word := range words {
		index.add(word, i)
	}
	pieces := rapid.SampledFrom(append([]string{"A", "B", "C", "_", "\x7f", "\xe1"}, words...))
	seeded(rapid.SliceOf(pieces), func(list []string) {
		text := strings.Join(list, "")
		var want []hit
		for at := range len(text) {
			for i, word := range words {
				if at+len(word) <= len(text) && strings.EqualFold(text[at:at+len(word)], word) {
					want = append(want, hit{rule: int32(i), at: int32(at)})
				}
			}
		}
		// The text is searched in two parts.
		cut := len(text) / 3
		got := index.find(index.find(nil, []byte(text), 0, cut), []byte(text), cut, len(text))
		if !slices.IsSortedFunc(got, func(a, b hit) int { return int(a.at - b.at) }) {
			t.Errorf("in %q the hits are out of order: %v", text, got)
		}
		slices.SortFunc(got, func(a, b hit) int { return int((a.at-b.at)<<8 + a.rule - b.rule) })
		if !slices.Equal(got, want) {
			t.Errorf("in %q found %v, want %v", text, got, want)
		}
	})
}

// The anchors, shapes and windows only save time: they must lose no match of
// the regexp, with any characters that it allows.
func TestFindAgreesWithTheRegexp(t *testing.T) {
	var finder Finder
	for i := range table {
		r := &table[i]
		if r.anchors == nil || r.needs != nil || r.path != (span{}) || r.ID == genericKey {
			continue
		}
		examples := rapid.StringMatching(strings.ReplaceAll(r.source(), `\b`, ""))
		for seed := range 2 {
			// Only Unicode folds these two into ASCII letters.
			text := strings.NewReplacer("\u017f", "s", "\u212a", "k").Replace(examples.Example(seed))
			text += "\n" + strings.Join(r.keywords, " ")
			m := r.compiled().FindStringIndex(text)
			var hits Hits
			hits.Fill([]byte(text), nil, nil)
			if m != nil && !slices.ContainsFunc(finder.Find(File{}, []byte(text), &hits, false), func(got Match) bool { return got.Rule == r && got.From < m[1] }) {
				t.Errorf("%s is not found in %q", r.ID, text)
			}
		}
	}
}

// A rule with no anchors is tried only where it could open, which may be the start of each line.
func TestRulesWithoutAnchorsAgreeWithTheRegexp(t *testing.T) {
	var finder Finder
	compared := 0
	for i := range table {
		r := &table[i]
		if r.anchors != nil || r.own == nil {
			continue
		}
		examples := rapid.StringMatching(strings.ReplaceAll(r.source(), `\b`, ""))
		for seed := range 20 {
			text := []byte(examples.Example(seed) + []string{"\n", "\r\n# a remark\n\n"}[seed%2] + examples.Example(seed+1))
			var got [][]int
			for _, m := range finder.find(nil, r, text, nil) {
				got = append(got, []int{m.From, m.To})
			}
			want := r.compiled().FindAllIndex(text, -1)
			if compared += len(want); !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("%s in %q: got %v, want %v", r.ID, text, got, want)
			}
		}
	}
	if compared < 100 {
		t.Errorf("only %d matches were compared", compared)
	}
}
