// Package alarm words what the App tells a person, and gets it delivered.
// Everything that it is given has been redacted.
package alarm

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"secrev/app/slack"
	"secrev/app/store"
	"secrev/decide"
)

// shown is how many entries a message spells out; the rest are counted.
const shown = 10

// An Entry is a finding with what a reader needs to judge it.
type Entry struct {
	decide.Finding
	Repo store.Repo
	// Since is when the App first knew of it.
	Since time.Time
	// Ref and Pusher are empty if they are not known. Gone says that no ref
	// reaches the commit any longer.
	Ref, Pusher string
	Gone        bool
	// Proposed is the justification of a suppression that came in the same push.
	Proposed string

	// Cause says how it came to light, in a message that has several causes.
	Cause string

	// others are more repositories that have it.
	others []string
}

// label names a repository, and says who can read it.
func label(r store.Repo) string {
	if r.Visibility == "" {
		return r.Name
	}
	return fmt.Sprintf("%s (%s)", r.Name, r.Visibility)
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// lines joins the lines that have text. Outside text cannot add one of its own.
func lines(list ...string) string {
	var kept []string
	for _, line := range list {
		if line != "" {
			kept = append(kept, decide.Printable(line))
		}
	}
	return strings.Join(kept, "\n")
}

// clip bounds outside text, so that it cannot push the id or the next step out
// of a section.
func clip(text string) string {
	const most = 300
	if runes := []rune(decide.Printable(text)); len(runes) > most {
		return string(runes[:most/2]) + " … " + string(runes[len(runes)-most/2:])
	}
	return text
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + clip(text)
}

// NextStep returns what to do about a finding, which may be empty, and the commands that record it as done.
func NextStep(f decide.Finding) (advice, commands string) {
	if f.Kind != decide.OptOut {
		commands = fmt.Sprintf(`To accept it: secrevd suppress %s --why "…"`, f.ID)
	}
	if f.Kind == decide.Secret {
		commands = fmt.Sprintf(`Once it is rotated: secrevd resolve %s --why "…". `, f.ID) + commands
	}
	return f.Advice, commands
}

// Page returns the path of a finding's page in the dashboard.
func Page(repo int64, id string) string {
	return fmt.Sprintf("/findings/%d/%s", repo, url.PathEscape(id))
}

// SourceLink returns the address of a finding on GitHub, or "" for a target.
func SourceLink(repo store.Repo, f decide.Finding) string {
	return Entry{Finding: f, Repo: repo}.link()
}

func (e Entry) section() slack.Section {
	what := fmt.Sprintf("%s (%s, %s)", clip(e.Title), e.Rule, e.Severity)
	switch e.Kind {
	case decide.OptOut:
		what = fmt.Sprintf("%s (%s)", clip(e.Title), e.Rule)
	case decide.Gap:
		what = fmt.Sprintf("%s (%s, %s)", clip(e.Title), strings.Join(e.Scanners, "+"), e.Rule)
	default:
	}
	if e.Evidence == decide.Model {
		what = fmt.Sprintf("A model's finding, %s: %s", e.Status, what)
	}
	since := "Known since: " + stamp(e.Since) + prefixed(", on ", shortRef(e.Ref)) + prefixed(", pushed by ", e.Pusher)
	var gone, proposed string
	if e.Gone && e.Kind == decide.Secret {
		gone = "The commit was forced away or its ref deleted, but it could still be fetched: treat it as exposed."
	}
	if e.Proposed != "" {
		proposed = "The same push suppresses it, which does not count for that push. Its justification: " + clip(e.Proposed)
	}
	next, commands := NextStep(e.Finding)
	s := slack.Section{Page: Page(e.Repo.ID, e.ID), Text: lines(
		what,
		"Where: "+label(e.Repo)+" "+clip(e.First().InCommit()),
		prefixed("Line: ", e.First().Excerpt),
		prefixed("Also: ", e.otherPlaces()),
		prefixed("Also in: ", some(e.others, 5, "other repository")),
		prefixed("Note: ", e.Note),
		since, gone, e.Cause, proposed,
		"Id: "+e.ID,
		prefixed("Next: ", next),
		commands,
	)}
	if s.Link = e.link(); s.Link != "" {
		s.LinkText = "Open on GitHub"
	}
	return s
}

func (e Entry) otherPlaces() string {
	var places []string
	for _, at := range e.Places[min(len(e.Places), 1):] {
		places = append(places, at.String())
	}
	return some(places, 3, "other place")
}

func shortRef(ref string) string {
	if tag, ok := strings.CutPrefix(ref, "refs/tags/"); ok {
		return "tag " + tag
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

// link points at the line where it can, and else at the commit or repository.
func (e Entry) link() string {
	at := e.First()
	switch {
	case e.Repo.WebURL == "":
		return ""
	case at.Within == "tag message" && at.Path == "":
		return e.Repo.WebURL + "/tags"
	case at.Commit == "":
		return e.Repo.WebURL
	case at.Path == "" || strings.Contains(at.Path, "[REDACTED]"):
		return e.Repo.WebURL + "/commit/" + at.Commit
	}
	link := e.Repo.WebURL + "/blob/" + at.Commit + "/" + (&url.URL{Path: at.Path}).EscapedPath()
	if at.Line > 0 && at.Within == "" {
		link += fmt.Sprintf("#L%d", at.Line)
	}
	return link
}

// summary counts entries by kind: "2 secrets and 1 gap".
func summary(entries []Entry) string {
	counts := map[decide.Kind]int{}
	for _, e := range entries {
		counts[e.Kind]++
	}
	var parts []string
	for _, kind := range []struct {
		kind decide.Kind
		noun string
	}{
		{decide.Secret, "secret"}, {decide.Code, "code flaw"}, {decide.Dependency, "unsafe dependency"}, {decide.Infrastructure, "infrastructure flaw"},
		{decide.Gap, "coverage gap"}, {decide.OptOut, "opt-out"},
	} {
		if n := counts[kind.kind]; n > 0 {
			parts = append(parts, decide.Plural(n, kind.noun))
		}
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return strings.Join(parts, "")
}
