package secrets

import (
	"bytes"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan/secrets/internal/decode"
	"secrev/scan/secrets/internal/match"
)

// A rating says how a candidate counts. The zero rating means no finding.
type rating struct {
	severity decide.Severity
	// note says why it does not block.
	note string
}

func (r rating) blocks() bool { return r.severity == decide.Critical || r.severity == decide.High }

const notePlaceholder = "a placeholder, default or published example"

var (
	probable    = rating{severity: decide.High}
	placeholder = rating{decide.Low, notePlaceholder}
	public      = rating{decide.Low, "an identifier that is public by design"}
	hashed      = rating{decide.Low, "a hash, not the password itself"}
	unnamed     = rating{decide.Low, "not named as a secret; it may be a hash or an id"}
	encoded     = rating{decide.Low, "part of a block of encoded data"}
	plainWords  = rating{decide.Medium, "a plain word, which may not be a password"}
)

// around returns up to reach bytes of text on each side of a match, with it.
func around(text []byte, m match.Match, reach int) []byte {
	return text[max(m.From-reach, 0):min(m.To+reach, len(text))]
}

// rateToken rates a provider's token, which blocks wherever it is.
func rateToken(in rater, c *candidate, m match.Match, text []byte) rating {
	// A token that runs into its neighbours may be chance, unless its prefix is too rare for that.
	rare := strings.HasPrefix(c.value, "AKIA") || strings.HasPrefix(c.value, "AIzaSy")
	switch {
	case len(c.value) < minValue:
		return rating{}
	case m.Glued && !rare && (scramble(c.value) < likelyGenerated || insideBase64(text, c.start, c.end)):
		return rating{}
	case isPlaceholder(c.value):
		return placeholder
	case isName(c.value):
		return rating{}
	case in.filters.Drops(m, in.File, text):
		return placeholder
	case isPublic(in, c, m, text):
		return public
	case !m.Glued && insideBase64(text, c.start, c.end):
		return encoded
	case c.rule == "jwt":
		return in.lower(probable)
	case c.class == match.Prefixed:
		return rating{severity: decide.Critical}
	}
	// The provider's name may only end another word, or say what a hash belongs to.
	if at := m.From; at > 0 && (isLower(text[at]) && (isLower(text[at-1]) || isUpper(text[at-1])) || isUpper(text[at]) && isUpper(text[at-1])) {
		return unnamed
	}
	label := nameAt(text, m.From) + " " + string(text[m.From:c.start])
	if in.roleOf(label) == otherName && (isHex(strings.ReplaceAll(c.value, "-", "")) || wordShare(c.value) >= 0.5 ||
		saysHarmless(splitWords(label))) {
		return unnamed
	}
	return probable
}

// publicRules end the ids of rules that match no secret.
var publicRules = []string{"-client-id", "-access-id", "-public-key", "-pub-key", "-pub-api-key"}

func isPublic(in rater, c *candidate, m match.Match, text []byte) bool {
	switch c.rule {
	case "posthog-project-api-key", "mapbox-api-token", "new-relic-browser-api-token", "devcycle-client-sdk-key", "devcycle-mobile-sdk-key":
		return true
	case "aws-access-token":
		return bytes.HasSuffix(text[:c.start], []byte("X-Amz-Credential="))
	case "gcp-api-key":
		return in.Is("/google-services.json", "/googleservice-info.plist") || bytes.Contains(around(text, m, 200), []byte(".firebaseapp.com"))
	case "jwt":
		_, rest, _ := strings.Cut(c.value, ".")
		payload, _, _ := strings.Cut(rest, ".")
		claims, _ := decode.Base64Text(payload)
		return strings.Contains(claims, `"role":"anon"`)
	}
	return endsIn(c.rule, publicRules...) || strings.HasPrefix(c.value, "Mid-client-")
}

// insideBase64 reports whether text[start:end] is a piece of a longer run of
// base64, where a short prefix turns up by chance.
func insideBase64(text []byte, start, end int) bool {
	const width, reach = 60, 200
	if count(string(text[start:end]), isBase64Byte) < end-start {
		return false
	}
	from, to := start, end
	for from > max(start-reach, 0) && isBase64Byte(text[from-1]) {
		from--
	}
	for to < min(end+reach, len(text)) && isBase64Byte(text[to]) {
		to++
	}
	if to-from < width {
		return false
	}
	if rest := string(text[from:start]) + string(text[end:to]); len(rest) >= 8 {
		return wordShare(rest) < 0.4
	}
	// A whole line: it is data if the line above is as wide and no such token.
	above := bytes.TrimRight(text[max(from-reach, 0):from], " \t\r\n")
	above = bytes.TrimSpace(above[bytes.LastIndexByte(above, '\n')+1:])
	return len(above) == to-from && count(string(above), isBase64Byte) == len(above) && !bytes.HasPrefix(above, text[start:start+3])
}

// rateGeneric rates a value that only its name or place marks as a secret.
func rateGeneric(in rater, c *candidate, m match.Match, text []byte) rating {
	if len(c.value) < minValue {
		return rating{}
	}
	var r rating
	switch c.class {
	case match.URL:
		r = rateURL(in, c, text)
	case match.Stored:
		r = rateStored(in, c)
	default:
		r = rateAssigned(in, c, m, text)
	}
	if r.blocks() && in.Code && inDoctest(text, c.start) {
		r = rating{decide.Medium, inExamples}
	}
	if value := c.value; !c.own {
		c.filtered = func() bool { return in.filters.Drops(m, in.File, text) }
	} else if r.blocks() && c.class == match.Assigned && !isRandom(value) && !isKeyboardNoise(value) && !isMixed(value, 2*surelyGenerated) {
		c.filtered = func() bool { return in.filters.NoPassword(value) }
	}
	if in.learn(); r == plainWords && in.aside != "" {
		return rating{}
	}
	return in.lower(r)
}

func rateStored(in rater, c *candidate) rating {
	switch c.rule {
	case "password-file-entry":
		if isHash(c.value) || len(c.value) == len("crypt(3) hash") && !in.Is("sasl_passwd", "secrets", "s3fs") {
			return hashed
		}
	case "authorization-header", "curl-auth-header", "registry-auth":
		if isWords(c.value) && !isChosen(c.value) && !isPlaceholder(c.value) && !in.holds() {
			return rating{}
		}
	case "netrc-password", "password-argument":
		// Prose and ordinary calls have this form too.
		if !in.holds() && !isChosen(c.value) {
			return rating{}
		}
	}
	return in.rateValue(c.value, passwordName, in.holds())
}

func rateURL(in rater, c *candidate, text []byte) rating {
	after := text[c.end:min(c.end+300, len(text))]
	host := strings.ToLower(nameAt(after, min(bytes.IndexByte(after, '@')+1, len(after))))
	if c.rule == "url-token" {
		if !isRandom(c.value) {
			return rating{}
		}
		if strings.Contains(host, "sentry") {
			return public
		}
	}
	local := !strings.Contains(host, ".") || among(host, "127.0.0.1 0.0.0.0 host.docker.internal")
	r := in.rateValue(c.value, passwordName, !local)
	reserved := endsIn("."+host, ".example.com", ".example.org", ".example.net", ".example", ".test", ".invalid")
	if r.blocks() && (reserved && !isChosen(c.value) || c.start > 1 && nameAt(text, c.start-2) == c.value) {
		return placeholder
	}
	return r
}

func rateAssigned(in rater, c *candidate, m match.Match, text []byte) rating {
	quoted := isQuoted(text, c.start)
	// So long a value with no quotes is the run-together strings of a program.
	if (in.Code || len(c.value) > 100) && !quoted && (!isRandom(c.value) || scramble(c.value) < likelyGenerated) {
		return rating{}
	}
	name := nameAt(text, m.Name)
	role := in.roleOf(name)
	switch {
	case name == "PASS" && bytes.Contains(text[m.From:c.start], []byte(": ")):
		return rating{} // a test's result
	case strings.HasSuffix(name, "PWD") && !strings.HasSuffix(name, "_PWD") && name != "PWD" && in.binary:
		return rating{} // the working directory, among a program's run-together strings
	case c.rule != "credential-default" && bytes.Contains(text[max(m.Name-len(name)-2, 0):c.start], []byte("${"+name)):
		return rating{} // the rest of an expansion
	case !quoted && c.value[0] == '=' && !isMixed(c.value, surelyGenerated):
		return rating{} // a comparison
	case among(strings.ToLower(name), "login log_in authenticate") || endsIn(name, ".login", ".authenticate"):
		role = passwordName
	case role == looseKey && len(splitWords(name)) > 1 && (name == strings.ToUpper(name) || in.holds()):
		role = tokenName
	}
	if label := string(text[m.From:c.start]); c.rule == "generic-api-key" {
		if strings.HasSuffix(label, " h1:") {
			return rating{} // a Go module's checksum
		}
		if next, _, ok := strings.Cut(c.value, "="); ok && strings.Contains(label, "\n") && (isWords(next) || strings.Contains(next, "_") && count(next, isLower) == 0) {
			return rating{} // the setting after an empty one
		}
		// The name may be just an earlier word of a sentence, or item of a list.
		last := strings.TrimRight(label, " \t\r\n\"'`=:>|?,")
		if i := strings.LastIndexAny(last, " \t"); i >= 0 {
			role = min(in.roleOf(last[i:]), tokenName)
			if role == looseKey {
				role = in.roleOf(last)
			}
		}
		if strings.Contains(label, ",") && !quoted {
			role = min(role, looseKey)
		}
	}
	if in.Code && isUUID(c.value) && strings.Contains(name, "Pass") && isUpper(name[0]) {
		role = looseKey // a constant that names a product
	}
	r := in.rateValue(c.value, role, in.holds())
	if plain, ok := decode.Base64Text(c.value); ok && r.blocks() && isWords(plain) && (isPlaceholder(plain) || isStock(plain)) {
		return placeholder
	}
	if r.blocks() && !in.holds() && amongDigests(c, text) {
		return unnamed
	}
	if r == (rating{}) && c.rule == "hashicorp-tf-password" && isChosen(c.value) {
		return unnamed
	}
	if r == plainWords && in.Code || r == placeholder && role < secretName && !in.holds() && !isPlaceholder(c.value) {
		return rating{}
	}
	return r
}

// rateValue rates a value by its looks and its name's role. Where it is
// expected, even a plain word is taken for a password.
func rateValue(value string, role role, expected bool) rating {
	if len(value) < minValue {
		return rating{}
	}
	random := isRandom(value) || role >= tokenName && len(value) >= minRandom && (isMixed(value, surelyGenerated) || isKeyboardNoise(value))
	switch {
	case role <= looseKey && !random:
		return rating{}
	case isHash(value):
		return hashed
	case isReference(value), among(strings.ToLower(value), "true false null none undefined required optional string"):
		return rating{}
	case strings.ContainsAny(value, " \t") && (!expected || role < secretName) && (len(value) < 48 || !isKeyboardNoise(value)):
		return rating{}
	case isPlaceholder(value), isStock(value):
		return placeholder
	case slices.ContainsFunc([]string{"pk_", "pk.", "phc_", "pub-", "pub_", "sb_publishable_", "ssh-", "AAAAB3Nza", "AAAAC3Nza"}, func(p string) bool { return strings.HasPrefix(value, p) }):
		return public
	case role <= looseKey, role == tokenName && len(value) == 42 && strings.HasPrefix(value, "0x"):
		return unnamed
	case random, role >= secretName && isChosen(value):
		return probable
	case role == tokenName:
		if expected && isChosen(value) && len(value) >= 10 {
			return probable
		}
		if isChosen(value) && wordShare(value) < 0.5 {
			return rating{decide.Medium, "short for a token"}
		}
		return rating{}
	case expected && len(value) >= 6:
		return probable
	case role == passwordName && count(value, isNameByte) == len(value) && roleOf(value) == otherName:
		return plainWords
	}
	return rating{}
}
