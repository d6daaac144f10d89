package secrets

import (
	"bytes"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan/secrets/internal/match"
)

// Aside says why a flaw in code at this path is probably not one in the
// product, such as "in a test or fixture". It is empty for ordinary code.
func Aside(path string) string {
	if aside := asideOf(path); aside != inTranslations {
		return aside
	}
	return ""
}

// A Survey is where the secrets of one text lie. It lets another scanner quote
// the text safely, and give a secret the id and rating that Scan gives it. It is
// not safe for concurrent use.
type Survey struct {
	setting setting
	text    []byte
	// all has every candidate, and chosen those that Scan reports.
	all, chosen []candidate
	hidden      []bool
	// pieces holds the hidden runs of text, line by line, once Hide needs them.
	pieces map[string]bool
}

// NewSurvey searches the UTF-8 text of the file at path.
func NewSurvey(path string, text []byte) *Survey {
	s := &Survey{setting: newSetting(path, nil), text: text}
	searcher := searchers.Get().(*searcher)
	all, blobs := searcher.search(&s.setting, text, true, nil)
	for _, c := range choose(all, func(*candidate) bool { return true }) {
		s.chosen = append(s.chosen, *c)
	}
	searchers.Put(searcher)
	rated := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.severity == "" })
	for _, blob := range blobs {
		rated = append(rated, candidate{extent: blob.extent})
	}
	s.all, s.hidden = all, covered(rated, len(text))
	return s
}

// Add hides text[from:to] too.
func (s *Survey) Add(from, to int) {
	for s.pieces = nil; from < to; from++ {
		s.hidden[from] = true
	}
}

// Redact returns text[from:to] with no secret in it, not even one that only the
// rest of the file gives away.
func (s *Survey) Redact(from, to int) string {
	var out strings.Builder
	for i := from; i < to; i++ {
		if !s.hidden[i] {
			out.WriteByte(s.text[i])
		} else if i == from || !s.hidden[i-1] {
			out.WriteString(mask)
		}
	}
	return Redact(s.hide(out.String(), func(piece string) bool { return isChosen(piece) || !isWords(piece) }))
}

// Hide masks what another text, such as an error, quotes of this one's secrets.
func (s *Survey) Hide(other string) string {
	return s.hide(other, func(string) bool { return true })
}

func (s *Survey) hide(other string, wanted func(piece string) bool) string {
	if s.pieces == nil {
		s.pieces = map[string]bool{}
		for from, to := 0, 0; from < len(s.text); from = to + 1 {
			for to = from; to < len(s.text) && to-from < maxExcerpt && s.hidden[to] && s.text[to] != '\n'; {
				to++
			}
			if to > from {
				s.pieces[string(bytes.TrimSpace(s.text[from:to]))] = true
			}
		}
	}
	quoted := map[string]bool{}
	for piece := range s.pieces {
		if strings.Contains(other, piece) && wanted(piece) {
			quoted[piece] = true
		}
	}
	return hider(quoted).Replace(other)
}

// overlapping returns the candidate that shares most with text[from:to], one that blocks first.
func overlapping(candidates []candidate, from, to int) (best *candidate) {
	shared := func(c *candidate) int { return min(c.end, to) - max(c.start, from) }
	for i := range candidates {
		c := &candidates[i]
		if shared(c) > 0 && (best == nil || c.blocks() && !best.blocks() || c.blocks() == best.blocks() && shared(c) > shared(best)) {
			best = c
		}
	}
	return best
}

// Literal completes the finding of a rule that knows, from the code around it,
// that text[from:to] is used as a secret. If Scan reports that value, the id is
// Scan's. What Scan would only list, such as a placeholder, is lowered.
func (s *Survey) Literal(f decide.Finding, from, to int) decide.Finding {
	value := string(s.text[from:to])
	r := rateValue(value, secretName, true)
	if c := overlapping(s.chosen, from, to); c != nil {
		value, r = c.value, c.rating
	} else if isPlaceholder(value) {
		r = placeholder
	}
	f.Kind, f.ID = decide.Secret, secretID(value)
	// The rule knows what a value that is not named as a secret is for.
	if r.note != "" && r != unnamed && f.Severity != decide.Low {
		f.Severity, f.Note = r.severity, r.note
	}
	return f
}

// Leak returns the finding for text[from:to], which another scanner's rule
// matched by its looks. What Scan reports keeps its id, rating and line. What a
// rule of ours for that kind of secret dropped is no finding, and neither is
// what only a generic rule, which goes by a name alone, has matched.
func (s *Survey) Leak(rule string, generic bool, from, to int) (f decide.Finding, found bool) {
	c := overlapping(s.chosen, from, to)
	if c == nil {
		c = &candidate{rule: rule, class: match.Prefixed, value: string(s.text[from:to]), extent: extent{from, to, from, to}}
		dropped := slices.ContainsFunc(s.all, func(o candidate) bool { return o.specific() && o.start < to && from < o.end })
		switch {
		case generic, dropped, len(c.value) < minValue, isName(c.value), isReference(c.value),
			isPlaceholder(c.value), isStock(c.value), insideBase64(s.text, from, to), !isRandom(c.value):
			return f, false
		case endsIn(rule, publicRules...):
			c.rating = public
		default:
			c.rating = s.setting.lower(probable)
		}
	}
	line := 1 + bytes.Count(s.text[:c.start], newline)
	return c.finding(decide.Place{Line: line, Excerpt: shorten(s.Hide(c.excerpt(s.text, s.hidden)))}), true
}
