package proof

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"secrev/decide"
)

// A Judge gives claims the status that their quotes earn.
type Judge struct {
	Scanner string
	Code    *Code
	// Redact is applied to all text of a finding.
	Redact func(string) string
	// Strict has a confirmed claim give its steps, its input and its consequence too.
	Strict bool
}

// A Judgment is what became of a claim.
type Judgment struct {
	Finding decide.Finding `json:"finding"`
	// Flaw says why the status that was claimed does not stand, or is empty.
	Flaw string `json:"flaw,omitempty"`
	// Route has the quotes that were found, from the sink back to the source.
	Route []Span `json:"route,omitempty"`
}

// Weigh returns the claim as a finding, placed at its sink.
func (j Judge) Weigh(ctx context.Context, c Claim) Judgment {
	say := func(text string) string { return clip(j.Redact(squeeze(text))) }
	var route []Span
	follow := func(role string, cited Citation) (quoted, string) {
		at, flaw := j.Code.find(ctx, role, cited)
		if flaw == "" {
			route = append(route, at.Span)
		}
		return at, flaw
	}
	sink, sinkFlaw := follow("sink", c.Sink)
	var stepFlaw string
	var through []string
	for _, step := range slices.Backward(c.Steps) {
		at, flaw := follow("step", step)
		stepFlaw, through = cmp.Or(flaw, stepFlaw), slices.Insert(through, 0, at.String())
	}
	source, sourceFlaw := follow("source", c.Source)
	f := decide.Finding{
		Kind: decide.Code, Scanners: []string{j.Scanner}, Rule: c.CWE, Title: say(c.Title), Severity: c.Severity,
		CWE: []string{c.CWE}, Evidence: decide.Model, Status: c.Status, Advice: say(c.Fix),
	}
	var flaws, notes []string
	switch c.Status {
	case decide.Confirmed:
		flaws = []string{sourceFlaw, stepFlaw, sinkFlaw}
		if j.Strict && join(flaws) == "" {
			flaws = c.omissions(source.Span, sink.Span)
		}
		notes = []string{"from " + source.String(), say(c.Input), say(c.Consequence)}
		if len(through) > 0 {
			notes[0] += " through " + clip(strings.Join(slices.Compact(through), ", "))
		}
	case decide.Rebutted:
		guard, flaw := j.Code.find(ctx, "guard", c.Guard)
		if flaw == "" && guard.isComment(c.Guard.Quote) {
			flaw = "the guard's quote is only a comment"
		}
		flaws, notes = []string{flaw}, []string{"guarded at " + guard.String()}
	case decide.Undecided:
		notes = []string{say(c.Consequence)}
	}
	flaw := j.Redact(join(flaws))
	if flaw != "" {
		f.Status, notes = decide.Undecided, []string{"given as " + string(c.Status) + ", but " + flaw}
	}
	f.Note = j.Redact(join(notes))

	// The id comes from the code itself, which two reviews share, and not from
	// how much of it the model chose to quote.
	excerpt := j.Redact(squeeze(strings.Join(sink.lines, " ")))
	f.ID = decide.CodeID(c.CWE, excerpt)
	if sinkFlaw != "" {
		f.ID = decide.ID(decide.Code, c.CWE, f.Title, say(c.Sink.Quote))
	}
	f.Places = []decide.Place{{Path: cmp.Or(sink.Path, source.Path), Line: sink.Line, Excerpt: clip(excerpt)}}
	return Judgment{f, flaw, route}
}

// omissions lists what a strict proof lacks. It needs no step if no line lies between source and sink.
func (c Claim) omissions(source, sink Span) (flaws []string) {
	if len(c.Steps) == 0 && (source.Path != sink.Path || source.End+1 < sink.Line || sink.End+1 < source.Line) {
		flaws = append(flaws, "it cites no step between source and sink")
	}
	if squeeze(c.Input) == "" {
		flaws = append(flaws, "it gives no input")
	}
	if squeeze(c.Consequence) == "" {
		flaws = append(flaws, "it gives no consequence")
	}
	return flaws
}

// plainComment matches a line that is blank or plainly a comment, and directive one that only starts like that.
var (
	plainComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:$|#|//|/\*|\*(?: |$)|--(?: |$)|<!--|"""|''')`) })
	directive    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#(?:!?\[|(?:if|ifdef|ifndef|define)\b|\w+ ?[(=])`) })
)

// isComment reports whether the lines hold no code, or the quote lies in a comment at the end of one.
func (q quoted) isComment(quote string) bool {
	code := slices.DeleteFunc(slices.Clone(q.lines), func(line string) bool {
		return plainComment().MatchString(squeeze(line)) && !directive().MatchString(squeeze(line))
	})
	if len(code) != 1 {
		return len(code) == 0
	}
	return slices.ContainsFunc([]string{" # ", " // "}, func(mark string) bool {
		before, after, found := strings.Cut(code[0], mark)
		return found && strings.Contains(dense(mark+after), dense(quote)) && !strings.Contains(dense(before), dense(quote))
	})
}

func join(parts []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), "; ")
}

func clip(text string) string {
	const most = 300
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

// IsComment reports whether a citation's quote is found, and is only a comment.
func (c *Code) IsComment(ctx context.Context, cited Citation) bool {
	at, flaw := c.find(ctx, "", cited)
	return flaw == "" && at.isComment(cited.Quote)
}
