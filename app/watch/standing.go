package watch

import (
	"slices"
	"time"

	"secrev/app/store"
	"secrev/decide"
)

// records are what a standing is read from: a store.Tx, or a store.Bulk.
type records interface {
	Time() time.Time
	Mark(store.Key) store.Mark
	Scan(store.Key) (store.Scan, bool)
	Backlog(store.Key) store.Backlog
	Hints(repo int64) []store.Hint
	SeriousFindings(repo int64) []store.Finding
	Suppressions(repo int64) []decide.Suppression
}

// A Standing is where one repository stands.
type Standing struct {
	Repo store.Repo
	// Coverage is that of each scanner's last scan.
	Coverage []decide.Coverage
	// Open has the serious findings and gaps, suppressed ones too, and the opt-outs.
	Open []store.Finding
	// Minor has the other findings, on which no verdict rests. Only Reread fills it.
	Minor []store.Finding
	// Waiting says what keeps it from being current.
	Waiting []string

	// verdict and counts, if set, are what their methods gave for the fields above.
	verdict decide.Verdict
	counts  *decide.Counts
}

// Verdict counts all that is open, not only the last push: a clean push does
// not undo a leak, and what is still to be read is INCOMPLETE.
func (s Standing) Verdict() decide.Verdict {
	if s.verdict != "" {
		return s.verdict
	}
	best := decide.Examined(s.Coverage, true)
	if s.Repo.State == store.Skipped {
		best = decide.Empty
	} else if len(s.Waiting) > 0 {
		best = decide.Incomplete
	}
	return decide.Standing(best, bare(s.Open))
}

// Counts classes the open findings.
func (s Standing) Counts() decide.Counts {
	if s.counts != nil {
		return *s.counts
	}
	return decide.Count(bare(s.Open))
}

// InventoryDoubt says why the repository's packages may not all be on record, or is empty.
func (s Standing) InventoryDoubt() string {
	switch {
	case s.Repo.Archived:
		return "it is archived"
	case len(s.Waiting) > 0:
		return s.Waiting[0]
	case slices.ContainsFunc(s.Open, func(f store.Finding) bool { return f.Kind == decide.OptOut }):
		return "it leaves files out"
	case slices.ContainsFunc(s.Open, func(f store.Finding) bool { return f.Kind == decide.Gap && slices.Contains(f.Scanners, depsName) }):
		return "a file could not be read or checked"
	}
	return ""
}

func bare(stored []store.Finding) []decide.Finding {
	findings := make([]decide.Finding, len(stored))
	for i, f := range stored {
		findings[i] = f.Finding
	}
	return findings
}

func (t tracks) standing(tx records, repo store.Repo) Standing {
	s := Standing{Repo: repo}
	switch {
	case repo.State == store.Skipped:
		s.Waiting = []string{"not scanned: the central skip file names it"}
		return s
	case repo.State != store.Active:
		s.Waiting = []string{"not scanned: " + string(repo.State)}
	}
	for _, track := range t.in(repo) {
		last, _ := tx.Scan(track.key(repo.ID))
		s.Coverage = append(s.Coverage, last.Coverage...)
	}
	if t.reviews(repo) {
		last, _ := tx.Scan(t.deep.key(repo.ID))
		s.Coverage = append(s.Coverage, last.Coverage...)
	}
	s.Waiting, s.Open = append(s.Waiting, t.waiting(tx, repo)...), t.allOpen(tx, repo)
	return s
}

// waiting says what is still to be read of a repository.
func (t tracks) waiting(tx records, repo store.Repo) (reasons []string) {
	if n := len(tx.Hints(repo.ID)); n > 0 {
		reasons = append(reasons, decide.Plural(n, "delivery")+" not yet scanned")
	}
	for _, track := range t.in(repo) {
		if reason := t.lag(tx, track, repo.ID); reason != "" && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// lag says what keeps a track from being current, or is empty.
func (t tracks) lag(tx records, track track, repo int64) string {
	_, scanned := tx.Scan(track.key(repo))
	b, mark, follows := tx.Backlog(track.key(repo)), tx.Mark(track.key(repo)), track.name == tipsName
	switch {
	case b.Version > 0 && follows:
		return "default branch not yet checked: " + b.Reason
	case b.Version > 0:
		return "history not yet read: " + b.Reason
	case !scanned || follows && mark.Rules == "":
		if _, read := tx.Scan(t.history.key(repo)); read && follows {
			return "not yet checked for flaws"
		}
		return "not yet scanned"
	case follows && !mark.SameAs(tx.Mark(t.history.key(repo))):
		return "a push is not yet checked for flaws"
	// This process may not find the tools that serve does, so it cannot tell their versions.
	case !follows && mark.Rules != track.rules():
		return "not yet scanned with this version's rules"
	}
	return ""
}

// allOpen returns the serious findings of a repository, judged under today's policy.
func (t tracks) allOpen(tx records, repo store.Repo) []store.Finding {
	return t.judge(tx, repo, tx.SeriousFindings(repo.ID))
}

// judge returns those of a repository's findings that count, under today's policy.
func (t tracks) judge(tx records, repo store.Repo, stored []store.Finding) []store.Finding {
	open := t.review(tx, t.history.key(repo.ID), stored)
	if t.follow(repo) {
		open = append(open, t.review(tx, t.tips.key(repo.ID), stored)...)
	}
	if t.reviews(repo) {
		open = append(open, t.review(tx, t.deep.key(repo.ID), stored)...)
	}
	return open
}
