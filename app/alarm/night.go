package alarm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"secrev/app/night"
	"secrev/app/slack"
	"secrev/decide"
)

// A Reminder is what has been told before and is still open, and what was
// suppressed since the last reminder.
type Reminder struct{ Blocking, Gaps, Undecided, Suppressed []Entry }

// Night returns a night's one message: its alarms, what it found, and the
// week's reminder. A night that has none of these has no message.
func Night(s night.Summary, found []Entry, r Reminder) (m slack.Message, needed bool) {
	m = compose("", byAdvisory(found), s.Line())
	var titles []string
	var sections []slack.Section
	for _, a := range s.Alarms {
		titles = append(titles, a.Kind+": "+a.Title)
		details := make([]string, min(len(a.Details), few))
		for i := range details {
			details[i] = clip(a.Details[i])
		}
		if more := len(a.Details) - few; more > 0 {
			details = append(details, fmt.Sprintf("And %d more, in the night's report.", more))
		}
		sections = append(sections, slack.Section{Text: lines(slices.Concat(titles[len(titles)-1:], details, []string{"Next: " + a.Next})...)})
	}
	if len(found) > 0 {
		titles = append(titles, "The night's scan found "+summary(found))
	}
	// The reminder is short, and goes before the findings, which Slack's limits may cut.
	if text := r.text(); text != "" {
		titles, sections = append(titles, "Weekly reminder"), append(sections, slack.Section{Text: text})
	}
	m.Title, m.Sections = strings.Join(titles, "; "), append(sections, m.Sections...)
	m.Footer += "\n" + lines(append(s.Notes()[:min(len(s.Notes()), few)], decide.Denominator(s.Coverage))...)
	return m, len(titles) > 0
}

// few is how many of a list a night's message names.
const few = 5

func (r Reminder) text() string {
	const worst = 3
	var text []string
	for _, part := range []struct {
		noun    string
		entries []Entry
	}{{"open blocking finding", r.Blocking}, {"open gap", r.Gaps}, {"undecided serious finding", r.Undecided}, {"new suppression", r.Suppressed}} {
		if len(part.entries) == 0 {
			continue
		}
		text = append(text, decide.Plural(len(part.entries), part.noun)+": "+clip(byRepo(part.entries)))
		for _, e := range slices.SortedStableFunc(slices.Values(part.entries), worstFirst)[:min(len(part.entries), worst)] {
			why := "since " + e.Since.UTC().Format("2006-01-02")
			if e.Suppression != nil {
				why = e.Suppression.Justification
			}
			text = append(text, fmt.Sprintf("- %s %.60s, %.60s %.50s: %.60s", e.ID, cmp.Or(e.Title, e.Rule), e.Repo.Name, e.First(), why))
		}
	}
	if len(text) == 0 {
		return ""
	}
	return lines(slices.Concat([]string{"Weekly reminder"}, text, []string{"All of them: secrevd status --findings"})...)
}

// Held tells of what a night has found so far, when it runs too long to wait for.
func Held(entries []Entry) slack.Message {
	return compose("The night's scan, which goes on, has found "+summary(entries), byAdvisory(entries), "Each repository's numbers: secrevd status")
}
