package audit

import (
	"fmt"
	"strings"

	"secrev/decide"
	"secrev/scan/audit/sandbox"
	"secrev/scan/audit/scanrec"
)

// A page is Markdown that is also safe on a terminal. Only our words start a
// line: any other text is in a code span, or behind the margin of a block.
type page struct{ strings.Builder }

// ours is text that the engine wrote, and that may stand outside a code span.
type ours string

// item writes one line. An argument that is a plain string or a place is outside text.
func (p *page) item(format string, args ...any) {
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			args[i] = scanrec.Inline(defuse(arg))
		case fmt.Stringer:
			args[i] = scanrec.Inline(defuse(arg.String()))
		}
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// para writes a line as a paragraph of its own.
func (p *page) para(format string, args ...any) {
	p.gap()
	p.item(format, args...)
	p.WriteString("\n")
}

func (p *page) gap() {
	if p.Len() > 0 && !strings.HasSuffix(p.String(), "\n\n") {
		p.WriteString("\n")
	}
}

// field writes a line of a list, if there is any text.
func (p *page) field(label ours, text string) {
	if text != "" {
		p.item("- %s: %s", label, text)
	}
}

func (p *page) block(text string) {
	p.gap()
	p.WriteString(scanrec.Block(defuse(text)) + "\n")
}

func (p *page) text() string { return strings.TrimRight(p.String(), "\n") + "\n" }

// defuse breaks the engine's markers in outside text, so that neither a search
// of the file nor a line that a terminal wraps can show one.
var defuse = strings.NewReplacer(
	"PATCH:", `PATCH\:`, "EXIT:", `EXIT\:`, "VERDICT:", `VERDICT\:`, "ARTIFACT:", `ARTIFACT\:`, "STATUS:", `STATUS\:`,
	"HUMAN-APPROVER", `HUMAN\-APPROVER`, "DECISION-REQUEST", `DECISION\-REQUEST`,
).Replace

// section writes a heading, and each of a list or that there is none.
func section[T any](p *page, title ours, list []T, write func(T)) {
	if p.para("## %s", title); len(list) == 0 {
		p.para("None.")
	}
	for _, each := range list {
		write(each)
	}
}

func (p *page) run(r sandbox.Run) {
	p.block(r.Command)
	p.result("EXIT: %d", r)
}

func (p *page) result(format string, r sandbox.Run) {
	switch {
	case r.TimedOut || r.Stopped != "":
		format += ", stopped at a limit"
	case r.Cut:
		format += ", output cut"
	case r.Output == "":
		format += ", no output"
	}
	if p.para(format, r.Exit); r.Output != "" {
		p.block(r.Output)
	}
}

func (p *page) reproduction(r *Reproduction) {
	if r == nil {
		return
	}
	if r.Holds {
		p.para("This command is an oracle for %s: %s. What its output means is for you to judge.", decide.Place{Path: r.File, Line: r.Line}, ours(r.Why))
	} else {
		p.para("This command is no proof: %s", r.Why)
	}
	if p.block(r.Command); r.With != nil {
		p.result("EXIT: %d", tail(*r.With))
	}
	if r.Without != nil && r.Holds {
		p.result("Without the file, EXIT: %d", tail(*r.Without))
	}
}

func (p *page) point(label ours, pt Point) {
	switch {
	case pt.Flaw == "":
		p.item("- %s%s at %s: %s", label, pt.Text, pt.At, pt.Quote)
	case pt.At.Line > 0:
		p.item("- %s%s at %s, UNPROVEN: %s", label, pt.Text, pt.At, ours(pt.Flaw))
	default:
		p.item("- %s%s, UNPROVEN: %s", label, pt.Text, ours(pt.Flaw))
	}
}

func (r Reading) line() ours {
	return ours(fmt.Sprintf("files=%d read_whole=%d read_in_part=%d excluded=%d", r.Files, len(r.Whole), len(r.Partly), r.Excluded))
}

func (p *page) unread(list []Unread) {
	const most = 50
	section(p, "In scope, and not read whole", list[:min(len(list), most)], func(u Unread) { p.item("- %s: %s", u.Path, ours(u.Why)) })
	if len(list) > most {
		p.item("- and %d more, in the JSON", len(list)-most)
	}
}

// end writes the engine's record of a step, and last its trailer.
func (p *page) end(w work) string {
	p.para("## The engine's record")
	if p.para("Model %s: %s", w.Model, w.Read.line()); w.NoSandbox != "" {
		p.para("No command was run: %s", w.NoSandbox)
	}
	for _, r := range w.Runs {
		p.run(tail(r))
	}
	if w.Patch != "" {
		p.para("PATCH: %s", ours(w.Patch))
	}
	return p.text()
}

func (p *page) report(r Report) {
	p.gap()
	p.item("- %s (%s evidence, %s): %s at %s", r.Lane, r.Evidence, r.Severity, r.Title, r.Place())
	for _, f := range []struct {
		label ours
		text  string
	}{{"Rule", r.Rule}, {"Class", strings.TrimSpace(r.CWE + " " + r.ASI)}, {"Confidence", r.Confidence}, {"Code", r.Place().Excerpt}, {"Detail", r.Detail}, {"Fix", r.Fix}} {
		if f.text != "" {
			p.item("  - %s: %s", f.label, f.text)
		}
	}
	if r.Flaw != "" {
		p.item("  - UNPROVEN: %s", ours(r.Flaw))
	}
	if len(r.Places) > 1 {
		p.item("  - Also at %s (%s in all)", r.Places[1], ours(decide.Plural(len(r.Places), "place")))
	}
	p.reproduction(r.Reproduction)
}
