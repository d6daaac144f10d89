package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"secrev/app/disk"
	"secrev/app/env"
	"secrev/app/store"
)

// A Home says where a process keeps things.
type Home struct {
	// DataDir is an absolute path. It has the mirrors and caches, and the store unless Database is set.
	DataDir string
	// Database is DATABASE_URL.
	Database string
}

// LoadHome reads the two settings.
func LoadHome(get env.Lookup) (h Home, err error) {
	if h.Database = get("DATABASE_URL"); h.Database != "" && !store.IsURL(h.Database) {
		return h, fmt.Errorf("DATABASE_URL: %w, or unset it to use SQLite", store.ErrURL)
	}
	dir := env.Path(get("SECREV_DATA_DIR"))
	if dir == "" {
		dir = filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), env.Path("~/.local/state")), "secrev")
	}
	if strings.HasPrefix(dir, "~") {
		return h, errors.New("SECREV_DATA_DIR: there is no home folder to keep the store in; set it to a full path")
	}
	h.DataDir, err = filepath.Abs(dir)
	return h, err
}

func (h Home) shared() bool { return h.Database != "" }

func (h Home) connect(ctx context.Context, open func(context.Context, string) (*store.Store, error)) (*store.Store, error) {
	s, err := open(ctx, cmp.Or(h.Database, h.DataDir))
	if err != nil && h.shared() {
		err = fmt.Errorf("DATABASE_URL: %w", err)
	}
	return s, err
}

// OpenStore opens a store that exists, and changes no table.
func (h Home) OpenStore(ctx context.Context) (*store.Store, error) { return h.connect(ctx, store.Open) }

// OpenLedger opens the store, or makes it, for a command that spends beside any number of others.
func (h Home) OpenLedger(ctx context.Context) (*store.Store, error) {
	if h.taken() {
		if s, err := h.OpenStore(ctx); err == nil || h.taken() {
			return s, err
		}
	}
	if err := h.makeDataDir(); err != nil {
		return nil, fmt.Errorf("SECREV_DATA_DIR: %w", err)
	}
	return h.connect(ctx, store.Create)
}

func (h Home) makeDataDir() error {
	if err := os.MkdirAll(h.DataDir, 0o700); err != nil {
		return fmt.Errorf("%w; set it to a folder that this user can write", err)
	}
	return nil
}

func (h Home) lock() *flock.Flock { return flock.New(filepath.Join(h.DataDir, disk.LockFile)) }

// taken reports whether a worker has the data folder.
func (h Home) taken() bool {
	lock := h.lock()
	free, err := lock.TryRLock()
	return errors.Join(err, lock.Close()) == nil && !free
}

// Serving reports whether any process is doing the work of the store that tx is in.
func (h Home) Serving(tx *store.Tx) bool {
	if h.shared() {
		return len(tx.Processes()) > 0
	}
	return h.taken()
}

// MoveStore copies the embedded store into the database, and returns how many rows that was.
func (h Home) MoveStore(ctx context.Context) (rows int, err error) {
	if !h.shared() {
		return 0, errors.New("DATABASE_URL: it is needed, to say where the store goes")
	}
	// Whatever a worker stored after the copy would be lost.
	lock := h.lock()
	if free, err := lock.TryLock(); err == nil && !free {
		return 0, fmt.Errorf("%w from %s; stop it first", errTaken, h.DataDir)
	}
	defer lock.Close() //nolint:errcheck // The lock ends with the process at the latest.
	from, err := store.Open(ctx, h.DataDir)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := h.connect(ctx, store.Create)
	if err != nil {
		return 0, err
	}
	rows, err = from.CopyTo(ctx, to)
	return rows, errors.Join(err, to.Close())
}
