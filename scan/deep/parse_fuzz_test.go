package deep

import (
	"encoding/json"
	"strings"
	"testing"
)

// An answer counts only if it ends in one whole object that has the findings.
// So one that was cut short, or only talks, is never "nothing found".
func FuzzAnswer(f *testing.F) {
	f.Add("I looked.\n```json\n{\"findings\": []}\n```")
	f.Add("{\n\"findings\": [{\"title\":\"t\",\"cwe\":\"CWE-89\",\"severity\":\"high\",\"status\":\"rebutted\"}]}")
	f.Fuzz(func(t *testing.T, answer string) {
		claims, err := claimsIn(answer)
		if err != nil {
			return
		}
		object, _ := Closing(answer, "findings")
		var members map[string]json.RawMessage
		var findings []any
		if json.Unmarshal(object, &members) != nil || json.Unmarshal(members["findings"], &findings) != nil || findings == nil || len(findings) != len(claims) {
			t.Errorf("%d claims come of %q", len(claims), object)
		}
		if _, err := claimsIn(answer[:strings.LastIndex(answer, "}")]); err == nil {
			t.Error("it is accepted without its end")
		}
	})
}
