package main

import (
	"strings"
	"testing"

	"secrev/internal/gittest"
)

func TestFailuresAndSkipsAreShown(t *testing.T) {
	var out strings.Builder
	gittest.Check(t, report(strings.NewReader(`
{"Action":"output","Package":"p","Test":"TestA","Output":"    a_test.go:1: chatter\n"}
{"Action":"pass","Package":"p","Test":"TestA"}
{"Action":"output","Package":"p","Test":"TestB","Output":"=== RUN   TestB\n"}
{"Action":"output","Package":"p","Test":"TestB","Output":"    a_test.go:2: got 1, want 2\n"}
{"Action":"fail","Package":"p","Test":"TestB"}
{"Action":"output","Package":"p","Test":"TestC","Output":"    a_test.go:3: semgrep is not installed\n"}
{"Action":"skip","Package":"p","Test":"TestC"}
{"Action":"output","Package":"p","Output":"FAIL\tp\t0.1s\n"}
{"Action":"fail","Package":"p"}`), &out))
	gittest.Same(t, "report", out.String(), "    a_test.go:2: got 1, want 2\nFAIL\tp\t0.1s\nskipped: semgrep is not installed\n    p.TestC\n1 passed, 1 failed, 1 skipped\n")
}
