// Package tooltest finds the scanners that make tools installs.
package tooltest

import (
	"os"
	"path/filepath"
	"testing"
)

// Dir is the folder of their programs, which need not exist.
var Dir = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, ".tools", "scanners", "bin")
}()

// required is read before any test clears the environment.
var required = os.Getenv("CI") != ""

// Program returns the path of one of them. Without it the test is skipped, or in CI fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	program := filepath.Join(Dir, name)
	if _, err := os.Stat(program); err != nil && required {
		t.Fatalf("%s is not installed; run: make tools", name)
	} else if err != nil {
		t.Skipf("%s is not installed; run: make tools", name)
	}
	return program
}
