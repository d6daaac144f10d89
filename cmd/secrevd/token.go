package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"secrev/app/access"
	"secrev/app/env"
	"secrev/app/store"
)

func tokenCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "token [admin|reader|metrics]",
		Short: "Make a token for the dashboard, the API or the metrics",
		Long: "Print a new token. It replaces the last of its role, and signs out those who used that.\n\n" +
			"  admin    reads every repository, and acts (the default)\n" +
			"  reader   reads every repository\n" +
			"  metrics  reads only /metrics",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			role := access.Admin
			if len(args) > 0 {
				role = access.Role(args[0])
			}
			if !slices.Contains(access.Roles, role) {
				return fmt.Errorf("there is no such role; choose from %v", access.Roles)
			}
			setting, err := env.Load()
			if err != nil {
				return err
			}
			said := fmt.Sprintf("there is now no %s token", role)
			err = inStore(cmd.Context(), setting, func(tx *store.Tx) {
				if revoke {
					access.RevokeToken(tx, role)
				} else {
					said = access.NewToken(tx, role)
				}
			})
			if err == nil {
				fmt.Println(said)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "revoke the role's token, and make no new one")
	return cmd
}
