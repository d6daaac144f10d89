package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/riverqueue/river/rivermigrate"

	"secrev/app/slack"
	"secrev/internal/pgtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filledAt returns a store with one repository.
func filledAt(t *testing.T, where string) *Store {
	s, err := Create(t.Context(), where)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	must(t, s.Do(t.Context(), func(tx *Tx) { tx.PutRepo(Repo{ID: 1, Name: "acme/api", State: Active}) }))
	return s
}

func withALaterMigration(t *testing.T) fs.FS {
	later := fstest.MapFS{"migrations/00099_later.sql": {Data: []byte("-- +goose Up\nALTER TABLE repos RENAME COLUMN name TO title;\n")}}
	known, err := fs.Glob(sqlMigrations, "migrations/*")
	must(t, err)
	for _, name := range known {
		data, err := sqlMigrations.ReadFile(name)
		must(t, err)
		later[name] = &fstest.MapFile{Data: data}
	}
	return later
}

func TestUpgradeIsBackedUpAndThenRefusedByAnOlderProgram(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b?c#d%20") // Its name needs escaping.
	must(t, os.Mkdir(dir, 0o700))
	filledAt(t, dir)
	file := filepath.Join(dir, fileName)
	newer, err := Open(t.Context(), dir)
	must(t, err)
	newer.writer.SetMaxOpenConns(0)
	to := sqliteSchema(newer, file)
	to.files = withALaterMigration(t)
	if err := newer.migrate(t.Context(), to, false); err == nil || !strings.Contains(err.Error(), "start secrevd serve") {
		t.Errorf("a command other than serve got %v, want a refusal to upgrade", err)
	}
	must(t, errors.Join(newer.migrate(t.Context(), to, true), newer.Close()))

	if _, err := Create(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "it is at version 99, and this secrevd knows only up to") {
		t.Errorf("the older program got %v, want a refusal", err)
	}

	backups, err := fs.Glob(os.DirFS(dir), fileName+".before-*")
	must(t, err)
	if len(backups) != 1 {
		t.Fatalf("backups: %v, want one", backups)
	}
	restored := t.TempDir()
	must(t, os.Rename(filepath.Join(dir, backups[0]), filepath.Join(restored, fileName)))
	if info, err := os.Stat(filepath.Join(restored, fileName)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is %v (%v), want mode 600", info, err)
	}
	old, err := Open(t.Context(), restored)
	must(t, err)
	var repo Repo
	must(t, errors.Join(old.Do(t.Context(), func(tx *Tx) { repo, _ = tx.Repo(1) }), old.Close()))
	if repo.Name != "acme/api" {
		t.Errorf("the backup holds %+v, want acme/api", repo)
	}
}

func TestStoreHasAllOfRiversMigrations(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	migrator, err := rivermigrate.New(s.Jobs(), nil)
	must(t, err)
	result, err := migrator.Validate(t.Context(), nil)
	must(t, err)
	if !result.OK {
		t.Errorf("%v: add a version to riverSchemas", result.Messages)
	}
}

func TestOpenMakesNoStore(t *testing.T) {
	dir := t.TempDir()
	_, err := Open(t.Context(), dir)
	if entries, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "there is no store") || len(entries) > 0 {
		t.Errorf("got %v and %d files, want a refusal and none", err, len(entries))
	}
}

func TestSecondWorkerSavesNothing(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	key := Key{1, "secrets"}
	for version := range int64(2) {
		var errs []error
		for _, worker := range []string{"first", "second"} {
			errs = append(errs, s.Do(t.Context(), func(tx *Tx) {
				tx.Post(slack.Message{Title: worker})
				tx.SwapMark(key, Mark{Version: version, Rules: worker})
			}))
		}
		if !slices.Equal(errs, []error{nil, ErrConflict}) {
			t.Errorf("from version %d: got %v, want the second to conflict", version, errs)
		}
	}
	must(t, s.Do(t.Context(), func(tx *Tx) {
		if mark, letters := tx.Mark(key), tx.Unsent(); mark.Version != 2 || mark.Rules != "first" || letters != 2 {
			t.Errorf("got %+v and %d letters, want only the first worker's", mark, letters)
		}
	}))
}

func TestOlderFactsDoNotReplaceNewer(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	must(t, s.Do(t.Context(), func(tx *Tx) {
		tx.PutRepo(Repo{ID: 1, Visibility: Public, FactsAt: tx.Now.Add(-time.Second)})
		put := tx.PutRepo(Repo{ID: 1, Visibility: Private, FactsAt: tx.Now.Add(-time.Minute)})
		if repo, _ := tx.Repo(1); put || repo.Visibility != Public {
			t.Errorf("a slow listing made the repository %s", repo.Visibility)
		}
	}))
}

func TestBacklogAskedForMeanwhileStays(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	key := Key{1, "secrets"}
	must(t, s.Do(t.Context(), func(tx *Tx) {
		tx.PutBacklog(key, Backlog{Reason: "first scan"})
		running := tx.Backlog(key)
		tx.PutBacklog(key, Backlog{Reason: "new rules"})
		tx.EndBacklog(key, running)
		if got := tx.Backlog(key).Reason; got != "new rules" {
			t.Errorf("the backlog is %q, want the newer one", got)
		}
	}))
}
