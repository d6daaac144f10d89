package audit

import (
	"context"
	"fmt"
	"slices"

	"secrev/decide"
	"secrev/scan/proof"
)

// A side is the prosecutor's or the defender's case on each entry in court. Neither sees the other's.
type side[C interface{ write(*page) }] struct {
	Step  Step `json:"side"`
	Cases []C  `json:"cases"`
	work
}

// plead holds one conversation for each entry in court.
func plead[C interface{ write(*page) }](j *job, step Step, one func(d *desk, e Entry, question string) (C, error)) (side[C], error) {
	d, s := j.desk(step, j.Verifier), side[C]{Step: step, Cases: []C{}}
	for _, id := range j.register.Court {
		e := j.register.Entries[slices.IndexFunc(j.register.Entries, func(e Entry) bool { return e.ID == id })]
		c, err := one(d, e, "The finding, with each lane's report of it:\n"+fenced("finding", e.brief(toolRoom/4)))
		if err != nil {
			return s, err
		}
		s.Cases = append(s.Cases, c)
	}
	s.work = d.work()
	return s, nil
}

type prosecutorAnswer struct {
	Attacker, Precondition, Consequence, Command string
	Steps                                        []struct {
		cited
		Unproven bool
	}
}

func (j *job) prosecute(ctx context.Context) (side[Prosecution], error) {
	return plead(j, Prosecutor, func(d *desk, e Entry, question string) (p Prosecution, err error) {
		answer, err := ask(ctx, d, "steps", question, func(a prosecutorAnswer) error {
			for _, step := range a.Steps {
				if err := d.misquoted(ctx, step.cited); err != nil && !step.Unproven {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return p, err
		}
		p = Prosecution{Finding: e.ID, Attacker: d.say(answer.Attacker), Precondition: d.say(answer.Precondition), Consequence: d.say(answer.Consequence), Steps: []Point{}}
		for _, step := range answer.Steps {
			point := d.point(ctx, step.cited)
			if step.Unproven {
				point.Flaw = "the prosecutor could not show it"
			}
			p.Steps = append(p.Steps, point)
		}
		p.Unproven = p.lacks(e)
		p.Reproduction, err = d.reproduce(ctx, answer.Command, e.span())
		return p, err
	})
}

// span is where an entry's harm is done. A finding in a whole file is on its first line.
func (e Entry) span() proof.Span {
	at := e.Lead().Place()
	return proof.Span{Path: at.Path, Line: max(at.Line, 1)}
}

// lacks lists what keeps a case from being made.
func (p Prosecution) lacks(e Entry) []string {
	lacking := []string{}
	for _, part := range [][2]string{{"attacker", p.Attacker}, {"precondition", p.Precondition}, {"consequence", p.Consequence}} {
		if part[1] == "" {
			lacking = append(lacking, "it gives no "+part[0])
		}
	}
	for i, step := range p.Steps {
		if step.Flaw != "" {
			lacking = append(lacking, fmt.Sprintf("step %d: %s", i+1, step.Flaw))
		}
	}
	// True quotes of other code show nothing about this finding.
	if !slices.ContainsFunc(p.Steps, func(step Point) bool { return e.isAt(step.At) }) {
		lacking = append(lacking, "no step cites the finding's own line")
	}
	return lacking
}

// isAt reports whether a span is at, or within a statement's length of, a place where the entry's harm is done.
func (e Entry) isAt(s proof.Span) bool {
	const near = 3
	return slices.ContainsFunc(e.Reports, func(r Report) bool {
		sinks := r.Places
		if r.Lane != Scanners {
			sinks = sinks[:1]
		}
		return slices.ContainsFunc(sinks, func(at decide.Place) bool {
			return s.Line > 0 && at.Path == s.Path && (at.Line == 0 || s.Line-near <= at.Line && at.Line <= s.End+near)
		})
	})
}

type defenderAnswer struct {
	Concede           bool
	Argument, Command string
	Guards            []cited
}

func (j *job) defend(ctx context.Context) (side[Defence], error) {
	return plead(j, Defender, func(d *desk, e Entry, question string) (c Defence, err error) {
		answer, err := ask(ctx, d, "concede", question, func(a defenderAnswer) error { return d.misquoted(ctx, a.Guards...) })
		if err != nil {
			return c, err
		}
		c = Defence{Finding: e.ID, Argument: d.say(answer.Argument), Guards: d.points(ctx, answer.Guards), Basis: Asserted}
		at := e.span()
		// One invented guard spoils the rest. A command alone is no defence: any call that does no harm would pass.
		if len(c.Guards) > 0 && !slices.ContainsFunc(c.Guards, func(g Point) bool { return g.Flaw != "" }) {
			c.Basis, at = Evidenced, c.Guards[0].At
		}
		if answer.Concede {
			c.Basis = Conceded
		}
		c.Reproduction, err = d.reproduce(ctx, answer.Command, at)
		return c, err
	})
}

// rule gives an entry that was tried its status. Where both sides have evidence, or neither, nothing breaks the tie.
func rule(e Entry, p Prosecution, d Defence) (decide.Status, string) {
	made, answered := len(p.Unproven) == 0, d.Basis == Evidenced
	switch {
	case made && !answered:
		return decide.Confirmed, "every step of the prosecution is cited, and the defence " + d.Basis.verb()
	case made:
		return decide.Undecided, "both sides have evidence"
	case !answered:
		return decide.Undecided, "the prosecution's case is not made, and the defence " + d.Basis.verb()
	case e.Evidence == decide.Oracle || p.Reproduction.holds():
		return decide.Undecided, "the defence has evidence, but only a person can overrule an oracle"
	}
	return decide.Rebutted, "the defence has evidence, and the prosecution's case is not made"
}
