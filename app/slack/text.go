package slack

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// clean trims s, and replaces invalid UTF-8 and the characters that could
// drive a terminal or reorder what is shown.
func clean(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n")))
}

func oneLine(s string) string { return strings.Join(strings.Fields(clean(s)), " ") }

// joinLines cleans the parts, and joins those that are not empty.
func joinLines(parts ...string) string {
	var lines []string
	for _, part := range parts {
		if part = clean(part); part != "" {
			lines = append(lines, part)
		}
	}
	return strings.Join(lines, "\n")
}

// width is the bytes that a clean rune takes in JSON. That is at least its
// length escaped, and in any unit in which Slack might count characters.
func width(r rune) int {
	switch r {
	case '&', '<', '>', '\u2028', '\u2029':
		return len(`\u0000`)
	case '"', '\\', '\n', '\t':
		return len(`\n`)
	}
	return utf8.RuneLen(r)
}

// shorten fits clean text into a width of limit, which is at least 100. It
// cuts the middle, as ids and next steps come last, and says how much it cut.
func shorten(s string, limit int) string {
	const note = "[… %d characters left out …]"
	runes, total := []rune(s), 0
	for _, r := range runes {
		total += width(r)
	}
	if total <= limit {
		return s
	}
	room := limit - len(fmt.Sprintf(note, len(runes)))
	head, tail := 0, len(runes)
	for forTail := room / 3; room-width(runes[head]) >= forTail; head++ {
		room -= width(runes[head])
	}
	for ; room >= width(runes[tail-1]); tail-- {
		room -= width(runes[tail-1])
	}
	return string(runes[:head]) + fmt.Sprintf(note, tail-head) + string(runes[tail:])
}
