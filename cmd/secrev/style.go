package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"secrev/cmd/secrev/hooks"
	"secrev/decide"
	"secrev/scan"
)

// say prints one line, in which outside text is redacted and harmless.
func say(out *os.File, format string, args ...any) {
	fmt.Fprintln(out, decide.Printable(scan.Redact(fmt.Sprintf(format, args...))))
}

// style returns how results are shown on out.
func (p project) style(out *os.File) decide.Style {
	terminal := os.Getenv("TERM") != "dumb" && term.IsTerminal(int(out.Fd()))
	return decide.Style{Colour: terminal && os.Getenv("NO_COLOR") == "", Rows: terminal, Steps: p.steps}
}

// steps says what a developer can do about a finding.
func (p project) steps(f decide.Finding) []string {
	var steps []string
	why := "checked by hand"
	switch {
	case f.Kind == decide.Secret && f.First().Commit != "":
		steps, why = []string{"next: take it out of the commits, and rotate it if it ever left this machine", "to rotate it: " + f.Advice}, "not a live secret"
	case f.Kind == decide.Secret:
		steps, why = []string{"next: take it out, and rotate it if it ever left this machine", "to rotate it: " + f.Advice}, "not a live secret"
	case f.Kind != decide.Gap:
		steps, why = []string{"next: " + cmp.Or(f.Advice, "mend it")}, "it cannot be reached"
	case f.Advice != "":
		steps = []string{"next: " + f.Advice}
	}
	if f.Rule == decide.RulePolicy {
		return steps // A broken file can take no entry.
	}
	return append(steps, "or, to accept it, give your reason:", fmt.Sprintf("    %s suppress %s --why %q%s", program(), f.ID, why, p.argument()))
}

// program returns how a shell can run this program, even one with a bare PATH.
func program() string {
	path, onPath, err := hooks.Binary()
	if onPath || err != nil {
		return "secrev"
	}
	return hooks.Quote(path)
}

// argument returns the PATH that makes another command work on this project
// from here, with a space before it, or "" if none is needed.
func (p project) argument() string {
	if p.path == "." {
		return ""
	}
	path, _ := filepath.Abs(p.path) // openProject has resolved it.
	return " " + hooks.Quote(scan.Redact(path))
}
