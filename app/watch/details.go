package watch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"secrev/app/alarm"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan/deep/shown"
)

// kindDetails makes the excerpts and owners that are wanted in one repository.
const kindDetails = "details"

const (
	// detailsAtOnce is how many a run makes, and an alarm asks for.
	detailsAtOnce = 10
	// detailsLimit is how long a run may read for one commit.
	detailsLimit = 3 * time.Minute
	// detailsRetry is how soon a view may ask again for what could not be read.
	detailsRetry = time.Minute
)

// Detail returns an open finding's excerpt and owners, as far as they are made, and
// has a worker make them if they are missing or out of date. Wanted is then set, and
// a page should look again in a few seconds. Any process can call it.
func (w *Watcher) Detail(ctx context.Context, repo int64, id string) (d store.Detail, err error) {
	// Most views write nothing, and so do not wait for a turn or need room on the disk.
	var owed bool
	err = w.Store.Read(ctx, func(tx *store.Tx) {
		f, open := tx.Finding(repo, id)
		if d = tx.Detail(repo, id); !open || d.Wanted || isCurrent(d, f, tx.Mark(w.tracks.history.key(repo)).Tip(), tx.Now) {
			return
		}
		if stored, _ := tx.Repo(repo); stored.State != store.Active {
			if d.MadeAt.IsZero() {
				d = unread(f, "the repository is "+string(stored.State))
			}
			return
		}
		owed, d.Wanted = true, true
	})
	if err != nil || !owed {
		return d, err
	}
	return d, w.Store.Do(ctx, func(tx *store.Tx) {
		tx.WantDetail(repo, id)
		w.Queue.Wake(tx, store.Task{Kind: kindDetails, Subject: repo}, store.Aside)
	})
}

func isCurrent(d store.Detail, f store.Finding, tip string, now time.Time) bool {
	if d.Unread {
		return now.Sub(d.MadeAt) < detailsRetry
	}
	return !d.MadeAt.IsZero() && d.Place == f.First() && d.Tip == tip
}

// planDetails asks for those of the findings that a push's alarm leads with, while
// the mirror still has their commits.
func (w *Watcher) planDetails(tx *store.Tx, repo int64, entries []alarm.Entry) {
	if len(entries) == 0 || w.Night.Alone {
		return
	}
	for _, e := range entries[:min(len(entries), detailsAtOnce)] {
		tx.WantDetail(repo, e.ID)
	}
	// It gets its job at the queue's next look, behind the alarm's.
	tx.Owe(store.Task{Kind: kindDetails, Subject: repo}, store.Aside, false)
}

// details makes some of a repository's wanted details. What it cannot read it
// records as such, and does not try again until somebody looks.
func (w *Watcher) details(ctx context.Context, id int64) (next queue.Next, err error) {
	var repo store.Repo
	var findings []store.Finding
	var tip string
	var secrets []string
	var behind bool
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		repo, _ = tx.Repo(id)
		findings, tip, secrets = tx.WantingDetail(id, detailsAtOnce+1), tx.Mark(w.tracks.history.key(id)).Tip(), tx.SecretIDs(id)
		behind = tx.Backlog(w.tracks.history.key(id)).Version > 0
	}); err != nil || len(findings) == 0 {
		return next, err
	}
	// A run reads one tree.
	commit := findings[0].First().Commit
	batch := slices.DeleteFunc(slices.Clone(findings), func(f store.Finding) bool { return f.First().Commit != commit })
	if batch = batch[:min(len(batch), detailsAtOnce)]; len(batch) < len(findings) {
		next = queue.Next{At: time.Now(), Lane: store.Aside}
	}
	var made []store.Detail
	failure := "the repository's history is still being searched for secrets"
	if !behind {
		made, err = w.makeDetails(ctx, repo, tip, batch, secrets)
		if failure = "the repository could not be read just now"; errors.Is(err, context.DeadlineExceeded) {
			failure = "its tree takes too long to search for secrets"
		}
		if err != nil && ctx.Err() == nil {
			w.Log.Warn("cannot read a finding's excerpt", "repo", repo.Name, "error", err)
		}
	}
	err = w.Store.Do(ctx, func(tx *store.Tx) {
		// A secret that was found meanwhile may be in these lines.
		if len(tx.SecretIDs(id)) != len(secrets) {
			next = queue.Next{At: tx.Now, Lane: store.Aside}
			return
		}
		for i, f := range batch {
			d := unread(f, failure)
			if made != nil {
				d = made[i]
			}
			tx.PutDetail(id, f.ID, keeping(tx.Detail(id, f.ID), d))
		}
	})
	return next, err
}

// keeping returns d, with what only the detail before it could read of the same place.
func keeping(before, d store.Detail) store.Detail {
	switch {
	case before.MadeAt.IsZero() || before.Place != d.Place || before.Tip == "":
	case d.Unread:
		d, d.Unread = before, true
	case d.NoExcerpt == commitLost && len(before.Lines) > 0:
		d.FirstLine, d.Lines, d.NoExcerpt = before.FirstLine, before.Lines, ""
	}
	return d
}

const commitLost = "its commit can no longer be fetched"

func unread(f store.Finding, why string) store.Detail {
	return store.Detail{Place: f.First(), NoExcerpt: why, NoOwner: why, Unread: true}
}

// makeDetails returns the details of findings whose first places share a commit.
func (w *Watcher) makeDetails(ctx context.Context, stored store.Repo, tip string, findings []store.Finding, secrets []string) ([]store.Detail, error) {
	commit := findings[0].First().Commit
	if !slices.ContainsFunc(findings, func(f store.Finding) bool { return noExcerpt(f.Finding) == "" }) {
		commit = ""
	}
	lost, release, err := w.bring(ctx, stored, distinct([]string{tip, commit}))
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, detailsLimit)
	defer cancel()
	repo := w.mirror(stored.ID).Open()
	defer repo.Close()
	owners, err := ownersAt(ctx, repo, tip)
	if err != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	var quoter *shown.Quoter
	if commit != "" && !slices.Contains(lost, commit) {
		if quoter, err = quoterAt(ctx, repo, commit, findings, secrets); err != nil {
			return nil, errors.Join(err, ctx.Err())
		}
	}
	made := make([]store.Detail, len(findings))
	for i, f := range findings {
		d := owners.of(f.First().Path)
		if d.Place, d.Tip, d.NoExcerpt = f.First(), tip, noExcerpt(f.Finding); d.NoExcerpt == "" && quoter == nil {
			d.NoExcerpt = commitLost
		} else if d.NoExcerpt == "" {
			if d.FirstLine, d.Lines, err = quoter.Quote(f.Finding); err != nil {
				d.NoExcerpt = err.Error()
			}
		}
		made[i] = d
	}
	return made, nil
}

// noExcerpt says why a finding can have none, or is empty.
func noExcerpt(f decide.Finding) string {
	switch at := f.First(); {
	case at.Path == "":
		return "it is not in a file"
	case f.Kind == decide.Gap:
		return "the file was not fully read, so its secrets are not known"
	case at.Within != "":
		return "it lies inside another file, such as an archive"
	case strings.Contains(at.Path, "[REDACTED]"):
		return "the file's name holds a secret"
	case at.Line == 0 || !mirror.IsObjectID(at.Commit):
		return "it is about a whole file"
	}
	return ""
}

// bring gets commits into this machine's mirror, which may be another than the one
// that scanned them, until release. It returns those that are nowhere to be had.
func (w *Watcher) bring(ctx context.Context, stored store.Repo, commits []string) (lost []string, release func(), err error) {
	missing := func() []string {
		repo := w.mirror(stored.ID).Open()
		defer repo.Close()
		return slices.DeleteFunc(slices.Clone(commits), func(id string) bool { return repo.Has(ctx, id) })
	}
	if release = func() {}; len(missing()) == 0 {
		return nil, release, nil
	}
	v, err := w.locate(ctx, stored)
	if err == nil && (stored.State != store.Active || v.repo.State != store.Active) {
		err = errUnwatched
	}
	if err == nil {
		err = w.fetch(ctx, v)
	}
	if err != nil {
		return nil, nil, err
	}
	var holes []mirror.Hole
	v.pinned, holes, err = v.mirror.Pin(ctx, v.remote, missing())
	for _, hole := range holes {
		lost = append(lost, hole.Commit)
	}
	return lost, func() { w.leave(ctx, v) }, err
}

func quoterAt(ctx context.Context, repo *mirror.Repo, commit string, findings []store.Finding, secrets []string) (*shown.Quoter, error) {
	view, err := repo.View(commit)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(findings))
	for i, f := range findings {
		paths[i] = f.First().Path
	}
	return shown.NewQuoter(ctx, view, paths, secrets)
}
