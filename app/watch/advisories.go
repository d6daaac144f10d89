package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"secrev/app/alarm"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
)

const depsName = "deps"

// osvGap is the id of the gap that deps leaves when it cannot ask for advisories.
var osvGap = decide.NewGap(depsName, string(decide.Failed), "", "", decide.Place{}).ID

// A matcher gives the findings of each package under today's advisories. After an
// error it may still give some, and then their absence proves nothing.
type matcher interface {
	Match(context.Context, []scan.Package) ([][]decide.Finding, error)
}

// A stock is one repository's inventory.
type stock struct {
	repo     int64
	packages []store.Package
}

// advisories matches every inventory against today's advisories, and reads no
// repository. What is new is one message, however many repositories have it.
func (w *Watcher) advisories(ctx context.Context, _ int64) (queue.Next, error) {
	i := slices.IndexFunc(w.Gate.Scanners, func(s scan.Scanner) bool { _, is := s.(matcher); return is })
	if i < 0 {
		return queue.Next{}, nil
	}
	// Packages that differ only in their line are asked about once.
	found := map[scan.Package][]decide.Finding{}
	if err := w.eachStock(ctx, func(_ *store.Tx, s stock) {
		for _, p := range s.packages {
			found[unplaced(p)] = nil
		}
	}); err != nil {
		return queue.Next{}, err
	}
	packages := slices.Collect(maps.Keys(found))
	matches, unsure := w.Gate.Scanners[i].(matcher).Match(ctx, packages)
	if unsure != nil && !slices.ContainsFunc(matches, func(m []decide.Finding) bool { return len(m) > 0 }) {
		return queue.Next{}, unsure
	}
	for i, p := range packages {
		found[p] = matches[i]
	}
	next := queue.Next{At: time.Now().Add(time.Hour), Lane: queue.Service}
	repos := 0
	err := w.eachStock(ctx, func(tx *store.Tx, s stock) {
		if repos++; !w.restock(tx, s, found, unsure == nil) {
			next.At = time.Now().Add(time.Minute)
		}
	})
	if err == nil {
		err = w.Store.Do(ctx, func(tx *store.Tx) { w.tellAdvisories(tx, repos, len(packages)) })
	}
	return next, cmp.Or(err, unsure)
}

func unplaced(p store.Package) scan.Package {
	p.Line = 0
	return p.Package
}

// eachStock visits the inventories, each in a transaction of its own, so that no webhook waits for all.
func (w *Watcher) eachStock(ctx context.Context, visit func(*store.Tx, stock)) error {
	var repos []store.Repo
	err := w.Store.Do(ctx, func(tx *store.Tx) { repos = tx.Repos() })
	for _, repo := range repos {
		if err != nil || repo.State != store.Active || !w.tracks.follow(repo) {
			continue
		}
		err = w.Store.Do(ctx, func(tx *store.Tx) {
			policy := tx.Mark(w.tracks.tips.key(repo.ID)).Policy
			packages := slices.DeleteFunc(tx.Packages(repo.ID), func(p store.Package) bool { return policy.Excludes(p.Path) })
			if len(packages) > 0 {
				visit(tx, stock{repo.ID, packages})
			}
		})
	}
	return err
}

// restock brings a repository's dependency findings up to date. It does nothing,
// and returns false, if a push has brought packages that were not asked about.
// Unless found is whole, it closes nothing.
func (w *Watcher) restock(tx *store.Tx, s stock, found map[scan.Package][]decide.Finding, whole bool) bool {
	var findings []decide.Finding
	files, own := map[string]bool{}, map[string]bool{}
	for _, p := range s.packages {
		matches, asked := found[unplaced(p)]
		if !asked {
			return false
		}
		files[p.Path] = true
		for _, f := range matches {
			at := f.First()
			at.Path, at.Line, at.Commit = p.Path, p.Line, p.Commit
			f.Places = []decide.Place{at}
			findings, own[f.ID] = append(findings, f), own[f.ID] || !p.Inherited
		}
	}
	key := w.tracks.tips.key(s.repo)
	// The inventory of a file with a gap may be only a part of it.
	for _, gap := range w.tracks.restless(tx, key) {
		for _, at := range gap.Places {
			if gap.OpenGap() && slices.Contains(gap.Scanners, depsName) {
				delete(files, at.Path)
			}
		}
	}
	book := newLedger(tx, s.repo, []string{depsName})
	book.replace(store.DefaultRef, findings, func(at store.Spot) bool { return whole && isKind(at.ID, decide.Dependency) && files[at.Path] })
	book.close()
	told := store.ToAdvise
	if tx.Backlog(key).Reason == firstScan {
		told = store.ToDigest
	}
	for _, f := range w.tracks.lapsed(tx, key) {
		if book.moved[f.ID] && !own[f.ID] {
			tx.SetTold(s.repo, f.ID, store.Inherited)
		} else if book.moved[f.ID] {
			tx.SetTold(s.repo, f.ID, told)
		}
	}
	return true
}

func (w *Watcher) tellAdvisories(tx *store.Tx, repos, packages int) {
	if entries := w.takeAdvisories(tx); len(entries) > 0 {
		w.post(tx, alarm.Advisories(entries, repos, packages), newAdvisory, entries)
	}
}

const newAdvisory = "The advisory is new; the package was in use already."

// takeAdvisories marks all that waits for the message on new advisories as told.
func (w *Watcher) takeAdvisories(tx *store.Tx) (entries []alarm.Entry) {
	byRepo := map[int64][]store.Finding{}
	for _, f := range tx.FindingsTold(store.ToAdvise) {
		byRepo[f.Repo] = append(byRepo[f.Repo], f)
		tx.SetTold(f.Repo, f.ID, store.Untold)
	}
	for _, id := range slices.Sorted(maps.Keys(byRepo)) {
		repo, _ := tx.Repo(id)
		open := w.tracks.review(tx, w.tracks.tips.key(id), byRepo[id])
		entries = append(entries, tell(tx, repo, slices.DeleteFunc(open, func(f store.Finding) bool { return !needsPerson(f.Finding) }))...)
	}
	return entries
}
