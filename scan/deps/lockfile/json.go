package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"secrev/decide"
)

func (f file) decodeJSON(into any) error {
	if !bytes.HasPrefix(bytes.TrimSpace(f.text), []byte("{")) {
		return errors.New("it is not a JSON object")
	}
	err := json.Unmarshal(f.text, into)
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return fmt.Errorf("a JSON %s does not belong at %q", wrong.Value, wrong.Field)
	} else if err != nil {
		return decide.LocateJSON(f.text, err)
	}
	return nil
}

// A table is a JSON object of strings. It takes anything else for empty, as
// package managers do: PHP writes an empty one as [].
type table map[string]string

func (t *table) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*map[string]string)(t)) // A value of another type leaves its key, with "".
	return nil
}

// A loose string takes anything else for empty: npm 6 wrote "resolved": false.
type loose string

func (s *loose) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*string)(s))
	return nil
}

// keyLines returns a function that gives the line of a key in valid JSON, by the keys that lead to it.
func (f file) keyLines() func(keys ...string) int {
	lines := map[string]int{}
	var parents []string
	var key, last string
	for i, line := 0, 1; i < len(f.text); i++ {
		switch f.text[i] {
		case '\n':
			line++
		case '"':
			start := i + 1
			for i++; f.text[i] != '"'; i++ {
				if f.text[i] == '\\' {
					i++
				}
			}
			last = string(f.text[start:i])
		case ':':
			if key = parents[len(parents)-1] + "\x00" + last; len(key) < 2000 {
				lines[key] = line
			} else {
				key = ""
			}
		case '{', '[':
			parents = append(parents, key)
		case '}', ']':
			key, parents = parents[len(parents)-1], parents[:len(parents)-1]
		}
	}
	return func(keys ...string) int { return lines["\x00"+strings.Join(keys, "\x00")] }
}
