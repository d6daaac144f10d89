package night

import (
	"slices"
	"testing"

	"secrev/internal/gittest"
)

func TestBucketsMustAddUpEitherWay(t *testing.T) {
	for accounted, want := range map[int]string{
		1: "[sum 2 repositories were listed, and 1 are accounted for.]", 2: "[]", 3: "[sum 2 repositories were listed, and 3 are accounted for.]",
	} {
		var said []string
		for _, a := range Judge(Facts{Expected: 2}, slices.Repeat([]Repo{{Bucket: Current}}, accounted)).Alarms {
			said = append(append(said, a.Cause), a.Details...)
		}
		gittest.Same(t, "alarms", said, want)
	}
}
