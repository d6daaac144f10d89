package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"secrev/app/alarm"
	"secrev/app/slack"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
)

// Sweep runs one night, prints its results as they come, and returns its verdict.
// If another process works on the store, that one does it: so a night
// runs once, however many ask for it.
func Sweep(ctx context.Context, s Settings, out, log io.Writer) (decide.Verdict, error) {
	for {
		sweep := join
		if !s.served(ctx) {
			sweep = sweepAlone
			if s.GitHub == nil && len(s.Targets) == 0 {
				return "", errors.New("there is nothing to sweep; give paths or URLs, or set GH_TOKEN and SECREV_ORG")
			}
		}
		verdict, err := sweep(ctx, s, out, log)
		if !errors.Is(err, errTaken) && !errors.Is(err, errAbandoned) {
			return verdict, err
		}
	}
}

// served is Serving for one who has not opened the store.
func (h Home) served(ctx context.Context) (serving bool) {
	if !h.shared() {
		return h.taken()
	}
	// What keeps the store from opening shows again when the caller turns to do the work itself.
	if s, err := h.OpenStore(ctx); err == nil {
		_ = errors.Join(s.Read(ctx, func(tx *store.Tx) { serving = h.Serving(tx) }), s.Close())
	}
	return serving
}

// SweepOnly is Sweep of just these paths and URLs. If the data folder is another
// population's, they get a folder of their own inside it, and their sweep is no
// heartbeat for that one. It shares a night only with a sweep of the same ones.
func SweepOnly(ctx context.Context, s Settings, targets []string, out, log io.Writer) (decide.Verdict, error) {
	free := s.GitHub == nil && len(s.Targets) == 0 && !s.shared() && !s.taken()
	s.GitHub, s.Targets, s.targetsFrom, s.Database = nil, nil, "", ""
	if err := s.addTargets(targets); err != nil {
		return "", err
	}
	if guest := s; free {
		guest.guest = true
		if verdict, err := sweepAlone(ctx, guest, out, log); !errors.Is(err, errTaken) && !errors.Is(err, errGitHubs) {
			return verdict, err
		}
	}
	urls := make([]string, len(s.Targets))
	for i, target := range s.Targets {
		urls[i] = target.URL
	}
	slices.Sort(urls)
	sum := sha256.Sum256([]byte(strings.Join(urls, "\n")))
	s.DataDir, s.Night.Heartbeat = filepath.Join(s.DataDir, "by-hand", fmt.Sprintf("%x", sum[:8])), ""
	fmt.Fprintf(log, "this sweep has a store of its own; for status, packages, suppress and resolve, unset any DATABASE_URL and set SECREV_DATA_DIR=%s\n", s.DataDir)
	return Sweep(ctx, s, out, log)
}

var errGitHubs = errors.New("GITHUB_APP_ID: the store has repositories from GitHub, and this worker has no credentials for them; give every worker the same settings")

// refuseGitHub returns errGitHubs if a store has repositories from GitHub. The
// settings that put them there may be only another process's.
func refuseGitHub(ctx context.Context, st *store.Store) error {
	var repos []store.Repo
	err := st.Do(ctx, func(tx *store.Tx) { repos = tx.Repos() })
	if slices.ContainsFunc(repos, func(r store.Repo) bool { return !r.IsTarget() && r.State != store.Removed }) {
		return errGitHubs
	}
	return err
}

var errAbandoned = errors.New("the process that ran the night has ended")

func sweepAlone(ctx context.Context, s Settings, out, log io.Writer) (_ decide.Verdict, err error) {
	s.Night.Alone, s.Role = true, All
	a, err := open(ctx, s, newLog(log, slog.LevelWarn, s.Redact), func(st *store.Store) slack.Sender { return alarm.Log{Writer: sayer{ctx, st}} })
	if err != nil {
		return "", err
	}
	running, stop := context.WithCancel(ctx)
	stopped := make(chan struct{})
	var failure error
	go func() {
		defer close(stopped)
		failure = a.Run(running)
	}()
	verdict, err := follow(ctx, a.store, out, func(*store.Tx) bool {
		select {
		case <-stopped:
			return false
		default:
			return true
		}
	})
	stop()
	if <-stopped; failure != nil {
		err = failure
	}
	return verdict, errors.Join(err, a.Close())
}

// A sayer prints with the night's own lines, and so in order.
type sayer struct {
	ctx   context.Context
	store *store.Store
}

func (s sayer) Write(text []byte) (int, error) {
	return len(text), s.store.Do(s.ctx, func(tx *store.Tx) { tx.Say(strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")...) })
}

func join(ctx context.Context, s Settings, out, log io.Writer) (decide.Verdict, error) {
	st, err := s.OpenStore(ctx)
	// It may have only just begun, and still be making its store.
	for tries := 0; err != nil && tries < 50 && ctx.Err() == nil; tries++ {
		time.Sleep(100 * time.Millisecond)
		st, err = s.OpenStore(ctx)
	}
	if err != nil {
		return "", err
	}
	fmt.Fprintln(log, "another secrevd is at work, and runs this night with its own settings")
	verdict, err := follow(ctx, st, out, s.Serving)
	return verdict, errors.Join(err, st.Close())
}

// follow asks for a night and prints what it says, for as long as its process is alive.
func follow(ctx context.Context, st *store.Store, out io.Writer, alive func(*store.Tx) bool) (decide.Verdict, error) {
	var ours store.Night
	if err := st.Do(ctx, func(tx *store.Tx) { ours = watch.AskForNight(tx) }); err != nil {
		return "", err
	}
	for printed := 0; ; time.Sleep(50 * time.Millisecond) {
		var wasAlive bool
		var n store.Night
		var lines []string
		if err := st.Read(ctx, func(tx *store.Tx) {
			wasAlive = alive(tx)
			n, lines = tx.Night(), tx.Said(printed)
		}); err != nil {
			return "", err
		}
		if n.ID != ours.ID || !n.StartedAt.Equal(ours.StartedAt) { // Ours has begun again, or another since it ended.
			ours, printed = n, 0
			continue
		}
		for _, line := range lines {
			fmt.Fprintln(out, decide.Printable(line))
		}
		if printed += len(lines); !n.Running() {
			return n.Verdict, nil
		} else if !wasAlive {
			return "", errAbandoned
		}
	}
}
