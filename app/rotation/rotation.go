// Package rotation says which repositories a night's review takes, and which have
// waited too long. It has no I/O or clock, so that months of it can be simulated.
package rotation

import (
	"cmp"
	"slices"
	"time"

	"secrev/scan/model"
)

// Rules are the operator's limits.
type Rules struct {
	// MostPerNight is MAX_AGENTIC_PER_NIGHT, where 0 is no limit, and Cycle MAX_CYCLE_NIGHTS.
	MostPerNight, Cycle int
}

// A Turn is where one repository stands.
type Turn struct {
	// Since is the night before it joined, and PassedAt that of its last full pass.
	Since    time.Time `json:"since"`
	PassedAt time.Time `json:"passed_at,omitzero"`
	// Passed says which code, policy and models that pass was of.
	Passed string `json:"passed,omitempty"`
	// Left is the likely cost of what its last review had no money for.
	Left model.Money `json:"left,omitempty"`
}

// A Repo is a member of the rotation.
type Repo struct {
	ID   int64
	Name string
	// State is what Turn.Passed would be after a full pass tonight.
	State string
	Turn
}

// An Outcome is what one review came to.
type Outcome struct {
	// Full is set if every file has been reviewed as it now is.
	Full bool
	// Left is above 0 if money ran out, and Last says that no other repository can have a turn tonight.
	Left model.Money
	Last bool
}

// Night runs one night's rotation on repos, whose turns it updates, and returns
// the new pointer: the id of the last one that had its regular turn.
//
// One that has not changed since its last full pass is passed again for nothing.
// Of the others, those that were left unfinished go first, but in at most half of
// the night's places; then the rest follow in the order of their ids, from the
// pointer on. review is called for each, and saved after each change.
func (r Rules) Night(now time.Time, pointer int64, repos []Repo, review func(Repo) Outcome, saved func(repo Repo, pointer int64)) int64 {
	slices.SortFunc(repos, func(a, b Repo) int {
		return cmp.Or(cmp.Compare(passed(a.ID, pointer), passed(b.ID, pointer)), cmp.Compare(a.ID, b.ID))
	})
	var unfinished, regular []*Repo
	for i := range repos {
		repo := &repos[i]
		if repo.Since.IsZero() {
			repo.Since = now.AddDate(0, 0, -1)
		}
		switch {
		case repo.Passed == repo.State:
			repo.PassedAt = now
		case repo.Left > 0 && (r.MostPerNight == 0 || len(unfinished) < r.MostPerNight/2):
			unfinished = append(unfinished, repo)
		default:
			regular = append(regular, repo)
		}
		saved(*repo, pointer)
	}
	for i, repo := range slices.Concat(unfinished, regular) {
		if i == r.MostPerNight && i > 0 {
			break
		}
		o := review(*repo)
		if repo.Left = o.Left; o.Full {
			repo.Passed, repo.PassedAt = repo.State, now
		}
		if i >= len(unfinished) {
			pointer = repo.ID
		}
		if saved(*repo, pointer); o.Last {
			break
		}
	}
	return pointer
}

// passed is 1 for an id that the pointer has been past, which waits for the others.
func passed(id, pointer int64) int {
	if id <= pointer {
		return 1
	}
	return 0
}

// Overdue reports whether the last Cycle nights, tonight included, gave no full pass.
func (r Rules) Overdue(now time.Time, t Turn) bool {
	last := t.Since
	if t.PassedAt.After(last) {
		last = t.PassedAt
	}
	// Nights do not begin at one time, nor are days of one length.
	return now.Sub(last) > time.Duration(r.Cycle)*24*time.Hour-12*time.Hour
}

// A Need is the settings that would keep the cycle.
type Need struct {
	Total, PerTarget model.Money
	PerNight         int
}

// Need returns what would review, within one cycle, the repositories whose
// unreviewed code has these likely costs. usable is the percentage of a ceiling
// that a review can count on, and overhead what a day costs apart from the rotation.
func (r Rules) Need(costs []model.Money, overhead, usable model.Money) Need {
	var sum, most model.Money
	for _, cost := range costs {
		sum, most = sum+cost, max(most, cost)
	}
	nightly := func(cost, more model.Money) model.Money {
		return ((cost/model.Money(r.Cycle)+more)*100/usable/model.USD + 1) * model.USD
	}
	return Need{Total: nightly(sum, overhead), PerTarget: nightly(most, 0), PerNight: (len(costs) + r.Cycle - 1) / r.Cycle}
}
