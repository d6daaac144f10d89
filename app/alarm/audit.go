package alarm

import (
	"fmt"

	"secrev/app/slack"
	"secrev/app/store"
	"secrev/decide"
	"secrev/scan/audit"
)

// Audit returns the one message of an audit that has ended: its request for a
// decision, or why it stopped. publicURL may be empty.
func Audit(a store.Audit, r audit.Record, publicURL string) slack.Message {
	about := slack.Section{Text: lines("To: "+a.Approver, "Scope: "+clip(a.Scope), fmt.Sprintf("Started by %s, on commit %s", a.By, decide.Short(a.Commit)))}
	if publicURL != "" {
		about.Link, about.LinkText = fmt.Sprintf("%s/audits/%d", publicURL, a.ID), "The audit"
	}
	spent := fmt.Sprintf("spent %s of %s", a.Spent, a.Cap)
	if a.State != store.AuditDone {
		next := lines(clip(a.Error), "Next: its finished steps are kept; to go on, secrevd audit --resume --in-app "+a.Name)
		return slack.Message{Title: fmt.Sprintf("Audit %d of %s has stopped", a.ID, a.Name), Sections: []slack.Section{about, {Text: next}}, Footer: lines(spent)}
	}
	m := slack.Message{
		Title:    fmt.Sprintf("Audit %d of %s needs a decision on %s", a.ID, a.Name, decide.Plural(a.Questions, "finding")),
		Sections: []slack.Section{about}, Footer: lines(r.Verdict+" "+r.Line()+"; "+spent, prefixed("No command was run: ", clip(r.NoSandbox))),
	}
	questions := r.Request.Questions
	for _, q := range questions[:min(len(questions), few)] {
		o, _ := r.Finding(q.Finding)
		lead := o.Lead()
		m.Sections = append(m.Sections, slack.Section{Text: lines(
			fmt.Sprintf("%s, %s, %s evidence: %s", lead.Severity, o.Status, o.Evidence, clip(lead.Title)), "At: "+clip(lead.Place().String()),
			prefixed("A person must decide, as the path is sensitive: ", o.Sensitive), "Recommended: "+q.Recommendation, "Id: "+o.ID,
		)})
	}
	var more string
	if len(questions) > few {
		more = fmt.Sprintf("And %d more.", len(questions)-few)
	}
	next := lines(more, fmt.Sprintf("Next: read both cases with secrevd audits %d, then secrevd decide %[1]d ID confirm|reject --why TEXT", a.ID))
	m.Sections = append(m.Sections, slack.Section{Text: next})
	return m
}
