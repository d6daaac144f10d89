package match

import (
	"regexp"
	"slices"
	"strings"
)

// gluedReach bounds a glued token, and how far before one binary data may lie.
const gluedReach = 256

// addGlued adds the tokens at places that the rule's pattern refuses only for
// their neighbours. A database stores a row's columns with nothing between
// them, and so does the decoding of one encoded value a line. Other text is
// held to the pattern.
func (r *Rule) addGlued(found []Match, text []byte, places []*hit, decoded bool) []Match {
	// Letters alone turn up in any base64; these two are worth the care.
	weak := func(anchor string) bool { return !strings.ContainsAny(anchor, "_-.") }
	if r.split != 1 || slices.ContainsFunc(r.anchors, weak) && r.ID != "aws-access-token" && r.ID != "gcp-api-key" {
		return found
	}
	strict := found
	for _, place := range places {
		at := int(place.at)
		for len(strict) > 0 && strict[0].End <= at {
			strict = strict[1:]
		}
		if len(strict) > 0 && strict[0].Start <= at || !decoded && !slices.ContainsFunc(text[max(at-gluedReach, 0):at], isBinary) {
			continue
		}
		re := r.unbounded()
		if re == nil {
			break
		}
		if m := re.FindIndex(text[at:min(at+gluedReach, len(text))]); m != nil {
			found = append(found, Match{Rule: r, Start: at, End: at + m[1], From: at, To: at + m[1], Name: at, Glued: true})
		}
	}
	return found
}

func isBinary(b byte) bool { return b < '\t' }

// unbounded returns a regexp for the token alone, at the start of a text. It
// is nil unless the rule is a boundary, a token and an ending.
func (r *Rule) unbounded() *regexp.Regexp {
	r.gluedOnce.Do(func() {
		flags, token, _ := strings.Cut(r.pattern.String(), `\b(`)
		token, _, _ = strings.Cut(strings.TrimSuffix(token, `)\b`), `)(?:\\?['"`)
		if token == "" || flags != "" && flags != "(?i)" {
			return
		}
		// What is left of any other pattern has a bracket too many, and does not compile.
		r.gluedRegexp, _ = regexp.Compile(flags + `\A(?:` + strings.ReplaceAll(token, `\b`, "") + `)`)
	})
	return r.gluedRegexp
}
