package watch

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"secrev/app/alarm"
	"secrev/app/night"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/canary"
)

// NightConfig says when nights fall, and where they report.
type NightConfig struct {
	Schedule night.Schedule
	// Limit is how long a night waits for its repositories.
	Limit     time.Duration
	Heartbeat string
	// Alone is set in a process that lives for one night, and takes no webhook.
	Alone bool
	// Redact takes configured secrets out of an error.
	Redact func(string) string
}

// AskForNight has a night begin now, unless one is running, and returns it.
// Whichever worker is free runs it.
func AskForNight(tx *store.Tx) store.Night {
	if !tx.Night().Running() {
		tx.BeginNight()
		tx.Owe(nightTask, queue.Service, false)
	}
	return tx.Night()
}

// nextNight returns when the schedule next falls after the last night. That is
// in the past after downtime, and zero if there is no schedule.
func (w *Watcher) nextNight(tx *store.Tx) time.Time {
	last := tx.Night().StartedAt
	if last.IsZero() {
		last = tx.Moment("first start")
	}
	return w.Night.Schedule.After(last)
}

// planNight begins a night if one is due, or, on a restart, again if one was cut short.
func (w *Watcher) planNight(tx *store.Tx, restart bool) {
	next, running := w.nextNight(tx), tx.Night().Running()
	if restart && (running || w.Night.Alone) || !running && !w.Night.Alone && !next.IsZero() && !next.After(tx.Now) {
		tx.BeginNight()
	}
}

// nightly runs a night if one is due or was asked for.
func (w *Watcher) nightly(ctx context.Context, _ int64) (next queue.Next, err error) {
	var n store.Night
	if err = w.Store.Do(ctx, func(tx *store.Tx) {
		// One that stood still for long, as in an outage of the store, knows nothing of today's refs.
		cut := tx.Night()
		w.planNight(tx, cut.Running() && tx.Now.Sub(cut.StartedAt) > max(w.Night.Limit, time.Hour))
		n, next = tx.Night(), queue.Next{At: w.nextNight(tx), Lane: queue.Service}
	}); err == nil && n.Running() {
		err = w.runNight(ctx, n)
	}
	return next, err
}

// runNight proves that the scanners work, takes the population from GitHub, and
// sees every repository into one bucket.
func (w *Watcher) runNight(ctx context.Context, n store.Night) error {
	facts := night.Facts{StartedAt: n.StartedAt.UTC()}
	var farewells []int64
	err := w.Store.Do(ctx, func(tx *store.Tx) { farewells = tx.Farewells() })
	if err != nil {
		return err
	}
	if facts.Canary, err = canary.Run(ctx, w.Gate); err != nil {
		return err
	}
	if err := w.say(ctx, night.CanaryLine(facts.Canary)); err != nil {
		return err
	}
	if facts.Reviews, err = w.beginReviews(ctx); err != nil {
		return err
	}
	if _, err := w.recoverDeliveries(ctx, 0); err != nil {
		w.Log.Warn("cannot ask for failed deliveries; the refs are compared all the same", "error", err)
	}
	roll, err := w.takeRoll(ctx, &facts, farewells)
	if err != nil {
		return err
	}
	if err := insist(ctx, func() error { _, err := w.advisories(ctx, 0); return err }); err != nil {
		facts.AdvisoryError = w.Night.Redact(err.Error())
	}
	repos, err := w.settle(ctx, n, roll)
	if err == nil {
		err = w.rotate(ctx, n, repos, facts.Reviews)
	}
	if err != nil {
		return err
	}
	var summary night.Summary
	if err := w.Store.Do(ctx, func(tx *store.Tx) { summary, repos = w.closeNight(tx, n, facts, repos) }); err != nil {
		return err
	}
	return w.finishNight(ctx, summary, repos)
}

// insist tries a few times, so that one lost request is no alarm.
func insist(ctx context.Context, try func() error) error {
	err := try()
	for failures := 0; err != nil && failures < mostFailures-1 && pause(ctx, queue.Backoff(failures)); failures++ {
		err = try()
	}
	return err
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// say adds lines to what a sweep prints.
func (w *Watcher) say(ctx context.Context, lines ...string) error {
	return w.Store.Do(ctx, func(tx *store.Tx) { tx.Say(lines...) })
}

// closeNight judges the night, and posts its one message if it needs any.
func (w *Watcher) closeNight(tx *store.Tx, n store.Night, facts night.Facts, repos []night.Repo) (night.Summary, []night.Repo) {
	for _, d := range tx.TakeDepartures() {
		repo, _ := tx.Repo(d.Repo)
		facts.Gone = append(facts.Gone, night.Departure{ID: d.Repo, Name: repo.Name, Announced: d.Announced})
		// One that went during the night is counted as gone, and in no bucket.
		if i := slices.IndexFunc(repos, func(r night.Repo) bool { return r.ID == d.Repo }); i >= 0 {
			repos, facts.Expected = slices.Delete(repos, i, i+1), facts.Expected-1
		}
	}
	slices.SortFunc(facts.Gone, func(a, b night.Departure) int { return cmp.Compare(a.Name, b.Name) })
	facts.LostScanners = w.noteScanners(tx)
	summary := night.Judge(facts, repos)
	hold(tx, newAdvisory, w.takeAdvisories(tx))
	found := append(store.Release[alarm.Entry](tx), w.takeDigest(tx).withCause()...)
	if message, needed := alarm.Night(summary, found, w.remind(tx, repos, found)); needed {
		w.Courier.Post(tx, message)
	}
	n.ClosedAt = tx.Now
	tx.PutNight(n)
	return summary, repos
}

// noteScanners remembers which tools have been here, and returns the install
// command of each that is now gone. One that the operator switched off is forgotten.
func (w *Watcher) noteScanners(tx *store.Tx) map[string]string {
	const memo = "scanners"
	before, lost := tx.Memo(memo), map[string]string{}
	var known []string
	for _, s := range w.Gate.Scanners {
		if tool, outside := s.(scan.Tool); !outside {
			continue
		} else if install := tool.Install(); install != "" && !slices.Contains(before, s.Name()) {
			continue
		} else if install != "" {
			lost[s.Name()] = install
		}
		known = append(known, s.Name())
	}
	tx.PutMemo(memo, known)
	tx.PutMemo(chosenMemo, scan.Names(w.Gate.Scanners))
	return lost
}

// finishNight writes the report and, if nothing is left unsaid, pings the heartbeat.
func (w *Watcher) finishNight(ctx context.Context, summary night.Summary, repos []night.Repo) error {
	folder, err := night.Write(filepath.Join(w.DataDir, "reports"), summary, repos)
	err = errors.Join(err, w.delivered(ctx))
	if err == nil && w.Night.Heartbeat != "" {
		if err = insist(ctx, func() error { return night.Ping(ctx, w.Night.Heartbeat) }); err != nil {
			err = errors.Join(errors.New("SECREV_HEARTBEAT_URL does not answer"), err)
		}
	}
	var lines []string
	for _, a := range summary.Alarms {
		lines = append(lines, a.Line())
	}
	for _, note := range summary.Notes() {
		lines = append(lines, "note: "+note)
	}
	if lines = append(lines, "report: "+folder, decide.Denominator(summary.Coverage)); err != nil && ctx.Err() == nil {
		w.Log.Error("the night ends without a heartbeat", "error", err)
		summary.Verdict = decide.Worst([]decide.Verdict{summary.Verdict, decide.Incomplete})
		lines = append(lines, "no heartbeat: "+w.Night.Redact(err.Error()))
	}
	w.Log.Info("the night is over", "result", summary.Line())
	return w.Store.Do(ctx, func(tx *store.Tx) {
		tx.Say(append(lines, summary.Line())...)
		n := tx.Night()
		n.FinishedAt, n.Verdict = tx.Now, summary.Verdict
		tx.PutNight(n)
		tx.RecordNight(summary, repos)
	})
}

// delivered waits for the outbox to empty, while there is hope.
func (w *Watcher) delivered(ctx context.Context) error {
	for deadline := time.Now().Add(2 * time.Minute); ; pause(ctx, 100*time.Millisecond) {
		var letter store.Letter
		var waiting bool
		if err := w.Store.Do(ctx, func(tx *store.Tx) { letter, waiting = tx.NextLetter() }); err != nil || !waiting {
			return err
		}
		if letter.Attempts >= mostFailures || letter.DueAt.After(deadline) || time.Now().After(deadline) {
			return errors.New("an alarm is not delivered: " + letter.Error)
		}
	}
}
