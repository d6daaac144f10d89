package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed migrations/*.sql
var sqlMigrations embed.FS

// riverSchemas maps a version of the store to the version of River's tables
// that it brings, so that one number says what a store holds.
var riverSchemas = map[int64]int{2: 8}

// migrate refuses a store from a newer program. It brings an older one up to
// date, after a backup, if it may upgrade.
func migrate(ctx context.Context, db *sql.DB, file string, files fs.FS, upgrade bool) error {
	var steps []*goose.Migration
	for version, target := range riverSchemas {
		steps = append(steps, goose.NewGoMigration(version, &goose.GoFunc{RunDB: migrateRiver(target)}, nil))
	}
	files, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > latest:
		return fmt.Errorf("it is at version %d, and this secrevd knows only up to %d; run the newer secrevd, or put back the %s.before-* copy from the upgrade",
			current, latest, fileName)
	case current == latest:
		return nil
	case !upgrade:
		return fmt.Errorf("it is at version %d of %d; start secrevd serve, which upgrades it", current, latest)
	case current > 0:
		if err := backUp(ctx, db, fmt.Sprintf("%s.before-%d-from-%d", file, latest, current)); err != nil {
			return fmt.Errorf("backing it up before the upgrade: %w", err)
		}
	}
	_, err = provider.Up(ctx)
	return err
}

func migrateRiver(target int) func(context.Context, *sql.DB) error {
	return func(ctx context.Context, db *sql.DB) error {
		migrator, err := rivermigrate.New(riversqlite.New(db), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			return err
		}
		// A crash may have come between River's last step and our record of it.
		existing, err := migrator.ExistingVersions(ctx)
		if err != nil || len(existing) >= target {
			return err
		}
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: target})
		return err
	}
}

// backUp writes a consistent copy, which has its name only once it is whole.
func backUp(ctx context.Context, db *sql.DB, name string) error {
	partial := name + ".partial"
	if err := os.WriteFile(partial, nil, 0o600); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, `VACUUM INTO $1`, partial); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return os.Rename(partial, name)
}
