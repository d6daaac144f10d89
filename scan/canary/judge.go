package canary

import (
	"fmt"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan"
)

// judge holds a result against the key.
func judge(gate scan.Gate, key []Entry, result decide.Result, seen *sightings) Report {
	r := Report{Verdict: result.Verdict, Coverage: result.Coverage, Scores: []Score{}}
	r.Faults = gapsOf(decide.Gate, result).faults("the gate")
	for _, scanner := range gate.Scanners {
		score, faults := judgeScanner(scanner.Name(), key, result, seen.own(scanner, result))
		r.Scores, r.Faults = append(r.Scores, score), append(r.Faults, faults...)
	}
	if r.Verdict != decide.Block && mustBlock(key, r.Scores) {
		r.Faults = append(r.Faults, sentence("the verdict on the canary is %s, not BLOCK", r.Verdict))
	}
	return r
}

// mustBlock is false only for a gate that has scanners, none of which the key
// asks to block: whether an advisory does is for its database to say.
func mustBlock(key []Entry, scores []Score) bool {
	present := slices.DeleteFunc(slices.Clone(scores), func(s Score) bool { return s.Absent })
	return len(present) == 0 || slices.ContainsFunc(present, func(s Score) bool {
		return slices.ContainsFunc(key, func(e Entry) bool { return slices.Contains(e.Blocks, s.Scanner) })
	})
}

// judgeScanner gives one fault for one cause: a gap stands for what it hid.
func judgeScanner(name string, key []Entry, result decide.Result, own []decide.Finding) (Score, []string) {
	var coverage decide.Coverage
	if i := slices.IndexFunc(result.Coverage, func(c decide.Coverage) bool { return c.Scanner == name }); i >= 0 {
		coverage = result.Coverage[i]
	}
	score, gaps := Score{Scanner: name, Absent: coverage.Install != ""}, gapsOf(name, result)
	faults := gaps.faults(name)
	down := len(gaps) > 0 && coverage.Count(decide.Checked)+coverage.Count(decide.Partial) == 0
	for _, e := range key {
		blocked := slices.ContainsFunc(own, func(f decide.Finding) bool { return f.Blocking && e.Matches(f) })
		if e.Safe && blocked {
			score.FalseAlarms++
		}
		if !e.For(name) {
			continue
		}
		score.Planted++
		switch reported := slices.ContainsFunc(own, e.Matches); {
		case blocked, reported && !slices.Contains(e.Blocks, name):
			score.Found++
		case reported:
			faults = append(faults, sentence("%s did not block on %s (%s)", name, e.What, e.Spans[0]))
		case !score.Absent && !down && !gaps.hide(e):
			faults = append(faults, sentence("%s missed %s (%s)", name, e.What, e.Spans[0]))
		}
	}
	if score.Planted == 0 && !score.Absent {
		faults = append(faults, sentence("%s has nothing planted for it, so nothing shows that it works", name))
	}
	return score, faults
}

// gaps are those of one scanner.
type gaps []decide.Finding

func gapsOf(scanner string, result decide.Result) gaps {
	return slices.DeleteFunc(findingsBy(scanner, result), func(f decide.Finding) bool { return f.Kind != decide.Gap })
}

func (g gaps) places() (all []decide.Place) {
	for _, gap := range g {
		all = append(all, gap.Places...)
	}
	return slices.DeleteFunc(all, func(p decide.Place) bool { return p.String() == "" })
}

func (g gaps) hide(e Entry) bool {
	return slices.ContainsFunc(g.places(), func(p decide.Place) bool { return p.Path == e.Spans[0].Path })
}

// faults has one sentence for all the gaps, with the cause of the first, or none.
func (g gaps) faults(who string) []string {
	if len(g) == 0 {
		return []string{}
	}
	if g[0].Rule == string(decide.Unavailable) {
		return []string{sentence("%s is required and is not available: %s", who, g[0].Note)}
	}
	where := ""
	if places := g.places(); len(places) == 1 {
		where = fmt.Sprintf(" at %s", places[0])
	} else if len(places) > 1 {
		where = fmt.Sprintf(" at %s and %d more", places[0], len(places)-1)
	}
	return []string{sentence("%s left a gap (%s)%s: %s", who, g[0].Rule, where, g[0].Note)}
}

// sentence formats a fault on one line.
func sentence(format string, args ...any) string {
	return strings.TrimRight(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "), ".:") + "."
}
