package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"secrev/internal/pgtest"
)

func TestOnlyAnUnsyncedCommitSkipsTheDisk(t *testing.T) {
	const normal, full = 1, 2
	s, ctx := filledAt(t, t.TempDir()), t.Context()
	check := func(name string, do func(context.Context, func(*Tx)) error, ctx context.Context, want int) {
		var level int
		must(t, do(ctx, func(tx *Tx) { level, _ = first(all(tx, column[int], `SELECT synchronous FROM pragma_synchronous`)) }))
		if level != want {
			t.Errorf("%s: synchronous is %d, want %d", name, level, want)
		}
	}
	for name, do := range map[string]func(context.Context, func(*Tx)) error{"Do": s.Do, "DoFirst": s.DoFirst, "Insist": s.Insist} {
		check(name, do, ctx, full)
		check(name+", unsynced", do, Unsynced(ctx), normal)
		check(name+" after an unsynced one", do, ctx, full)
		// The pool drops its connection.
		s.writer.SetMaxIdleConns(0)
		s.writer.SetMaxIdleConns(1)
		check(name+" on a new connection", do, ctx, full)
	}
}

func TestDoFirstPassesThoseThatWait(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	var order []string
	var calls sync.WaitGroup
	call := func(name string, do func(context.Context, func(*Tx)) error) {
		calls.Go(func() {
			if err := do(t.Context(), func(*Tx) { order = append(order, name) }); err != nil {
				t.Error(err)
			}
		})
	}
	must(t, s.Do(t.Context(), func(*Tx) {
		for range 20 {
			call("later", s.Do)
		}
		call("first", s.DoFirst)
		for s.writer.Stats().WaitCount == 0 {
			time.Sleep(time.Millisecond)
		}
	}))
	if calls.Wait(); len(order) != 21 || order[0] != "first" {
		t.Errorf("the order was %v", order)
	}
}

func TestKeptStatementsGiveFreshAnswers(t *testing.T) {
	s := filledAt(t, t.TempDir())
	const query = `SELECT $1 UNION ALL SELECT $1 + 1`
	want := func(got []int, want ...int) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	must(t, s.Do(t.Context(), func(tx *Tx) {
		want(all(tx, column[int], query, 1), 1, 2)
		t.Log("one query inside itself")
		tx.Run(func(ctx context.Context, outer *sql.Tx) error {
			row, n := outer.QueryRowContext(ctx, query, 5), 0
			want(all(tx, column[int], query, 7), 7, 8)
			err := row.Scan(&n)
			want([]int{n}, 5)
			return err
		})
		t.Log("more queries than are kept")
		for i := range mostKept + 2 {
			want(all(tx, column[int], fmt.Sprint(`SELECT `, i)), i)
		}
		want(all(tx, column[int], query, 3), 3, 4)
	}))
	t.Log("a statement that has failed")
	enrol := func(id string) error {
		return s.Do(t.Context(), func(tx *Tx) { tx.exec(`INSERT INTO processes VALUES ($1, '', '', 0, 0)`, id) })
	}
	if must(t, enrol("a")); enrol("a") == nil {
		t.Error("one id was stored twice")
	}
	must(t, enrol("b"))
}
