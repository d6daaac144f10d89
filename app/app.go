// Package app reads the App's settings and wires its parts together.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"secrev/app/access"
	"secrev/app/alarm"
	"secrev/app/github"
	"secrev/app/queue"
	"secrev/app/slack"
	"secrev/app/store"
	"secrev/app/watch"
)

// An App is the service without its HTTP.
type App struct {
	Log *slog.Logger

	settings      Settings
	lock          *flock.Flock
	store         *store.Store
	queue         *queue.Queue
	watcher       *watch.Watcher
	keeper        *access.Keeper
	webhookSecret atomic.Pointer[string]
}

// Open opens the store, and for a worker takes the data folder for this process alone.
// The log, and alarms if there is no Slack, go to out.
func Open(ctx context.Context, s Settings, out io.Writer) (*App, error) {
	log := newLog(out, slog.LevelInfo, s.Redact)
	return open(ctx, s, log, func(*store.Store) slack.Sender {
		log.Warn("alarms go to this log only; set SLACK_WEBHOOK_URL to have them in Slack")
		return alarm.Log{Writer: out}
	})
}

// open takes alarms from noSlack if the settings have nowhere to send them.
func open(ctx context.Context, s Settings, log *slog.Logger, noSlack func(*store.Store) slack.Sender) (_ *App, err error) {
	a := &App{Log: log, settings: s, lock: s.lock()}
	a.webhookSecret.Store(&s.WebhookSecret)
	if s.Role != Web {
		if err := a.prepareToWork(ctx); err != nil {
			return nil, err
		}
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, a.Close())
		}
	}()
	if a.store, err = s.connect(ctx, store.Create); err == nil && (s.guest || s.shared() && s.Role != Web && s.GitHub == nil) {
		err = refuseGitHub(ctx, a.store)
	}
	if err != nil {
		return nil, err
	}
	if a.queue, err = queue.New(a.store, a.Log, s.Redact); err != nil {
		return nil, err
	}
	hasSlack := s.Slack != nil
	if !hasSlack {
		s.Slack = noSlack(a.store)
	}
	// With webhooks, the list is only a net for lost deliveries.
	listEvery := time.Minute
	if s.PublicURL != "" && (s.WebhookSecret != "" || s.GitHub == nil) {
		listEvery = 15 * time.Minute
	}
	s.Night.Redact = s.Redact
	courier := alarm.NewCourier(a.store, a.queue, s.Slack, a.Log)
	courier.PublicURL = s.PublicURL
	a.watcher = watch.New(watch.Config{
		Store: a.store, Queue: a.queue, Courier: courier, HasSlack: hasSlack, Log: a.Log,
		Gate: s.Gate, DataDir: s.DataDir, DiskLimit: s.DiskLimit, Targets: s.Targets, SkipFile: s.SkipFile, Night: s.Night, Tier2: s.Tier2,
		ListEvery: cmp.Or(s.Poll, listEvery), TargetsEvery: cmp.Or(s.Poll, 15*time.Second), Patience: 15 * time.Minute,
	})
	if s.Role == Web {
		return a, nil
	}
	return a, a.watcher.Start(ctx, s.GitHub)
}

// prepareToWork refuses what a worker cannot start with, and takes the data folder.
func (a *App) prepareToWork(ctx context.Context) error {
	if s := a.settings; s.shared() && s.GitHub == nil && len(s.Targets) == 0 {
		return errors.New("GITHUB_APP_ID: with DATABASE_URL every worker needs the App's credentials, or GH_TOKEN or TARGETS; " +
			"to create an App, run secrevd serve once without DATABASE_URL, and copy " + credentialsFile + " to each data folder")
	}
	if err := checkTargets(ctx, a.settings); err != nil {
		return err
	}
	if err := a.takeDataDir(ctx); err != nil {
		return fmt.Errorf("SECREV_DATA_DIR: %w", err)
	}
	return nil
}

// checkTargets refuses a path that is no repository, and one whose commits would
// pass for none. A URL may only be down for now.
func checkTargets(ctx context.Context, s Settings) error {
	for _, target := range s.Targets {
		if !target.Local() {
			continue
		}
		listing, err := target.List(ctx)
		if err != nil {
			return fmt.Errorf("%s%s cannot be read as a git repository; give the folder that holds .git (%w)", s.targetsFrom, target.URL, err)
		}
		if listing.Detached && len(listing.Refs) == 0 {
			return fmt.Errorf("%s%s has commits but no branch or tag, and only those are read; make one with git switch -c NAME", s.targetsFrom, target.URL)
		}
	}
	return nil
}

var errTaken = errors.New("another secrevd is serving")

// takeDataDir waits a moment, for a predecessor that is still dying.
func (a *App) takeDataDir(ctx context.Context) error {
	if err := a.settings.makeDataDir(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_, err := a.lock.TryLockContext(ctx, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w from %s; stop it, or choose another folder", errTaken, a.settings.DataDir)
	}
	return err
}

// Run does the App's work until ctx ends.
func (a *App) Run(ctx context.Context) error {
	if a.settings.Role == Web {
		<-ctx.Done()
		return nil
	}
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return a.watcher.KeepStore(running) })
	// The keeper outlasts the jobs, so that its last round finds nothing in use.
	keeping, stop := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error {
		defer stop()
		return a.queue.Run(running)
	})
	a.watcher.KeepDisk(keeping)
	return group.Wait()
}

// Close leaves the workers, closes the store and gives up the data folder.
func (a *App) Close() error {
	if a.queue != nil {
		a.queue.Leave()
	}
	var err error
	if a.store != nil {
		err = a.store.Close()
	}
	return errors.Join(err, a.lock.Close())
}

// Hint stores a delivery together with its job, and reports whether it is new.
func (a *App) Hint(ctx context.Context, h store.Hint) (bool, error) { return a.watcher.Hint(ctx, h) }

// WebhookSecrets are empty while the App has no webhook, and previous unless a rotation is under way.
func (a *App) WebhookSecrets() (current, previous string) {
	return *a.webhookSecret.Load(), a.settings.previousSecret
}

// Ready returns an error unless the store answers, and takes writes.
func (a *App) Ready(ctx context.Context) error {
	return cmp.Or(a.store.Read(ctx, func(tx *store.Tx) { tx.Unsent() }), a.watcher.Unwritable())
}

// Adopt saves the credentials of a new GitHub App, and starts to use them.
func (a *App) Adopt(ctx context.Context, c github.Credentials) error {
	if err := saveCredentials(a.settings.DataDir, c); err != nil {
		return err
	}
	client, err := github.NewApp(a.settings.APIURL, c.AppID, []byte(c.PEM))
	if err != nil {
		return err
	}
	a.webhookSecret.Store(&c.WebhookSecret)
	a.Log.Info("the GitHub App is created; install it on the organisation", "app", c.Slug)
	if err := a.signInWithGitHub(ctx, c.ClientID, c.ClientSecret); err != nil {
		return err
	}
	return a.watcher.Connect(ctx, client)
}

// newLog returns a log that redacts every value.
func newLog(out io.Writer, level slog.Level, redact func(string) string) *slog.Logger {
	return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			attr.Value = slog.StringValue(redact(attr.Value.String()))
		}
		return attr
	}}))
}
