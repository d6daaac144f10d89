package sandbox

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"secrev/scan"
)

// A Reproduction is the engine's test of whether a command shows anything about a file.
type Reproduction struct {
	// File is the cited file, as the tree shows it.
	File string `json:"file"`
	// With is the run on the whole copy, and Without the one that lacks File.
	With    Run `json:"with"`
	Without Run `json:"without"`
	// Counts is set if the command is an oracle. Why gives the reason either way, in our words alone.
	Counts bool   `json:"counts"`
	Why    string `json:"why"`
}

// disabled starts each line of a file whose code must not run. It opens a
// comment in some languages, and is an error in the rest.
const disabled = "#~#"

// A control is the cited file in another form, and what the result must then do.
type control struct {
	text      string
	same      bool
	otherwise string
}

func controls(text string, kinds scan.Kinds) []control {
	blank := []byte(text)
	for i, b := range blank {
		if b != '\n' {
			blank[i] = ' '
		}
	}
	all := []control{{string(blank), false, "its result is the same when the cited file is blank, so it only notices that the file is there"}}
	// A template still works behind any prefix.
	if kinds&scan.Template == 0 {
		var dead strings.Builder
		for line := range strings.Lines(text) {
			dead.WriteString(disabled + line)
		}
		all = append(all, control{dead.String(), false, "its result is the same when the cited file is commented out, so it only reads the text"})
	}
	// This one is last, so that a clock which moved during the others shows here.
	return append(all, control{text + "\n", true, "its result differs from run to run, or with no more than an empty line added to the cited file"})
}

// Reproduce runs a command with and without the cited file, and then on up to
// three altered forms of it. It counts only if its result follows what the file
// does. A name that the copy lacks gives ErrRefused.
func (b *Box) Reproduce(ctx context.Context, command, citedFile string) (r Reproduction, err error) {
	cited := b.tree.Named(citedFile)
	if cited == nil || slices.Contains(b.files.omitted, citedFile) {
		return r, fmt.Errorf("%w: the cited file is not in the copy", ErrRefused)
	}
	r.File = cited.Name
	if r.With, err = b.Run(ctx, command); err != nil {
		return r, err
	}
	if r.Without, err = b.Run(ctx, command, citedFile); err != nil {
		return r, err
	}
	const unfinished = "one of its runs did not finish: "
	switch {
	case r.With.Stopped != "":
		r.Why = unfinished + r.With.Stopped
	case r.Without.Stopped != "":
		r.Why = unfinished + r.Without.Stopped
	case r.With.Exit == 126 || r.With.Exit == 127:
		r.Why = "the shell could not find or start a program that it names"
	case result(r.With) == result(r.Without):
		r.Why = "its result is the same without the cited file"
	}
	if r.Why != "" {
		return r, nil
	}
	for _, c := range controls(cited.Text, scan.Classify(cited.Item)) {
		run, err := b.run(ctx, command, map[string]*string{citedFile: &c.text})
		switch {
		case err != nil:
			return r, err
		case run.Stopped != "":
			r.Why = unfinished + run.Stopped
			return r, nil
		case (result(run) == result(r.With)) != c.same:
			r.Why = c.otherwise
			return r, nil
		}
	}
	r.Counts, r.Why = true, "its result repeats, and changes when the cited file is taken away or disabled"
	return r, nil
}

// noise matches what differs between two runs of an honest test.
var noise = regexp.MustCompile(strings.Join([]string{
	`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?`, `\b\d\d?:\d\d:\d\d(?:[.,]\d+)?`,
	`\b(?:\d+m)?\d+(?:\.\d+)? ?(?:[nuµm]?s|secs?|(?:milli)?seconds?)\b`, `(?i:duration|elapsed|time)\w*[:= ]+\d+(?:\.\d+)?`,
	`\b0x[0-9a-f]{6,}\b`, `\bgoroutine \d+`, `(?:127\.0\.0\.1|localhost):\d{5}\b`, `/tmp/(?:tmp|go-build|Test)[\w.-]+`,
}, "|"))

// result is what is compared of a run: its exit code, and its lines in any order, without noise.
func result(run Run) string {
	var lines []string
	for line := range strings.Lines(noise.ReplaceAllString(strings.ReplaceAll(run.Output, disabled, ""), "…")) {
		// Test runners pad a line that holds a time to a fixed width.
		if line = strings.Trim(line, "= \t\n"); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return fmt.Sprintln(run.Exit) + strings.Join(lines, "\n")
}
