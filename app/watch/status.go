package watch

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/model"
)

// chosenMemo names the scanners that the workers have switched on, for other processes to read.
const chosenMemo = "chosen scanners"

// A Problem is one of the App as a whole.
type Problem struct {
	// Text can name any repository, or count over all of them. Brief does neither.
	Text, Brief string
}

// Status is where everything stands.
type Status struct {
	Repos []Standing
	// Removed names those that are no longer watched.
	Removed  []string
	Problems []Problem
	// Unused names those of the reader's scanners that the workers have switched off.
	Unused []string
	// Models is empty if tier 2 is off. Spent is what they have cost today.
	Models []string
	Spent  model.Money
	// Night is the last one, if it has finished.
	Night   store.Night
	Verdict decide.Verdict

	// judged spares Reread the repositories that have not changed.
	judged map[int64]judged
}

// judged is a standing, with all that it rests on.
type judged struct {
	Standing
	stamp store.Stamp
	terms terms
}

// terms are what a standing depends on besides the rows that a stamp sums up.
type terms struct {
	state               store.State
	archived, reviewing bool
	// today is the day on which expiries are judged.
	today string
}

// ReadStatus judges every repository that is, or should be, scanned. serving
// says whether a process is doing the work.
func ReadStatus(tx *store.Tx, scanners []scan.Scanner, serving bool) Status {
	return Status{}.read(tx, scanners, serving, store.Serious)
}

// Reread is ReadStatus for a process that asks again and again, with the same
// scanners. It adds the minor findings, and judges only the repositories that have
// changed since s, which is the zero Status or an earlier result. The two share
// their findings, so neither may be changed. Drop the result if tx fails.
func (s Status) Reread(tx *store.Tx, scanners []scan.Scanner, serving bool) Status {
	return s.read(tx, scanners, serving, store.Everything)
}

// An Inventory is a repository that is, or should be, scanned, with its Standing's InventoryDoubt.
type Inventory struct {
	Repo  store.Repo
	Doubt string
}

// ReadInventories costs far less than ReadStatus, since no doubt rests on a flaw or a secret.
func ReadInventories(tx *store.Tx, scanners []scan.Scanner) (list []Inventory) {
	for _, s := range (Status{}).read(tx, scanners, true, store.GapsAndOptOuts).Repos {
		list = append(list, Inventory{s.Repo, s.InventoryDoubt()})
	}
	return list
}

func (s Status) read(tx *store.Tx, scanners []scan.Scanner, serving bool, depth store.Depth) Status {
	status := Status{Models: tx.Memo(modelsMemo), Spent: tx.Spent(store.Charge{}).All}
	if n := tx.Night(); n.ID != 0 && !n.Running() {
		status.Night = n
	}
	repos := tx.Repos()
	failures := status.findProblems(tx, repos, serving)
	status.compare(scan.Names(scanners), tx.Memo(chosenMemo), serving)
	for _, repo := range repos {
		if repo.State == store.Removed {
			status.Removed = append(status.Removed, repo.Name)
		}
	}
	repos = slices.DeleteFunc(repos, func(repo store.Repo) bool { return repo.State == store.Removed })
	status.judged = tracksOf(scanners, len(status.Models) > 0).rejudge(tx, repos, s.judged, depth)
	status.Repos = make([]Standing, len(repos))
	verdicts := make([]decide.Verdict, len(repos))
	for i, repo := range repos {
		standing := status.judged[repo.ID].Standing
		if len(standing.Waiting) == 0 && !repo.CheckedAt.IsZero() && tx.Now.Sub(repo.CheckedAt) > 2*catchUp {
			standing.Waiting = []string{"a look at its refs is overdue"}
		}
		standing.Repo, standing.Waiting = repo, slices.Concat(standing.Waiting, failures[repo.ID])
		if len(standing.Waiting) > 0 && repo.State != store.Skipped { // Its verdict may not have counted all of these.
			standing.verdict = decide.Worst([]decide.Verdict{standing.verdict, decide.Incomplete})
		}
		status.Repos[i], verdicts[i] = standing, standing.Verdict()
	}
	status.Verdict = status.Over(verdicts)
	return status
}

// Over returns the verdict on some of the repositories together, given theirs.
func (s Status) Over(verdicts []decide.Verdict) decide.Verdict {
	if len(s.Problems) > 0 {
		verdicts = append(slices.Clip(verdicts), decide.Incomplete)
	}
	return decide.Worst(verdicts)
}

// compare holds the reader's scanners against the workers'. What only theirs found has no part in its verdicts.
func (s *Status) compare(own, theirs []string, serving bool) {
	if len(theirs) == 0 {
		return
	}
	without := func(list, others []string) []string {
		return slices.DeleteFunc(slices.Clone(list), func(name string) bool { return slices.Contains(others, name) })
	}
	s.Unused = without(own, theirs)
	if unseen := without(theirs, own); serving && len(unseen) > 0 {
		text := "the workers run " + strings.Join(unseen, ", ") + ", whose findings SECREV_SCANNERS leaves out here; give it their value"
		s.Problems = append(s.Problems, Problem{text, text})
	}
}

// findProblems sets Problems, and returns the failures that belong to one repository.
func (s *Status) findProblems(tx *store.Tx, repos []store.Repo, serving bool) map[int64][]string {
	add := func(text, brief string) { s.Problems = append(s.Problems, Problem{text, brief}) }
	if !serving {
		const stopped = "secrevd serve is not running, so nothing pushed since these times has been read"
		add(stopped, stopped)
	} else if len(tx.Processes()) == 0 && len(tx.Enrolled()) > 0 {
		const stuck = "secrevd serve has written nothing to the store for over a minute, so no push is being read; its disk may be full"
		add(stuck, stuck)
	}
	if workers := tx.Processes(); slices.ContainsFunc(workers, func(p store.Process) bool { return p.Setup != workers[0].Setup }) {
		const differ = "the workers differ in their version, scanners, models, targets or Slack, and undo each other's work; give them all the same"
		add(differ, differ)
	}
	if n := tx.StrayHints(); n > 0 {
		add(decide.Plural(n, "delivery")+" about repositories not yet listed", "there are deliveries about repositories not yet listed")
	}
	failures := make(map[int64][]string, len(repos))
	for _, repo := range repos {
		failures[repo.ID] = nil
	}
	for _, f := range tx.Failing() {
		since := " failing since " + f.FailingSince.Format("2006-01-02 15:04")
		if _, known := failures[f.Subject]; known && f.Kind != kindAudit { // Its subject is no repository.
			failures[f.Subject] = append(failures[f.Subject], f.Kind+since+": "+f.Error)
		} else {
			add(f.Kind+since+": "+f.Error, cmp.Or(subjects[f.Kind], f.Kind)+" has been"+since)
		}
	}
	if letter, waiting := tx.NextLetter(); waiting && letter.Attempts > 0 {
		add(decide.Plural(tx.Unsent(), "alarm")+" not delivered: "+letter.Error, "alarms are not being delivered")
	}
	return failures
}

// rejudge returns the standing of each repository: the earlier one, if all that it rests on is the same.
func (t tracks) rejudge(tx *store.Tx, repos []store.Repo, earlier map[int64]judged, depth store.Depth) map[int64]judged {
	stamps, today := tx.Stamps(), tx.Now.Format(time.DateOnly)
	all := make(map[int64]judged, len(repos))
	var changed []int64
	for _, repo := range repos {
		now := judged{Standing{Repo: repo}, stamps[repo.ID], terms{repo.State, repo.Archived, t.reviewing, today}}
		if then, known := earlier[repo.ID]; known && now.stamp == then.stamp && now.terms == then.terms {
			now = then
		} else {
			changed = append(changed, repo.ID)
		}
		all[repo.ID] = now
	}
	if len(changed) == 0 {
		return all
	}
	bulk := tx.Bulk(changed, depth)
	for _, id := range changed {
		j := all[id]
		if j.Standing = t.standing(bulk, j.Repo); j.Repo.State != store.Skipped {
			j.Minor = t.judge(bulk, j.Repo, bulk.MinorFindings(id))
		}
		j.verdict, j.counts = j.Verdict(), new(j.Counts())
		all[id] = j
	}
	return all
}
