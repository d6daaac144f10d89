package watch

import (
	"context"
	"slices"
	"strconv"
	"time"

	"secrev/app/alarm"
	"secrev/app/queue"
	"secrev/app/store"
)

// remembered is how long a delivery id is kept: GitHub redelivers for up to a week.
const remembered = 8 * 24 * time.Hour

// chores does what falls due with time alone.
func (w *Watcher) chores(ctx context.Context, _ int64) (queue.Next, error) {
	err := w.Store.Do(ctx, func(tx *store.Tx) {
		w.digest(tx)
		if w.releaseHeld(tx); !w.holding(tx) {
			w.tellOutage(tx)
		}
		if tx.Now.Sub(tx.Moment("prune")) > time.Hour {
			tx.Prune(tx.Now.Add(-remembered))
			tx.PruneReviews()
			tx.PruneRecords()
			tx.SetMoment("prune")
		}
	})
	return queue.Next{At: time.Now().Add(min(w.Patience, 15*time.Second)), Lane: queue.Service}, err
}

// subjects names the work that belongs to no one repository.
var subjects = map[string]string{
	kindInventory: "the list of repositories", kindAdvisories: "the look for new advisories", kindRefs: "the look at every repository's refs", kindNight: "the night",
}

// tellOutage gives one alarm for all the work that keeps failing. While nothing
// has succeeded since the last such alarm, it is still the same outage.
func (w *Watcher) tellOutage(tx *store.Tx) {
	failing := slices.DeleteFunc(tx.Failing(), func(f store.Work) bool {
		return f.Subject == 0 && subjects[f.Kind] == "" || f.Kind == kindAdvisories && w.tracks.toldAnywhere(tx, osvGap)
	})
	if !slices.ContainsFunc(failing, func(f store.Work) bool { return f.ToldAt.IsZero() && tx.Now.Sub(f.FailingSince) >= w.Patience }) {
		return
	}
	checked := tx.LastChecked()
	if slices.ContainsFunc(failing, func(f store.Work) bool { return f.ToldAt.After(checked) }) {
		return
	}
	failures, repos := make([]alarm.Failure, len(failing)), map[int64]bool{}
	for i, f := range failing {
		failures[i] = alarm.Failure{Subject: subjects[f.Kind], Error: f.Error, Since: f.FailingSince}
		if f.Kind == kindAudit {
			failures[i].Subject = store.Audit{ID: f.Subject}.Target()
		} else if f.Subject != 0 {
			failures[i].Subject, repos[f.Subject] = "repository "+strconv.FormatInt(f.Subject, 10), true
			if repo, known := tx.Repo(f.Subject); known {
				failures[i].Subject = repo.Name
			}
		}
	}
	active := slices.DeleteFunc(tx.Repos(), func(r store.Repo) bool { return r.State != store.Active })
	tx.ToldOfFailures()
	w.Courier.Post(tx, alarm.Outage(failures, len(repos), len(active)))
}
