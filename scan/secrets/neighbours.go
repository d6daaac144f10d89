package secrets

import (
	"bytes"
	"strings"
)

// lineAt returns the line around text[at], or as much of it as is near, and its start.
func lineAt(text []byte, at int) (line []byte, start int) {
	const reach = 200
	start = max(at-reach, 0)
	start += bytes.LastIndexByte(text[start:at], '\n') + 1
	line, _, _ = bytes.Cut(text[start:min(at+reach, len(text))], newline)
	return line, start
}

// inDoctest reports whether text[at] is in an example for Python's prompt.
func inDoctest(text []byte, at int) bool {
	line, _ := lineAt(text, at)
	return bytes.HasPrefix(bytes.TrimSpace(line), []byte(">>> "))
}

// amongDigests reports whether a value is one row in a table of digests: the
// rows around it end in as long a one, and most name no credential or id.
func amongDigests(c *candidate, text []byte) bool {
	const rows = 4 // on each side
	if len(c.value) < minRandom || !isHex(c.value) {
		return false
	}
	plain := 0
	for _, up := range []bool{true, false} {
		line, start := lineAt(text, c.start)
		for range rows {
			at := start + len(line) + 1
			if up {
				at = start - 1
			}
			if at < 0 || at >= len(text) {
				break
			}
			line, start = lineAt(text, at)
			row := strings.TrimRight(string(line), "\"', \r")
			name := strings.TrimRight(row, "0123456789abcdefABCDEF")
			if len(row)-len(name) != len(c.value) {
				break
			}
			if words := splitWords(name); len(words) > 0 && roleOf(name) == otherName && words[len(words)-1] != "id" {
				plain++
			}
		}
	}
	return plain >= rows
}
