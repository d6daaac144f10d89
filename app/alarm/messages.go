package alarm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"secrev/app/slack"
	"secrev/app/store"
	"secrev/decide"
)

// worstFirst puts first what blocks, and of that what is public.
func worstFirst(a, b Entry) int {
	exposed := func(e Entry) bool { return e.Blocking && e.Repo.Visibility == store.Public }
	return cmp.Or(decide.TrueFirst(exposed(a), exposed(b)), decide.Compare(a.Finding, b.Finding))
}

// compose spells out the worst entries.
func compose(title string, entries []Entry, footer string) slack.Message {
	entries = slices.SortedStableFunc(slices.Values(entries), worstFirst)
	m := slack.Message{Title: decide.Printable(title), Footer: footer}
	for _, e := range entries[:min(len(entries), shown)] {
		m.Sections = append(m.Sections, e.section())
	}
	// The count is in the footer, which Slack's limits never cut.
	if len(entries) > shown {
		m.Footer = lines(fmt.Sprintf("And %s more: %s. All of them: secrevd status --findings",
			summary(entries[shown:]), byRepo(entries[shown:]))) + "\n" + footer
	}
	return m
}

// byRepo counts entries for each repository, the fullest first.
func byRepo(entries []Entry) string {
	counts := map[string]int{}
	for _, e := range entries {
		counts[e.Repo.Name]++
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%d in %s", counts[name], name)
	}
	return some(names, shown, "other repository")
}

// some lists the first few items, and counts the rest.
func some(items []string, few int, noun string) string {
	if more := len(items) - few; more > 0 {
		return strings.Join(items[:few], ", ") + " and " + decide.Plural(more, noun)
	}
	return strings.Join(items, ", ")
}

// Push tells of what one push introduced, and of what lapsed with it. line is
// its verdict with the denominator.
func Push(repo store.Repo, entries, lapsed []Entry, line string) slack.Message {
	entries = slices.Concat(lapsed, entries)
	for i := range lapsed {
		entries[i].Cause = "It was there before this push, and is no longer suppressed or excluded."
	}
	return compose(fmt.Sprintf("A push to %s brought %s", label(repo), summary(entries)), entries, line)
}

// Lapsed tells of findings that nobody has heard of, and that nothing suppresses any longer.
func Lapsed(repo store.Repo, entries []Entry, denominator string) slack.Message {
	return compose(fmt.Sprintf("No longer suppressed or excluded in %s: %s", label(repo), summary(entries)), entries, "Last scan: "+denominator)
}

// MadePublic tells again of the open secrets of a repository that anyone can now
// read, or could for a time.
func MadePublic(repo store.Repo, entries []Entry, denominator string) slack.Message {
	made := "public"
	if repo.Visibility != store.Public {
		made = "public for a time"
	}
	return compose(fmt.Sprintf("%s was made %s with %s open", repo.Name, made, summary(entries)), entries, "Last scan: "+denominator)
}

// Digest tells of what was already there. scanned repositories were read, for
// the given reasons, with this coverage; behind are still to be read.
func Digest(entries []Entry, reasons []string, scanned, behind int, coverage []decide.Coverage) slack.Message {
	findings := make([]decide.Finding, len(entries))
	affected := map[int64]bool{}
	for i, e := range entries {
		findings[i], affected[e.Repo.ID] = e.Finding, true
	}
	best := decide.Examined(coverage, true)
	if behind > 0 {
		best = decide.Incomplete
	}
	footer := fmt.Sprintf("%s repositories=%d waiting=%d | %s", decide.Standing(best, findings), scanned, behind, decide.Denominator(coverage))
	return compose(fmt.Sprintf("Digest (%s): %s already in %d of %s",
		strings.Join(reasons, ", "), summary(entries), len(affected), decide.Plural(scanned, "repository")), byAdvisory(entries), footer)
}

// A Failure is work that keeps failing.
type Failure struct {
	Subject, Error string
	Since          time.Time
}

// Outage tells that pushes are going unread. failures has the oldest first;
// failing of the total repositories are among them.
func Outage(failures []Failure, failing, total int) slack.Message {
	m := slack.Message{
		Title:  "secrev cannot scan, so its silence means nothing for now",
		Footer: fmt.Sprintf("%s repositories=%d failing=%d", decide.Incomplete, total, failing),
	}
	subjects := make([]string, len(failures))
	for i, f := range failures {
		subjects[i] = f.Subject
	}
	m.Sections = []slack.Section{{Text: lines(
		"Failing: "+some(slices.Compact(subjects), shown, "other"),
		"Since: "+stamp(failures[0].Since),
		prefixed("First error: ", failures[0].Error),
		"Next: mend the cause; secrevd status shows each error. The work is tried again every minute and catches up by itself.",
	)}}
	return m
}
