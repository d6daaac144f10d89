package secrets

import (
	"bytes"
	"html"
	"net/url"
	"strings"
	"unicode"

	"secrev/scan/secrets/internal/decode"
	"secrev/scan/secrets/internal/match"
)

// minValue is the length of the shortest value that can be a finding.
const minValue = 4

// candidates turns the matches in a text into rated candidates.
func candidates(in rater, text []byte, matches []match.Match) []candidate {
	all := make([]candidate, 0, len(matches))
	manifestEnd := 0
	for _, m := range matches {
		c := candidate{rule: m.Rule.ID, class: m.Rule.Class, own: m.Rule.Own(), extent: extent{start: m.Start, end: m.End}}
		switch c.class {
		case match.Manifest:
			if m.From >= manifestEnd {
				all, manifestEnd = appendManifest(all, in.setting, c, text, manifestEnd)
			}
			continue
		case match.PrivateKey:
			c.readKey(in.setting, text)
		case match.Prefixed, match.Labelled:
			c.readValue(text)
			c.rating = rateToken(in, &c, m, text)
		default:
			c.readValue(text)
			c.rating = rateGeneric(in, &c, m, text)
		}
		if c.start < c.end {
			all = append(all, c)
		}
	}
	return all
}

// readValue narrows a match to the secret itself and decodes it, so that one
// secret has one id however it is written.
func (c *candidate) readValue(text []byte) {
	value := text[c.start:c.end]
	skip := func(n int) { c.start, value = c.start+n, value[n:] }
	switch c.rule {
	case "curl-auth-user":
		skip(bytes.IndexByte(value, ':') + 1)
		fallthrough
	case "hashicorp-tf-password":
		skip(len(value) - len(bytes.TrimLeft(value, `"'`)))
		value = bytes.TrimRight(value, `"'`)
	case "gcp-application-default-credentials":
		const name = `"refresh_token"`
		skip(bytes.Index(value, []byte(name)) + len(name))
		skip(bytes.IndexByte(value, '"') + 1)
		value, _, _ = bytes.Cut(value, []byte{'"'})
	}
	if c.class == match.Assigned && !isQuoted(text, c.start) {
		skip(len(value) - len(bytes.TrimLeftFunc(value, unicode.IsSpace)))
		value = bytes.TrimRightFunc(trimBare(value), unicode.IsSpace)
	}
	c.end, c.value = c.start+len(value), string(value)

	switch {
	case c.class == match.URL:
		if plain, err := url.PathUnescape(c.value); err == nil {
			c.value = plain
		}
	case c.rule == "slack-webhook-url":
		c.value = strings.TrimPrefix(strings.TrimPrefix(c.value, "https://"), "http://")
	case c.rule == "credential-element" && strings.Contains(c.value, "&"), strings.Contains(c.value, "&amp;"):
		c.value = html.UnescapeString(c.value)
	case c.rule == "filezilla-password" && bytes.HasSuffix(text[:c.start], []byte(`"base64">`)):
		if plain, ok := decode.Base64Text(c.value); ok {
			c.value = plain
		}
	case c.rule == "registry-auth" || c.rule == "authorization-header" || c.rule == "curl-auth-header":
		plain, ok := decode.Base64Text(c.value)
		if user, password, found := strings.Cut(plain, ":"); ok && found {
			if c.value = password; password == "" {
				c.value = user
			}
		}
	}
}

func isQuoted(text []byte, start int) bool {
	return start > 0 && strings.IndexByte("\"'`>[", text[start-1]) >= 0
}

// trimBare ends an unquoted value where the next setting or a list's
// punctuation begins.
func trimBare(value []byte) []byte {
	for i, b := range value {
		if b == '\\' && i+1 < len(value) && (value[i+1] == 'n' || value[i+1] == 'r') || b == '<' && bytes.HasPrefix(value[i:], []byte("</")) {
			return value[:i]
		}
		if b != '&' && b != ';' && b != ',' {
			continue
		}
		end := i + 1
		for end < len(value) && isNameByte(value[end]) {
			end++
		}
		if end > i+1 && end < len(value) && (value[end] == '=' || value[end] == ':') {
			// Early in a generated value, these signs are chance.
			name := string(value[i+1 : end])
			if i >= minRandom || i >= minRandom/2 && count(name, isUpper) == 0 || isWords(name) || !isMixed(string(value[:min(len(value), 4*minRandom)]), likelyGenerated) {
				return value[:i]
			}
		}
	}
	return bytes.TrimRight(value, `,;\`)
}
