package audit

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan/audit/sandbox"
	"secrev/scan/proof"
)

// A lane is what the reviewer or the tester reported.
type lane struct {
	Step    Step     `json:"lane"`
	Reports []Report `json:"findings"`
	// Checks has, for the tester, the engine's run of each invariant's command.
	Checks []check `json:"invariant_checks,omitempty"`
	work
}

// A check has no Run if its command could not be run.
type check struct {
	Invariant string       `json:"invariant"`
	Command   string       `json:"command"`
	Run       *sandbox.Run `json:"run,omitempty"`
}

// A claim is a finding as a lane's model gives it. It has no field for evidence,
// a rule, an exit code or output, so a model cannot supply those.
type claim struct {
	Title, CWE, ASI, Confidence string
	Severity                    decide.Severity
	Rating
	Source, Sink         proof.Citation
	Detail, Fix, Command string
}

var (
	cweShape = regexp.MustCompile(`^CWE-[1-9]\d{0,4}$`)
	asiShape = regexp.MustCompile(`^(ASI(0[1-9]|10))?$`)
	// severities has the mildest first.
	severities = []decide.Severity{decide.Low, decide.Medium, decide.High, decide.Critical}
)

const lowConfidence = "low"

func (r Rating) valid() bool {
	return min(r.Reachability, r.Impact) >= 1 && max(r.Reachability, r.Impact) <= 5
}

func (c claim) flaw() string {
	switch {
	case strings.TrimSpace(c.Title) == "" || c.Sink.Path == "":
		return "needs a title and a sink"
	case !cweShape.MatchString(c.CWE) || !asiShape.MatchString(c.ASI):
		return `needs a cwe such as "CWE-89", and no asi or one such as "ASI02"`
	case !slices.Contains(severities, c.Severity):
		return "needs a severity of critical, high, medium or low"
	case !slices.Contains([]string{"high", "medium", lowConfidence}, c.Confidence):
		return "needs a confidence of high, medium or low"
	case !c.valid():
		return "needs a reachability and an impact from 1 to 5"
	}
	return ""
}

func (j *job) review(ctx context.Context) (lane, error) {
	return j.desk(Reviewer, j.Detector).report(ctx, j.adr.briefing())
}

// test runs each invariant's command before the tester is asked, so that none is passed over.
func (j *job) test(ctx context.Context) (lane, error) {
	d, question := j.desk(Tester, j.Detector), j.adr.briefing()
	var checks []check
	for _, i := range j.adr.Invariants {
		if i.Command == "" {
			continue
		}
		c := check{Invariant: i.Text, Command: i.Command}
		if d.mayRun() {
			run, err := d.run(ctx, i.Command)
			if err == nil {
				c.Run, question = &run, question+"\nThe engine has run this check:\n"+fenced("check", c)+fenceRun(tail(run))
			} else if !errors.Is(err, sandbox.ErrRefused) {
				return lane{}, err
			}
		}
		checks = append(checks, c)
	}
	before := len(d.runs)
	l, err := d.report(ctx, question)
	if err == nil {
		l.Checks, l.Runs = checks, l.Runs[before:]
	}
	return l, err
}

// tail returns a run with only the end of a long output.
func tail(r sandbox.Run) sandbox.Run {
	const most = 4 << 10
	if len(r.Output) > most {
		r.Output, r.Cut = strings.ToValidUTF8(r.Output[len(r.Output)-most:], ""), true
	}
	return r
}

type laneAnswer struct{ Findings []claim }

func (d *desk) report(ctx context.Context, question string) (lane, error) {
	var earlier int
	answer, err := ask(ctx, d, "findings", question+"\n"+prompt("findings"), func(a laneAnswer) error {
		if len(a.Findings) < earlier {
			return errors.New("it has dropped a finding")
		} else if earlier = len(a.Findings); d.step == Reviewer && len(d.seen) == 0 {
			earlier = 0
			return errUnread
		}
		var sinks []cited
		for i, c := range a.Findings {
			if flaw := c.flaw(); flaw != "" {
				return fmt.Errorf("finding %d %s", i+1, flaw)
			}
			sinks = append(sinks, cited{Citation: c.Sink})
		}
		return d.misquoted(ctx, sinks...)
	})
	if err != nil {
		return lane{}, err
	}
	reports := []Report{}
	for _, c := range answer.Findings {
		r, err := d.weigh(ctx, c)
		if err != nil {
			return lane{}, err
		}
		reports = append(reports, r)
	}
	slices.SortStableFunc(reports, func(a, b Report) int { return b.Score() - a.Score() })
	return lane{Step: d.step, Reports: reports, work: d.work()}, nil
}

// weigh gives a claim its place, its id and the evidence that it earns.
func (d *desk) weigh(ctx context.Context, c claim) (r Report, err error) {
	judge := proof.Judge{Scanner: string(d.step), Code: d.code, Redact: d.tree.Redact}
	placed := judge.Weigh(ctx, proof.Claim{Title: c.Title, CWE: c.CWE, Status: decide.Undecided, Sink: c.Sink}).Finding
	r = Report{
		ID: placed.ID, Lane: d.step, Evidence: decide.Model, Title: d.say(c.Title), CWE: c.CWE, ASI: c.ASI, Severity: c.Severity,
		Confidence: c.Confidence, Rating: c.Rating, Places: placed.Places, Detail: d.say(c.Detail), Fix: d.say(c.Fix),
	}
	sink, found := d.code.Find(ctx, c.Sink)
	if !found {
		sink.Path = d.say(sink.Path)
		r.Flaw, r.Places[0].Path = "its quote is not in the code", sink.Path
	}
	if source, found := d.code.Find(ctx, c.Source); found && source != sink {
		r.Places = append(r.Places, decide.Place{Path: source.Path, Line: source.Line})
	}
	if r.Reproduction, err = d.reproduce(ctx, c.Command, sink); r.Reproduction.holds() {
		r.Evidence = decide.Oracle
	}
	return r, err
}

// doubtful reports whether a report belongs in an appendix.
func (r Report) doubtful() bool {
	return r.Evidence != decide.Oracle && (r.Confidence == lowConfidence || r.Flaw != "")
}

// scanned returns tier 1's findings as reports. Its gaps and what is suppressed stay in its own record.
func (j *job) scanned() (reports []Report) {
	for _, f := range j.scanrec.Findings {
		if f.Kind == decide.Gap || f.Kind == decide.OptOut || f.Suppression != nil {
			continue
		}
		r := Report{ID: f.ID, Lane: Scanners, Evidence: f.Evidence, Rule: f.Rule, Title: f.Title, Severity: f.Severity, Places: f.Places, Detail: f.Note, Fix: f.Advice}
		// A scanner cannot tell what reaches a flaw.
		if r.Rating = (Rating{Reachability: 3, Impact: slices.Index(severities, f.Severity) + 2}); len(f.CWE) > 0 {
			r.CWE = f.CWE[0]
		}
		reports = append(reports, r)
	}
	return reports
}
