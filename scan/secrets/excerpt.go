package secrets

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const (
	maxExcerpt = 160
	// excerptReach is how much of the line before a value an excerpt draws on.
	excerptReach = 80
)

// excerpt shows a private key's kind, or what leads up to any other value. It
// keeps only punctuation, names and plain words that lie in no match, and
// nothing of what follows the value, where an unseen rest of it could be.
func (c *candidate) excerpt(text []byte, hidden []bool) string {
	if c.heading != "" {
		return c.heading + " " + mask
	}
	at := c.coverFrom
	from := max(at-excerptReach, 0)
	i := bytes.LastIndexFunc(text[from:at], func(r rune) bool { return r < ' ' && r != '\t' })
	// The first word may be the end of a longer one.
	cut := i < 0 && from > 0
	from += i + 1

	var out []byte
	hide := func() {
		if !bytes.HasSuffix(out, []byte(mask)) {
			out = append(out, mask...)
		}
	}
	for fieldEnd := from; from < at; {
		if from >= fieldEnd {
			fieldEnd = from + 1
			for !isFieldBreak(text[from]) && fieldEnd < at && !isFieldBreak(text[fieldEnd]) {
				fieldEnd++
			}
			if isNoise(text[from:fieldEnd], hidden[from:fieldEnd]) {
				hide()
				from, cut = fieldEnd, false
				continue
			}
		}
		end, secret := from+1, hidden[from]
		for !isBreak(text[from]) && end < at && !isBreak(text[end]) {
			secret = secret || hidden[end]
			end++
		}
		switch word := string(text[from:end]); {
		case secret, !isBreak(text[from]) && (cut || !isPlain(word) && !isKeyName(word, text[end:at])), end == at && isAlnum(text[end-1]) && word != "-p":
			hide()
		case word == "\t":
			out = append(out, ' ')
		default:
			out = append(out, word...)
		}
		from, cut = end, false
	}
	hide()
	if at > 0 && !hidden[at-1] && strings.IndexByte("\"'`", text[at-1]) >= 0 {
		out = append(out, text[at-1])
	}
	return string(bytes.TrimSpace(out))
}

// A line is made of fields, and a field of words.
func isFieldBreak(b byte) bool { return strings.IndexByte(" \t\"'`\\", b) >= 0 }
func isBreak(b byte) bool      { return isFieldBreak(b) || strings.IndexByte("=:,;()<>{}[]", b) >= 0 }

// isNoise reports whether what no match covers of a field may be a password
// with punctuation in it, whose short pieces would each pass for a word.
func isNoise(field []byte, hidden []bool) bool {
	rest := bytes.Clone(field)
	for i := range rest {
		if hidden[i] {
			rest[i] = ' '
		}
	}
	words := bytes.FieldsFunc(rest, func(r rune) bool { return r < utf8.RuneSelf && isBreak(byte(r)) })
	return len(words) > 1 && scramble(string(rest)) >= likelyGenerated*len(words)
}

// isPlain reports whether a word is safe to show beside a secret.
func isPlain(word string) bool {
	body := strings.TrimLeft(word, "$@#/*")
	if count(body, func(b byte) bool { return isNameByte(b) || b == '/' || b == '?' }) < len(body) || count(body, isDigit) > 1 {
		return false
	}
	return len(body) <= 3 || among(body, "http https mysql") || len(body) <= 48 && isWords(body)
}

// LooksGenerated reports whether a run of name characters reads as no name or path does.
func LooksGenerated(run string) bool {
	return isHex(run) || scramble(run) >= likelyGenerated
}

// isKeyName reports whether a word is the name of a setting, going by its looks
// and by what comes after it. A name need not be in the dictionary.
func isKeyName(word string, after []byte) bool {
	rest := bytes.TrimLeft(after, `\"'] `)
	if len(rest) == 0 || rest[0] != '=' && rest[0] != ':' {
		return false
	}
	// The first half of a pair such as "id:secret" may be a secret too.
	if after[0] == ':' && !bytes.HasPrefix(after, []byte(": ")) && roleOf(word) == otherName {
		return false
	}
	word = strings.TrimLeft(word, "$@")
	if len(word) > 48 || count(word, isNameByte) < len(word) || count(word, isDigit) > 3 {
		return false
	}
	// A word with a number after it is also how people make passwords.
	isJoined := strings.ContainsAny(word, "_-.") && !isDigit(word[len(word)-1])
	return len(word) <= 4 || isJoined && len(word) <= 8 || (isJoined || roleOf(word) != otherName) && scramble(word) < likelyGenerated
}

// shorten keeps the end of an excerpt, where the value is.
func shorten(s string) string {
	for len(s) > maxExcerpt {
		if rest, ok := strings.CutPrefix(s, mask); ok {
			s = rest
		} else {
			_, size := utf8.DecodeRuneInString(s)
			s = s[size:]
		}
	}
	return s
}
