package secrets

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"secrev/decide"
	"secrev/scan/secrets/internal/match"
)

const (
	mask       = "[REDACTED]"
	maxExcerpt = 160
	// excerptReach is how much of the line before a value an excerpt draws on.
	excerptReach = 80
)

// credentialPlaces matches where any value is a credential, whatever it looks
// like: a URL's user and password, and an Authorization header.
var credentialPlaces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`://([^\s/"'<>]+)@|://[^\s/:@"'<>]*:(\d*[^\s\d/@"'<>][^\s@"'<>]*)@|` +
		`(?i:authorization\\?["']?[ \t]*[:=][ \t]*\[?\\?["']?(?:(?:basic|bearer|token|digest|negotiate|apikey)[ \t]+)?)([\w.~+/=-]{4,})`)
})

// Redact replaces every secret that the rules can see in text with [REDACTED],
// whether or not it would block, and in whatever encoding.
func Redact(text string) (redacted string) {
	// Callers are often already handling an error: fail by hiding everything.
	defer func() {
		if recover() != nil {
			redacted = mask
		}
	}()
	if len(text) < 2*minValue {
		return text
	}
	s, data := searchers.Get().(*searcher), []byte(text)
	all, blobs := s.search(&setting{known: true, holder: true}, data, true)
	searchers.Put(s)

	var secrets []candidate
	for _, c := range all {
		isCommit := c.rating == unnamed && isHex(c.value) && (len(c.value) == 40 || len(c.value) == 64)
		if c.severity == "" || isCommit || c.class == match.Assigned && decide.IsID(c.value) {
			continue
		}
		for c.depth > 0 && c.coverFrom > 0 && isAlnum(data[c.coverFrom-1]) {
			c.coverFrom--
		}
		for c.depth > 0 && c.coverTo < len(data) && isAlnum(data[c.coverTo]) {
			c.coverTo++
		}
		secrets = append(secrets, c)
	}
	for _, blob := range blobs {
		secrets = append(secrets, candidate{coverFrom: blob.From, coverTo: blob.To})
	}
	if strings.Contains(text, "://") && strings.Contains(text, "@") || strings.Contains(strings.ToLower(text), "authorization") {
		for _, m := range credentialPlaces().FindAllStringSubmatchIndex(text, -1) {
			from, to := max(m[2], m[4], m[6]), max(m[3], m[5], m[7])
			value := text[from:to]
			isProse := m[6] >= 0 && isWords(value) && strings.HasSuffix(strings.TrimSpace(text[:from]), ":")
			if !isProse && !strings.HasSuffix(value, mask) && !among(strings.ToLower(value), "git basic bearer token") {
				secrets = append(secrets, candidate{coverFrom: from, coverTo: to})
			}
		}
	}
	if secrets == nil {
		return text
	}
	var out strings.Builder
	hidden := covered(secrets, len(data))
	for i, b := range data {
		if !hidden[i] {
			out.WriteByte(b)
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(mask)
		}
	}
	return out.String()
}

// excerpt shows what leads up to the value at text[at]. It keeps only
// punctuation and plain words that lie in no match, and nothing of what
// follows the value, where an unseen rest of it could be.
func excerpt(text []byte, hidden []bool, at int) string {
	isBreak := func(b byte) bool { return strings.IndexByte(" \t\"'`=:,;()<>{}[]", b) >= 0 }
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
	for from < at {
		end, secret := from+1, hidden[from]
		for !isBreak(text[from]) && end < at && !isBreak(text[end]) {
			secret = secret || hidden[end]
			end++
		}
		switch word := string(text[from:end]); {
		case secret, !isBreak(text[from]) && (cut || !isPlain(word)), end == at && isAlnum(text[end-1]) && word != "-p":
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

// isPlain reports whether a word is safe to show beside a secret.
func isPlain(word string) bool {
	body := strings.TrimLeft(word, "$@#/*")
	if count(body, func(b byte) bool { return isNameByte(b) || b == '/' || b == '?' }) < len(body) || count(body, isDigit) > 1 {
		return false
	}
	return len(body) <= 3 || among(body, "http https mysql") || len(body) <= 48 && isWords(body)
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
