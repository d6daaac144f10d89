package match

import (
	"math/rand/v2"
	"testing"

	"github.com/betterleaks/betterleaks/config"
)

// The library's runtime, given no tokenizer, is the oracle for ours.
func TestFiltersAgreeWithTheLibrary(t *testing.T) {
	catalogue, err := config.Default()
	if err != nil {
		t.Fatal(err)
	}
	runtime, err := catalogue.CompileValidation()
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	values := []string{"", "aaaaaaaa", "${NAME}", "your-password", "AES-256-GCM", "ThisIsAnEXAMPLE", "config.Account7Handler"}
	for length := 6; length < 50; length += 4 {
		for _, alphabet := range []string{"0123456789abcdef", "BCDFGHJKLMNPQRSTVWXZbcdfghjklmnpqrstvwxz0123456789"} {
			value := make([]byte, length)
			for i := range value {
				value[i] = alphabet[random.IntN(len(alphabet))]
			}
			values = append(values, string(value))
		}
	}
	answers := map[bool]int{}
	for id, rule := range catalogue.Rules {
		if rule.Filter == "" {
			continue
		}
		theirs, err := runtime.CompileFilter(rule.Filter, nil)
		if err != nil {
			t.Fatal(err)
		}
		ours := compileFilter(rule.Filter)
		for i, value := range values {
			for _, name := range []string{`password="`, "public_key: "} {
				line, path := "# "+name+value+`"`, []string{"a.go", "docs/a.md", ".env"}[i%3]
				finding := map[string]any{
					"secret": value, "match": line[2:], "line": line, "fragment_raw": line,
					"match_start_idx": 2, "match_end_idx": len(line), "match_line_start_idx": 0, "match_line_end_idx": len(line),
				}
				want, err := runtime.EvalFilter(theirs, finding, map[string]string{"path": path})
				if answers[want]++; err != nil || ours(finding, path) != want {
					t.Errorf("%s on %q in %s: the library says %v (%v), and we do not", id, line, path, want, err)
				}
			}
		}
	}
	if answers[true] < 1000 || answers[false] < 1000 {
		t.Errorf("the library's answers were %v; both should be common", answers)
	}
	// A list that Expr did not make a constant would be compiled, and kept, at every call.
	kept := 0
	for range expressions.Range {
		kept++
	}
	if kept > 500 {
		t.Errorf("%d regexps are kept", kept)
	}
}
