package shown

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"secrev/scan/secrets"
)

const (
	// mask is what package secrets puts in place of a secret.
	mask = "[REDACTED]"
	// minValue is the length of the shortest secret that is looked for in other files.
	minValue = 8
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
	} else if redacted == mask && strings.Contains(strings.TrimSpace(original), " ") && !strings.HasPrefix(original, "-----") {
		f.Err = errRedaction // That is how Redact fails.
		return nil
	}
	// Only what the redaction kept is written, so a wrong guess at where a piece
	// lay can shift a line, and never show a secret.
	kept := strings.Split(redacted, mask)
	var out strings.Builder
	out.WriteString(kept[0])
	at := min(len(kept[0]), len(original))
	for i, piece := range kept[1:] {
		length := strings.Index(original[at:], piece)
		if i == len(kept)-2 {
			length = len(original) - at - len(piece)
		}
		hidden := original[at : at+max(length, 0)]
		ends := strings.Count(hidden, "\n")
		out.WriteString(mask + strings.Repeat("\n", ends) + piece)
		f.Hidden += max(ends-1, 0)
		if isDistinct(hidden) {
			if leak, found := survey.Leak("", true, at, at+len(hidden)); found && leak.Severity.Serious() {
				values = append(values, hidden)
			}
		}
		at = min(at+len(hidden)+len(piece), len(original))
	}
	f.Text = out.String()
	return values
}

// isDistinct is false for a value that code may well hold as an ordinary word.
func isDistinct(value string) bool {
	return len(value) >= minValue && !strings.Contains(value, "\n") &&
		strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) && r != '_' })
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
