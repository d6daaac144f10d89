package overlap

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSpansAreEqualOrderedAndNearlyAll(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var index Index
	for round := range 400 {
		// With one letter the text is all repeats.
		letters := []int{1, 2, 26}[round%3]
		some := func(n int) (text []byte) {
			for range n {
				text = append(text, byte('a'+random.IntN(letters)))
			}
			return text
		}
		earlier := some(random.IntN(20_000))
		text, edits := slices.Clone(earlier), random.IntN(5)
		for range edits {
			at := random.IntN(len(text) + 1)
			text = slices.Replace(text, at, min(at+random.IntN(50), len(text)), some(random.IntN(50))...)
		}
		done, shared := 0, 0
		for _, s := range index.Find(nil, earlier, text) {
			if s.From < done || s.To-s.From < MinSpan || !bytes.Equal(text[s.From:s.To], earlier[s.From-s.Shift:s.To-s.Shift]) {
				t.Fatalf("round %d: %+v is no span after %d", round, s, done)
			}
			done, shared = s.To, shared+s.To-s.From
		}
		if len(text)-shared > MinSpan+500*edits {
			t.Errorf("round %d: after %d edits only %d of %d bytes are shared", round, edits, shared, len(text))
		}
	}
}
