package main

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"secrev/app/env"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
)

func suppressCommand() *cobra.Command {
	var entry decide.Suppression
	var lift bool
	var only string
	cmd := &cobra.Command{
		Use:   "suppress ID --why TEXT",
		Short: "Accept a finding, with a reason",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			setting, err := env.Load()
			if err != nil {
				return err
			}
			entry.ID = args[0]
			var done string
			var refused error
			err = inStore(cmd.Context(), setting, func(tx *store.Tx) {
				if tx.By = systemUser(); lift {
					done, refused = liftSuppression(tx, entry.ID)
				} else {
					done, refused = addSuppression(tx, entry, only)
				}
			})
			if err := cmp.Or(err, refused); err != nil {
				return err
			}
			fmt.Println(decide.Printable(done))
			return nil
		},
	}
	cmd.Flags().StringVar(&entry.Justification, "why", "", "why it needs no action (required)")
	cmd.Flags().StringVar(&entry.Expires, "expires", "", "the last `day` on which it holds, as 2027-06-30")
	cmd.Flags().BoolVar(&lift, "lift", false, "take the suppression back")
	cmd.Flags().StringVar(&only, "repo", "", "accept it only in the repository of this `name`")
	cmd.MarkFlagsMutuallyExclusive("why", "lift")
	cmd.MarkFlagsMutuallyExclusive("repo", "lift")
	return cmd
}

// systemUser names who runs the command: under sudo, the person as well as the account.
func systemUser() string {
	name := "uid " + strconv.Itoa(os.Getuid())
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	if person := os.Getenv("SUDO_USER"); person != "" && person != name {
		name = person + " as " + name
	}
	return decide.Printable(name) + " (command line)"
}

func addSuppression(tx *store.Tx, entry decide.Suppression, only string) (string, error) {
	repos, err := watch.Suppress(tx, entry, only)
	if len(repos) == 0 {
		return fmt.Sprintf("suppressed %s, which no repository has so far: check the id", entry.ID), err
	}
	return fmt.Sprintf("suppressed %s, found in %s", entry.ID, strings.Join(repos, ", ")), err
}

func liftSuppression(tx *store.Tx, id string) (string, error) {
	if !tx.Lift(id) {
		return "", fmt.Errorf("the store has no suppression of %s; a repository's own is in its %s", id, decide.PolicyFile)
	}
	return "lifted the suppression of " + id, nil
}
