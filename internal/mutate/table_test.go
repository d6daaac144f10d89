package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

const root = "../.."

func TestTheTableFitsTheCode(t *testing.T) {
	seen := map[string]bool{}
	for _, m := range guarantees {
		if _, err := m.apply(root); err != nil {
			t.Error(err)
		}
		if seen[m.name] || m.old == m.new || m.says == "" {
			t.Errorf("%s needs a name of its own, a change, and what the failure says", m.name)
		}
		seen[m.name] = true
		test, subtest, _ := strings.Cut(m.test, "/")
		source := fileWith(t, m.pkg, "\nfunc "+test+"(t *testing.T)")
		if source == "" || subtest != "" && !strings.Contains(strings.ReplaceAll(source, " ", "_"), `"`+subtest+`"`) {
			t.Errorf("%s: %s has no %s", m.name, m.pkg, m.test)
		}
	}
}

// fileWith returns the test file of a package that holds text, or "".
func fileWith(t *testing.T, pkg, text string) string {
	files, err := filepath.Glob(filepath.Join(root, pkg, "*_test.go"))
	gittest.Check(t, err)
	for _, file := range files {
		source, err := os.ReadFile(file)
		gittest.Check(t, err)
		if strings.Contains(string(source), text) {
			return string(source)
		}
	}
	return ""
}
