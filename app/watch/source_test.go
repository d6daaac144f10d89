package watch

import (
	"crypto/rand"
	"testing"

	"secrev/app/store"
)

func TestLongestRefsAreStoredAndKeptApart(t *testing.T) {
	f := watching(t, 1)
	long := "refs/heads/"
	for range 140 {
		long += rand.Text() + "/"
	}
	var sighted []string
	f.must(f.Store.Do(t.Context(), func(tx *store.Tx) {
		repo := f.recordTargets(tx)[0].ID
		for _, name := range []string{long + "a", long + "b"} {
			tx.PutSighting(repo, store.Sighting{Ref: safeRef(name)})
		}
		sighted = tx.SightedRefs(repo)
	}))
	if len(sighted) != 2 || len(sighted[0]) > 2500 {
		t.Errorf("got %.40q, want two names that fit an index", sighted)
	}
}
