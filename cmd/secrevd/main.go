// Command secrevd is the App: it keeps an organisation's repositories scanned,
// and posts to Slack only when something is wrong.
package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"secrev/app"
	"secrev/app/env"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/cmd/internal/cli"
	"secrev/scan"
	"secrev/scan/tools"
)

func main() {
	tools.Main()
	keepFilesPrivate()
	root := &cobra.Command{
		Use:   "secrevd",
		Short: "A security gate for a GitHub organisation that speaks only when something is wrong",
	}
	root.AddCommand(serveCommand(), sweepCommand(), reviewCommand(), auditCommand(), auditsCommand(), decideCommand(), canaryCommand(), statusCommand(), suppressCommand(), resolveCommand(), packagesCommand(),
		backupCommand(), moveCommand(), tokenCommand())
	os.Exit(cli.Run(root))
}

func loadSettings() (app.Settings, error) {
	setting, err := env.Load()
	if err != nil {
		return app.Settings{}, err
	}
	return app.LoadSettings(setting)
}

func loadGate(setting env.Lookup) (scan.Gate, error) {
	home, err := app.LoadHome(setting)
	if err != nil {
		return scan.Gate{}, err
	}
	return app.NewGate(setting, home.DataDir)
}

// local is what a command needs that scans by itself, with no GitHub or Slack.
type local struct {
	app.Home
	gate  scan.Gate
	tier2 watch.Tier2
}

func loadLocal() (l local, err error) {
	setting, err := env.Load()
	if err != nil {
		return l, err
	}
	if l.Home, err = app.LoadHome(setting); err != nil {
		return l, err
	}
	if l.gate, err = app.NewGate(setting, l.DataDir); err != nil {
		return l, err
	}
	l.tier2, err = app.LoadTier2(setting)
	return l, err
}

// withStore runs body on the store that the settings name.
func withStore(ctx context.Context, setting env.Lookup, body func(*store.Store, app.Home) error) error {
	home, err := app.LoadHome(setting)
	if err != nil {
		return err
	}
	s, err := home.OpenStore(ctx)
	if err != nil {
		return err
	}
	return errors.Join(body(s, home), s.Close())
}

// inStore runs body in one transaction on that store.
func inStore(ctx context.Context, setting env.Lookup, body func(*store.Tx)) error {
	return withStore(ctx, setting, func(s *store.Store, _ app.Home) error { return s.Do(ctx, body) })
}

// readStore runs body on a snapshot of that store, and says whether any process is doing its work.
func readStore(ctx context.Context, setting env.Lookup, body func(tx *store.Tx, serving bool)) error {
	return withStore(ctx, setting, func(s *store.Store, home app.Home) error {
		return s.Read(ctx, func(tx *store.Tx) { body(tx, home.Serving(tx)) })
	})
}
