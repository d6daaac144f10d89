package watch

import (
	"slices"

	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
)

// A Standing is where one repository stands.
type Standing struct {
	Repo store.Repo
	// Verdict counts all that is open, not only the last push: a clean push
	// does not undo a leak, and what is still to be read is INCOMPLETE.
	Verdict decide.Verdict
	// Coverage is that of each scanner's last scan.
	Coverage []decide.Coverage
	// Open has the serious findings and gaps, suppressed ones too, and the opt-outs.
	Open []store.Finding
	// Waiting says what keeps it from being current.
	Waiting []string
}

// Counts classes the open findings.
func (s Standing) Counts() decide.Counts { return decide.Count(bare(s.Open)) }

func bare(stored []store.Finding) []decide.Finding {
	findings := make([]decide.Finding, len(stored))
	for i, f := range stored {
		findings[i] = f.Finding
	}
	return findings
}

func (t tracks) standing(tx *store.Tx, repo store.Repo) Standing {
	s := Standing{Repo: repo}
	if repo.State != store.Active {
		s.Waiting = append(s.Waiting, "not scanned: "+string(repo.State))
	}
	if n := len(tx.Hints(repo.ID)); n > 0 {
		s.Waiting = append(s.Waiting, decide.Plural(n, "delivery")+" not yet scanned")
	}
	if len(s.Waiting) == 0 && !repo.CheckedAt.IsZero() && tx.Now.Sub(repo.CheckedAt) > 2*catchUp {
		s.Waiting = append(s.Waiting, "a look at its refs is overdue")
	}
	for _, track := range t.running() {
		last, scanned := tx.Scan(track.key(repo.ID))
		s.Coverage = append(s.Coverage, last.Coverage...)
		if reason := t.waiting(tx, track, repo.ID, scanned); reason != "" && !slices.Contains(s.Waiting, reason) {
			s.Waiting = append(s.Waiting, reason)
		}
	}
	s.Open = t.allOpen(tx, repo.ID)
	return s
}

// waiting says what keeps a track from being current, or is empty.
func (t tracks) waiting(tx *store.Tx, track track, repo int64, scanned bool) string {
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

func (t tracks) allOpen(tx *store.Tx, repo int64) []store.Finding {
	stored := tx.SeriousFindings(repo)
	return append(t.review(tx, t.history.key(repo), stored), t.review(tx, t.tips.key(repo), stored)...)
}

// Status is where everything stands.
type Status struct {
	Repos []Standing
	// Problems are those of the App as a whole.
	Problems []string
	Verdict  decide.Verdict
}

// ReadStatus judges every repository that is, or should be, scanned. serving
// says whether a process is doing the work.
func ReadStatus(tx *store.Tx, scanners []scan.Scanner, serving bool) Status {
	var status Status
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
	var verdicts []decide.Verdict
	for _, repo := range tx.Repos() {
		if repo.State == store.Removed {
			continue
		}
		s := tracksOf(scanners).standing(tx, repo)
		s.Waiting = append(s.Waiting, failures[repo.ID]...)
		best := decide.Incomplete
		if len(s.Waiting) == 0 {
			best = decide.Examined(s.Coverage, true)
		}
		s.Verdict = decide.Standing(best, bare(s.Open))
		status.Repos, verdicts = append(status.Repos, s), append(verdicts, s.Verdict)
	}
	if len(status.Problems) > 0 {
		verdicts = append(verdicts, decide.Incomplete)
	}
	status.Verdict = decide.Worst(verdicts)
	return status
}
