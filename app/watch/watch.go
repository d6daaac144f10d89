// Package watch keeps every repository scanned. Webhooks and polls only say
// when to look; each job then compares git with the store's mark, so lost, late
// and doubled deliveries, force pushes and crashes all come out the same.
package watch

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"secrev/app/alarm"
	"secrev/app/disk"
	"secrev/app/github"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/mirror"
	"secrev/scan"
)

// The kinds of task. The subject of the first five is a repository's id.
const (
	kindSync       = "sync"
	kindBacklog    = "backlog"
	kindCheck      = "check"
	kindSurvey     = "survey"
	kindReview     = "review"
	kindAdvisories = "advisories"
	kindInventory  = "inventory"
	kindDeliveries = "deliveries"
	kindRefs       = "refs"
	kindNight      = "night"
	kindChores     = "chores"
)

var (
	inventoryTask  = store.Task{Kind: kindInventory}
	advisoriesTask = store.Task{Kind: kindAdvisories}
	nightTask      = store.Task{Kind: kindNight}
	choresTask     = store.Task{Kind: kindChores}
)

// catchUp is the longest that a repository goes without a look at its refs.
const catchUp = 15 * time.Minute

// Config is what a Watcher works with.
type Config struct {
	Store   *store.Store
	Queue   *queue.Queue
	Courier *alarm.Courier
	Log     *slog.Logger
	Gate    scan.Gate
	// HasSlack is false if the courier only prints.
	HasSlack bool
	// DataDir gets the folders mirrors, cache and reports.
	DataDir string
	// DiskLimit bounds those, in bytes. If it is 0, the default does.
	DiskLimit int64
	Targets   []mirror.Remote
	// SkipFile names the repositories to leave alone. It is read anew for each listing.
	SkipFile string
	Night    NightConfig
	Tier2    Tier2
	// ListEvery is how often GitHub's list of repositories is read, and
	// TargetsEvery how often each target's refs are.
	ListEvery, TargetsEvery time.Duration
	// Patience is how long a digest waits for the last first scans, and how
	// long work may fail before that is an alarm.
	Patience time.Duration
}

// A Watcher holds the App's jobs.
type Watcher struct {
	Config
	tracks  tracks
	github  atomic.Pointer[github.Client]
	mirrors sync.Map
	// fetchFailed is set from a failed fetch until GitHub's git is seen to answer.
	fetchFailed atomic.Bool
	disk        *disk.Keeper
	// unwritable has the error of the last try at a write, if that failed.
	unwritable atomic.Pointer[error]
}

// New returns a watcher whose jobs c.Queue runs.
func New(c Config) *Watcher {
	w := &Watcher{Config: c, tracks: tracksOf(c.Gate.Scanners, c.Tier2.On()), disk: disk.New(c.DataDir, c.DiskLimit)}
	c.Queue.Handle(kindSync, obeyLimits(w.using(w.sync)))
	c.Queue.Handle(kindBacklog, obeyLimits(w.using(w.backlog)))
	c.Queue.Handle(kindCheck, obeyLimits(w.check))
	c.Queue.Handle(kindSurvey, obeyLimits(w.using(w.survey)))
	c.Queue.Handle(kindReview, obeyLimits(w.reviewPush))
	c.Queue.Handle(kindDetails, w.using(w.details))
	c.Queue.Handle(kindAudit, w.audit)
	c.Queue.Handle(kindAdvisories, w.advisories)
	c.Queue.Handle(kindInventory, obeyLimits(w.inventory))
	c.Queue.Handle(kindDeliveries, obeyLimits(w.recoverDeliveries))
	c.Queue.Handle(kindRefs, obeyLimits(w.compareRefs))
	c.Queue.Handle(kindNight, w.nightly)
	c.Queue.Handle(kindChores, w.chores)
	return w
}

// obeyLimits retries a job that GitHub turned away only when GitHub allows.
func obeyLimits(run queue.Handler) queue.Handler {
	return func(ctx context.Context, subject int64) (queue.Next, error) {
		next, err := run(ctx, subject)
		if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
			err = queue.Later(err, limit.Until)
		}
		return next, err
	}
}

// Start joins the workers, and records the targets and GitHub, which may be nil until Connect.
func (w *Watcher) Start(ctx context.Context, client github.Client) error {
	if err := w.refuseToLack(ctx); err != nil {
		return err
	}
	err := w.Store.Do(ctx, func(tx *store.Tx) {
		if tx.Moment("first start").IsZero() {
			tx.SetMoment("first start")
		}
		w.planNight(tx, w.Queue.Join(tx, w.setup(client != nil)))
		w.noteScanners(tx)
		w.noteModels(tx)
		if targets := w.recordTargets(tx); client == nil {
			w.reconcile(tx, targets, tx.Now, func(store.Repo) store.State { return store.Removed })
		}
		tx.HurryLetters()
		for _, task := range []store.Task{choresTask, advisoriesTask, nightTask, {Kind: kindRefs}} {
			tx.Owe(task, queue.Service, false)
		}
	})
	if err != nil || client == nil {
		return err
	}
	return w.Connect(ctx, client)
}

// Connect starts to watch what a GitHub client can see.
func (w *Watcher) Connect(ctx context.Context, client github.Client) error {
	w.github.Store(&client)
	return w.Store.Do(ctx, func(tx *store.Tx) {
		w.Queue.Wake(tx, inventoryTask, queue.Service)
		tx.Owe(store.Task{Kind: kindDeliveries}, queue.Service, false)
	})
}

// Hint stores a delivery together with its job, and reports whether it is new.
func (w *Watcher) Hint(ctx context.Context, h store.Hint) (fresh bool, err error) {
	h.Ref, h.Pusher = safeRef(h.Ref), scan.Redact(h.Pusher)
	err = w.Store.DoFirst(ctx, func(tx *store.Tx) {
		if fresh = tx.AddHint(h); !fresh {
			return
		}
		if noteFarewell(tx, h); h.Repo == 0 {
			w.Queue.Wake(tx, inventoryTask, queue.Service)
		} else {
			w.Queue.Wake(tx, store.Task{Kind: kindSync, Subject: h.Repo}, w.laneFor(tx, h))
		}
	})
	return fresh, err
}

// laneFor keeps the clones of repositories that arrive in numbers out of the lane of pushes, until one has a push.
// They stay out of Bulk too, where one could wait for hours, and its delivery would count as stuck.
func (w *Watcher) laneFor(tx *store.Tx, h store.Hint) string {
	isPush := func(h store.Hint) bool { return h.Ref != "" }
	if isPush(h) || tx.Mark(w.tracks.history.key(h.Repo)).Version > 0 || slices.ContainsFunc(tx.Hints(h.Repo), isPush) {
		return queue.Push
	}
	return queue.Clone
}

func (w *Watcher) mirror(repo int64) *mirror.Mirror {
	m, _ := w.mirrors.LoadOrStore(repo, mirror.New(filepath.Join(w.DataDir, mirrorName(repo))))
	return m.(*mirror.Mirror)
}

// folder names a repository's files by its id, which no rename changes.
func folder(repo int64) string {
	if repo < 0 {
		return "target" + strconv.FormatInt(repo, 10)
	}
	return strconv.FormatInt(repo, 10)
}
