package watch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"secrev/app/store"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

// lookUps counts the requests so far that spend the API's allowance.
func (o org) lookUps() int {
	return len(slices.DeleteFunc(o.hub.Requests(), func(r standin.Request) bool { return r.Git || r.Method != "GET" }))
}

func TestRetriesWhileGitIsDownSpendNoAllowance(t *testing.T) {
	o := scanned(t)
	o.hub.SetGitDown(true)
	before := o.lookUps()
	for range 3 {
		if _, err := o.sync(t.Context(), o.repo.ID); err == nil || !strings.Contains(err.Error(), "503") {
			t.Errorf("got %v, want the outage", err)
		}
	}
	gittest.Same(t, "API requests for three tries", o.lookUps()-before, 1)
	o.hub.SetGitDown(false)
	o.run(o.sync)
}

func TestAnotherMachinesMirrorCatchesUp(t *testing.T) {
	o := scanned(t)
	var repo store.Repo
	var mark store.Mark
	o.later(0, func(tx *store.Tx) {
		repo, _ = tx.Repo(o.repo.ID)
		mark = tx.Mark(o.tracks.history.key(repo.ID))
	})
	catchUp := func() int {
		before := o.lookUps()
		o.must(os.RemoveAll(filepath.Join(o.DataDir, "mirrors")))
		o.must(o.catchUpMirror(t.Context(), repo, mark))
		gittest.Same(t, "the mirror has the mark's tip", holds(t.Context(), o.mirror(repo.ID), []string{mark.Tip()}), true)
		return o.lookUps() - before
	}
	gittest.Same(t, "API requests", catchUp(), 0)
	o.repo.Rename("moved")
	o.hub.NewRepo("acme/api")
	gittest.Same(t, "API requests once its name is another's", catchUp(), 1)
}
