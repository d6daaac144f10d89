package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"secrev/internal/gittest"
)

const day = 24 * time.Hour

type folder struct {
	*Keeper
	t *testing.T
}

// keeping returns a keeper with room for some of put's files, on a disk that never runs low.
func keeping(t *testing.T, files int64) folder {
	t.Parallel()
	f := folder{New(t.TempDir(), files<<20+500<<10), t}
	f.space = func(string) (int64, int64) { return 1e12, 1e12 }
	return f
}

// put makes a file of 1 MiB, as old as it and its folder are said to be.
func (f folder) put(name string, age time.Duration) {
	file, at := f.path(name), time.Now().Add(-age)
	gittest.Check(f.t, os.MkdirAll(filepath.Dir(file), 0o700))
	gittest.Check(f.t, errors.Join(os.WriteFile(file, nil, 0o600), os.Truncate(file, 1<<20), os.Chtimes(file, at, at), os.Chtimes(filepath.Dir(file), at, at)))
}

func (f folder) files() (names []string) {
	gittest.Check(f.t, fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != LockFile {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func (f folder) leaves(advice Advice, want ...string) Report {
	f.t.Helper()
	report, err := f.Tidy(f.t.Context(), advice)
	gittest.Check(f.t, err)
	gittest.Same(f.t, "files", f.files(), want)
	return report
}

func TestTheLeastRecentlyUsedGoFirstAndAwaitedOnesLast(t *testing.T) {
	f := keeping(t, 3)
	for i, name := range []string{"mirrors/1.git/x", "cache/osv/x", "cache/path-1/x", "mirrors/2.git/x", "mirrors/3.git/x", "cache/3/x"} {
		f.put(name, time.Duration(i+1)*day)
	}
	f.Use("mirrors/2.git")()
	f.Keeper = New(f.dir, f.limit) // The order outlasts a restart.
	f.space = func(string) (int64, int64) { return 0, 0 }
	report := f.leaves(Advice{Awaited: map[string]bool{"cache/3": true}}, "cache/3/x", "mirrors/1.git/x", "mirrors/2.git/x")
	gittest.Same(t, "removed, short", []any{report.Removed, report.Short}, []any{3, false})
}

func TestWhatIsHeldOrIrreplaceableStays(t *testing.T) {
	f := keeping(t, 0)
	all := []string{"by-hand/a/mirrors/x", "mirrors/1.git/x", "mirrors/1.git.new/x", "mirrors/2.git/x"}
	for _, name := range all {
		f.put(name, day)
	}
	sweep, release := flock.New(f.path("by-hand/a/"+LockFile)), f.Use("mirrors/1.git")
	gittest.Check(t, sweep.Lock())
	advice := Advice{Unwanted: map[string]bool{"mirrors/1.git": true}, Irreplaceable: func(name string) bool { return name == "mirrors/2.git" }}
	gittest.Same(t, "short", f.leaves(advice, all...).Short, true)
	release()
	gittest.Check(t, sweep.Close())
	f.leaves(advice, "mirrors/2.git/x")
}

func TestRecordsStay(t *testing.T) {
	f := keeping(t, 0)
	want := []string{"audits/1/x", "by-hand/a/secrev.db", "github-app.json", "secrev.db", "secrev.db-wal", "secrev.db.before-6-from-5"}
	for _, name := range append(slices.Clone(want), "by-hand/a/cache/x", "reports/2026-01-01/x") {
		f.put(name, 40*day)
	}
	f.put("secrev.db.before-5-from-4", 50*day)
	f.put("secrev.db.before-7-from-6.partial", day)
	f.put("reports/2026-02-01/x", 29*day)
	f.leaves(Advice{}, slices.Insert(want, 3, "reports/2026-02-01/x")...)
}

func TestLeftoversAndTheUnwantedGoWhateverTheRoom(t *testing.T) {
	f := keeping(t, 100)
	for _, name := range []string{"mirrors/1.git/x", "mirrors/1.git.new/x", "mirrors/2.git.gone/x", "mirrors/3.git/x"} {
		f.put(name, 0)
	}
	f.leaves(Advice{Unwanted: map[string]bool{"mirrors/3.git": true}}, "mirrors/1.git/x")
}

func TestALowDiskAndAJobOutOfSpaceBothEvict(t *testing.T) {
	f := keeping(t, 100)
	for i, name := range []string{"cache/1/x", "mirrors/1.git/x", "mirrors/2.git/x", "mirrors/3.git/x"} {
		f.put(name, time.Duration(4-i)*day)
	}
	// The mirrors have a disk of their own, which is low while it has three.
	f.space = func(dir string) (int64, int64) {
		if filepath.Base(dir) == "mirrors" && len(f.files()) > 3 {
			return 1e8, 1e12
		}
		return 1e12, 1e12
	}
	f.leaves(Advice{}, "cache/1/x", "mirrors/2.git/x", "mirrors/3.git/x")
	f.MakeRoom()
	f.leaves(Advice{}, "mirrors/3.git/x")
}

func TestOnlyWhatWasUsedIsMeasuredAgain(t *testing.T) {
	f := keeping(t, 100)
	f.put("mirrors/1.git/objects/x", day)
	before := f.leaves(Advice{}, "mirrors/1.git/objects/x").Kept
	f.put("mirrors/1.git/objects/y", day)
	f.listedAt = time.Time{}
	gittest.Same(t, "kept", f.leaves(Advice{}, f.files()...).Kept, before)
	f.Use("mirrors/1.git")()
	gittest.Same(t, "kept", f.leaves(Advice{}, f.files()...).Kept, before+1<<20)
}

func TestBlameNamesAFullDisk(t *testing.T) {
	f := keeping(t, 1)
	full, err := f.Blame(&fs.PathError{Op: "write", Path: "a", Err: syscall.ENOSPC})
	if !full || !errors.Is(err, syscall.ENOSPC) || !strings.HasPrefix(err.Error(), "the disk is full: ") {
		t.Errorf("got %v, %v", full, err)
	}
	if full, err := f.Blame(fs.ErrPermission); full || err.Error() != fs.ErrPermission.Error() {
		t.Errorf("got %v, %v", full, err)
	}
}
