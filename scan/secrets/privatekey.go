package secrets

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"secrev/decide"
)

const (
	maxKeySize = 64 << 10
	// A key's body is the runs of minKeyLine or more base64 digits that are
	// within maxKeyGap of each other, and a short last line.
	minKeyLine = 16
	maxKeyGap  = 200
	minKeyBody = 44
)

// keyNoise matches what may lie inside a key's armour and is no part of it:
// escaped white space, and headers.
var keyNoise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\+[nrt]|&#\w+;|%0[aAdD]|(?:Proc-Type|DEK-Info): ?\S[^\s\\]*|(?:Version|Comment|Subject): [^\n\\]*`)
})

// readKey extends a candidate from a private key's first line over its body.
// The value is the body's digits alone, however the key is wrapped and quoted.
func (c *candidate) readKey(in *setting, text []byte) {
	ending := "----"
	if c.heading = keyHeading(text[c.start:c.end]); c.rule == "putty-private-key" {
		ending, c.heading = "Private-", "Private-Lines:"
	}
	armoured, _, _ := bytes.Cut(text[c.end:min(c.end+maxKeySize, len(text))], []byte(ending))
	clean := keyNoise().ReplaceAllFunc(armoured, func(noise []byte) []byte { return bytes.Repeat([]byte{' '}, len(noise)) })

	var body []byte
	end := 0
	for at := 0; at < len(clean) && len(bytes.TrimSpace(clean[end:at])) <= maxKeyGap; at++ {
		start := at
		for at < len(clean) && (isBase64Byte(clean[at]) || at > start && (clean[at] == '=' || bytes.HasPrefix(clean[at:], []byte(`\/`)))) {
			at++
		}
		run := bytes.ReplaceAll(clean[start:at], []byte(`\`), nil)
		isLast := len(body) > 0 && isLastLine(run, len(body), clean[max(start-1, 0)], clean[at:])
		if isLast || len(run) >= minKeyLine && !isName(string(run)) {
			body, end = append(body, run...), at
			if isLast || run[len(run)-1] == '=' {
				break
			}
		}
		for at+1 < len(clean) && clean[at+1] <= ' ' {
			at++
		}
	}
	c.end, c.value = c.end+end, strings.TrimRight(string(body), "=")
	switch {
	case len(body) == 0:
		c.rating = rating{}
	case len(body) < minKeyBody || isFiller(c.value) || bytes.Contains(armoured[:min(end+8, len(armoured))], []byte("...")):
		c.rating = placeholder
	default:
		c.rating = in.lower(rating{severity: decide.Critical})
	}
}

// keyHeading returns the well-known words of a key's first line. It leaves out
// the dashes, so that a report is not itself taken for a key.
func keyHeading(line []byte) string {
	words := strings.FieldsFunc(strings.ToUpper(string(line)), func(r rune) bool { return strings.ContainsRune("-+ ", r) })
	return strings.Join(slices.DeleteFunc(words, func(w string) bool {
		return !among(w, "BEGIN RSA DSA EC OPENSSH SSH2 PGP OPENVPN ENCRYPTED STATIC PRIVATE KEY BLOCK")
	}), " ")
}

// isLastLine reports whether a short run completes a body of size digits, and
// is not the name of a call or a PGP checksum.
func isLastLine(run []byte, size int, before byte, after []byte) bool {
	return 1 < len(run) && len(run) < minKeyLine && (size+len(run))%4 == 0 && before != '=' &&
		(len(after) == 0 || after[0] != '(' && after[0] != '.')
}

func rateKeyStore(in *setting) rating {
	if strings.Contains(strings.ToLower(in.Path), "trust") {
		return rating{decide.Low, "named like a store of public certificates"}
	}
	return in.lower(rating{severity: decide.High})
}
