package main

import (
	"strings"
	"testing"
)

const expected = `# test name, category, real vulnerability, cwe, version, date
Blocked,sql,true,89
Listed,sql,true,89
OtherFlaw,sql,true,89
Lowered,sql,true,89
WronglyBlocked,sql,false,89
Quiet,sql,false,89
Digest,hash,true,328
`

const scanned = `{"verdict": "BLOCK", "counts": {"gaps": 2}, "findings": [
	{"cwe": ["CWE-89"], "blocking": true, "places": [{"path": "a/Blocked.py"}, {"path": "a/WronglyBlocked.py"}]},
	{"cwe": ["CWE-89"], "places": [{"path": "a/Blocked.py"}, {"path": "a/Listed.py"}, {"path": "a/Listed.py"}, {"path": "helper.py"}]},
	{"cwe": ["CWE-89"], "note": "in a test", "places": [{"path": "tests/Lowered.py"}]},
	{"cwe": ["CWE-79"], "blocking": true, "places": [{"path": "a/OtherFlaw.py"}, {"path": "a/Quiet.py"}]},
	{"cwe": ["CWE-327", "CWE-328"], "places": [{"path": "Digest.py"}]}]}`

func TestScore(t *testing.T) {
	const want = `| Category | CWE | Flawed | Safe | TPR, all | FPR, all | TPR, blocking | FPR, blocking |
|---|--:|--:|--:|--:|--:|--:|--:|
| hash | 328 | 1 | 0 | 1.00 | - | 0.00 | - |
| sql | 89 | 4 | 2 | 0.75 | 0.50 | 0.25 | 0.50 |
| All cases |  | 5 | 2 | 0.80 | 0.50 | 0.20 | 0.50 |

Cases that the gate lowered from blocking as "in a test": 1.

Gaps in the scan, whose cases count as not found: 2.
`
	if got, err := score(strings.NewReader(expected), strings.NewReader(scanned)); err != nil || got != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
}

func TestBadInputGivesNoTable(t *testing.T) {
	for name, in := range map[string][2]string{
		"no case":          {"# only a heading\n", scanned},
		"a short row":      {"A,sql,true\n", scanned},
		"an unknown label": {"A,sql,maybe,89\n", scanned},
		"a cut scan":       {expected, scanned[:50]},
		"other JSON":       {expected, `{"results": []}`},
	} {
		if got, err := score(strings.NewReader(in[0]), strings.NewReader(in[1])); err == nil {
			t.Errorf("%s gave\n%s", name, got)
		}
	}
}
