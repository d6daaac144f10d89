package watch

import (
	"slices"

	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/model"
)

// A Standing is where one repository stands.
type Standing struct {
	Repo store.Repo
	// Coverage is that of each scanner's last scan.
	Coverage []decide.Coverage
	// Open has the serious findings and gaps, suppressed ones too, and the opt-outs.
	Open []store.Finding
	// Waiting says what keeps it from being current.
	Waiting []string
}

// Verdict counts all that is open, not only the last push: a clean push does
// not undo a leak, and what is still to be read is INCOMPLETE.
func (s Standing) Verdict() decide.Verdict {
	best := decide.Examined(s.Coverage, true)
	if s.Repo.State == store.Skipped {
		best = decide.Empty
	} else if len(s.Waiting) > 0 {
		best = decide.Incomplete
	}
	return decide.Standing(best, bare(s.Open))
}

// Counts classes the open findings.
func (s Standing) Counts() decide.Counts { return decide.Count(bare(s.Open)) }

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

func (t tracks) standing(tx *store.Tx, repo store.Repo) Standing {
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
func (t tracks) waiting(tx *store.Tx, repo store.Repo) (reasons []string) {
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
func (t tracks) lag(tx *store.Tx, track track, repo int64) string {
	_, scanned := tx.Scan(track.key(repo))
	b, mark, follows := tx.Backlog(track.key(repo)), tx.Mark(track.key(repo)), track.name == tipsName
	switch {
	case b.Version > 0 && follows:
		return "default branch not yet checked: " + b.Reason
	case b.Version > 0:
		return "history not yet read: " + b.Reason
	case !scanned || follows && mark.Rules == "":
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
func (t tracks) allOpen(tx *store.Tx, repo store.Repo) []store.Finding {
	stored := tx.SeriousFindings(repo.ID)
	open := t.review(tx, t.history.key(repo.ID), stored)
	if t.follow(repo) {
		open = append(open, t.review(tx, t.tips.key(repo.ID), stored)...)
	}
	if t.reviews(repo) {
		open = append(open, t.review(tx, t.deep.key(repo.ID), stored)...)
	}
	return open
}

// Status is where everything stands.
type Status struct {
	Repos []Standing
	// Problems are those of the App as a whole.
	Problems []string
	// Models is empty if tier 2 is off. Spent is what they have cost today.
	Models []string
	Spent  model.Money
	// Night is the last one, if it has finished.
	Night   store.Night
	Verdict decide.Verdict
}

// ReadStatus judges every repository that is, or should be, scanned. serving
// says whether a process is doing the work.
func ReadStatus(tx *store.Tx, scanners []scan.Scanner, serving bool) Status {
	status := Status{Models: tx.Memo(modelsMemo), Spent: tx.Spent(store.Charge{}).All}
	if !serving {
		status.Problems = append(status.Problems, "secrevd serve is not running, so nothing pushed since these times has been read")
	}
	if n := tx.StrayHints(); n > 0 {
		status.Problems = append(status.Problems, decide.Plural(n, "delivery")+" about repositories not yet listed")
	}
	failures := map[int64][]string{}
	for _, f := range tx.Failing() {
		text := f.Kind + " failing since " + f.FailingSince.Format("2006-01-02 15:04") + ": " + f.Error
		if _, known := tx.Repo(f.Subject); known {
			failures[f.Subject] = append(failures[f.Subject], text)
		} else {
			status.Problems = append(status.Problems, text)
		}
	}
	if letter, waiting := tx.NextLetter(); waiting && letter.Attempts > 0 {
		status.Problems = append(status.Problems, decide.Plural(tx.Unsent(), "alarm")+" not delivered: "+letter.Error)
	}
	if n := tx.Night(); n.ID != 0 && !n.Running() {
		status.Night = n
	}
	var verdicts []decide.Verdict
	for _, repo := range tx.Repos() {
		if repo.State == store.Removed {
			continue
		}
		s := tracksOf(scanners, len(status.Models) > 0).standing(tx, repo)
		if len(s.Waiting) == 0 && !repo.CheckedAt.IsZero() && tx.Now.Sub(repo.CheckedAt) > 2*catchUp {
			s.Waiting = append(s.Waiting, "a look at its refs is overdue")
		}
		s.Waiting = append(s.Waiting, failures[repo.ID]...)
		status.Repos, verdicts = append(status.Repos, s), append(verdicts, s.Verdict())
	}
	if len(status.Problems) > 0 {
		verdicts = append(verdicts, decide.Incomplete)
	}
	status.Verdict = decide.Worst(verdicts)
	return status
}
