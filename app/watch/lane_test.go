package watch

import (
	"crypto/rand"
	"testing"

	"secrev/app/queue"
	"secrev/app/store"
)

func TestOnlyAFirstCloneWithoutAPushWaitsInBulk(t *testing.T) {
	f := watching(t, 1)
	f.visitAll(0)
	for _, c := range []struct {
		what      string
		repo      int64
		ref, want string
	}{
		{"a new repository", 7, "", queue.Bulk},
		{"its first push", 7, "refs/heads/main", queue.Push},
		{"an event that comes after that push", 7, "", queue.Push},
		{"an event in a scanned repository", targetID(f.Targets[0]), "", queue.Push},
	} {
		_, err := f.Hint(t.Context(), store.Hint{Delivery: rand.Text(), Repo: c.repo, Ref: c.ref})
		f.must(err)
		var lane string
		f.must(f.Store.DB().QueryRow(`SELECT lane FROM work WHERE kind = $1 AND subject = $2`, kindSync, c.repo).Scan(&lane))
		if lane != c.want {
			t.Errorf("%s went to the lane %s, want %s", c.what, lane, c.want)
		}
	}
}
