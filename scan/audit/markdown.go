package audit

import (
	"fmt"
	"slices"
	"strings"

	"secrev/decide"
)

func newPage(title, artifact ours) *page {
	p := &page{}
	p.para("# %s", title)
	p.para("ARTIFACT: %s", artifact)
	return p
}

// split returns those of a list that have a property, and the rest.
func split[T any](list []T, has func(T) bool) (with, without []T) {
	return slices.DeleteFunc(slices.Clone(list), func(each T) bool { return !has(each) }), slices.DeleteFunc(slices.Clone(list), has)
}

func (a adr) Markdown() string {
	p := newPage("Threat model", "ADR")
	section(p, "Paths in scope", a.Paths, func(path string) { p.item("- %s", "/"+path) })
	section(p, "Trust boundaries", a.Boundaries, func(pt Point) { p.point("", pt) })
	section(p, "Entry points", a.EntryPoints, func(pt Point) { p.point("", pt) })
	checked, unchecked := split(a.Invariants, func(i invariant) bool { return i.Command != "" })
	section(p, "Invariants, and the command that checks each", checked, func(i invariant) { p.point("", i.Point); p.block(i.Command) })
	section(p, "Invariants that have no check", unchecked, func(i invariant) { p.point("", i.Point) })
	p.unread(a.Unread)
	return p.end(a.work)
}

func (l lane) Markdown() string {
	var p *page
	write := func(r Report) {
		p.para("### %s: reachability %d, impact %d", ours(r.ID), r.Reachability, r.Impact)
		p.report(r)
	}
	if l.Step == Reviewer {
		p = newPage("Review", "SECREC")
		doubtful, rest := split(l.Reports, Report.doubtful)
		section(p, "Findings", rest, write)
		section(p, "Appendix: low confidence", doubtful, write)
		return p.end(l.work)
	}
	p = newPage("Adversarial test", "FINDINGS")
	blockers, rest := split(l.Reports, func(r Report) bool { return r.Reproduction.holds() })
	section(p, "Blockers: reproduced by the engine", blockers, write)
	section(p, "Annotations: not reproduced", rest, write)
	section(p, "The invariants' checks", l.Checks, func(c check) {
		if c.Run == nil {
			p.para("Not run: %s", c.Invariant)
			return
		}
		p.para("Run: %s", c.Invariant)
		p.run(tail(*c.Run))
	})
	return p.end(l.work)
}

func (p *page) entry(e Entry) {
	lanes := make([]string, len(e.Lanes))
	for i, lane := range e.Lanes {
		lanes[i] = string(lane)
	}
	p.para("Evidence: %s. Reachability %d × impact %d = %d. Found by: %s.", e.Evidence, e.Reachability, e.Impact, e.Score(), ours(strings.Join(lanes, ", ")))
	for _, r := range e.Reports {
		p.report(r)
	}
}

// tiers writes entries under the three headings of the register's order.
func tiers[T any](p *page, list []T, entry func(T) Entry, write func(T)) {
	oracles, rest := split(list, func(each T) bool { return entry(each).Evidence == decide.Oracle })
	doubtful, judged := split(rest, func(each T) bool { return entry(each).Appendix })
	section(p, "Backed by an oracle", oracles, write)
	section(p, "Model judgment", judged, write)
	section(p, "Appendix: low confidence", doubtful, write)
}

func (r register) Markdown() string {
	p := newPage("Triage", "REGISTER")
	p.para("entries=%d rated_by_triage=%d", len(r.Entries), r.Rated)
	section(p, "To court", r.Court, func(id string) { p.item("- %s", ours(id)) })
	tiers(p, r.Entries, func(e Entry) Entry { return e }, func(e Entry) {
		p.para("### %s", ours(e.ID))
		p.entry(e)
	})
	return p.end(r.work)
}

func (s side[C]) Markdown() string {
	p := newPage("The "+ours(s.Step)+"'s cases", "COURTROOM")
	section(p, "Cases", s.Cases, func(c C) { c.write(p) })
	return p.end(s.work)
}

func (c Prosecution) write(p *page) {
	if len(c.Unproven) == 0 {
		p.para("Prosecution of %s: the case is made.", ours(c.Finding))
	} else {
		p.para("Prosecution of %s: the case is not made (%s).", ours(c.Finding), ours(strings.Join(c.Unproven, "; ")))
	}
	p.field("Attacker", c.Attacker)
	p.field("Precondition", c.Precondition)
	for i, step := range c.Steps {
		p.point(ours(fmt.Sprintf("Step %d: ", i+1)), step)
	}
	p.field("Consequence", c.Consequence)
	p.reproduction(c.Reproduction)
}

func (c Defence) write(p *page) {
	p.para("Defence of %s: it %s.", ours(c.Finding), ours(c.Basis.verb()))
	p.field("Argument", c.Argument)
	for _, guard := range c.Guards {
		p.point("Guard: ", guard)
	}
	p.reproduction(c.Reproduction)
}

// Line gives the record's numbers.
func (r Record) Line() string {
	counts := map[decide.Status]int{}
	for _, o := range r.Findings {
		counts[o.Status]++
	}
	return fmt.Sprintf("findings=%d confirmed=%d rebutted=%d undecided=%d %s in_scope_unread=%d",
		len(r.Findings), counts[decide.Confirmed], counts[decide.Rebutted], counts[decide.Undecided], r.Read.line(), len(r.Unread))
}

// Markdown renders the record, with its decision request last. It is safe on a terminal.
func (r Record) Markdown() string {
	p := newPage("Audit", "SECREC")
	p.para("VERDICT: %s", ours(r.Verdict))
	p.field("Subject", r.Subject)
	p.field("Scope", r.Scope)
	p.field("Paths that a model took it to mean", "/"+strings.Join(r.Paths, " /"))
	p.item("- Audit: %s", ours(r.Line()))
	n := r.Invariants
	p.item("- Invariants: stated=%d passed=%d failed=%d not_run=%d no_check=%d", n.Stated, n.Passed, len(n.Failed), n.NotRun, n.NoCheck)
	for _, text := range n.Failed {
		p.item("  - Its check failed, as the tester's artifact shows: %s", text)
	}
	if p.field("Tier 1", r.Scanned); r.NoSandbox != "" {
		p.field("No command was run", r.NoSandbox)
	}
	tiers(p, r.Findings, func(o Outcome) Entry { return o.Entry }, p.outcome)
	p.unread(r.Unread)
	section(p, "Work items", r.WorkItems, func(w WorkItem) {
		p.item("- %s for %s: %s at %s", ours(w.Kind), ours(w.Finding), w.Title, w.Place)
		if w.Fix != "" {
			p.item("  - Proposed: %s", w.Fix)
		}
		p.item("  - Done when %s.", ours(w.DoneWhen))
	})
	p.para("## DECISION-REQUEST")
	if p.para("To: %s", r.Request.Approver); len(r.Request.Questions) == 0 {
		p.para("Nothing needs a decision. That does not show the scope to be safe.")
	}
	for _, q := range r.Request.Questions {
		o, _ := r.Finding(q.Finding)
		p.para("### %s: %s at %s", ours(q.Finding), o.Lead().Title, o.Lead().Place())
		p.item("- Question: %s", ours(q.Question))
		for _, option := range q.Options {
			p.item("- Option %s. Cost: %s. Evidence: %s.", ours(option.Answer), ours(option.Cost), ours(option.Evidence))
		}
		p.item("- Recommendation: %s.", ours(q.Recommendation))
		p.item("- Irreversible: %s.", ours(q.Irreversible))
	}
	return p.text()
}

func (p *page) outcome(o Outcome) {
	p.para("### %s", ours(o.ID))
	if p.para("STATUS: %s (%s)", o.Status, ours(o.Why)); o.ApproverRequired {
		p.para("HUMAN-APPROVER-REQUIRED: the path is sensitive (%s)", o.Sensitive)
	}
	if p.entry(o.Entry); o.Prosecution != nil {
		o.Prosecution.write(p)
		o.Defence.write(p)
	}
}
