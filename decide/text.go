package decide

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shownPlaces is the most places that text shows of a finding; JSON has them all.
const shownPlaces = 10

// A Style says how text is rendered. The zero Style is plain and complete.
type Style struct {
	// Colour marks the verdict and the headings with terminal escapes.
	Colour bool
	// Brief leaves out all that needs no action, but for suppressions.
	Brief bool
	// Rows gives each scanner a short line of its own, if there are several.
	// The verdict line then has their sums.
	Rows bool
	// Steps, if set, gives the next steps for a finding in place of its advice.
	Steps func(Finding) []string
}

var colours = map[string]string{string(Pass): "32", string(Block): "31", "blocking": "31", string(Incomplete): "33", "gap": "33"}

// paint colours the first word of a line, if it is one that calls for the eye.
func (s Style) paint(line string) string {
	word, rest, _ := strings.Cut(line, " ")
	code := colours[word]
	if !s.Colour || code == "" {
		return line
	}
	return "\x1b[1;" + code + "m" + word + "\x1b[0m " + rest
}

// WriteText renders the result for a person, in the zero Style.
func (r Result) WriteText(w io.Writer) error { return Style{}.Write(r, w) }

// Write renders a result for a person. The verdict line comes last, and stands
// alone when there is nothing else to say.
func (s Style) Write(r Result, w io.Writer) error {
	out := bufio.NewWriter(w)
	line := func(format string, args ...any) { fmt.Fprintln(out, s.paint(Printable(fmt.Sprintf(format, args...)))) }
	shown := func(f Finding) bool { return f.Suppression != nil && !f.Preexisting || f.Blocking || f.Kind == Gap }
	if s.Brief {
		r.Policy.Exclude = nil
		if !slices.ContainsFunc(r.Findings, shown) {
			r.Policy.Shadows = nil
		}
	}
	// What needs action comes last, nearest to the prompt.
	for _, f := range r.Findings {
		switch {
		case s.Brief && !shown(f):
		case f.Suppression != nil:
			line("suppressed %s  %s  %s: %s", f.ID, f.Rule, f.Where(), f.Suppression.Justification)
		case !f.Blocking && f.Kind != Gap && !f.Preexisting:
			line("listed     %s  %s  %s  (%s)", f.ID, f.Rule, f.Where(), f.rating())
			if f.Evidence == Model {
				line("           %s", f.Title)
			}
		}
	}
	if !s.Brief {
		r.writeShortfalls(line)
	}
	r.Policy.writeText(line, slices.ContainsFunc(r.Findings, func(f Finding) bool { return !s.Brief || shown(f) }))
	for _, f := range r.Findings {
		if f.Blocking || f.OpenGap() {
			f.writeText(line, s.Steps)
		}
	}
	if r.Verdict == Incomplete && Count(r.Findings).Gaps == 0 {
		line("nothing was examined in %s", r.Scope)
	}
	if s.Rows && len(r.Coverage) > 1 {
		r.writeRows(line)
	} else {
		line("%s", r.Line())
	}
	return out.Flush()
}

// writeRows leaves out most zeros, but never one of expected or checked, nor the verdict line's of a gap.
func (r Result) writeRows(line func(string, ...any)) {
	var sum Coverage
	var idle []string
	for _, c := range r.Coverage {
		if sum.Add(c); c.idle() {
			idle = append(idle, c.Scanner)
		} else {
			line("%-10s%s%s", c.Scanner, c.numbers(func(b Bucket) bool { return b == Checked }), counted(c.Within))
		}
	}
	if len(idle) > 0 {
		line("n/a        %s: expected=0 checked=0", strings.Join(idle, ", "))
	}
	line("%s", r.lineWith("in all"+sum.numbers(func(b Bucket) bool { return b == Checked || b.IsGap() })))
}

// writeShortfalls says what the numbers alone do not: what was read in part, what
// a count rests on, and how to get a scanner that is absent.
func (r Result) writeShortfalls(line func(string, ...any)) {
	for _, s := range r.Partial[:min(len(r.Partial), shownPlaces)] {
		line("partial    %s  %s: %s", s.Scanner, s.Path, s.Detail)
	}
	if more := len(r.Partial) - shownPlaces; more > 0 {
		line("partial    and %s; --format json lists them", Plural(more, "more file"))
	}
	for _, c := range r.Coverage {
		if n := c.Count(Unavailable); n > 0 {
			line("absent     %s would have read %s; install it with: %s", c.Scanner, Plural(n, "file"), c.Install)
		} else if c.Basis != "" && c.Count(Checked) > 0 {
			line("basis      %s: %s", c.Scanner, c.Basis)
		}
	}
}

func (p PolicyReport) writeText(line func(string, ...any), findings bool) {
	for _, e := range p.Exclude {
		line("excluded   %s: %s", e.Path, e.Justification)
	}
	if p.Skip {
		line("skipped    everything, by %s", SkipMarker)
	}
	for _, problem := range p.Problems {
		line("no effect  %s %s", problem.Entry, problem.Reason)
	}
	if p.File != "" && (findings || len(p.Exclude)+len(p.Problems)+len(p.Shadows) > 0) {
		line("in force   %s", p.File)
	}
	for _, file := range p.Shadows {
		line("shadowed   %s", file)
	}
}

func (f Finding) writeText(line func(string, ...any), steps func(Finding) []string) {
	line("")
	if f.Kind == Gap {
		line("gap %s  %s (%s, %s)", f.ID, f.Title, strings.Join(f.Scanners, "+"), f.Rule)
		if f.Note != "" {
			line("  %s", f.Note)
		}
	} else {
		line("blocking %s  %s (%s, %s; %s)", f.ID, f.Title, strings.Join(f.Scanners, "+"), f.Rule, f.rating())
	}
	for _, p := range f.Places[:min(len(f.Places), shownPlaces)] {
		if where := p.InCommit(); where != "" {
			line("  %s", where)
		}
		if p.Excerpt != "" {
			line("      %s", p.Excerpt)
		}
	}
	if more := len(f.Places) - shownPlaces; more > 0 {
		line("  and %s", Plural(more, "more place"))
	}
	if steps != nil {
		for _, step := range steps(f) {
			line("  %s", step)
		}
	} else if f.Advice != "" {
		line("  next: %s", f.Advice)
	}
}

// rating gives the severity, says so if a model is behind it, and adds the note.
func (f Finding) rating() string {
	s := string(f.Severity)
	if f.Evidence == Model {
		s += ", a model's finding, " + string(f.Status)
	}
	if f.Note != "" {
		s += ": " + f.Note
	}
	return s
}

// Where gives the first place, and how many more there are.
func (f Finding) Where() string {
	where := f.First().InCommit()
	if more := len(f.Places) - 1; more > 0 {
		where += " and " + Plural(more, "more place")
	}
	return where
}

// InCommit gives the place with its commit, if it has one.
func (p Place) InCommit() string {
	if p.Commit == "" {
		return p.String()
	}
	return strings.TrimSpace(p.String() + " at " + Short(p.Commit))
}

// Short abbreviates a commit id.
func Short(commit string) string { return commit[:min(len(commit), 12)] }

// Line is the verdict with its numbers, zeros included.
func (r Result) Line() string { return r.lineWith(Denominator(r.Coverage)) }

func (r Result) lineWith(denominator string) string {
	c := Count(r.Findings)
	line := fmt.Sprintf("%s %s | blocking=%d gaps=%d listed=%d suppressed=%d preexisting=%d",
		r.Verdict, denominator, c.Blocking, c.Gaps, c.Listed, c.Suppressed, c.Preexisting)
	if len(r.Unclaimed) > 0 {
		line += " | unclaimed" + counted(r.Unclaimed)
	}
	return line
}

func counted(counts map[string]int) string {
	var s strings.Builder
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&s, " %s=%d", name, counts[name])
	}
	return s.String()
}

// Denominator gives every number of every scanner.
func Denominator(coverage []Coverage) string {
	parts := make([]string, len(coverage))
	for i, c := range coverage {
		parts[i] = c.String()
	}
	return strings.Join(parts, " | ")
}

func (c Coverage) idle() bool { return c.Expected == 0 && c.Unexpected == 0 }

func (c Coverage) String() string {
	if c.idle() {
		return c.Scanner + " n/a expected=0 checked=0"
	}
	return c.Scanner + c.numbers(func(Bucket) bool { return true }) + counted(c.Within)
}

// numbers gives expected, all that are not 0, and the zeros that are wanted.
func (c Coverage) numbers(zero func(Bucket) bool) (s string) {
	for i, f := range c.fields() {
		if i == 0 || *f.value != 0 || zero(Bucket(f.name)) {
			s += " " + f.name + "=" + strconv.Itoa(*f.value)
		}
	}
	return s
}

// Plural gives "1 place" or "2 places".
func Plural(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ay") && !strings.HasSuffix(noun, "ey"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Printable makes outside text safe for one line of a terminal or message:
// line breaks, escapes, direction marks and stray bytes become visible.
func Printable(s string) string {
	plain := 0
	for plain < len(s) && ' ' <= s[plain] && s[plain] <= '~' {
		plain++
	}
	if plain == len(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		}
		s = s[size:]
	}
	return b.String()
}
