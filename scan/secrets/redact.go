package secrets

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"secrev/decide"
	"secrev/scan/secrets/internal/match"
)

const mask = "[REDACTED]"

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
	all, blobs := s.search(&setting{known: true, holder: true}, data, true, nil)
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
		secrets = append(secrets, candidate{extent: blob.extent})
	}
	if strings.Contains(text, "://") && strings.Contains(text, "@") || strings.Contains(strings.ToLower(text), "authorization") {
		for _, m := range credentialPlaces().FindAllStringSubmatchIndex(text, -1) {
			from, to := max(m[2], m[4], m[6]), max(m[3], m[5], m[7])
			value := text[from:to]
			isProse := m[6] >= 0 && isWords(value) && strings.HasSuffix(strings.TrimSpace(text[:from]), ":")
			if !isProse && !strings.HasSuffix(value, mask) && !among(strings.ToLower(value), "git basic bearer token") {
				secrets = append(secrets, candidate{extent: extent{from, to, from, to}})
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
	values := map[string]bool{}
	for _, c := range secrets {
		// A plain word may well turn up again in its ordinary sense.
		if c.blocks() && (isChosen(c.value) || !isWords(c.value)) {
			values[c.value] = true
		}
	}
	return hider(values).Replace(out.String())
}

// hider masks values wherever they show, the longest first.
func hider(values map[string]bool) *strings.Replacer {
	var pairs []string
	for _, v := range slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		if minValue <= len(v) && len(v) <= maxExcerpt {
			pairs = append(pairs, v, mask)
		}
	}
	return strings.NewReplacer(pairs...)
}
