package gitleaks

import (
	"strings"
	"testing"
)

// Each line is an entry, which names one line of one file or says why it does not.
func FuzzFingerprints(f *testing.F) {
	f.Add("# a note\n" + strings.Repeat("a", 40) + ":./a\\b:c.txt:generic-api-key:3 # why\r\nodd\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := fingerprints("file", []byte(text+"\nlast.txt:rule:7"))
		if err != nil || len(entries) == 0 || entries[len(entries)-1].path != "last.txt" {
			t.Fatalf("the last line is lost: %+v, %v", entries, err)
		}
		for _, e := range entries {
			if e.flaw == "" && (len(e.rules) != 1 || e.paths != nil || !strings.Contains(text+"rule", e.rules[0])) {
				t.Errorf("%+v is wider than its line", e)
			}
		}
	})
}

// Each entry has paths or a flaw, and an allowed value, which may be a secret, is never shown.
func FuzzAllowlists(f *testing.F) {
	f.Add("[allowlist]\npaths = ['^docs/', '(']\n[[rules]]\nid = 'a'\n[[rules.allowlists]]\ncondition = 'AND'\npaths = ['b']\n")
	f.Fuzz(func(t *testing.T, text string) {
		const value = "an-allowed-value"
		entries, _ := allowlists("file", []byte(text+"\nstopwords = ['"+value+"']\n"))
		for _, e := range entries {
			if e.flaw == "" && e.paths == nil || strings.Contains(e.origin+e.flaw, value) && !strings.Contains(text, "''") && !strings.Contains(text, `""`) {
				t.Errorf("got %+v", e)
			}
		}
	})
}
