package decide

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// A member is one key of a JSON object, with its value as it was written.
type member struct {
	key   string
	value json.RawMessage
}

// WithSuppressions returns a suppressions file with entries added, each in the
// place of any that has its id. It keeps the writer's own keys, their order and
// CRLF line ends, and refuses a file that is broken.
func WithSuppressions(file []byte, entries []Suppression) ([]byte, error) {
	if _, err := parsePolicy(file); err != nil {
		return nil, err
	}
	text, _ := Text(file) // parsePolicy has decoded it.
	members, err := membersOf(text)
	if err != nil {
		return nil, err
	}
	isList := func(m member) bool { return strings.EqualFold(m.key, "suppressions") }
	if !slices.ContainsFunc(members, isList) {
		members = slices.Insert(members, 0, member{"suppressions", json.RawMessage("[]")})
	}
	compact := []byte("{")
	for i, m := range members {
		if isList(m) {
			if m.value, err = withEntries(m.value, entries); err != nil {
				return nil, err
			}
		}
		if i > 0 {
			compact = append(compact, ',')
		}
		compact = slices.Concat(compact, encode(m.key), []byte(":"), m.value)
	}
	var out bytes.Buffer
	err = json.Indent(&out, append(compact, "}\n"...), "", "  ")
	if bytes.Contains(text, []byte("\r\n")) {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n")), err
	}
	return out.Bytes(), err
}

func membersOf(object []byte) ([]member, error) {
	var members []member
	in := json.NewDecoder(bytes.NewReader(object))
	_, _ = in.Token() // The opening brace, unless the file is empty.
	for in.More() {
		var m member
		key, err := in.Token()
		if err := cmp.Or(err, in.Decode(&m.value)); err != nil {
			return nil, err
		}
		m.key, _ = key.(string)
		members = append(members, m)
	}
	return members, nil
}

func withEntries(list json.RawMessage, entries []Suppression) (json.RawMessage, error) {
	var kept []json.RawMessage
	if err := json.Unmarshal(list, &kept); err != nil {
		return nil, err
	}
	replaced := map[string]bool{}
	for _, entry := range entries {
		replaced[entry.ID] = true
	}
	kept = slices.DeleteFunc(kept, func(raw json.RawMessage) bool {
		var old Suppression
		return json.Unmarshal(raw, &old) == nil && replaced[strings.TrimSpace(old.ID)]
	})
	for _, entry := range entries {
		kept = append(kept, encode(entry))
	}
	return encode(kept), nil
}

// encode leaves < and & readable. It is only given values that it can encode.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
