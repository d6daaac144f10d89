package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"secrev/app/slack"
	"secrev/internal/pgtest"
	"secrev/scan"
)

// awkward are paths that git allows, and that a database may not take as text or as a key.
var awkward = func() []string {
	long := ""
	for range 150 {
		long += rand.Text() + "/"
	}
	return []string{"B.py", "a.py", "caf\xe9.py", "caf\xe8.py", "nul\x00.py", quoted + `"x"`, long + "1", long + "2"}
}()

func putAwkward(tx *Tx) {
	for _, path := range awkward {
		for _, data := range []string{"old", "new"} {
			tx.PutSighting(1, Sighting{Spot: Spot{"semgrep", path, "code-1"}, Data: data})
			tx.SetPackages(1, path, "", true, []scan.Package{{Name: data}})
		}
	}
}

func checkAwkward(t *testing.T, s *Store) {
	t.Helper()
	var sighted, stocked []string
	must(t, s.Read(t.Context(), func(tx *Tx) {
		for _, s := range tx.SightingsOf(1, "code-1") {
			sighted = append(sighted, s.Path+" "+s.Data)
		}
		for _, p := range tx.Packages(1) {
			stocked = append(stocked, fmt.Sprint(p.Path, " ", p.Name, " ", p.Inherited))
		}
	}))
	for _, path := range awkward {
		if !slices.Contains(sighted, path+" new") || !slices.Contains(stocked, path+" new true") {
			t.Errorf("%.40q did not come back as it went in", path)
		}
	}
	if len(sighted) != len(awkward) || len(stocked) != len(awkward) || slices.Index(sighted, "B.py new") > slices.Index(sighted, "a.py new") {
		t.Errorf("got %.20q and %.20q, want each path once, in the order of its bytes", sighted, stocked)
	}
}

func TestAnyPathComesBackWhole(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	must(t, s.Do(t.Context(), putAwkward))
	checkAwkward(t, s)
}

func TestReadSeesOneMomentAndCannotWrite(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	must(t, s.Read(t.Context(), func(tx *Tx) {
		before := tx.Unsent()
		must(t, s.Do(t.Context(), func(tx *Tx) { tx.Post(slack.Message{}) }))
		if after := tx.Unsent(); after != before {
			t.Errorf("the snapshot had %d letters, and then %d", before, after)
		}
	}))
	if err := s.Read(t.Context(), func(tx *Tx) { tx.Post(slack.Message{}) }); err == nil {
		t.Error("a letter was posted in a snapshot")
	}
}

func TestProcessesStartTogetherAndTakeTurns(t *testing.T) {
	where := pgtest.Where(t)
	const processes, each = 4, 25
	var running sync.WaitGroup
	for range processes {
		running.Go(func() {
			s, err := Create(t.Context(), where)
			for i := 0; err == nil && i < each; i++ {
				err = s.Do(t.Context(), func(tx *Tx) { tx.PutMemo("turns", append(tx.Memo("turns"), "x")) })
			}
			if err != nil || s.Close() != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	must(t, filledAt(t, where).Read(t.Context(), func(tx *Tx) {
		if n := len(tx.Memo("turns")); n != processes*each {
			t.Errorf("%d of %d additions were kept", n, processes*each)
		}
	}))
}

func TestCopyToPostgres(t *testing.T) {
	from := filledAt(t, t.TempDir())
	must(t, from.Do(t.Context(), func(tx *Tx) {
		putAwkward(tx)
		for range 300 {
			tx.Post(slack.Message{Title: "old"})
		}
	}))
	to, err := Create(t.Context(), pgtest.Database(t))
	must(t, err)
	defer func() { must(t, to.Close()) }()
	if rows, err := from.CopyTo(t.Context(), to); err != nil || rows != 301+2*len(awkward) {
		t.Fatalf("copied %d rows (%v), want %d", rows, err, 301+2*len(awkward))
	}
	checkAwkward(t, to)
	must(t, to.Do(t.Context(), func(tx *Tx) {
		tx.Post(slack.Message{Title: "new"})
		if n := tx.Unsent(); n != 301 {
			t.Errorf("%d letters, want the old ones and a new one", n)
		}
	}))
	if _, err := from.CopyTo(t.Context(), to); err == nil || !strings.Contains(err.Error(), "its table repos is not empty") {
		t.Errorf("a second copy got %v, want a refusal", err)
	}
}

func TestPostgresUpgradeWaitsForOlderWorkers(t *testing.T) {
	url := pgtest.Database(t)
	s := filledAt(t, url)
	to := postgresSchema(s)
	to.files = forPostgres{withALaterMigration(t)}
	must(t, s.Do(t.Context(), func(tx *Tx) { tx.Enrol(Process{ID: "p", Host: "old-host"}) }))
	if err := s.migrate(t.Context(), to, true); err == nil || !strings.Contains(err.Error(), "an older secrevd on old-host") {
		t.Errorf("got %v, want a refusal", err)
	}
	must(t, s.Do(t.Context(), func(tx *Tx) { tx.Retire("p") }))
	must(t, s.migrate(t.Context(), to, true))
	if _, err := Create(t.Context(), url); err == nil || !strings.Contains(err.Error(), "it is at version 99") {
		t.Errorf("the older program got %v, want a refusal", err)
	}
}

func TestAnotherProgramsDatabaseIsLeftAlone(t *testing.T) {
	url := pgtest.Database(t)
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	_, err = conn.Exec(t.Context(), `CREATE TABLE orders (id BIGINT)`)
	must(t, err)
	_, refusal := Create(t.Context(), url)
	var tables int
	must(t, errors.Join(conn.QueryRow(t.Context(), `SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'public'`).Scan(&tables), conn.Close(t.Context())))
	if refusal == nil || !strings.Contains(refusal.Error(), "another program's tables") || tables != 1 {
		t.Errorf("got %v and %d tables, want a refusal and one", refusal, tables)
	}
}

func TestPasswordWithABareSlashIsNotShown(t *testing.T) {
	if _, err := Open(t.Context(), "postgres://127.0.0.1:/"+rand.Text()+"@127.0.0.1/secrev?host="+t.TempDir()); !errors.Is(err, ErrURL) {
		t.Errorf("got %v, want only word that it is no URL", err)
	}
}

func TestSessionsIgnoreTheServersDefaults(t *testing.T) {
	s := filledAt(t, pgtest.Database(t)+"&default_transaction_isolation=serializable")
	must(t, s.Do(t.Context(), func(tx *Tx) {
		got := all(tx, column[string], `SELECT current_setting('transaction_isolation') || ', ' || current_setting('idle_in_transaction_session_timeout')`)
		if !slices.Equal(got, []string{"read committed, 1min"}) {
			t.Errorf("a turn to write has %q", got)
		}
	}))
}
