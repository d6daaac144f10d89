package decode

import "bytes"

// minWide is the fewest characters that count as a stretch of UTF-16.
const minWide = 12

// findEscapes decodes the escapes that stand for ASCII text: %41, \x41,
// \u0041, U+0041, and the \/ of JSON.
func (l *Layer) findEscapes(source []byte) {
	for _, mark := range []byte{'%', '\\', '+'} {
		for at := 0; ; {
			i := bytes.IndexByte(source[at:], mark)
			if i < 0 {
				break
			}
			at += i
			from, to, b := escapeAt(source, at)
			if !isText(b) {
				at++
				continue
			}
			l.decoded = append(l.decoded, b)
			encoding := Escapes
			if mark == '%' {
				encoding = Percent
			}
			if n := len(l.edits) - 1; n >= 0 && l.edits[n].to == from && l.edits[n].encoding == encoding {
				l.edits[n].to, l.edits[n].end = to, len(l.decoded)
			} else {
				l.add(from, to, len(l.decoded)-1, encoding)
			}
			at = to
		}
	}
}

// escapeAt returns the bounds and value of the escape marked at source[at]. The
// value is 0 if there is none.
func escapeAt(source []byte, at int) (from, to int, value byte) {
	rest := source[at+1:]
	if len(rest) < 2 {
		return 0, 0, 0
	}
	switch {
	case source[at] == '%':
		return at, at + 3, hexByte(rest)
	case source[at] == '+':
		if at == 0 || source[at-1] != 'U' || !bytes.HasPrefix(rest, []byte("00")) {
			return 0, 0, 0
		}
		if to = at + 5; len(rest) > 4 && bytes.HasPrefix(rest[4:], []byte(" U+")) {
			to++
		}
		return at - 1, to, hexByte(rest[2:])
	case rest[0] == 'x':
		// Among other bytes, a letter written this way is data and not disguised text.
		if len(rest) >= 7 && rest[3] == '\\' && !isText(hexByte(rest[5:])) || at >= 4 && source[at-4] == '\\' && !isText(hexByte(source[at-2:])) {
			return 0, 0, 0
		}
		// PostgreSQL writes one \x before a whole run of hex.
		if run := rest[1:min(len(rest), 1+minHexRun)]; len(run) == minHexRun && isHexText(run) {
			return 0, 0, 0
		}
		return at, at + 4, hexByte(rest[1:])
	case rest[0]|0x20 == 'u' && bytes.HasPrefix(rest[1:], []byte("00")):
		if from = at; at > 0 && source[at-1] == '\\' {
			from--
		}
		return from, at + 6, hexByte(rest[3:])
	case rest[0] == '/' && at > 0 && base64Value[source[at-1]] != invalid && base64Value[rest[1]] != invalid:
		return at, at + 2, '/'
	}
	return 0, 0, 0
}

// hexByte returns the value of the two digits that start s, or 0.
func hexByte(s []byte) byte {
	if len(s) < 2 || hexValue[s[0]]|hexValue[s[1]] == invalid {
		return 0
	}
	return hexValue[s[0]]<<4 | hexValue[s[1]]
}

func isHexText(digits []byte) bool {
	for len(digits) > 0 && isText(hexByte(digits)) {
		digits = digits[2:]
	}
	return len(digits) == 0
}

// findWide decodes stretches of ASCII in UTF-16 of either byte order, wherever
// they lie: a shell that appends to a file writes no byte order mark.
func (l *Layer) findWide(source []byte) {
	first := bytes.IndexByte(source, 0)
	if first < 0 {
		return
	}
	pair := func(i int) bool { return i >= 0 && i+1 < len(source) && source[i+1] == 0 && isText(source[i]) }
	for probe := first; probe < len(source); probe += 2*minWide - 2 {
		from := probe
		if !pair(from) {
			if from--; !pair(from) {
				continue
			}
		}
		to := from
		for pair(from - 2) {
			from -= 2
		}
		for pair(to) {
			to += 2
		}
		if to-from >= 2*minWide {
			start := len(l.decoded)
			l.decoded = append(l.decoded, ' ')
			// Big-endian text ends in a character with no zero after it.
			if to < len(source) && isText(source[to]) && (from > 0 && source[from-1] == 0 || to+1 == len(source) || base64Value[source[to+1]] == invalid) {
				to++
			}
			for i := from; i < to; i += 2 {
				l.decoded = append(l.decoded, source[i])
			}
			l.decoded = append(l.decoded, '\n')
			l.add(from, to, start, UTF16)
			probe = to - minWide
		}
	}
}
