package proof

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"secrev/decide"
	"secrev/mirror"
)

const (
	// maxFile is the largest file in which a quote is looked up.
	maxFile = 16 << 20
	// minQuote is the fewest letters and digits that can show anything.
	minQuote = 4
)

// code looks quotes up in the files of one tree.
type code struct {
	snapshot *mirror.Snapshot
	items    map[string]mirror.Item
	files    map[string]file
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

func newCode(snapshot *mirror.Snapshot, items []mirror.Item) *code {
	c := &code{snapshot, make(map[string]mirror.Item, len(items)), map[string]file{}, map[string]bool{}, map[string]error{}}
	for _, item := range items {
		c.items[item.Path] = item
	}
	return c
}

// cleanPath only tidies a name: it is looked up among git's, never opened.
func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
func dense(text string) string   { return strings.Join(strings.Fields(text), "") }

// find returns where a citation's quote is, with the whole lines that hold it
// as the excerpt, unredacted. If it is not there, flaw says why.
func (c *code) find(ctx context.Context, role string, cited Citation) (at decide.Place, flaw string) {
	if cited.Path == "" {
		return at, "it cites no " + role
	}
	at.Path = cleanPath(cited.Path)
	quote := dense(cited.Quote)
	item, exists := c.items[at.Path]
	switch {
	case !exists || item.Kind != mirror.File:
		return at, "the " + role + "'s file is not one of those scanned"
	case len(strings.Map(keepAlphanumeric, quote)) < minQuote:
		return at, "the " + role + "'s quote is missing or too short"
	}
	f := c.load(ctx, item)
	lineOf := func(offset int) int {
		next, _ := slices.BinarySearch(f.starts, offset+1)
		return next
	}
	last := 0
	for from := 0; ; {
		i := strings.Index(f.dense[from:], quote)
		if i < 0 {
			break
		}
		line := lineOf(from + i)
		if at.Line == 0 || math.Abs(float64(line)-cited.Line) < math.Abs(float64(at.Line)-cited.Line) {
			at.Line, last = line, lineOf(from+i+len(quote)-1)
		}
		from += i + len(quote)
	}
	if at.Line == 0 {
		return at, "the " + role + "'s quote is not in " + at.Path
	}
	c.quoted[at.Path] = true
	at.Excerpt = squeeze(strings.Join(f.lines[at.Line-1:last], " "))
	return at, ""
}

func keepAlphanumeric(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return -1
}

func (c *code) load(ctx context.Context, item mirror.Item) file {
	f, loaded := c.files[item.Path]
	if loaded {
		return f
	}
	text, err := c.read(ctx, item)
	if err != nil {
		c.failures[item.Path] = err
	} else {
		var all strings.Builder
		f.lines = strings.Split(string(text), "\n")
		for _, line := range f.lines {
			f.starts = append(f.starts, all.Len())
			all.WriteString(dense(line))
		}
		f.dense = all.String()
	}
	c.files[item.Path] = f
	return f
}

func (c *code) read(ctx context.Context, item mirror.Item) ([]byte, error) {
	content, err := c.snapshot.Open(ctx, item)
	if err != nil {
		return nil, err
	}
	if content.Size > maxFile {
		return nil, errors.Join(fmt.Errorf("quotes are not looked up in a file over %d MiB", maxFile>>20), content.Close())
	}
	data, err := io.ReadAll(content)
	if err := errors.Join(err, content.Close()); err != nil {
		return nil, err
	}
	return decide.Text(data)
}
