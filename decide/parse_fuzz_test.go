package decide_test

import (
	"slices"
	"testing"

	"secrev/decide"
)

// A broken file leaves nothing out and is never edited. An edit of a sound one
// adds its entry, and loses no other.
func FuzzPolicyFile(f *testing.F) {
	f.Add([]byte(`{"note":1,"suppressions":[{"id":" a ","justification":"why","expires":"2027-06-30","places":1}],"exclude":[{"path":"docs/**","justification":"why"}]}`))
	f.Add([]byte("\xef\xbb\xbf{\r\n\"Suppressions\": null}"))
	f.Add([]byte(`{"suppressions":[{"id":"new","places":2}],"suppressions":[null,{"id":"b"}]}`))
	f.Add([]byte("null"))
	f.Fuzz(func(t *testing.T, data []byte) {
		before, entry := decide.ParsePolicy("file", data), decide.Suppression{ID: "new", Justification: "checked"}
		edited, err := decide.WithSuppressions(data, []decide.Suppression{entry})
		if before.Broken != "" {
			if err == nil || len(before.Suppressions)+len(before.Exclude) > 0 {
				t.Errorf("a broken file has effect: %+v, %v", before, err)
			}
			return
		}
		if before.Excludes("src/main.go") && len(before.OptOuts()) == 0 {
			t.Error("an exclusion is not reported")
		}
		if err != nil {
			return
		}
		after := decide.ParsePolicy("file", edited)
		want := append(slices.DeleteFunc(before.Suppressions, func(s decide.Suppression) bool { return s.ID == entry.ID }), entry)
		for _, s := range want {
			if !slices.Contains(after.Suppressions, s) {
				t.Errorf("%+v is not in %s", s, edited)
			}
		}
		if after.Broken != "" || !slices.Equal(after.Exclude, before.Exclude) {
			t.Errorf("%+v became %+v", before, after)
		}
	})
}
