package codeowners

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func owners(t *testing.T, text, path string) string {
	t.Helper()
	f, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	rule, _ := f.Match(path)
	return strings.Join(rule.Owners, " ")
}

func TestPatterns(t *testing.T) {
	for pattern, paths := range map[string]struct{ in, out string }{
		"*":            {"a,a/b/c,.env", ""},
		"**":           {"a,a/b/c", ""},
		"*.go":         {"a.go,x/y/a.go,a.go/b", "a.GO,a.gox"},
		"/*":           {"a", "a/b"},
		"Makefile":     {"Makefile,x/Makefile", "makefile"},
		"/Makefile":    {"Makefile", "x/Makefile"},
		"web/":         {"web/a,x/web/y/a", "web,webs/a"},
		"/web/":        {"web/a,web/y/a", "x/web/a"},
		"/web":         {"web,web/y/a", "x/web,webs"},
		"web/css":      {"web/css/a", "x/web/css/a"},
		"web/*":        {"web/a", "web/y/a,x/web/a"},
		"web/*/":       {"web/y/a,web/y/z/a", "web/a"},
		"web/**":       {"web/a,web/y/a", "web,x/web/a"},
		"**/tmp":       {"tmp/a,x/y/tmp/z/a,x/tmp", "tmps/a"},
		"a/**/b":       {"a/b,a/x/y/b/c", "x/a/b"},
		"v?.txt":       {"v1.txt", "v10.txt"},
		`my\ notes/`:   {"my notes/a", "my/a"},
		`/app/\[id\]/`: {"app/[id]/a", "app/i/a"},
		"{{name}}/":    {"{{name}}/a", "name/a"},
		"c#/":          {"c#/a", "c/a"},
		"設定/":          {"設定/a", "a"},
	} {
		for want, list := range map[string]string{"@a": paths.in, "": paths.out} {
			for path := range strings.SplitSeq(list, ",") {
				if got := owners(t, pattern+" @a", path); path != "" && got != want {
					t.Errorf("%s gives %s to %q, want %q", pattern, path, got, want)
				}
			}
		}
	}
}

const sample = `# Who looks after what
*	@acme/all
/pay/   @acme/pay  lead@acme.test # and nobody else
/pay/gen
!pay/a.go @not
pay/[ab].go @not
\#notes @not
pay/a.go not-an-owner
pay/a.go @one, @two
`

func TestLastValidMatchWinsHoweverTheFileIsSaved(t *testing.T) {
	windows := strings.ReplaceAll(sample, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for name, text := range map[string]string{
		"plain": sample, "CRLF": windows, "CR": strings.ReplaceAll(sample, "\n", "\r"), "BOM": "\uFEFF" + sample, "UTF-16": wide, "no last newline": strings.TrimSpace(sample),
	} {
		for path, want := range map[string]string{"a.go": "@acme/all", "#notes": "@acme/all", "pay/a.go": "@acme/pay lead@acme.test", "pay/gen/a.go": ""} {
			if got := owners(t, text, path); got != want {
				t.Errorf("%s: %s is owned by %q, want %q", name, path, got, want)
			}
		}
		if f, _ := Parse([]byte(text)); !slices.Equal(f.Skipped, []int{5, 6, 7, 8, 9}) {
			t.Errorf("%s: skipped lines %v", name, f.Skipped)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, "pay/a.go")
	f.Fuzz(func(t *testing.T, text, path string) {
		file, _ := Parse([]byte(text))
		rule, _ := file.Match(path)
		if slices.Contains(file.Skipped, rule.Line) || slices.ContainsFunc(rule.Owners, func(o string) bool { return !strings.Contains(o, "@") }) {
			t.Errorf("%+v is not a valid rule", rule)
		}
	})
}
