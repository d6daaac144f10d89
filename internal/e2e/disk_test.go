package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"secrev/app/night"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

// noise is a file that git cannot compress.
func noise(size int) string {
	data := make([]byte, size)
	rand.Read(data)
	return "\x00" + string(data)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (w *world) waitGone(paths ...string) {
	w.Wait(fmt.Sprint("the removal of ", paths), func() bool { return !slices.ContainsFunc(paths, exists) })
}

func TestEvictionChangesNoAlarm(t *testing.T) {
	w := newWorld(t)
	w.Settings = append(w.Settings, "SECREV_DISK_LIMIT=1MB")
	old := w.leak()
	// Each of these is past the limit by itself, so it goes as soon as no job holds it.
	api := w.repo("acme/api", standin.Files{"old.sh": old.line, "logo.bin": noise(1 << 20)})
	web := w.repo("acme/web", standin.Files{"logo.bin": noise(1 << 20)})
	w.Start()
	w.install()
	w.alarm("Digest (first scan): 1 secret", old.id, "repositories=2")
	w.waitGone(w.mirror(api), w.mirror(web))

	w.push(api, standin.Files{"clean.txt": "hello\n"})
	w.silence()
	w.waitGone(w.mirror(api))
	l := w.leak()
	w.push(api, standin.Files{"new.sh": l.line})
	w.lacks(w.alarm("A push to acme/api", l.id), old.id)

	t.Log("nor does a force push whose base is gone from the mirror and the server")
	w.waitGone(w.mirror(api))
	api.Git("commit", "--amend", "--message", "Reworded")
	deliveries := api.ForcePush()
	api.Collect()
	w.Send(deliveries...)
	w.silence()
	w.status("acme/api", decide.Block, "blocking=2 gaps=0")
	w.status("acme/web", decide.Pass)

	t.Log("and a clean night fetches nothing")
	w.waitGone(w.mirror(api), w.mirror(web))
	requests := len(w.GitHub.Requests())
	gittest.Same(t, "current", w.sweep(1).Buckets[night.Current], 2)
	for _, r := range w.GitHub.Requests()[requests:] {
		if r.Fetch {
			t.Errorf("objects were fetched from %s", r.Path)
		}
	}
}

func TestSweepEvictsAndLeavesAnUnchangedTargetUnfetched(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("acme/api", standin.Files{"logo.bin": noise(1 << 20)})
	w.Settings = append(w.Slack.Env(), "SECREV_DISK_LIMIT=1MB", "TARGETS="+repo.Dir())
	fetches := func() int {
		arguments, err := os.ReadFile(filepath.Join(w.Dir, "git-arguments"))
		w.Must(err)
		return strings.Count(string(arguments), "--prune -- "+repo.Dir())
	}
	w.sweep(0)
	mirrors, err := os.ReadDir(filepath.Join(w.DataDir, "mirrors"))
	w.Must(err)
	gittest.Same(t, "mirrors", len(mirrors), 0)
	before := fetches()
	gittest.Same(t, "it was fetched at first", before > 0, true)
	gittest.Same(t, "current", w.sweep(0).Buckets[night.Current], 1)
	gittest.Same(t, "fetches", fetches(), before)

	l := w.leak()
	repo.Commit("Oops", standin.Files{"a.sh": l.line})
	w.sweep(1)
	w.alarm(l.id)
}

func TestRemovedAndSkippedRepositoriesLeaveTheDisk(t *testing.T) {
	w := newWorld(t)
	kept, deleted, skipped := w.repo("acme/kept", nil), w.repo("acme/deleted", nil), w.repo("acme/skipped", nil)
	cache := func(r *standin.Repo) string { return filepath.Join(w.DataDir, "cache", fmt.Sprint(r.ID)) }
	w.Start()
	w.install()
	w.silence()
	gittest.Same(t, "there at first", exists(w.mirror(deleted)) && exists(cache(skipped)), true)

	deleted.Delete()
	w.Must(os.WriteFile(filepath.Join(w.Home, ".secrev-skip.txt"), []byte("acme/skipped\n"), 0o600))
	w.Run("sweep")
	w.waitGone(w.mirror(deleted), cache(deleted), w.mirror(skipped), cache(skipped))
	gittest.Same(t, "the other's are there", exists(w.mirror(kept)) && exists(cache(kept)), true)
}
