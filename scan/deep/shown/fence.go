package shown

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Fence marks rows as data. Its tag is a hash of what it holds, so the same text
// has the same fence, and no text can hold the line that closes its own.
func Fence(label, rows string) string {
	sum := sha256.Sum256([]byte(label + "\n" + rows))
	return fmt.Sprintf("<data-%x %s>\n%s</data-%[1]x>\n", sum[:12], label, rows)
}

// Row returns text behind a margin, so that it cannot pass for a fence or for
// our words. Whatever else can end a line gets the margin too: to some
// languages, what follows it is no longer in a comment.
func Row(margin, text string) string {
	var out strings.Builder
	out.WriteString(margin + "| ")
	for _, r := range strings.TrimSuffix(text, "\r") {
		switch r {
		case '\n', '\r', '\v', '\f', '\u0085', '\u2028', '\u2029':
			out.WriteString("\n" + margin + "| ")
		default:
			out.WriteRune(r)
		}
	}
	return out.String() + "\n"
}

// A Part is the lines of a file from First to Last, which count from 1.
type Part struct {
	*File
	First, Last int
}

// Whole returns all of a file as one part.
func (f *File) Whole() Part { return Part{f, 1, len(f.Lines())} }

// String returns the part in its fence, with its lines numbered.
func (p Part) String() string {
	var rows strings.Builder
	lines := p.Lines()
	for i, line := range lines[p.First-1 : p.Last] {
		rows.WriteString(Row(fmt.Sprint(p.First+i), line))
	}
	return Fence(fmt.Sprintf(`file="%s" lines="%d-%d of %d"`, p.Name, p.First, p.Last, len(lines)), rows.String())
}

// rowCost is about what a margin adds to a line.
const rowCost = 6

// From returns the longest part that starts at a line and takes about size bytes
// to show. It has that line at least, if the file does.
func (f *File) From(first, size int) Part {
	lines := f.Lines()
	p := Part{f, min(max(first, 1), len(lines)+1), 0}
	for p.Last = p.First - 1; p.Last < len(lines); p.Last++ {
		if size -= len(lines[p.Last]) + rowCost; size < 0 && p.Last >= p.First {
			break
		}
	}
	return p
}

// Around returns a part of about size bytes, with a line in its middle.
func (f *File) Around(line, size int) Part {
	lines := f.Lines()
	first := max(min(line, len(lines)), 1)
	for room := size / 2; first > 1; first-- {
		if room -= len(lines[first-2]) + rowCost; room < 0 {
			break
		}
	}
	return f.From(first, size)
}
