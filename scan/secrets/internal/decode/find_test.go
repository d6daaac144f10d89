package decode

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func TestRunsAreThoseOfARegexp(t *testing.T) {
	random, pattern := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`[\w+/-]{16,}`)
	for range 2000 {
		text := make([]byte, random.IntN(300))
		for i := range text {
			if text[i] = "aZ09+/-_"[random.IntN(8)]; random.IntN(10) == 0 {
				text[i] = byte(random.Uint32())
			}
		}
		var want []run
		for _, m := range pattern.FindAllIndex(text, -1) {
			want = append(want, run{from: int32(m[0]), to: int32(m[1])})
		}
		var got Runs
		if got.Fill(text, nil, nil); !slices.Equal(got.list, want) {
			t.Fatalf("in %q found %v, want %v", text, got.list, want)
		}
	}
}
