package decode

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	minRun    = 16 // digits of base64
	minHexRun = 32
	minWidth  = 20 // of a line that the next may continue
	// minStretch is the fewest bytes of text that count inside a run that is
	// not all text. Random data has one in about 200 MB.
	minStretch = 20
)

// A line is where one line of a run lies in the source and in the joined run.
type line struct{ source, joined int }

// findRuns decodes the runs of base64 and hex that hold text.
func (l *Layer) findRuns(source []byte, runs *Runs, o Options) {
	escapes, at := l.edits, 0
	for i := range runs.list {
		run := &runs.list[i]
		from, to := int(run.from), int(run.to)
		if from < at {
			continue // It is a later line of the last run.
		}
		if from > 0 && source[from-1] == '\\' && (source[from] == 'n' || source[from] == 'r' || source[from] == 't') {
			from++
		}
		var digits []byte
		digits, at = l.join(source, from, to)
		if o.Parent != nil && o.Parent.Encoding(from, at) == "" {
			continue
		}
		// An escape may be part of the run, which the next layer then sees whole.
		for len(escapes) > 0 && escapes[0].to < from {
			escapes = escapes[1:]
		}
		if len(escapes) > 0 && escapes[0].from <= at {
			continue
		}
		if len(l.lines) > 1 {
			l.decodeRun(digits, at, o)
		} else if had := len(l.edits) + len(l.Blobs); !run.barren {
			l.decodeRun(digits, at, o)
			run.barren = len(l.edits)+len(l.Blobs) == had
		}
	}
}

func endOfDigits(source []byte, at int) int {
	for at < len(source) && base64Value[source[at]] != invalid {
		at++
	}
	return at
}

func endOfPadding(source []byte, at int) int {
	for n := 0; n < 2 && at < len(source) && source[at] == '='; n++ {
		at++
	}
	return at
}

// join returns the digits of the run whose first line is source[from:to], and
// where the run ends, padding included.
func (l *Layer) join(source []byte, from, to int) (digits []byte, end int) {
	l.lines = append(l.lines[:0], line{from, 0})
	digits = source[from:to]
	for width := to - from; width >= minWidth; {
		start := nextLine(source, to)
		stop := endOfDigits(source, start)
		if after := endOfPadding(source, stop); start == to || stop == start ||
			!endsLine(source[after:]) {
			break
		}
		if len(l.lines) == 1 {
			l.joined = append(l.joined[:0], digits...)
		} else if len(l.joined)+stop-start > cap(l.joined) {
			l.joined = slices.Grow(l.joined, len(l.joined)) // append alone leaves four times its size in garbage
		}
		l.lines = append(l.lines, line{start, len(l.joined)})
		l.joined = append(l.joined, source[start:stop]...)
		digits, width, to = l.joined, stop-start, stop
	}
	return digits, endOfPadding(source, to)
}

func endsLine(rest []byte) bool {
	rest = bytes.TrimPrefix(rest, []byte(" "))
	return len(rest) == 0 || strings.IndexByte("\r\n\"'\\<`", rest[0]) >= 0
}

// nextLine skips one line break, real or escaped, and what source code puts
// around it: indentation, a comment's mark, and the quotes and operator that
// join two strings. It returns at if there is no such break.
func nextLine(source []byte, at int) int {
	const maxGap = 120
	var escaped, broken, outside bool // outside: between two strings
	for end := at; end < min(at+maxGap, len(source)); end++ {
		rest := source[end:]
		switch b := rest[0]; {
		case b == ' ', b == '\t', b == '\r':
		case b == '\n':
			if broken {
				return at
			}
			broken = true
		case b == '\\' && len(rest) > 1 && (rest[1] == 'n' && !escaped || rest[1] == 'r'):
			escaped = rest[1] == 'n'
			end++
		case b == '\\' && len(rest) > 1 && rest[1] <= ' ':
		case b == '"', b == '\'':
			outside = !outside
		case outside && (b == '+' || b == '.'), broken && (b == '#' || b == '*' || b == '>'):
		case broken && bytes.HasPrefix(rest, []byte("// ")):
			end++
		case (broken || escaped) && !outside:
			return end
		default:
			return at
		}
	}
	return at
}

// place returns where in the source a digit of the current run lies.
func (l *Layer) place(digit int) int {
	at := l.lines[sort.Search(len(l.lines), func(i int) bool { return l.lines[i].joined > digit })-1]
	return at.source + digit - at.joined
}

// decodeRun decodes a run from each offset at which a group of digits could
// start, since other text or a buffer's edge may come before the encoded part.
func (l *Layer) decodeRun(digits []byte, end int, o Options) {
	allHex := false
	for at := 0; at+minHexRun <= len(digits); {
		stop := at
		for stop < len(digits) && hexValue[digits[stop]] != invalid {
			stop++
		}
		for from := at; from < at+2 && stop-from >= minHexRun; from++ {
			allHex = stop-at >= len(digits)-2
			l.unpacked = appendHex(l.unpacked[:0], digits[from:stop])
			if l.keep(digits, from, stop, end, Hex, o) {
				return
			}
		}
		at = stop + 1
	}
	for from := 0; from < 4 && !allHex && (from == 0 || (len(digits)-from)*3/4 >= minStretch); from++ {
		l.unpacked = appendBase64(l.unpacked[:0], digits[from:])
		if l.keep(digits, from, len(digits), end, Base64, o) {
			return
		}
	}
}

// keep records the text in l.unpacked, which digits[from:to] decoded to. It
// reports whether that accounts for the whole run.
func (l *Layer) keep(digits []byte, from, to, end int, encoding string, o Options) bool {
	data, whole := l.unpacked, from == 0 && to == len(digits)
	if o.IsArchive(data) {
		l.Blobs = append(l.Blobs, Blob{From: l.place(from), To: end, Data: bytes.Clone(data)})
		return true
	}
	if whole && allText(data) {
		start := len(l.decoded)
		l.decoded = append(l.decoded, bytes.TrimPrefix(data, []byte("\ufeff"))...)
		l.add(l.place(0), end, start, encoding)
		return true
	}
	digit := func(i int) int { return min(from+i*(to-from)/len(data), to-1) }
	// Single zeros are let through, for the next layer to read as UTF-16.
	fits := func(i int) bool { return isText(data[i]) || data[i] == 0 && i > 0 && isText(data[i-1]) }
	for probe := minStretch - 1; probe < len(data); probe += minStretch {
		if !fits(probe) {
			continue
		}
		first, last := probe, probe
		for first > 0 && fits(first-1) {
			first--
		}
		for last+1 < len(data) && fits(last+1) {
			last++
		}
		if probe = last + 1; last+1-first < minStretch {
			continue
		}
		if encoding == Base64 {
			first = afterSeparator(digits[from:], first)
		}
		start := len(l.decoded)
		l.decoded = append(append(append(l.decoded, ' ', 0), data[first:last+1]...), '\n')
		l.add(l.place(digit(first)), l.place(digit(last+1))+1, start, encoding)
	}
	return false
}

// afterSeparator moves the start of a stretch past a "/", "-" or "_" just
// ahead of it. Encoded text seldom has those digits, while a path or a name
// before the encoded part decodes to letters by chance.
func afterSeparator(digits []byte, first int) int {
	for group := first/3 + 3; group > first/3; group-- {
		if base64Value[digits[4*group-1]] >= 62 {
			return 3 * group
		}
	}
	return first
}

func allText(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b < utf8.RuneSelf && !isText(b) }) && utf8.Valid(data)
}

func appendHex(data, digits []byte) []byte {
	data = slices.Grow(data, len(digits)/2)
	for ; len(digits) >= 2; digits = digits[2:] {
		data = append(data, hexValue[digits[0]]<<4|hexValue[digits[1]])
	}
	return data
}

// appendBase64 decodes either alphabet, without padding and whatever the length.
func appendBase64(data, digits []byte) []byte {
	data = slices.Grow(data, len(digits)*3/4)
	for ; len(digits) >= 4; digits = digits[4:] {
		a, b, c, d := base64Value[digits[0]], base64Value[digits[1]], base64Value[digits[2]], base64Value[digits[3]]
		data = append(data, a<<2|b>>4, b<<4|c>>2, c<<6|d)
	}
	for i := 1; i < len(digits); i++ {
		data = append(data, base64Value[digits[i-1]]<<(2*i)|base64Value[digits[i]]>>(6-2*i))
	}
	return data
}

// Base64Text decodes a whole value, and reports whether it is base64 of text.
func Base64Text(value string) (string, bool) {
	digits := bytes.TrimRight([]byte(value), "=")
	if endOfDigits(digits, 0) < len(digits) {
		return "", false
	}
	data := appendBase64(nil, digits)
	return string(data), len(data) > 0 && allText(data)
}
