package watch

import (
	"context"
	"slices"
	"strconv"
	"time"

	"secrev/app/alarm"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
)

// remembered is how long a delivery id is kept: GitHub redelivers for up to a week.
const remembered = 8 * 24 * time.Hour

// chores does what falls due with time alone.
func (w *Watcher) chores(ctx context.Context, _ int64) (queue.Next, error) {
	err := w.Store.Do(ctx, func(tx *store.Tx) {
		w.digest(tx)
		w.tellOutage(tx)
		if tx.Now.Sub(tx.Moment("prune")) > time.Hour {
			tx.Prune(tx.Now.Add(-remembered))
			tx.SetMoment("prune")
		}
	})
	return queue.Next{At: time.Now().Add(min(w.Patience, 15*time.Second)), Lane: queue.Service}, err
}

// digest tells, in one message, of what the backlogs found, once the last of
// them is read or the first has waited long enough. If they found nothing that
// needs a person, it says nothing.
func (w *Watcher) digest(tx *store.Tx) {
	parts := tx.DigestParts()
	if len(parts) == 0 {
		return
	}
	behind := 0
	for _, t := range w.tracks.running() {
		behind = max(behind, tx.Behind(t.name, t.rules()))
	}
	if behind > 0 || len(tx.Hints(0)) > 0 {
		oldest := slices.MinFunc(parts, func(a, b store.DigestPart) int { return a.Since.Compare(b.Since) })
		if tx.Now.Sub(oldest.Since) < w.Patience || tx.Now.Sub(tx.Moment("digest")) < w.Patience {
			return
		}
	}
	var entries []alarm.Entry
	var reasons []string
	var coverage []decide.Coverage
	scanned := map[int64]bool{}
	for _, part := range parts {
		reasons, coverage = append(reasons, part.Reason), sum(coverage, part.Coverage)
		if scanned[part.Repo] {
			continue
		}
		scanned[part.Repo] = true
		repo, _ := tx.Repo(part.Repo)
		waiting := slices.DeleteFunc(w.tracks.allOpen(tx, repo.ID), func(f store.Finding) bool { return f.Told != store.ToDigest || !needsPerson(f.Finding) })
		entries = append(entries, tell(tx, repo, waiting)...)
		tx.LeaveOutOfDigest(part.Repo)
	}
	tx.ClearDigestParts()
	if len(entries) > 0 {
		tx.SetMoment("digest")
		w.Courier.Post(tx, alarm.Digest(entries, distinct(reasons), len(scanned), behind, coverage))
	}
}

// sum adds more to total, scanner by scanner.
func sum(total, more []decide.Coverage) []decide.Coverage {
	for _, c := range more {
		if i := slices.IndexFunc(total, func(t decide.Coverage) bool { return t.Scanner == c.Scanner }); i >= 0 {
			total[i].Add(c)
		} else {
			total = append(total, c)
		}
	}
	return total
}

// tellOutage gives one alarm for all the work that keeps failing. While nothing
// has succeeded since the last such alarm, it is still the same outage.
func (w *Watcher) tellOutage(tx *store.Tx) {
	failing := slices.DeleteFunc(tx.Failing(), func(f store.Work) bool {
		return !slices.Contains([]string{kindSync, kindBacklog, kindCheck, kindSurvey, kindInventory, kindAdvisories}, f.Kind) ||
			f.Kind == kindAdvisories && toldAnywhere(tx, osvGap)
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
		failures[i] = alarm.Failure{Subject: "the list of repositories", Error: f.Error, Since: f.FailingSince}
		if f.Kind == kindAdvisories {
			failures[i].Subject = "the look for new advisories"
		} else if f.Kind != kindInventory {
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
