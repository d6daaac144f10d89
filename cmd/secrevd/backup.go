package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"secrev/app"
	"secrev/app/env"
	"secrev/app/store"
	"secrev/decide"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the embedded store to a new file, even while the App runs",
		Long: `Copy the embedded store to a new file, even while the App runs.

To restore it, stop the App, delete secrev.db-wal and secrev.db-shm in the data
folder, and put the copy there as secrev.db. The App's key is not in it: keep
github-app.json too.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			setting, err := env.Load()
			if err != nil {
				return err
			}
			if _, err := os.Lstat(args[0]); !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%s exists, or cannot be reached; give the name of a new file", args[0])
			}
			err = withStore(cmd.Context(), setting, func(s *store.Store, _ app.Home) error { return s.BackUp(cmd.Context(), args[0]) })
			if err == nil {
				fmt.Println("copied the store to", decide.Printable(args[0]))
			}
			return err
		},
	}
}

func moveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "move-to-postgres",
		Short: "Copy the embedded store into the empty database at DATABASE_URL",
		Long:  "Copy the store in SECREV_DATA_DIR into the empty database at DATABASE_URL: all of it, or nothing. Stop the App first.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			setting, err := env.Load()
			if err != nil {
				return err
			}
			home, err := app.LoadHome(setting)
			if err != nil {
				return err
			}
			rows, err := home.MoveStore(cmd.Context())
			if err == nil {
				fmt.Printf("copied %s; start secrevd serve with this DATABASE_URL. The old store is as it was\n", decide.Plural(rows, "row"))
			}
			return err
		},
	}
}
