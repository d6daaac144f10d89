package match

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr"
)

// The catalogue's filters are written in the Expr language. The library's own
// runtime for them also validates tokens against their providers, and so would
// add an HTTP and TLS client, 3 MB, to a program that never calls one.

type filterFunc func(finding map[string]any, path string) bool

// filterHelpers are the functions that filters call, bare or under "filter.".
// There is no tokenizer, so its tests drop nothing.
func filterHelpers() map[string]any {
	return map[string]any{
		"matchesAny":  matchesAny,
		"containsAny": containsAny,
		"findMatch": func(text, pattern string) string {
			return compiled(pattern, func() string { return pattern }).FindString(text)
		},
		"entropy":              bitsPerByte,
		"tokenRatio":           func(string) float64 { return 0 },
		"failsTokenEfficiency": func(string) bool { return false },
		"setConfidence":        func(level string) string { return level },
	}
}

// compileFilter panics on a filter that it cannot compile; a test compiles them all.
func compileFilter(source string) filterFunc {
	helpers := filterHelpers()
	scope := func(finding map[string]any, path string) map[string]any {
		names := filterHelpers()
		names["filter"], names["finding"], names["attributes"] = helpers, finding, map[string]string{"path": path}
		return names
	}
	program, err := expr.Compile(source, expr.Env(scope(map[string]any{}, "")), expr.AsBool())
	if err != nil {
		panic(err)
	}
	return func(finding map[string]any, path string) bool {
		drop, err := expr.Run(program, scope(finding, path))
		return err == nil && drop == true
	}
}

var expressions sync.Map // A pattern, or the address of a list of them, to its *regexp.Regexp.

func compiled(key any, pattern func() string) *regexp.Regexp {
	re, known := expressions.Load(key)
	if !known {
		re, _ = expressions.LoadOrStore(key, regexp.MustCompile(pattern()))
	}
	return re.(*regexp.Regexp)
}

// matchesAny knows a list by its address, since each is a constant of its program.
func matchesAny(text string, patterns []any) bool {
	return len(patterns) > 0 && compiled(&patterns[0], func() string {
		groups := make([]string, len(patterns))
		for i, pattern := range patterns {
			groups[i] = "(?:" + pattern.(string) + ")"
		}
		return strings.Join(groups, "|")
	}).MatchString(text)
}

func containsAny(text string, words []any) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word any) bool { return strings.Contains(text, strings.ToLower(word.(string))) })
}

// bitsPerByte is the Shannon entropy of text.
func bitsPerByte(text string) float64 {
	var counts [256]int
	for _, b := range []byte(text) {
		counts[b]++
	}
	bits := 0.0
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
