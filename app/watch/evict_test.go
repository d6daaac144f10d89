package watch

import (
	"os"
	"path/filepath"
	"testing"

	"secrev/app/disk"
	"secrev/app/store"
	"secrev/internal/gittest"
)

func TestPinsKeepAMirrorOnlyUntilTheyAreScanned(t *testing.T) {
	f := watching(t, 1)
	f.visitAll(0)
	id := targetID(f.Targets[0])
	forcedAway := f.repos[0].Commit("Soon gone", nil)
	f.repos[0].Git("reset", "--hard", "HEAD~")
	_, _, err := f.mirror(id).Pin(t.Context(), f.Targets[0], []string{forcedAway})
	f.must(err)
	hint := store.Hint{Delivery: "1", Event: "push", Repo: id, After: forcedAway}
	f.later(0, func(tx *store.Tx) { tx.AddHint(hint) })
	f.disk = disk.New(f.DataDir, 1)
	stays := func() bool {
		f.tidy(t.Context(), f.advice(t.Context()))
		_, err := os.Stat(filepath.Join(f.DataDir, mirrorName(id)))
		return err == nil
	}
	gittest.Same(t, "while the push is unread", stays(), true)
	f.later(0, func(tx *store.Tx) { tx.FinishHints([]store.Hint{hint}) })
	gittest.Same(t, "once another machine has read it", stays(), false)
}
