package watch

import (
	"encoding/json"
	"slices"
	"strings"

	"secrev/app/store"
	"secrev/decide"
	"secrev/scan/osv"
)

// A ledger brings one repository's findings in step with looks at its refs. A
// flaw is open while any ref has a sighting of it. Call close once all are in.
type ledger struct {
	tx   *store.Tx
	repo int64
	// scanners are those that took the looks.
	scanners []string
	// moved has the ids whose sightings have changed.
	moved map[string]bool
}

func newLedger(tx *store.Tx, repo int64, scanners []string) ledger {
	return ledger{tx, repo, scanners, map[string]bool{}}
}

// counts reports whether a finding is kept for a ref. Other refs answer only for
// what they bring, and of dependencies only for malicious ones.
func counts(f decide.Finding, ref string) bool {
	return !fromPolicy(f) && f.Status != decide.Rebutted && (ref == store.DefaultRef || !f.Preexisting && (f.Kind != decide.Dependency || f.Rule == osv.RuleMalicious))
}

// enter records a look, and returns those of its findings that it keeps, as judged.
func (l ledger) enter(seen look) (kept []decide.Finding) {
	sighted := slices.DeleteFunc(slices.Clone(seen.flaws), func(f decide.Finding) bool { return !counts(f, seen.ref) })
	if seen.result != nil {
		kept = slices.DeleteFunc(slices.Clone(seen.result.Findings), func(f decide.Finding) bool {
			// A secret that was there before is known, or is the history track's to find.
			return !counts(f, seen.ref) || f.Kind == decide.Secret && f.Preexisting
		})
	}
	for _, f := range kept {
		switch f.Kind {
		case decide.Secret: // It has no sightings: deleting it does not end it.
			put(l.tx, l.repo, f, nil)
		case decide.Gap: // It is tried again by how long ago it was last seen.
			sighted, l.moved[f.ID] = append(sighted, f), true
		default:
		}
	}
	l.replace(seen.ref, sighted, func(s store.Spot) bool { return l.ends(seen, s) })
	if seen.ref == store.DefaultRef && slices.Contains(l.scanners, depsName) {
		l.stock(seen)
	}
	return kept
}

// ends reports whether a sighting that a look lacks is over. A gap stands only
// while it shows; a flaw, until its file is read without it.
func (l ledger) ends(seen look, s store.Spot) bool {
	switch {
	case seen.result == nil:
		return true
	case !slices.Contains(l.scanners, s.Scanner):
		return false
	case isKind(s.ID, decide.Gap):
		return seen.speaksFor(s.Scanner, s.Path)
	case !seen.settles(s.Scanner, s.Path):
		return false
	case seen.ref == store.DefaultRef && seen.packages[s.Path] != nil:
		// An advisory that came while the look ran is left to the next look at the inventory.
		stored, _ := l.tx.Finding(l.repo, s.ID)
		return stored.Kind != decide.Dependency || !stored.FoundAt.After(seen.began)
	}
	return true
}

// stock brings the inventory in step with a look at the default branch.
func (l ledger) stock(seen look) {
	for _, path := range l.tx.PackageFiles(l.repo) {
		if seen.packages[path] == nil && seen.settles(depsName, path) {
			l.tx.SetPackages(l.repo, path, "", false, nil)
		}
	}
	for path, packages := range seen.packages {
		l.tx.SetPackages(l.repo, path, seen.commit, seen.own != nil && !seen.own.speaksFor(depsName, path), packages)
	}
}

func isKind(id string, kind decide.Kind) bool { return strings.HasPrefix(id, string(kind)+"-") }

// replace stores the sightings of findings on a ref, and drops the others that are over.
func (l ledger) replace(ref string, findings []decide.Finding, over func(store.Spot) bool) {
	now := spots(findings, ref)
	for _, s := range l.tx.Sightings(l.repo, ref) {
		if data, still := now[s.Spot]; still && (data == s.Data || isProof(s) && !over(s.Spot)) {
			delete(now, s.Spot)
		} else if !still && over(s.Spot) {
			l.tx.DropSighting(l.repo, s)
			l.moved[s.ID] = true
		}
	}
	for spot, data := range now {
		l.tx.PutSighting(l.repo, store.Sighting{Spot: spot, Ref: ref, Data: data})
		l.moved[spot.ID] = true
	}
}

// spots gives each spot the worst that its scanner says there, old or new, and
// nothing of what holds at another path or of one scan's judging.
func spots(findings []decide.Finding, ref string) map[store.Spot]string {
	occurrences := map[store.Spot][]decide.Finding{}
	for _, f := range findings {
		for _, at := range f.Places {
			if ref == store.DefaultRef || !at.Preexisting {
				one, spot := f, store.Spot{Scanner: f.Scanners[0], Path: at.Path, ID: f.ID}
				at.Preexisting = false
				one.Places = []decide.Place{at}
				occurrences[spot] = append(occurrences[spot], one)
			}
		}
	}
	all := make(map[store.Spot]string, len(occurrences))
	for spot, list := range occurrences {
		f := decide.Merge(list)[0]
		f.Places, f.Copies, f.Suppression, f.Blocking = f.Places[:min(len(f.Places), mostPlaces)], 0, nil, false
		data, _ := json.Marshal(f) // It is plain data.
		all[spot] = string(data)
	}
	return all
}

// close makes each finding that moved the sum of its sightings, or closes it.
func (l ledger) close() {
	for id := range l.moved {
		stored, known := l.tx.Finding(l.repo, id)
		sightings := l.tx.SightingsOf(l.repo, id)
		if len(sightings) == 0 {
			l.tx.CloseFinding(stored)
			continue
		}
		if !known {
			stored = store.Finding{Repo: l.repo, Told: store.Untold, FoundAt: l.tx.Now}
		}
		// If only harmless copies are left, it is mended, and is news if it returns.
		if stored.Finding = summed(sightings); stored.Kind != decide.Gap && !stored.Severity.Serious() {
			stored.Told = store.Untold
		}
		l.tx.PutFinding(stored)
	}
}

// summed merges sightings. Its copies are those of the ref that has most.
func summed(sightings []store.Sighting) decide.Finding {
	byRef := map[string][]decide.Finding{}
	var all []decide.Finding
	for _, s := range sightings {
		var f decide.Finding
		_ = json.Unmarshal([]byte(s.Data), &f) // spots wrote it.
		byRef[s.Ref], all = append(byRef[s.Ref], f), append(all, f)
	}
	f := decide.Merge(all)[0]
	f.Copies, f.Places = 0, f.Places[:min(len(f.Places), mostPlaces)]
	for _, findings := range byRef {
		f.Copies = max(f.Copies, decide.Merge(findings)[0].Copies)
	}
	return f
}
