// Package night holds what a reconciliation finds, and judges it: every
// repository in one bucket, the alarms that follow, and the report on disk.
// Package watch does the work.
package night

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"secrev/decide"
	"secrev/scan/canary"
)

// A Bucket says what became of one repository in one night.
type Bucket string

// Every repository lands in exactly one of these.
const (
	Current   Bucket = "current"           // every scanner has read what its refs point to
	Healed    Bucket = "healed"            // likewise, after a push that no webhook had told of
	Stale     Bucket = "stale"             // not known to be current when the night ended
	Failed    Bucket = "failed"            // its refs or objects cannot be had
	Empty     Bucket = "empty"             // it has no ref
	Archived  Bucket = "archived"          // read for secrets alone
	Skipped   Bucket = "skipped_centrally" // named in the skip file
	Marked    Bucket = "skipped_by_marker" // its default branch has the skip marker
	Suspended Bucket = "suspended"         // its installation is
)

// Buckets lists the buckets in the order that reports use.
var Buckets = []Bucket{Current, Healed, Stale, Failed, Empty, Archived, Skipped, Marked, Suspended}

// A Row is one repository's line in the summary.
type Row struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Bucket Bucket `json:"bucket"`
	// Cause says why it is stale or failed.
	Cause   string         `json:"cause,omitempty"`
	Verdict decide.Verdict `json:"verdict"`
	// Counts has as preexisting what a fork has inherited, which Inherited repeats by its name.
	Counts    decide.Counts `json:"counts"`
	Inherited int           `json:"inherited"`
}

// A Repo is all that a night says of one repository.
type Repo struct {
	Row
	// Commit is the tip of the default branch, as scanned.
	Commit string `json:"commit"`
	Refs   int    `json:"refs"`
	// Coverage is that of each scanner's last scan, and Findings all that is serious and open.
	Coverage []decide.Coverage `json:"coverage"`
	Findings []decide.Finding  `json:"findings"`
}

// Unlisted is the cause of a repository that is stale only because GitHub's list could not be had.
const Unlisted = "GitHub's list could not be read"

// A Departure is a repository that we knew and GitHub no longer lists.
type Departure struct {
	ID        int64  `json:"id"`
	Name      string `json:"name"`
	Announced bool   `json:"announced"`
}

// Facts are what a night found out, apart from the repositories.
type Facts struct {
	StartedAt time.Time `json:"started_at"`
	// Expected counts the repositories that GitHub and the settings name, and
	// those that we know of installations that could not be listed.
	Expected int `json:"expected"`
	// ListingErrors has one entry for each list that was refused or cut short.
	ListingErrors []string `json:"listing_errors"`
	// Selected and Suspended name the accounts whose installation covers only
	// chosen repositories, or is suspended.
	Selected  []string    `json:"selected"`
	Suspended []string    `json:"suspended"`
	Gone      []Departure `json:"gone"`
	// LostScanners maps each one that used to run here to its install command.
	LostScanners map[string]string `json:"lost_scanners"`
	// AdvisoryError is why the inventories could not be matched.
	AdvisoryError string        `json:"advisory_error,omitempty"`
	Canary        canary.Report `json:"canary"`
	// Reviews is nil if tier 2 is off.
	Reviews *Reviews `json:"tier2"`
}

// A Summary is a judged night.
type Summary struct {
	Verdict decide.Verdict `json:"verdict"`
	Facts
	Buckets      map[Bucket]int    `json:"buckets"`
	Coverage     []decide.Coverage `json:"coverage"`
	Alarms       []Alarm           `json:"alarms"`
	Repositories []Row             `json:"repositories"`
}

// Judge sums a night up. It is never better than INCOMPLETE if it alarms.
func Judge(facts Facts, repos []Repo) Summary {
	s := Summary{Facts: facts, Buckets: map[Bucket]int{}, Repositories: []Row{}}
	for _, b := range Buckets {
		s.Buckets[b] = 0
	}
	var verdicts []decide.Verdict
	for _, repo := range repos {
		s.Buckets[repo.Bucket]++
		s.Repositories, s.Coverage = append(s.Repositories, repo.Row), decide.Sum(s.Coverage, repo.Coverage)
		verdicts = append(verdicts, repo.Verdict)
	}
	if s.Alarms = s.alarms(); len(s.Alarms) > 0 {
		verdicts = append(verdicts, decide.Incomplete)
	}
	s.Verdict = decide.Worst(verdicts)
	return s
}

// Line is the night's verdict with its numbers, zeros included.
func (s Summary) Line() string {
	var line strings.Builder
	fmt.Fprintf(&line, "%s repositories=%d", s.Verdict, s.Expected)
	for _, b := range Buckets {
		fmt.Fprintf(&line, " %s=%d", b, s.Buckets[b])
	}
	var c decide.Counts
	for _, row := range s.Repositories {
		c.Blocking, c.Gaps, c.Suppressed = c.Blocking+row.Counts.Blocking, c.Gaps+row.Counts.Gaps, c.Suppressed+row.Counts.Suppressed
		c.Preexisting += row.Inherited
	}
	fmt.Fprintf(&line, " | gone=%d | blocking=%d gaps=%d suppressed=%d inherited=%d | %s | %s", len(s.Gone), c.Blocking, c.Gaps, c.Suppressed, c.Preexisting, CanaryLine(s.Canary), s.Reviews.line())
	return line.String()
}

// Notes say what limits the night's reach, and is no cause for alarm.
func (s Summary) Notes() []string {
	var notes []string
	for _, account := range s.Selected {
		notes = append(notes, "the installation on "+account+" covers only selected repositories; its others are in none of these numbers")
	}
	for _, d := range s.Gone {
		if d.Announced {
			notes = append(notes, d.Name+" was taken out, and is no longer scanned")
		}
	}
	for _, c := range s.Coverage {
		if n := c.Count(decide.Unavailable); n > 0 && s.LostScanners[c.Scanner] == "" {
			notes = append(notes, fmt.Sprintf("%s is not installed, and would have read %s; install it with: %s", c.Scanner, decide.Plural(n, "file"), c.Install))
		}
	}
	if s.Reviews == nil {
		notes = append(notes, Off)
	}
	return notes
}

// CanaryLine gives the canary's numbers.
func CanaryLine(r canary.Report) string {
	planted, found := 0, 0
	for _, s := range r.Scores {
		if !s.Absent {
			planted, found = planted+s.Planted, found+s.Found
		}
	}
	return fmt.Sprintf("canary planted=%d found=%d faults=%d", planted, found, len(r.Faults))
}

// Lines gives a repository's bucket and verdict, and its worst few findings, for a terminal.
func (r Repo) Lines() []string {
	const few = 3
	lines := []string{fmt.Sprintf("%-10s %-17s %s  blocking=%d gaps=%d suppressed=%d inherited=%d",
		r.Verdict, r.Bucket, r.Name, r.Counts.Blocking, r.Counts.Gaps, r.Counts.Suppressed, r.Inherited)}
	if r.Cause != "" {
		lines = append(lines, "    "+r.Cause)
	}
	open := slices.DeleteFunc(slices.Clone(r.Findings), func(f decide.Finding) bool { return !f.Blocking && !f.OpenGap() })
	slices.SortFunc(open, decide.Compare)
	for _, f := range open[:min(len(open), few)] {
		lines = append(lines, fmt.Sprintf("    %s  %s  %s", f.ID, f.Title, f.Where()))
	}
	if len(open) > few {
		lines = append(lines, fmt.Sprintf("    and %d more", len(open)-few))
	}
	return lines
}
