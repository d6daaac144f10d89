// Package store is the App's memory: repositories, hints, marks, findings, the
// outbox and the work that is owed. It holds no secret and no webhook body.
// One set of queries serves SQLite and PostgreSQL.
package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// A Store is an open database.
type Store struct {
	// writer has one connection: waiting for it here is fairer than for the database's lock.
	writer, reader *sql.DB
	// line lets one transaction at a time ask for the writer, so that an urgent one has no queue before it.
	line chan struct{}
	// pool is nil for SQLite. It serves what need not wait for a turn to write.
	pool     *sql.DB
	listener *pgxpool.Pool
}

// IsURL reports whether where names a PostgreSQL database, and not a folder for SQLite.
func IsURL(where string) bool {
	return strings.HasPrefix(where, "postgres://") || strings.HasPrefix(where, "postgresql://")
}

// Create opens the store in a folder or at a URL, and makes or migrates it as
// needed. Callers take turns, but no older program may be using it.
func Create(ctx context.Context, where string) (*Store, error) { return open(ctx, where, true) }

// Open opens a store that is at this program's version, and changes no table.
func Open(ctx context.Context, where string) (*Store, error) { return open(ctx, where, false) }

func open(ctx context.Context, where string, upgrade bool) (*Store, error) {
	if IsURL(where) {
		return openPostgres(ctx, where, upgrade)
	}
	return openSQLite(ctx, where, upgrade)
}

// Shared reports whether processes on other machines may be using the store too.
func (s *Store) Shared() bool { return s.pool != nil }

// Close closes the database.
func (s *Store) Close() error {
	err := errors.Join(s.reader.Close(), s.writer.Close())
	if s.Shared() {
		s.listener.Close()
		err = errors.Join(err, s.pool.Close())
	}
	return err
}

// DB returns the database, for statements that take no turn with Do where none is needed.
func (s *Store) DB() *sql.DB {
	if s.Shared() {
		return s.pool
	}
	return s.writer
}

// Jobs returns the driver for the job queue that shares the database.
func (s *Store) Jobs() riverdriver.Driver[*sql.Tx] {
	if s.Shared() {
		return riverdatabasesql.NewWithPgxListener(s.pool, s.listener)
	}
	return riversqlite.New(s.writer)
}
