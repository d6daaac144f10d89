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
		case !score.Absent && !gaps.hide(e):
			faults = append(faults, sentence("%s missed %s (%s)", name, e.What, e.Spans[0]))
		}
	}
	if score.Planted == 0 && !score.Absent {
		faults = append(faults, sentence("%s has nothing planted for it, so nothing shows that it works", name))
	}
	return score, faults
}

// sentence formats a fault on one line.
func sentence(format string, args ...any) string {
	return strings.TrimRight(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "), ".:") + "."
}
