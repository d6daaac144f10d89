package sandbox

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"secrev/scan/deep/shown"
)

// tripwires has, for the extensions of a language, a statement that ends the
// program, unless its number is 0.
var tripwires = map[string]string{
	".sh .bash":                             `[ %d = 0 ] || exit 97`,
	".py":                                   `if %d: __import__("os")._exit(97)`,
	".js .jsx .cjs .mjs .ts .tsx .cts .mts": `if (%d) eval("process.exit(97)");`,
	".go":                                   `if %d != 0 { panic("tripwire") }`,
	".java":                                 `if (%d != 0) System.exit(97);`,
}

// functionHead matches a line that opens a function. Loading the file passes it, but only a call passes the next.
var functionHead = regexp.MustCompile(`^\s*(?:(?:async )?def .*:|.*\b(?:func|function)\b.*\{|.*=> *\{|[\w-]+ *\(\) *\{)\s*$`)

// wired returns a file with a tripwire before a line, or false if it can have none.
func wired(f *shown.File, line, number int) (string, bool) {
	lines := f.Lines()
	for extensions, statement := range tripwires {
		if !slices.Contains(strings.Fields(extensions), path.Ext(f.Name)) || line < 1 || line > len(lines) {
			continue
		}
		at := line - 1
		if functionHead.MatchString(lines[at]) {
			at += 1 + slices.IndexFunc(lines[line:], func(text string) bool { return strings.TrimSpace(text) != "" })
		}
		indent := strings.TrimSuffix(lines[at], strings.TrimLeft(lines[at], " \t"))
		return strings.Join(slices.Insert(lines, at, indent+fmt.Sprintf(statement, number)), "\n") + "\n", true
	}
	return "", false
}

// A Reach is what the engine saw of whether a command runs a line.
type Reach string

// Nothing is seen in a language that has no tripwire, or at a line before which no statement can stand.
const (
	Reached Reach = "reached"
	Missed  Reach = "missed"
	Unseen  Reach = "unseen"
)

var digits = regexp.MustCompile(`\d+`)

// reach runs a command with a tripwire at a line, disarmed and then armed. plain is its run with none.
func (b *Box) reach(ctx context.Context, command string, cited *shown.File, line int, plain Run) (Reach, error) {
	// The wire moves the lines below it, and an error may quote its number.
	rough := func(run Run) outcome {
		run.Output = digits.ReplaceAllString(noise.ReplaceAllString(run.Output, "…"), "")
		return outcomeOf(run)
	}
	var got [3]outcome
	for number := range got {
		text, ok := wired(cited, line, number)
		if !ok {
			return Unseen, nil
		}
		run, err := b.run(ctx, command, map[string]*string{cited.Name: &text})
		if err != nil || run.Stopped != "" {
			return Unseen, err
		}
		if got[number] = rough(run); number == 1 && got[0].within(got[1]) {
			if got[0].equals(rough(plain)) {
				return Missed, nil
			}
			return Unseen, nil
		}
	}
	// Two armed wires do the same. What tells them apart, as a hash does, has only read them.
	if !got[1].equals(got[2]) {
		return Missed, nil
	}
	return Reached, nil
}
