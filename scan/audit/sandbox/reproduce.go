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
	// Reach is empty if the command failed before that was tried.
	Reach Reach `json:"reach,omitempty"`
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
// six altered forms of it. It counts only if its result follows what the file
// does, and it is not seen to miss the line. A name that the copy lacks gives ErrRefused.
func (b *Box) Reproduce(ctx context.Context, command, citedFile string, line int) (r Reproduction, err error) {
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
	with := outcomeOf(r.With)
	switch {
	case r.With.Stopped != "":
		r.Why = unfinished + r.With.Stopped
	case r.Without.Stopped != "":
		r.Why = unfinished + r.Without.Stopped
	case r.With.Exit == 126 || r.With.Exit == 127:
		r.Why = "the shell could not find or start a program that it names"
	case with.within(outcomeOf(r.Without)):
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
		case c.same && !with.equals(outcomeOf(run)), !c.same && with.within(outcomeOf(run)):
			r.Why = c.otherwise
			return r, nil
		}
	}
	r.Reach, err = b.reach(ctx, command, cited, line, r.With)
	r.Counts, r.Why = err == nil && r.Reach != Missed, reasons[r.Reach]
	return r, err
}

var reasons = map[Reach]string{
	Reached: "it runs the cited line, and its result repeats and depends on that file",
	Unseen:  "its result repeats and depends on the cited file, but the engine could not see whether it runs the cited line",
	Missed:  "it loads or reads the cited file, but nothing in its result comes from running the cited line",
}

// noise matches what differs between two runs of an honest test.
var noise = regexp.MustCompile(strings.Join([]string{
	`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?`, `\b\d\d?:\d\d:\d\d(?:[.,]\d+)?`,
	`\b(?:\d+m)?\d+(?:\.\d+)? ?(?:[nuµm]?s|secs?|(?:milli)?seconds?)\b`, `(?i:duration|elapsed|time)\w*[:= ]+\d+(?:\.\d+)?`,
	`\b0x[0-9a-f]{6,}\b`, `\bgoroutine \d+`, `(?:127\.0\.0\.1|localhost):\d{5}\b`, `/tmp/(?:tmp|go-build|Test)[\w.-]+`,
}, "|"))

// An outcome is what is compared of a run: its exit code, and its lines in any order, without noise.
type outcome struct {
	exit  int
	lines []string
}

func outcomeOf(run Run) outcome {
	o := outcome{exit: run.Exit}
	for line := range strings.Lines(noise.ReplaceAllString(strings.ReplaceAll(run.Output, disabled, ""), "…")) {
		// Test runners pad a line that holds a time to a fixed width.
		if line = strings.Trim(line, "= \t\n"); line != "" {
			o.lines = append(o.lines, line)
		}
	}
	slices.Sort(o.lines)
	return o
}

func (o outcome) equals(other outcome) bool {
	return o.exit == other.exit && slices.Equal(o.lines, other.lines)
}

// within reports whether another run has all of this outcome. That it also
// complains of a missing file does not make the rest depend on that file.
func (o outcome) within(other outcome) bool {
	rest := other.lines
	for _, line := range o.lines {
		i, found := slices.BinarySearch(rest, line)
		if !found {
			return false
		}
		rest = rest[i+1:]
	}
	return o.exit == other.exit
}
