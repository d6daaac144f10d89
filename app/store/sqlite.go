package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
)

const fileName = "secrev.db"

func openSQLite(ctx context.Context, dir string, upgrade bool) (*Store, error) {
	file := filepath.Join(dir, fileName)
	_, err := os.Stat(file)
	if missing := errors.Is(err, os.ErrNotExist); missing && !upgrade {
		return nil, fmt.Errorf("there is no store in %s; start secrevd serve first, or run a sweep, or set SECREV_DATA_DIR to its folder", dir)
	}
	if upgrade {
		turn := flock.New(filepath.Join(dir, "migrate.lock"))
		if _, err := turn.TryLockContext(ctx, 20*time.Millisecond); err != nil {
			return nil, err
		}
		defer turn.Close() //nolint:errcheck // The lock ends with the process at the latest.
		// SQLite gives its journal the mode of this file. One that exists is left alone,
		// since closing any copy of it drops the locks that this process holds on it.
		if created, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_ = created.Close() // Nothing was written.
		} else if !errors.Is(err, os.ErrExist) {
			return nil, err
		}
	}
	_, _ = sqlite.Fdatasync(true) // It spares the wait for the file's times. Where it is missing, fsync stays.
	// Do raises synchronous for its own commits, since a 202 promises that they are on the disk.
	s := &Store{
		writer: connect(file, "_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=foreign_keys(ON)"),
		reader: connect(file, "_pragma=query_only(ON)"),
	}
	if err := s.migrate(ctx, sqliteSchema(s, file), upgrade); err != nil {
		return nil, errors.Join(fmt.Errorf("the store %s: %w", file, err), s.Close())
	}
	s.limitConnections()
	return s, nil
}

func connect(file, options string) *sql.DB {
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(file), RawQuery: "_pragma=busy_timeout(20000)&" + options}
	opener, _ := sqlite.NewConnector(address.String()) // It fails only for options that cannot be parsed.
	return sql.OpenDB(connector{opener})
}

func (s *Store) limitConnections() {
	s.line = make(chan struct{}, 1)
	s.writer.SetMaxOpenConns(1)
	s.reader.SetMaxOpenConns(4)
	s.reader.SetMaxIdleConns(4)
}

func sqliteSchema(s *Store, file string) schema {
	return schema{
		dialect: goose.DialectSQLite3, table: goose.DefaultTablename, files: sqlMigrations, wayBack: "put back the " + fileName + ".before-* copy from the upgrade",
		prepare: func(ctx context.Context, current, latest int64) error {
			if err := s.BackUp(ctx, fmt.Sprintf("%s.before-%d-from-%d", file, latest, current)); err != nil {
				return fmt.Errorf("backing it up before the upgrade: %w", err)
			}
			return nil
		},
	}
}

// BackUp writes a consistent copy of an embedded store, even while it is in use.
// The copy has its name only once it is whole and on disk.
func (s *Store) BackUp(ctx context.Context, name string) error {
	if s.Shared() {
		return errors.New("the store is in PostgreSQL; copy it with pg_dump")
	}
	_ = os.Remove(name + ".partial") // One that is left there could be a link, or open to others. If it stays, the next line says so.
	partial, err := os.OpenFile(name+".partial", os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = s.writer.ExecContext(ctx, `VACUUM INTO $1`, partial.Name())
	if err = errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return errors.Join(err, os.Remove(partial.Name()))
	}
	return os.Rename(partial.Name(), name)
}
