package board

import (
	"context"
	"slices"
	"strconv"
	"time"

	"secrev/app/night"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan/model"
)

// An Overview answers what is covered, and what is not.
type Overview struct {
	Verdict      decide.Verdict `json:"verdict"`
	Repositories int            `json:"repositories"`
	Reach        map[Reach]int  `json:"reach"`
	// Uncovered has the first few of the repositories that are not covered.
	Uncovered []*Repo `json:"uncovered"`
	// Counts and Minor sum those of the repositories.
	Counts decide.Counts `json:"counts"`
	Minor  int           `json:"minor"`
	// States counts all the findings, as their list does.
	States   map[State]int `json:"states"`
	Scanners []Scanner     `json:"scanners"`
	// Limits says what even the covered repositories go without.
	Limits []string `json:"limits"`
	// Night is nil before the first one has finished.
	Night *Night `json:"last_night"`
	Days  []Day  `json:"days"`
}

// A Scanner sums one scanner's cells.
type Scanner struct {
	Name         string          `json:"name"`
	Repositories map[Reading]int `json:"repositories"`
	// Items sums the last scan of each repository in which it runs.
	Items decide.Coverage `json:"items"`
}

// Examined counts the items that the scanner looked into.
func (s Scanner) Examined() int { return Cell{Coverage: s.Items}.Examined() }

// A Night is the last reconciliation, judged again over the viewer's repositories.
type Night struct {
	StartedAt    time.Time            `json:"started_at"`
	Verdict      decide.Verdict       `json:"verdict"`
	Repositories int                  `json:"repositories"`
	Buckets      map[night.Bucket]int `json:"buckets"`
	// Planted and Found are the canary's.
	Planted int           `json:"canary_planted"`
	Found   int           `json:"canary_found"`
	Alarms  []night.Alarm `json:"alarms"`
	// Overdue says that there should have been another by now.
	Overdue bool `json:"overdue"`
}

// A Day is one UTC date. Without a Night that day, only Spent is known.
type Day struct {
	Date         string      `json:"date"`
	Night        bool        `json:"night"`
	Repositories int         `json:"repositories"`
	Covered      int         `json:"covered"`
	Blocking     int         `json:"blocking"`
	Gaps         int         `json:"gaps"`
	Spent        model.Money `json:"spent_micro_usd"`
}

const (
	shownUncovered = 8
	shownDays      = 30
	// nightOverdue leaves a night half a day to end in.
	nightOverdue = 36 * time.Hour
)

// Overview sums the viewer's repositories up.
func (v *View) Overview(ctx context.Context) (Overview, error) {
	o := Overview{Verdict: v.Verdict, Repositories: len(v.repos), Reach: zeros(Reaches)}
	for _, r := range v.repos {
		o.Reach[r.Reach]++
		o.Counts, o.Minor = add(o.Counts, r.Counts), o.Minor+r.Minor
	}
	o.States = v.states(Filter{}, func(hit) {})
	o.Uncovered = v.Repos(RepoFilter{}, Paging{1, shownUncovered}).Items[:min(shownUncovered, len(v.repos)-o.Reach[Covered])]
	for i, name := range v.Scanners {
		s := Scanner{name, zeros(Readings), decide.Coverage{Scanner: name}}
		for _, r := range v.repos {
			c := v.cell(r, i)
			if s.Repositories[c.Reading]++; c.Reading != Off {
				c.Within = nil
				s.Items.Add(c.Coverage)
			}
		}
		o.Scanners = append(o.Scanners, s)
	}
	var last night.Summary
	var ran bool
	err := v.read(ctx, func(tx *store.Tx) {
		last, ran = tx.LastNight()
		o.Days = v.days(tx)
	})
	if ran {
		o.Night = v.night(last)
	}
	o.Limits = v.limits(o.Scanners, last.Selected)
	return o, err
}

func zeros[K comparable](keys []K) map[K]int {
	counts := make(map[K]int, len(keys))
	for _, key := range keys {
		counts[key] = 0
	}
	return counts
}

func add(a, b decide.Counts) decide.Counts {
	return decide.Counts{
		Blocking: a.Blocking + b.Blocking, Gaps: a.Gaps + b.Gaps, Listed: a.Listed + b.Listed,
		Suppressed: a.Suppressed + b.Suppressed, Preexisting: a.Preexisting + b.Preexisting,
	}
}

func (v *View) limits(scanners []Scanner, selected []string) []string {
	facts := night.Summary{}
	if v.Whole {
		facts.Selected = selected
	}
	if len(v.Models) > 0 {
		facts.Reviews = &night.Reviews{}
	}
	for _, s := range scanners {
		facts.Coverage = append(facts.Coverage, s.Items)
	}
	limits, archived, excluding := orEmpty(facts.Notes()), 0, 0
	for _, r := range v.repos {
		if r.Archived {
			archived++
		}
		if len(r.OptOuts) > 0 && r.Reach != Skipped {
			excluding++
		}
	}
	if excluding > 0 {
		limits = append(limits, "paths are excluded from the scans of "+decide.Plural(excluding, "repository"))
	}
	if archived > 0 {
		limits = append(limits, "only secrets are looked for in "+decide.Plural(archived, "archived repository"))
	}
	return limits
}

// withheld stands for text that could name any repository.
const withheld = "the details can name any repository, so only the night's report and a token have them"

func (v *View) night(s night.Summary) *Night {
	if !v.Viewer.All {
		s = v.narrow(s)
	}
	n := &Night{
		StartedAt: s.StartedAt, Verdict: s.Verdict, Repositories: s.Expected, Buckets: s.Buckets, Alarms: orEmpty(s.Alarms),
		Overdue: v.Now.Sub(s.StartedAt) > nightOverdue,
	}
	for _, score := range s.Canary.Scores {
		if !score.Absent {
			n.Planted, n.Found = n.Planted+score.Planted, n.Found+score.Found
		}
	}
	return n
}

// narrow judges a night again without the hidden repositories. An alarm about the
// App as a whole stays, without its details; so does any, for one who reads all that is scanned.
func (v *View) narrow(s night.Summary) night.Summary {
	var repos []night.Repo
	for _, row := range s.Repositories {
		if v.Viewer.Reads(row.ID) {
			row.Cause = v.veil(row.Cause)
			repos = append(repos, night.Repo{Row: row})
		}
	}
	vague := func(details []string) []string { return slices.Repeat([]string{withheld}, min(len(details), 1)) }
	facts := night.Facts{
		StartedAt: s.StartedAt, Expected: len(repos) + s.Expected - len(s.Repositories), Canary: s.Canary, LostScanners: s.LostScanners,
		ListingErrors: vague(s.ListingErrors), Suspended: vague(s.Suspended),
	}
	if s.AdvisoryError != "" {
		facts.AdvisoryError = withheld
	}
	if s.Reviews != nil {
		facts.Reviews = &night.Reviews{Canary: s.Reviews.Canary}
	}
	own := night.Judge(facts, repos)
	for _, a := range s.Alarms {
		if v.Whole && !slices.ContainsFunc(own.Alarms, func(b night.Alarm) bool { return a.Cause == b.Cause }) {
			a.Details = vague(a.Details)
			own.Alarms = append(own.Alarms, a)
		}
	}
	if v.Whole {
		own.Verdict = decide.Worst([]decide.Verdict{own.Verdict, s.Verdict})
	}
	return own
}

func (v *View) days(tx *store.Tx) []Day {
	period := store.Period{From: v.Now.UTC().AddDate(0, 0, 1-shownDays), To: v.Now}
	days, byDate := make([]Day, shownDays), map[string]*Day{}
	for i := range days {
		days[i].Date = period.From.AddDate(0, 0, i).Format(time.DateOnly)
		byDate[days[i].Date] = &days[i]
	}
	for _, t := range tx.Tallies(period, v.Viewer.Reads) {
		*byDate[t.Day] = Day{Date: t.Day, Night: true, Repositories: t.Repos, Covered: t.Covered, Blocking: t.Blocking, Gaps: t.Gaps}
	}
	if v.Whole {
		for _, s := range tx.SpendByDay(period) {
			byDate[s.Day].Spent = s.Cost
		}
		return days
	}
	theirs := map[string]bool{}
	for _, r := range v.repos {
		theirs["repository "+strconv.FormatInt(r.ID, 10)] = true
	}
	for _, a := range v.audits(tx.AllAudits()) {
		theirs[a.Target()] = true
	}
	for _, s := range tx.SpendByTarget(period) {
		if theirs[s.Target] {
			byDate[s.Day].Spent += s.Cost
		}
	}
	return days
}
