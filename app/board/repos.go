package board

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/deep"
)

// Reach says whether silence about a repository means anything. What was found in it has no part in that.
type Reach string

// Every repository has exactly one of these.
const (
	Behind  Reach = "behind"  // something in it is still to be read, or its scans fail
	Gaps    Reach = "gaps"    // it is current, but some of it could not be read
	Skipped Reach = "skipped" // by the central file, or by its own marker
	Covered Reach = "covered"
)

// Reaches lists them, the worst first.
var Reaches = []Reach{Behind, Gaps, Skipped, Covered}

// A Repo is where one repository stands.
type Repo struct {
	ID         int64            `json:"id"`
	Name       string           `json:"name"`
	URL        string           `json:"url"`
	Visibility store.Visibility `json:"visibility"`
	Archived   bool             `json:"archived"`
	Verdict    decide.Verdict   `json:"verdict"`
	Reach      Reach            `json:"reach"`
	// CheckedAt is when it was last known to be current.
	CheckedAt time.Time `json:"checked_at,omitzero"`
	Waiting   []string  `json:"waiting"`
	// Counts are those of secrevd status. Minor counts the findings that they leave out, which cannot block.
	Counts decide.Counts `json:"counts"`
	Minor  int           `json:"minor"`
	// OptOuts says what the repository has left out of its scans.
	OptOuts  []string          `json:"opt_outs"`
	Coverage []decide.Coverage `json:"coverage"`

	standing *watch.Standing
	// gapped has the scanners that have an open gap.
	gapped []string
}

func newRepo(s *watch.Standing) *Repo {
	r := &Repo{
		ID: s.Repo.ID, Name: s.Repo.Name, URL: s.Repo.WebURL, Visibility: s.Repo.Visibility, Archived: s.Repo.Archived,
		Verdict: s.Verdict(), Reach: Covered, CheckedAt: s.Repo.CheckedAt, Waiting: orEmpty(s.Waiting), Counts: s.Counts(), Minor: len(s.Minor),
		OptOuts: []string{}, Coverage: orEmpty(s.Coverage), standing: s,
	}
	marked := false
	for i := range s.Open {
		if f := &s.Open[i]; f.Kind == decide.OptOut {
			r.OptOuts, marked = append(r.OptOuts, f.Title), marked || f.First().Path == decide.SkipMarker
		} else if f.Kind == decide.Gap && f.OpenGap() {
			r.gapped = append(r.gapped, f.Scanners...)
		}
	}
	switch {
	case s.Repo.State == store.Skipped:
		r.Reach = Skipped
	case len(s.Waiting) > 0:
		r.Reach = Behind
	case marked:
		r.Reach = Skipped
	case r.Counts.Gaps > 0 || decide.Examined(s.Coverage, true) == decide.Incomplete:
		r.Reach = Gaps
	}
	return r
}

// orEmpty keeps null out of JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Why says what keeps a repository from being covered, or is empty.
func (r *Repo) Why() string {
	switch {
	case len(r.Waiting) > 0:
		return strings.Join(r.Waiting, "; ")
	case r.Reach == Skipped:
		return "its default branch has " + decide.SkipMarker
	case r.Reach == Covered:
		return ""
	}
	for _, f := range r.standing.Open {
		if !f.OpenGap() {
			continue
		}
		why := f.Title
		if at := f.First().String(); at != "" {
			why += " (" + at + ")"
		}
		if r.Counts.Gaps > 1 {
			why += ", and " + decide.Plural(r.Counts.Gaps-1, "more gap")
		}
		return why
	}
	return "its last scan examined nothing"
}

// Reading says how one scanner stands in one repository.
type Reading string

// A repository has exactly one of these for each scanner.
const (
	Read     Reading = "read"    // every item was checked, excluded or opaque
	Partly   Reading = "partly"  // the others are partial or deferred, or are gaps that someone accepted
	Gapped   Reading = "gaps"    // it has an open gap
	Lagging  Reading = "behind"  // the repository is, or no model has reviewed it yet
	Absent   Reading = "absent"  // it has files to read, and is not installed
	Needless Reading = "nothing" // it has no file to read
	Off      Reading = "off"     // the workers do not run it, or the repository is skipped, or archived and so read for secrets alone
)

// Readings lists them in the order of a table's columns.
var Readings = []Reading{Read, Partly, Gapped, Lagging, Absent, Needless, Off}

// A Cell is one scanner's last scan of one repository.
type Cell struct {
	decide.Coverage
	Reading Reading
}

// Examined counts the items that the scanner looked into.
func (c Cell) Examined() int { return c.Count(decide.Checked) + c.Count(decide.Partial) }

// Cells returns one for each of the Scanners.
func (v *View) Cells(r *Repo) []Cell {
	cells := make([]Cell, len(v.Scanners))
	for i := range cells {
		cells[i] = v.cell(r, i)
	}
	return cells
}

func (v *View) cell(r *Repo, scanner int) Cell {
	name := v.Scanners[scanner]
	c, scanned := Cell{Scanner: name}, false
	for i := range r.Coverage {
		if r.Coverage[i].Scanner == name {
			c.Coverage, scanned = r.Coverage[i], true
		}
	}
	switch {
	case r.Reach == Skipped, slices.Contains(v.status.Unused, name), r.Archived && (name == deep.Scanner || !scan.ReadsHistory(v.board.Scanners[scanner])):
		c.Reading = Off
	case slices.Contains(r.gapped, name):
		c.Reading = Gapped
	case c.Count(decide.Unavailable) > 0:
		c.Reading = Absent
	case r.Reach == Behind, !scanned && name == deep.Scanner:
		c.Reading = Lagging
	case c.Expected == 0:
		c.Reading = Needless
	case c.Count(decide.Checked)+c.Count(decide.Excluded)+c.Count(decide.Opaque) < c.Expected:
		c.Reading = Partly
	default:
		c.Reading = Read
	}
	return c
}

// A RepoFilter chooses repositories. An empty field chooses all.
type RepoFilter struct {
	// Text is part of a name.
	Text    string
	Reach   Reach
	Verdict decide.Verdict
	// Scanner and Reading go together.
	Scanner string
	Reading Reading
}

// Repos returns a page of the repositories: what is not covered first, then what blocks, then by name.
func (v *View) Repos(f RepoFilter, p Paging) Page[*Repo] {
	text, scanner := strings.ToLower(f.Text), slices.Index(v.Scanners, f.Scanner)
	var chosen []*Repo
	for _, r := range v.repos {
		if is(f.Reach, r.Reach) && is(f.Verdict, r.Verdict) && strings.Contains(strings.ToLower(r.Name), text) &&
			(f.Reading == "" || scanner >= 0 && v.cell(r, scanner).Reading == f.Reading) {
			chosen = append(chosen, r)
		}
	}
	slices.SortStableFunc(chosen, func(a, b *Repo) int {
		return cmp.Or(slices.Index(Reaches, a.Reach)-slices.Index(Reaches, b.Reach), decide.TrueFirst(a.Verdict == decide.Block, b.Verdict == decide.Block))
	})
	return cut(chosen, p, itself)
}

// is reports whether a filter's field lets a value through.
func is[T comparable](wanted, value T) bool {
	var unset T
	return wanted == unset || wanted == value
}

// Repo returns one repository that is, or should be, scanned.
func (v *View) Repo(id int64) (*Repo, error) {
	if i := slices.IndexFunc(v.repos, func(r *Repo) bool { return r.ID == id }); i >= 0 {
		return v.repos[i], nil
	}
	return nil, ErrNotFound
}
