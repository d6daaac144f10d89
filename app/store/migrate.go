package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed migrations/*.sql
var sqlMigrations embed.FS

// riverSchemas maps a version of the store to the version of River's tables
// that it brings, so that one number says what a store holds.
var riverSchemas = map[int64]int{2: 8}

// withProcesses is the version that brings the table of that name.
const withProcesses = 4

// A schema is what differs between the two databases in an upgrade.
type schema struct {
	dialect goose.Dialect
	// table records the version.
	table string
	files fs.FS
	// prepare runs before a store that has tables is upgraded, and wayBack says how to undo that.
	prepare func(ctx context.Context, current, latest int64) error
	wayBack string
}

// migrate refuses a store from a newer program. It brings an older one up to date, if it may upgrade.
func (s *Store) migrate(ctx context.Context, to schema, upgrade bool) error {
	var steps []*goose.Migration
	for version, target := range riverSchemas {
		steps = append(steps, goose.NewGoMigration(version, &goose.GoFunc{RunDB: s.migrateRiver(target)}, nil))
	}
	files, err := fs.Sub(to.files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(to.dialect, s.DB(), files, goose.WithTableName(to.table),
		goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > latest:
		return fmt.Errorf("it is at version %d, and this secrevd knows only up to %d; run the newer secrevd, or %s", current, latest, to.wayBack)
	case current == latest:
		return nil
	case !upgrade:
		return fmt.Errorf("it is at version %d of %d; start secrevd serve, which upgrades it", current, latest)
	case current > 0:
		if err := to.prepare(ctx, current, latest); err != nil {
			return err
		}
	}
	_, err = provider.Up(ctx)
	return err
}

func (s *Store) migrateRiver(target int) func(context.Context, *sql.DB) error {
	return func(ctx context.Context, _ *sql.DB) error {
		migrator, err := rivermigrate.New(s.Jobs(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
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
