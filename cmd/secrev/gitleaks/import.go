// Package gitleaks turns what gitleaks was told to ignore into suppressions.
// gitleaks names lines and paths, and would go on ignoring whatever comes to
// stand there; a suppression names only the secret that stands there now.
package gitleaks

import (
	"context"
	"maps"
	"slices"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

// Imported is the result of an import.
type Imported struct {
	Entries int
	// Unmatched says, for each entry that gave no suppression, why.
	Unmatched    []string
	Suppressions []decide.Suppression
}

// A Judge puts a snapshot through the gate.
type Judge func(take func() (*mirror.Snapshot, error)) (decide.Result, error)

// A sighting is a blocking finding in one place, in one view of the repository:
// the files on disk, a commit, or the whole history.
type sighting struct {
	id, rule, view string
	at             decide.Place
}

const history = "history"

// views scans each view of a repository once, when it is first needed.
type views struct {
	repo    *mirror.Repo
	files   *mirror.Snapshot
	judge   Judge
	entries []entry
	seen    map[string]sightings
}

// sightings are those of one view.
type sightings struct {
	all    []sighting
	byPath map[string][]sighting
}

func (v *views) of(ctx context.Context, view string) (sightings, error) {
	if found, done := v.seen[view]; done || view != "" && v.repo == nil {
		return found, nil
	}
	result, err := v.judge(func() (*mirror.Snapshot, error) {
		switch view {
		case "":
			return v.files, nil
		case history:
			return v.repo.History(ctx)
		}
		var paths []string
		for _, e := range v.entries {
			if e.commit == view {
				paths = append(paths, e.path)
			}
		}
		return v.repo.Paths(ctx, view, paths...)
	})
	found := sightings{byPath: map[string][]sighting{}}
	for _, f := range result.Findings {
		for _, at := range f.Places {
			if s := (sighting{f.ID, f.Rule, view, at}); f.Blocking {
				found.all, found.byPath[at.Path] = append(found.all, s), append(found.byPath[at.Path], s)
			}
		}
	}
	v.seen[view] = found
	return found, err
}

// match returns the sightings that an entry is about, or why there are none.
func (v *views) match(ctx context.Context, e entry) (found []sighting, flaw string, err error) {
	if e.flaw != "" {
		return nil, e.flaw, nil
	}
	seen, err := v.of(ctx, e.commit)
	if err != nil && e.commit != "" && ctx.Err() == nil {
		return nil, "its commit or path is not in this repository", nil
	}
	if found = seen.byPath[e.path]; err == nil && e.paths != nil {
		var older sightings
		older, err = v.of(ctx, history)
		found = slices.Concat(seen.all, older.all)
	}
	found = slices.DeleteFunc(slices.Clone(found), func(s sighting) bool {
		if e.paths != nil {
			return s.at.Path == "" || !e.paths.MatchString(s.at.Path)
		}
		return s.at.Line != e.line
	})
	ofRule := slices.DeleteFunc(slices.Clone(found), func(s sighting) bool { return len(e.rules) > 0 && !slices.Contains(e.rules, s.rule) })
	// The two programs may give one secret different rules; a line that has only one is no puzzle.
	if len(ofRule) > 0 || e.paths != nil || len(found) != 1 {
		found = ofRule
	}
	if len(found) == 0 {
		flaw = "secrev blocks on nothing there that it could mean"
	}
	return found, flaw, err
}

// Import reads the entries among files, and matches them to findings. repo is
// nil for a plain folder. Each suppression allows only as many places as were
// ignored, so the same secret still blocks anywhere else.
func Import(ctx context.Context, repo *mirror.Repo, files *mirror.Snapshot, judge Judge) (Imported, error) {
	entries, err := read(ctx, files)
	if err != nil {
		return Imported{}, err
	}
	v := views{repo, files, judge, entries, map[string]sightings{}}
	result := Imported{Entries: len(entries)}
	suppressions := map[string]decide.Suppression{}
	counted := map[sighting]bool{}
	places := map[[2]string]int{}
	for _, e := range entries {
		found, flaw, err := v.match(ctx, e)
		if err != nil {
			return Imported{}, err
		}
		if flaw != "" {
			result.Unmatched = append(result.Unmatched, e.origin+": "+flaw)
		}
		for _, s := range found {
			entry, known := suppressions[s.id]
			if !known {
				entry = decide.Suppression{ID: s.id, Justification: scan.Redact("to review: " + s.rule + " in " + s.at.Path + ", imported from " + e.origin)}
			}
			// A line that several commits' fingerprints name is one place; two files are two.
			view := s.view
			if view != history {
				view, s.view, s.at.Commit = "", "", ""
			}
			if !counted[s] {
				counted[s] = true
				places[[2]string{s.id, view}]++
			}
			entry.Places = max(entry.Places, places[[2]string{s.id, view}])
			suppressions[s.id] = entry
		}
	}
	for _, id := range slices.Sorted(maps.Keys(suppressions)) {
		result.Suppressions = append(result.Suppressions, suppressions[id])
	}
	return result, nil
}
