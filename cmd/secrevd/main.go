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
	root.AddCommand(serveCommand(), sweepCommand(), reviewCommand(), canaryCommand(), statusCommand(), suppressCommand(), resolveCommand(), packagesCommand(), tokenCommand())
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
	dataDir, err := app.DataDir(setting)
	if err != nil {
		return scan.Gate{}, err
	}
	return app.NewGate(setting, dataDir)
}

// local is what a command needs that scans by itself, with no GitHub or Slack.
type local struct {
	dataDir string
	gate    scan.Gate
	tier2   watch.Tier2
}

func loadLocal() (l local, err error) {
	setting, err := env.Load()
	if err != nil {
		return l, err
	}
	if l.dataDir, err = app.DataDir(setting); err != nil {
		return l, err
	}
	if l.gate, err = app.NewGate(setting, l.dataDir); err != nil {
		return l, err
	}
	l.tier2, err = app.LoadTier2(setting)
	return l, err
}

// inStore runs body in one transaction on the store that the settings name.
func inStore(ctx context.Context, setting env.Lookup, body func(tx *store.Tx, dataDir string)) error {
	dataDir, err := app.DataDir(setting)
	if err != nil {
		return err
	}
	s, err := store.Open(ctx, dataDir)
	if err != nil {
		return err
	}
	return errors.Join(s.Do(ctx, func(tx *store.Tx) { body(tx, dataDir) }), s.Close())
}
