package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"secrev/app/env"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
)

func resolveCommand() *cobra.Command {
	var why string
	cmd := &cobra.Command{
		Use:   "resolve ID --why TEXT",
		Short: "Record that a secret was rotated",
		Long:  "Record that a secret no longer works. It closes in every repository, and its old copies never alarm again.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			setting, err := env.Load()
			if err != nil {
				return err
			}
			var repos []string
			var refused error
			err = inStore(cmd.Context(), setting, func(tx *store.Tx) {
				tx.By = systemUser()
				repos, refused = watch.Resolve(tx, args[0], why)
			})
			if err := cmp.Or(err, refused); err != nil {
				return err
			}
			fmt.Println(decide.Printable(fmt.Sprintf("resolved %s in %s", args[0], strings.Join(repos, ", "))))
			return nil
		},
	}
	cmd.Flags().StringVar(&why, "why", "", "when and how it was revoked (required)")
	return cmd
}
