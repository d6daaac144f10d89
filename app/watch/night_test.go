package watch

import (
	"testing"
	"time"

	"secrev/app/night"
	"secrev/app/store"
	"secrev/internal/scantest"
	"secrev/internal/standin"
)

// endNight closes the night after some time, as if it had found one current repository.
func (f fixture) endNight(after time.Duration) {
	f.later(after, func(tx *store.Tx) {
		f.closeNight(tx, tx.Night(), night.Facts{Expected: 1}, []night.Repo{{Bucket: night.Current}})
	})
}

func TestLongNightDoesNotSitOnADigest(t *testing.T) {
	f := watching(t, 1)
	id := f.leak(0, "a.sh")
	f.later(0, func(tx *store.Tx) { tx.BeginNight() })
	f.visitAll(0)
	f.later(14*time.Minute, f.digest)
	f.posted()
	f.later(16*time.Minute, f.digest)
	f.posted("Digest (first scan): 1 secret", id)
	f.endNight(time.Hour)
	f.posted()
}

func TestTargetWhoseHeadNamesNoBranchIsStillChecked(t *testing.T) {
	f := watching(t, 1, &scantest.Grep{})
	f.repos[0].Git("branch", "-m", "trunk")
	f.repos[0].Commit("Add", standin.Files{"a.py": "eval(x)\n"})
	f.repos[0].Git("checkout", "--detach")
	f.visitAll(0)
	f.posted("Digest (first scan): 1 code flaw", "a.py:1")

	t.Log("a tag stands in only until there is a branch")
	f.repos[0].Git("tag", "v1")
	f.repos[0].Git("branch", "-D", "trunk")
	f.visitAll(0)
	f.isOpen("eval[a.py:1]")
	f.repos[0].Git("checkout", "-b", "next")
	f.change(standin.Files{"a.py": "pass\n"})
	f.isOpen()
}

func TestScannersNewToOldRepositoriesGiveOneDigest(t *testing.T) {
	f := watching(t, 2)
	for i, repo := range f.repos {
		repo.Commit("Add", standin.Files{"a.py": "eval(x)\n"})
		f.visitAll(i)
	}
	_, err := f.Store.DB().Exec(`UPDATE repos SET added_at = 1`)
	f.must(err)
	f.Gate.Scanners = append(f.Gate.Scanners, &scantest.Grep{})
	f.tracks = tracksOf(f.Gate.Scanners, false)
	f.visitAll(0, 1)
	f.posted("Digest (first scan): 2 code flaws")
}
