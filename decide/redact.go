package decide

import (
	"slices"
	"strings"
)

// Redacted returns r with redact applied to all text that came from a
// repository, a person or a program's error. Scanners redact their own excerpts.
func (r Result) Redacted(redact func(string) string) Result {
	r.Scope = redact(r.Scope)
	r.Partial = slices.Clone(r.Partial)
	for i, s := range r.Partial {
		r.Partial[i].Path, r.Partial[i].Detail = redact(s.Path), redact(s.Detail)
	}
	r.Findings = slices.Clone(r.Findings)
	guesses := mostGuesses
	for i, f := range r.Findings {
		f.Note = redact(f.Note)
		f.Places = slices.Clone(f.Places)
		for j := range f.Places {
			f.Places[j].Path, f.Places[j].Within = redact(f.Places[j].Path), redact(f.Places[j].Within)
		}
		if f.Suppression != nil {
			f.Suppression = new(f.Suppression.redacted(redact, &guesses))
		}
		r.Findings[i] = f
	}
	r.Policy.File, r.Policy.Shadows = redact(r.Policy.File), slices.Clone(r.Policy.Shadows)
	for i, file := range r.Policy.Shadows {
		r.Policy.Shadows[i] = redact(file)
	}
	r.Policy.Exclude = redactExclusions(r.Policy.Exclude, redact)
	r.Policy.Problems = slices.Clone(r.Policy.Problems)
	for i := range r.Policy.Problems {
		r.Policy.Problems[i].Entry = redact(r.Policy.Problems[i].Entry)
	}
	return r
}

// Redacted returns p in a form that is safe to store.
func (p Policy) Redacted(redact func(string) string) Policy {
	p.Broken = redact(p.Broken)
	p.Exclude = redactExclusions(p.Exclude, redact)
	p.Suppressions = slices.Clone(p.Suppressions)
	guesses := mostGuesses
	for i, s := range slices.Backward(p.Suppressions) {
		p.Suppressions[i] = s.redacted(redact, &guesses)
	}
	return p
}

// Redacted returns s in a form that is safe to store.
func (s Suppression) Redacted(redact func(string) string) Suppression {
	return s.redacted(redact, new(mostGuesses))
}

// mostGuesses bounds the words tried as secrets for one policy, since each try is slow.
const mostGuesses = 64

// redacted covers the id too, where people paste the secret itself by mistake.
// No rule knows a password that stands bare in a justification, but the entry's
// own id does, so the words that could be one are tried against it.
func (s Suppression) redacted(redact func(string) string, guesses *int) Suppression {
	if !IsID(s.ID) {
		s.ID = redact(s.ID)
	}
	s.Justification, s.Expires = redact(withoutSecrets(s.Justification, []string{s.ID}, guesses)), redact(s.Expires)
	return s
}

// RedactedReason returns one justification for several findings in a form that is safe to store.
func RedactedReason(text string, ids []string, redact func(string) string) string {
	return redact(withoutSecrets(text, ids, new(mostGuesses)))
}

func withoutSecrets(text string, ids []string, guesses *int) string {
	if !slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, string(Secret)) }) {
		return text
	}
	for field := range strings.FieldsSeq(text) {
		for _, word := range slices.Compact([]string{field, strings.Trim(field, "\"'`()[].,;:")}) {
			if *guesses > 0 && couldBeSecret(word) {
				if *guesses--; slices.Contains(ids, SecretID(word)) {
					text = strings.ReplaceAll(text, word, "[REDACTED]")
				}
			}
		}
	}
	return text
}

// couldBeSecret passes over plain words, dates, ticket numbers, paths, and the origin of an imported entry.
func couldBeSecret(word string) bool {
	return len(word) >= 6 && !ordinaryWord().MatchString(word)
}

var ordinaryWord = lazily(`^["'(]?(\p{Lu}?[\p{Ll}'-]+|[\d./:-]+|[A-Z]*[-#]\d+|https?://.*|[\w./-]+\.[a-z]+(:\d+)?|\.?gitleaksignore:\d+)["').,;:]*$`)

func redactExclusions(list []Exclusion, redact func(string) string) []Exclusion {
	list = slices.Clone(list)
	for i, e := range list {
		list[i] = Exclusion{redact(e.Path), redact(e.Justification)}
	}
	return list
}
