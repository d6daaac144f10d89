package decide

import (
	"fmt"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

func edited(t *testing.T, file string) string {
	t.Helper()
	out, err := WithSuppressions([]byte(file), []Suppression{{ID: "x", Justification: "a < b & c", Places: 2}})
	gittest.Check(t, err)
	return string(out)
}

func TestEditingKeepsAllThatTheWriterWrote(t *testing.T) {
	const entry = `{"id":"x","justification":"a<b&c","places":2}`
	for file, want := range map[string]string{
		"":                      `{"suppressions":[` + entry + `]}`,
		"\ufeff{}":              `{"suppressions":[` + entry + `]}`,
		`{"suppressions":null}`: `{"suppressions":[` + entry + `]}`,
		`{"z":1.50,"a":[]}`:     `{"suppressions":[` + entry + `],"z":1.50,"a":[]}`,
		`{"z":1,"Suppressions":[{"id":" x ","expires":"2020-01-01"},{"by":"me","id":"y"}]}`: `{"z":1,"Suppressions":[{"by":"me","id":"y"},` + entry + `]}`,
	} {
		same(t, file, strings.Join(strings.Fields(edited(t, file)), ""), want)
	}
}

func TestAnEditedFileIsIndentedAndKeepsItsLineEnds(t *testing.T) {
	const want = `{
  "suppressions": [
    {
      "id": "x",
      "justification": "a < b & c",
      "places": 2
    }
  ]
}
`
	same(t, "LF", edited(t, "{\n}\n"), want)
	same(t, "CRLF", edited(t, "{\r\n}\r\n"), strings.ReplaceAll(want, "\n", "\r\n"))
	same(t, "edited again", edited(t, want), want)
}

func TestABrokenFileIsNotEdited(t *testing.T) {
	for file, want := range map[string]string{`{"a":1,}`: "line 1, column 8", `{"suppressions":[{"expiry":""}]}`: `unknown key "expiry"`} {
		out, err := WithSuppressions([]byte(file), nil)
		same(t, "output", string(out), "")
		wantPart(t, fmt.Sprint(err), want)
	}
}

func TestAnEntryThatCouldHaveNoEffectIsRefused(t *testing.T) {
	id := ID(Secret, "x")
	for entry, want := range map[Suppression]string{
		{id, "why", "2027-06-30", 0}: "<nil>",
		{id, " ", "", 0}:             "the suppression has no justification; see --why and --expires",
		{id, "why", "2027-06-29", 0}: "the suppression expired on 2027-06-29; see --why and --expires",
		{"pasted", "why", "", 0}:     "that is not a finding's id; ids look like " + ID(Secret),
	} {
		same(t, "check", entry.Check(today), want)
	}
}
