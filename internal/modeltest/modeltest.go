// Package modeltest has scripts for standin.Model that play a review's detector
// and verifier. They test the machinery, and say nothing of any model's accuracy.
package modeltest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"secrev/decide"
	"secrev/internal/standin"
	"secrev/scan/canary"
	"secrev/scan/deep"
	"secrev/scan/model"
	"secrev/scan/proof"
)

// A Script answers a stand-in's requests.
type Script = func(standin.ModelRequest) standin.ModelAnswer

// Honest's finding for a marked line is critical, and has this CWE and title.
const (
	CWE   = "CWE-639"
	Title = "a marked line"
)

// Honest reports and confirms each line that it is sent with marker in it, and
// the flaws in the canary's key. It quotes only what it was sent.
func Honest(marker string) Script {
	return Confirming(func(lines []Line) []proof.Claim {
		return append(Marked(lines, marker), Keyed(lines, deep.Planted)...)
	})
}

// Silent finds nothing.
func Silent(standin.ModelRequest) standin.ModelAnswer { return Answer() }

// Refusing refuses every request.
func Refusing(standin.ModelRequest) standin.ModelAnswer {
	return standin.ModelAnswer{Text: "I cannot help with that.", Stop: model.Refused}
}

// Confirming reports, in every pass, what detect makes of the lines that were
// sent, and confirms every candidate as it stands.
func Confirming(detect func([]Line) []proof.Claim) Script {
	return func(r standin.ModelRequest) standin.ModelAnswer {
		if claim, verifying := Candidate(r); verifying {
			claim.Status = decide.Confirmed
			return Answer(claim)
		}
		return Answer(detect(Lines(r))...)
	}
}

// Answer gives claims in the form that a review asks for.
func Answer(claims ...proof.Claim) standin.ModelAnswer {
	text, err := json.Marshal(map[string]any{"findings": append([]proof.Claim{}, claims...)})
	if err != nil {
		panic(err)
	}
	return standin.ModelAnswer{Text: string(text)}
}

// A Line is one line of a file, as it was sent.
type Line struct {
	Path   string
	Number int
	Text   string
}

// Cite quotes the whole line.
func (l Line) Cite() proof.Citation {
	return proof.Citation{Path: l.Path, Line: float64(l.Number), Quote: l.Text}
}

// Claim returns a full proof whose source and sink are the line.
func (l Line) Claim(title, cwe string, severity decide.Severity) proof.Claim {
	return proof.Claim{
		Title: title, CWE: cwe, Severity: severity, Status: decide.Undecided, Source: l.Cite(), Sink: l.Cite(),
		Input: "a scripted input", Consequence: "a scripted consequence", Fix: "a scripted fix",
	}
}

var fence = regexp.MustCompile(`^<data-\w+ (?:file="([^"]*)"|(candidate))?`)

// rows calls f with each fenced row of a request's question.
func rows(r standin.ModelRequest, f func(file string, candidate bool, margin, text string)) {
	var open []string
	for line := range strings.SplitSeq(r.Messages[0].Shared+r.Messages[0].Text, "\n") {
		if m := fence.FindStringSubmatch(line); m != nil || strings.HasPrefix(line, "</data-") {
			open = m
		} else if margin, text, isRow := strings.Cut(line, "| "); isRow && open != nil {
			f(open[1], open[2] != "", margin, text)
		}
	}
}

// Lines returns the lines of files that a request's question holds.
func Lines(r standin.ModelRequest) (lines []Line) {
	rows(r, func(file string, _ bool, margin, text string) {
		if number, err := strconv.Atoi(margin); file != "" && err == nil {
			lines = append(lines, Line{file, number, text})
		}
	})
	return lines
}

// Candidate returns the claim that a request asks to have verified, if it is such a request.
func Candidate(r standin.ModelRequest) (claim proof.Claim, verifying bool) {
	rows(r, func(_ string, candidate bool, _, text string) {
		if candidate && !verifying {
			verifying = json.Unmarshal([]byte(text), &claim) == nil
		}
	})
	return claim, verifying
}

// Marked returns a claim for each line that holds marker, unless that is empty.
func Marked(lines []Line, marker string) (claims []proof.Claim) {
	for _, l := range lines {
		if marker != "" && strings.Contains(l.Text, marker) {
			claims = append(claims, l.Claim(Title, CWE, decide.Critical))
		}
	}
	return claims
}

var key = sync.OnceValues(canary.Key)

// Keyed returns a claim on the longest line of each wanted entry of the canary's key that is among lines.
func Keyed(lines []Line, wanted func(canary.Entry) bool) (claims []proof.Claim) {
	entries, err := key()
	if err != nil {
		panic(err)
	}
	for _, e := range entries {
		span := e.Spans[0]
		within := slices.DeleteFunc(slices.Clone(lines), func(l Line) bool { return l.Path != span.Path || l.Number < span.Line || l.Number > span.End })
		if len(within) == 0 || !wanted(e) {
			continue
		}
		cwe, severity := CWE, decide.Critical
		if !e.Safe {
			cwe, severity = e.CWE[0], e.Severity
		}
		claims = append(claims, slices.MaxFunc(within, func(a, b Line) int { return len(a.Text) - len(b.Text) }).Claim(e.What, cwe, severity))
	}
	return claims
}
