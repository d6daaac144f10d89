package night

import (
	"fmt"
	"maps"
	"slices"

	"secrev/decide"
)

// The kinds of alarm: something was not covered, or the scanners missed what was planted.
const (
	Coverage    = "COVERAGE ALARM"
	Complacency = "COMPLACENCY ALARM"
)

// An Alarm is one reason why the night's silence would have meant nothing.
type Alarm struct {
	Kind string `json:"kind"`
	// Cause is a fixed word for programs, and Title says it for a person.
	Cause   string   `json:"cause"`
	Title   string   `json:"title"`
	Details []string `json:"details"`
	Next    string   `json:"next"`
}

// Line gives an alarm for a terminal.
func (a Alarm) Line() string {
	line := a.Kind + ": " + a.Title + ": " + a.Details[0]
	if more := len(a.Details) - 1; more > 0 {
		line += fmt.Sprintf(" (and %d more, in the report)", more)
	}
	return line
}

// alarms gives one for each cause, and none for what another cause explains.
func (s Summary) alarms() []Alarm {
	alarms := []Alarm{}
	add := func(kind, cause, title, next string, details []string) {
		if len(details) > 0 {
			alarms = append(alarms, Alarm{kind, cause, title, details, next})
		}
	}
	add(Complacency, "canary", "the scanners missed what was planted for them",
		"Run secrevd canary, and mend the scanner that it names. Until then a PASS from that scanner means nothing.", s.Canary.Faults)
	add(Coverage, "listing", "the list of repositories was refused or cut short",
		"Repositories may be missing from tonight's numbers. If GitHub was at fault, run secrevd sweep.", s.ListingErrors)
	if s.Expected == 0 && len(s.ListingErrors)+len(s.Suspended) == 0 {
		add(Coverage, "zero", "there are zero repositories", "Install the App on the organisation, or check SECREV_ORG and the token's access.",
			[]string{"Nothing is being scanned."})
	}
	if n := len(s.Repositories); n != s.Expected {
		add(Coverage, "sum", "the buckets do not add up", "This is a fault in secrev. Run secrevd sweep, and report it if it stays.",
			[]string{fmt.Sprintf("%d repositories were listed, and %d are accounted for.", s.Expected, n)})
	}
	add(Coverage, "suspended", "an installation is suspended", "Whoever suspended it can undo that, in the App's or the organisation's settings.", s.Suspended)
	var left, lost []string
	for _, d := range s.Gone {
		if !d.Announced {
			left = append(left, d.Name)
		}
	}
	add(Coverage, "left", decide.Plural(len(left), "repository")+" left unannounced",
		"Make sure that each was deleted, transferred or hidden on purpose. This is said once.", left)
	for _, name := range slices.Sorted(maps.Keys(s.LostScanners)) {
		lost = append(lost, name+": "+s.LostScanners[name])
	}
	add(Coverage, "scanner", "a scanner that used to run here is gone", "Install it again, or leave it out of SECREV_SCANNERS.", lost)
	failed, stale := s.causes(Failed), s.causes(Stale)
	add(Coverage, "failed", decide.Plural(len(failed), "repository")+" could not be scanned", "Mend the cause; the work catches up by itself.", failed)
	add(Coverage, "stale", decide.Plural(len(stale), "repository")+" still stale when the night ended",
		"See secrevd status. If the work only needs longer, raise SECREV_NIGHT_LIMIT.", stale)
	if s.AdvisoryError != "" {
		add(Coverage, "advisories", "dependencies were not checked against new advisories", "Check SECREV_OSV_URL or SECREV_OSV_DIR.", []string{s.AdvisoryError})
	}
	return append(alarms, s.Reviews.alarms()...)
}

func (s Summary) causes(b Bucket) []string {
	var causes []string
	for _, row := range s.Repositories {
		if row.Bucket == b && row.Cause != Unlisted {
			causes = append(causes, row.Name+": "+row.Cause)
		}
	}
	return causes
}
