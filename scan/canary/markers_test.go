package canary

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/mirror"
	"secrev/scan/secrets"
)

func readText(text string) ([]mirror.Draft, []Entry, error) {
	return read(fstest.MapFS{"corpus/1.txtar": {Data: []byte(text)}})
}

func TestMarkersBecomeTheKey(t *testing.T) {
	const text = `Begin
-- a.py --
one
@@ CWE-89 CWE-20 high blocks=x,y lists=z | first
two
three
@@
  @@ safe | second
four
  @@
-- b.py --
@@ also | first
five
@@
`
	for _, end := range []string{"\n", "\r\n"} {
		drafts, key, err := readText(strings.ReplaceAll(text, "\n", end))
		gittest.Check(t, err)
		gittest.Same(t, "commits", drafts, []mirror.Draft{{Message: "Begin\n", Files: map[string]string{"a.py": "one\ntwo\nthree\nfour\n", "b.py": "five\n"}}})
		want := []Entry{{
			What: "first", Spans: []Span{{"a.py", 2, 3}, {"b.py", 1, 1}}, CWE: []string{"CWE-89", "CWE-20"},
			Severity: decide.High, Blocks: []string{"x", "y"}, Lists: []string{"z"},
		}, {What: "second", Safe: true, Spans: []Span{{"a.py", 4, 4}}}}
		if !reflect.DeepEqual(key, want) {
			t.Errorf("the key is %#v", key)
		}
	}
}

func TestMistakesInTheCorpusAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"@@ high | a\nx\n":                       "a.py:1: the marker is not closed",
		"x\n@@\n":                                "a.py:2: markers come in pairs",
		"@@ high | a\n@@\n":                      "a.py:1: markers come in pairs",
		"@@ high | a\nx\n@@ high | b\ny\n@@\n":   "a.py:2: markers come in pairs",
		"@@ high block=x | a\nx\n@@\n":           `"block=x" means nothing`,
		"@@ CWE-89 | a\nx\n@@\n":                 "either a severity or",
		"@@ high safe | a\nx\n@@\n":              "either a severity or",
		"@@ high\nx\n@@\n":                       "needs words of its own",
		"@@ also | a\nx\n@@\n":                   "needs words of its own",
		"@@ low | a\nx\n@@\n@@ low | a\ny\n@@\n": "a.py:2: a marker needs words of its own",
		"@@ high | a\nx = ${NEW_UNKNOWN}\n@@\n":  `no kind of secret "UNKNOWN"`,
	} {
		if _, _, err := readText("-- a.py --\n" + text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

// A secret that is passed over once in a while would be a needless alarm on that night.
func TestNoSecretIsUnlucky(t *testing.T) {
	for range 25 {
		drafts, key, err := read(archives)
		gittest.Check(t, err)
		for _, e := range key {
			if !e.For("secrets") {
				continue
			}
			path, text := e.Spans[0].Path, drafts[len(drafts)-1].Message
			if i := slices.IndexFunc(drafts, func(d mirror.Draft) bool { return d.Files[path] != "" }); i >= 0 {
				text = drafts[i].Files[path]
			}
			found := secrets.Scan(t.Context(), path, strings.NewReader(text), int64(len(text))).Findings
			if !slices.ContainsFunc(found, func(f decide.Finding) bool {
				f.Places[0].Path = path
				return f.Severity.Serious() && e.Matches(f)
			}) {
				t.Fatalf("%s does not block in:\n%s", e.What, text)
			}
		}
	}
}
