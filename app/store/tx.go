package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// ErrConflict says that another worker changed what a transaction relied on.
var ErrConflict = errors.New("another worker got there first")

// A Tx is one transaction. Its methods return no errors: after the first
// failure they do nothing and return zero values, and Do reports that failure
// and rolls back. So code inside Do must have no effect outside the store.
type Tx struct {
	ctx context.Context
	tx  *sql.Tx
	err error
	// Now is the time of everything that the transaction records.
	Now time.Time
	// By names who acts, for the events of findings. It is empty for the App itself.
	By string
	// Pushers names, by a finding's id, whose push opens or closes it.
	Pushers map[string]string
}

// Do runs body in a transaction, and commits it, to the disk, if nothing failed. All of
// them, in every process, take turns: none sees another's changes come or go.
func (s *Store) Do(ctx context.Context, body func(*Tx)) error {
	select {
	case s.line <- struct{}{}:
		defer func() { <-s.line }()
		return s.DoFirst(ctx, body)
	case <-ctx.Done():
		return ctx.Err()
	}
}

type unsyncedKey struct{}

// Unsynced returns a context for records that a restart would make up for. A power cut
// may undo such a commit, until an ordinary one follows it. It leaves the store as a
// crash at an earlier moment would have.
func Unsynced(ctx context.Context) context.Context {
	return context.WithValue(ctx, unsyncedKey{}, true)
}

// DoFirst is Do, ahead of the calls of Do that are waiting in this process.
func (s *Store) DoFirst(ctx context.Context, body func(*Tx)) error {
	if ctx.Value(unsyncedKey{}) == nil {
		ctx = context.WithValue(ctx, durableKey{}, true)
	}
	return transact(ctx, s.writer, nil, func(tx *Tx) {
		if s.Shared() {
			tx.exec(`SELECT pg_advisory_xact_lock(` + writeLock + `, hashtext(current_schema()))`)
			tx.Now = time.Now()
		}
		s.fence(tx)
		body(tx)
	})
}

// Read runs body on a snapshot. It cannot write, and neither waits for Do nor holds it up.
func (s *Store) Read(ctx context.Context, body func(*Tx)) error {
	return transact(ctx, s.reader, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, func(tx *Tx) {
		s.fence(tx)
		body(tx)
	})
}

// Insist is Do for a record that must not be lost, and that does no harm if it is
// made twice. It tries once even if ctx has ended, and then until it does, even for a retired worker.
func (s *Store) Insist(ctx context.Context, body func(*Tx)) error {
	for {
		err := s.Do(AsProcess(context.WithoutCancel(ctx), ""), body)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(250 * time.Millisecond):
		}
	}
}

func transact(ctx context.Context, db *sql.DB, options *sql.TxOptions, body func(*Tx)) error {
	sqlTx, err := db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer sqlTx.Rollback() //nolint:errcheck // It does nothing after Commit.
	tx := &Tx{ctx: ctx, tx: sqlTx, Now: time.Now()}
	if body(tx); tx.err != nil {
		return tx.err
	}
	return sqlTx.Commit()
}

// Run lets the job queue write in the same transaction.
func (tx *Tx) Run(step func(context.Context, *sql.Tx) error) {
	if tx.err == nil {
		tx.err = step(tx.ctx, tx.tx)
	}
}

// fail ends the transaction with an error, unless it has one.
func (tx *Tx) fail(err error) { tx.Run(func(context.Context, *sql.Tx) error { return err }) }

// exec reports whether the statement changed any row.
func (tx *Tx) exec(query string, args ...any) bool {
	var changed int64
	tx.Run(func(ctx context.Context, t *sql.Tx) error {
		result, err := t.ExecContext(ctx, query, storable(args...)...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return changed > 0
}

// insert adds whole rows to a table, many to a statement, since each statement may cross a network.
func (tx *Tx) insert(table string, rows [][]any) {
	for chunk := range slices.Chunk(rows, 16) {
		tuples, n := make([]string, len(chunk)), 0
		for i, row := range chunk {
			marks := make([]string, len(row))
			for j := range row {
				n++
				marks[j] = "$" + strconv.Itoa(n)
			}
			tuples[i] = "(" + strings.Join(marks, ", ") + ")"
		}
		tx.exec(`INSERT INTO `+table+` VALUES `+strings.Join(tuples, ", "), slices.Concat(chunk...)...)
	}
}

// all returns one T for each row; columns says where each column goes.
func all[T any](tx *Tx, columns func(*T) []any, query string, args ...any) []T {
	var list []T
	tx.Run(func(ctx context.Context, t *sql.Tx) (err error) {
		rows, err := t.QueryContext(ctx, query, storable(args...)...)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, rows.Close()) }()
		for rows.Next() {
			var row T
			targets := columns(&row)
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			restore(targets)
			list = append(list, row)
		}
		return rows.Err()
	})
	return list
}

// quoted begins a string that is stored in quotes. It is a code point that Unicode keeps for such use.
const quoted = "\uFDD0"

// storable quotes the strings that PostgreSQL would refuse as text. A path in git can be any bytes.
func storable(args ...any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if text, is := arg.(string); is && (!utf8.ValidString(text) || strings.Contains(text, "\x00") || strings.HasPrefix(text, quoted)) {
			args[i] = quoted + strconv.Quote(text)
		}
	}
	return args
}

// restore undoes storable.
func restore(targets []any) {
	for _, target := range targets {
		if text, is := target.(*string); is && strings.HasPrefix(*text, quoted) {
			*text, _ = strconv.Unquote((*text)[len(quoted):]) // storable wrote it.
		}
	}
}

func first[T any](list []T) (row T, found bool) {
	if len(list) == 0 {
		return row, false
	}
	return list[0], true
}

func column[T any](value *T) []any { return []any{value} }

// ms stores a time as milliseconds, and the zero time as 0.
type ms struct{ *time.Time }

func (m ms) Value() (driver.Value, error) {
	if m.IsZero() {
		return int64(0), nil
	}
	return m.UnixMilli(), nil
}

func (m ms) Scan(src any) error {
	if n, _ := src.(int64); n != 0 {
		*m.Time = time.UnixMilli(n)
	}
	return nil
}

// asJSON stores what a pointer points to as JSON text.
type asJSON struct{ pointer any }

func (j asJSON) Value() (driver.Value, error) {
	data, err := json.Marshal(j.pointer)
	return string(data), err
}

func (j asJSON) Scan(src any) error {
	text, _ := src.(string)
	return json.Unmarshal([]byte(text), j.pointer)
}
