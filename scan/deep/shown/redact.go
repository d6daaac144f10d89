package shown

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode"

	"secrev/scan"
	"secrev/scan/secrets"
)

const (
	// mask is what package secrets puts in place of a secret.
	mask = "[REDACTED]"
	// minValue is the length of the shortest secret that is looked for in other files.
	minValue = 8
	// longestWord is the most small letters in a row that are taken for a word.
	longestWord = 15
)

var errRedaction = errors.New("its secrets could not be taken out")

// redact sets the file's text to data without its secrets, with its lines where
// they were. It returns the values that must be hidden wherever else they show.
func (f *File) redact(data []byte) (values []string) {
	defer func() {
		if recover() != nil {
			f.Err = errRedaction
		}
	}()
	survey, original := secrets.NewSurvey(f.Item.Path, data), string(data)
	redacted := survey.Redact(0, len(data))
	if redacted == original {
		f.Text = original
		return nil
	}
	isSource := scan.Classify(f.Item)&scan.Source != 0
	if redacted == mask && isSource {
		f.Err = errRedaction // That is how Redact fails.
		return nil
	}
	visible := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for _, word := range words(redacted) {
			set[word] = true
		}
		return set
	})
	kept := strings.Split(redacted, mask)
	var out strings.Builder
	out.WriteString(kept[0])
	for i, at := range gaps(original, kept) {
		hidden := original[at.from:at.to]
		if isSource && isExpression(survey, original, at, visible) {
			out.WriteString(hidden + kept[i+1])
			continue
		}
		ends := strings.Count(hidden, "\n")
		out.WriteString(mask + strings.Repeat("\n", ends) + kept[i+1])
		f.Hidden += max(ends-1, 0)
		if isDistinct(hidden) {
			if leak, found := survey.Leak("", true, at.from, at.to); found && leak.Severity.Serious() {
				values = append(values, hidden)
			}
		}
	}
	f.Text = out.String()
	return values
}

type extent struct{ from, to int }

// gaps returns what lies between the pieces of a text that a redaction kept. A
// short piece may be placed too early, which shifts it to another line.
func gaps(text string, kept []string) (between []extent) {
	at := len(kept[0])
	for i, piece := range kept[1:] {
		at = min(at, len(text))
		length := strings.Index(text[at:], piece)
		if i == len(kept)-2 {
			length = len(text) - at - len(piece)
		}
		between = append(between, extent{at, at + max(length, 0)})
		at += max(length, 0) + len(piece)
	}
	return between
}

// isExpression reports whether what was hidden is only code. Redact is made for
// any text, and so hides the right side of `self.password = password`, without
// which nobody can review a sign-in. It is code if the scanner, which knows the
// language, sees no secret there, it opens no string, and each of its words shows elsewhere.
func isExpression(survey *secrets.Survey, text string, at extent, visible func() map[string]bool) bool {
	hidden := text[at.from:at.to]
	if at.from == 0 || !strings.ContainsRune(" =", rune(text[at.from-1])) || len(words(hidden)) == 0 || strings.ContainsAny(hidden, "\n\"'`0123456789") {
		return false
	}
	for i := at.from; i < at.to; i++ {
		if survey.Redact(i, i+1) == mask {
			return false
		}
	}
	return !slices.ContainsFunc(words(hidden), func(word string) bool { return !visible()[word] })
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

// isDistinct is false for a value that code may well hold as an ordinary word.
func isDistinct(value string) bool {
	isWord := func(part string) bool {
		return len(part) <= longestWord && !strings.ContainsFunc(part, func(r rune) bool { return !unicode.IsLower(r) })
	}
	return len(value) >= minValue && !strings.Contains(value, "\n") &&
		slices.ContainsFunc(strings.Split(value, "_"), func(part string) bool { return !isWord(part) })
}

// hider masks values wherever they show, the longest first.
func hider(values []string) *strings.Replacer {
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, mask)
	}
	return strings.NewReplacer(pairs...)
}
