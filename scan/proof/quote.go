package proof

import (
	"context"
	"errors"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"secrev/decide"
)

// minQuote is the fewest letters and digits that can show anything.
const minQuote = 4

// ErrNoFile is what a Code's reader returns for a path that is no file of its tree.
var ErrNoFile = errors.New("there is no such file")

// A Code looks quotes up in the files of one tree. It is not safe for concurrent use.
type Code struct {
	read  func(ctx context.Context, path string) (string, error)
	files map[string]*file
	// quoted holds the paths in which a quote was found, and failures those that could not be read.
	quoted   map[string]bool
	failures map[string]error
}

// A file is its lines, and all of them without white space. starts gives each line's offset in that.
type file struct {
	lines  []string
	dense  string
	starts []int
}

// A Span is the lines of a file from Line to End, which count from 1.
type Span struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	End  int    `json:"end"`
}

// String gives the start of the span as path:line.
func (s Span) String() string { return decide.Place{Path: s.Path, Line: s.Line}.String() }

// quoted is where a quote lies, with the whole lines that hold it, unredacted.
type quoted struct {
	Span
	lines []string
}

// NewCode returns the code whose files read gives, as the model saw them.
func NewCode(read func(ctx context.Context, path string) (string, error)) *Code {
	return &Code{read, map[string]*file{}, map[string]bool{}, map[string]error{}}
}

func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
func dense(text string) string   { return strings.Join(strings.Fields(text), "") }

// Find returns where a citation's quote is, if it is there.
func (c *Code) Find(ctx context.Context, cited Citation) (at Span, found bool) {
	q, flaw := c.find(ctx, "", cited)
	return q.Span, flaw == ""
}

// find is Find, with a flaw that says why the quote is not there.
func (c *Code) find(ctx context.Context, role string, cited Citation) (at quoted, flaw string) {
	if cited.Path == "" {
		return at, "it cites no " + role
	}
	at.Path = cited.File()
	quote, f := dense(cited.Quote), c.load(ctx, at.Path)
	switch {
	case f == nil:
		return at, "the " + role + "'s file is not one of those scanned"
	case len(strings.Map(keepAlphanumeric, quote)) < minQuote:
		return at, "the " + role + "'s quote is missing or too short"
	}
	lineOf := func(offset int) int {
		next, _ := slices.BinarySearch(f.starts, offset+1)
		return next
	}
	for from := 0; ; {
		i := strings.Index(f.dense[from:], quote)
		if i < 0 {
			break
		}
		line := lineOf(from + i)
		if at.Line == 0 || math.Abs(float64(line)-cited.Line) < math.Abs(float64(at.Line)-cited.Line) {
			at.Line, at.End = line, lineOf(from+i+len(quote)-1)
		}
		from += i + len(quote)
	}
	if at.Line == 0 {
		return at, "the " + role + "'s quote is not in " + at.Path
	}
	c.quoted[at.Path], at.lines = true, f.lines[at.Line-1:at.End]
	return at, ""
}

func keepAlphanumeric(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return -1
}

// load returns nil if there is no such file, and an empty one if it cannot be read.
func (c *Code) load(ctx context.Context, path string) *file {
	if f, loaded := c.files[path]; loaded {
		return f
	}
	f := &file{}
	switch text, err := c.read(ctx, path); {
	case errors.Is(err, ErrNoFile):
		f = nil
	case err != nil:
		c.failures[path] = err
	default:
		var all strings.Builder
		f.lines = strings.Split(text, "\n")
		for _, line := range f.lines {
			f.starts = append(f.starts, all.Len())
			all.WriteString(dense(line))
		}
		f.dense = all.String()
	}
	c.files[path] = f
	return f
}
