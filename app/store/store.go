// Package store is the App's memory: repositories, hints, marks, findings, the
// outbox and the work that is owed. It holds no secret and no webhook body.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // The driver.
)

// A Store is an open database.
type Store struct{ db *sql.DB }

const fileName = "secrev.db"

// Create opens the store in dir, and makes or migrates it as needed. Callers take
// turns, but no older program may be using it.
func Create(ctx context.Context, dir string) (*Store, error) {
	turn := flock.New(filepath.Join(dir, "migrate.lock"))
	if _, err := turn.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	defer turn.Close() //nolint:errcheck // The lock ends with the process at the latest.
	// SQLite gives its journal the mode of this file.
	file, err := os.OpenFile(filepath.Join(dir, fileName), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	return open(ctx, dir, true)
}

// Open opens a store that is at this program's version, and changes no table.
func Open(ctx context.Context, dir string) (*Store, error) {
	if _, err := os.Stat(filepath.Join(dir, fileName)); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no store in %s; start secrevd serve first, or run a sweep, or set SECREV_DATA_DIR to its folder", dir)
	}
	return open(ctx, dir, false)
}

func open(ctx context.Context, dir string, upgrade bool) (*Store, error) {
	file := filepath.Join(dir, fileName)
	// A commit reaches the disk before it returns, since a 202 promises that.
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(file), RawQuery: "_txlock=immediate&_pragma=busy_timeout(20000)" +
		"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(ON)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, db, file, sqlMigrations, upgrade); err != nil {
		return nil, errors.Join(fmt.Errorf("the store %s: %w", file, err), db.Close())
	}
	// SQLite has one writer; waiting for it here is fairer than polling its lock.
	db.SetMaxOpenConns(1)
	return &Store{db}, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// DB returns the database, for the job queue that shares it.
func (s *Store) DB() *sql.DB { return s.db }

// ErrConflict says that another worker changed what a transaction relied on.
var ErrConflict = errors.New("another worker got there first")

// A Tx is one transaction. Its methods return no errors: after the first
// failure they do nothing and return zero values, and Do reports that failure
// and rolls back. So code inside Do must have no effect outside the store.
type Tx struct {
	ctx context.Context
	tx  *sql.Tx
	err error
	// uses counts the runs of each query, and prepared has those that are run often.
	uses     map[string]int
	prepared map[string]*sql.Stmt
	// Now is the time of everything that the transaction records.
	Now time.Time
	// By names who acts, for the events of findings. It is empty for the App itself.
	By string
	// Pushers names, by a finding's id, whose push opens or closes it.
	Pushers map[string]string
}

// Do runs body in a transaction, and commits it if nothing failed.
func (s *Store) Do(ctx context.Context, body func(*Tx)) error {
	sqlTx, err := s.db.BeginTx(ctx, nil)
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

// exec reports whether the statement changed any row.
func (tx *Tx) exec(query string, args ...any) bool {
	var changed int64
	tx.Run(func(ctx context.Context, t *sql.Tx) error {
		result, err := tx.statement(t, query).ExecContext(ctx, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return changed > 0
}

// all returns one T for each row; columns says where each column goes.
func all[T any](tx *Tx, columns func(*T) []any, query string, args ...any) []T {
	var list []T
	tx.Run(func(ctx context.Context, t *sql.Tx) (err error) {
		rows, err := tx.statement(t, query).QueryContext(ctx, args...)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, rows.Close()) }()
		for rows.Next() {
			var row T
			if err := rows.Scan(columns(&row)...); err != nil {
				return err
			}
			list = append(list, row)
		}
		return rows.Err()
	})
	return list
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

// Moment returns when something last happened, or the zero time.
func (tx *Tx) Moment(name string) time.Time {
	at, _ := first(all(tx, func(t *time.Time) []any { return []any{ms{t}} }, `SELECT at FROM moments WHERE name = $1`, name))
	return at
}

// SetMoment records that something happened now.
func (tx *Tx) SetMoment(name string) {
	tx.exec(`INSERT INTO moments VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at = $2`, name, ms{&tx.Now})
}

// Prune forgets deliveries and sent messages from before a time.
func (tx *Tx) Prune(before time.Time) {
	tx.exec(`DELETE FROM hints WHERE done AND received_at < $1`, ms{&before})
	tx.exec(`DELETE FROM outbox WHERE sent_at > 0 AND sent_at < $1`, ms{&before})
}
