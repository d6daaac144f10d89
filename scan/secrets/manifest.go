package secrets

import (
	"bytes"
	"strings"

	"secrev/scan/secrets/internal/decode"
	"secrev/scan/secrets/internal/match"
)

// appendManifest adds the entries of the Kubernetes Secret whose kind line is
// given. It reads no further back than from, and returns where it stopped.
func appendManifest(all []candidate, in *setting, kind candidate, text []byte, from int) ([]candidate, int) {
	const separator = "\n---"
	lineStart := from + bytes.LastIndexByte(text[from:kind.start], '\n') + 1
	if len(bytes.Trim(text[lineStart:kind.start], " -")) > 0 {
		return all, kind.end
	}
	level, to := kind.start-lineStart, len(text)
	from += bytes.LastIndex(text[from:kind.start], []byte(separator)) + 1
	if i := bytes.Index(text[kind.start:], []byte(separator)); i >= 0 {
		to = kind.start + i
	}
	section, at := "", from
	for line := range bytes.Lines(text[from:to]) {
		start := at
		at += len(line)
		entry := bytes.TrimLeft(line, " -")
		name, value, ok := bytes.Cut(entry, []byte(":"))
		if !ok || entry[0] == '#' {
			continue
		}
		if indent := len(line) - len(entry); indent <= level {
			if section = string(name); indent < level {
				section = ""
			}
			continue
		}
		value, _, _ = bytes.Cut(value, []byte(" #"))
		value = bytes.Trim(value, " \t\r\n\"'")
		if len(value) < minValue || section != "data" && section != "stringData" {
			continue
		}
		c := candidate{rule: kind.rule, class: match.Stored, own: true, value: string(value)}
		c.start = start + bytes.LastIndex(line, value)
		c.end = c.start + len(value)
		if plain, ok := decode.Base64Text(c.value); ok && section == "data" {
			c.value = strings.TrimSpace(plain)
		}
		// A whole file kept in an entry is searched like any other encoded text.
		if !strings.ContainsAny(c.value, "\n{") {
			role := roleOf(string(name))
			if role == looseKey || role == otherName && isMixed(c.value, likelyGenerated) && !saysHarmless(splitWords(string(name))) {
				role = tokenName
			}
			c.rating = in.lower(rateValue(c.value, role, true))
		}
		all = append(all, c)
	}
	return all, to
}
