package decide

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxPolicySize is the largest suppressions file that is read: some 20,000 entries.
const MaxPolicySize = 4 << 20

// ParsePolicy reads a suppressions file. One that cannot be read gives a
// policy that suppresses nothing and says why in Broken.
func ParsePolicy(source string, data []byte) Policy {
	p, err := parsePolicy(data)
	if err != nil {
		return Policy{Source: source, Broken: err.Error()}
	}
	p.Source = source
	return p
}

// Text returns a file as UTF-8, whichever byte order mark it was saved with.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text, err
}

func parsePolicy(data []byte) (Policy, error) {
	if len(data) > MaxPolicySize {
		return Policy{}, fmt.Errorf("it is larger than %d MiB", MaxPolicySize>>20)
	}
	text, err := Text(data)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return Policy{}, err
	}
	var file struct {
		Suppressions []Suppression
		Exclude      []Exclusion
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return Policy{}, LocateJSON(text, err)
	}
	if err := misspeltLimit(text); err != nil {
		return Policy{}, err
	}
	for i := range file.Suppressions {
		file.Suppressions[i].ID = strings.TrimSpace(file.Suppressions[i].ID)
	}
	return Policy{Suppressions: file.Suppressions, Exclude: file.Exclude}, nil
}

var limitLike = lazily(`(?i)expir|exper[yi]e?s?$|until|^(max|num|n)?[_-]?places?[_-]?(limit|count)?$`)

// misspeltLimit refuses a key such as "expiry". Other unknown keys are people's
// notes, but ignoring this one would make an entry wider than its writer meant.
func misspeltLimit(text []byte) error {
	var file struct{ Suppressions []map[string]json.RawMessage }
	if err := json.Unmarshal(text, &file); err != nil {
		return LocateJSON(text, err)
	}
	for i, entry := range file.Suppressions {
		for _, key := range slices.Sorted(maps.Keys(entry)) {
			if limitLike().MatchString(key) && !strings.EqualFold(key, "expires") && !strings.EqualFold(key, "places") {
				return fmt.Errorf(`suppression %d has the unknown key %q; the limits are "expires" and "places"`, i+1, key)
			}
		}
	}
	return nil
}

// LocateJSON adds the line and column to a JSON error.
func LocateJSON(text []byte, err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
		err = fmt.Errorf("%w; JSON allows no comments, trailing commas or single quotes", err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = wrong.Offset
		err = fmt.Errorf(`%s does not belong here; the form is {"suppressions":[{"id":"…","justification":"…","places":1}]}`, wrong.Value)
	}
	before := text[:max(offset-1, 0)]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Errorf("line %d, column %d: %w", bytes.Count(before, []byte("\n"))+1, column, err)
}
