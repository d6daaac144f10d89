package sandbox

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode"
)

// maxPrinted is how much a command may print before it is ended.
const maxPrinted = 4 << 20

// The limits at which the engine ends a command. The kernel holds the others.
var (
	errTime   = errors.New("it passed the limit on time")
	errMemory = errors.New("it passed the limit on memory")
	errOutput = errors.New("it passed the limit on output")
)

// An ending is what a command left. Its output is not yet redacted.
type ending struct {
	exit    int
	output  string
	stopped error
}

// A capture keeps what is printed, and calls stop when that is too much.
type capture struct {
	kept bytes.Buffer
	stop func(error)
}

func (c *capture) Write(data []byte) (int, error) {
	if c.kept.Len()+len(data) > maxPrinted {
		// The last line may end in half a secret.
		c.kept.Truncate(bytes.LastIndexByte(c.kept.Bytes(), '\n') + 1)
		c.stop(errOutput)
		return 0, errOutput
	}
	return c.kept.Write(data)
}

var colour = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// plain returns valid text that does nothing to a terminal.
func plain(text string) string {
	text = strings.ReplaceAll(colour.ReplaceAllString(text, ""), "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r == '\n', r == '\t', unicode.IsGraphic(r):
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// shorten keeps at most limit bytes: a quarter from the start, the rest from the end.
func shorten(text string, limit int) (short string, cut bool) {
	const gap = "\n[…]\n"
	if len(text) <= limit {
		return text, false
	}
	room := max(limit-len(gap), 0)
	return strings.ToValidUTF8(text[:room/4]+gap+text[len(text)-(room-room/4):], ""), true
}
