package watch

import (
	"encoding/json"
	"maps"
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
	return !fromPolicy(f) && (ref == store.DefaultRef || !f.Preexisting && (f.Kind != decide.Dependency || f.Rule == osv.RuleMalicious))
}

// enter records a look, and returns those of its findings that it keeps, as judged.
func (l ledger) enter(seen look) []decide.Finding {
	var findings []decide.Finding
	if seen.result != nil {
		findings = slices.DeleteFunc(slices.Clone(seen.result.Findings), func(f decide.Finding) bool {
			// A secret that was there before is known, or is the history track's to find.
			return !counts(f, seen.ref) || f.Kind == decide.Secret && f.Preexisting
		})
	}
	l.replace(seen.ref, findings, func(s store.Spot) bool {
		// A gap stands only while it shows; a flaw, until its file is read without it.
		over := seen.settles(s.Scanner, s.Path) || isKind(s.ID, decide.Gap) && seen.speaksFor(s.Path)
		return seen.result == nil || over && slices.Contains(l.scanners, s.Scanner)
	})
	if seen.ref == store.DefaultRef && slices.Contains(l.scanners, depsName) {
		for _, path := range l.tx.PackageFiles(l.repo) {
			if seen.packages[path] == nil && seen.settles(depsName, path) {
				l.tx.SetPackages(l.repo, path, "", false, nil)
			}
		}
		for path, packages := range seen.packages {
			l.tx.SetPackages(l.repo, path, seen.commit, seen.ownFiles != nil && !seen.ownFiles[path], packages)
		}
	}
	return findings
}

func isKind(id string, kind decide.Kind) bool { return strings.HasPrefix(id, string(kind)+"-") }

// replace stores the sightings of findings on a ref, and drops the others that
// are over. A secret is simply stored: deleting it does not end it.
func (l ledger) replace(ref string, findings []decide.Finding, over func(store.Spot) bool) {
	now := map[store.Spot]string{}
	for _, f := range findings {
		if f.Kind == decide.Secret {
			put(l.tx, l.repo, f, nil)
			continue
		}
		// A gap is tried again by how long ago it was last seen.
		l.moved[f.ID] = l.moved[f.ID] || f.Kind == decide.Gap
		maps.Copy(now, spots(f, ref))
	}
	for _, s := range l.tx.Sightings(l.repo, ref) {
		if data, still := now[s.Spot]; still && data == s.Data {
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

// spots splits a finding by path and scanner, without what one scan's judging added.
func spots(f decide.Finding, ref string) map[store.Spot]string {
	byPath := map[string][]decide.Place{}
	for _, at := range f.Places {
		if len(byPath[at.Path]) < mostPlaces && (ref == store.DefaultRef || !at.Preexisting) {
			at.Preexisting = false
			byPath[at.Path] = append(byPath[at.Path], at)
		}
	}
	f.Copies, f.Preexisting, f.Suppression, f.Blocking = 0, false, nil, false
	all := map[store.Spot]string{}
	for path, places := range byPath {
		f.Places = places
		data, _ := json.Marshal(f) // It is plain data.
		for _, scanner := range f.Scanners {
			all[store.Spot{Scanner: scanner, Path: path, ID: f.ID}] = string(data)
		}
	}
	return all
}

// close makes each finding that moved the sum of its sightings, or closes it.
func (l ledger) close() {
	for id, moved := range l.moved {
		if !moved {
			continue
		}
		stored, known := l.tx.Finding(l.repo, id)
		sightings := l.tx.SightingsOf(l.repo, id)
		if len(sightings) == 0 {
			l.tx.CloseFinding(stored)
			continue
		}
		if !known {
			stored = store.Finding{Repo: l.repo, Told: store.Untold, FoundAt: l.tx.Now}
		}
		stored.Finding = summed(sightings)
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
