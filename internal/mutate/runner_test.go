package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

const toySource = `package decide

func Sign(n int) string {
	switch {
	case n > 0:
		return "posi" + "tive"
	case n == 9:
		return "unreachable"
	}
	return "other"
}
`

// toy makes a module with one function and its tests. TestChild sees the code only through a build of its own.
func toy(t *testing.T) string {
	t.Parallel()
	dir := gittest.Folder(t)
	dir.Write(gittest.Files{
		"go.mod":         "module toy\n",
		"decide/sign.go": toySource,
		"child/main.go":  "package main\nimport \"toy/decide\"\nfunc main() { print(decide.Sign(1)) }\n",
		"child/main_test.go": `package main
			import ("os/exec"; "testing")
			func TestChild(t *testing.T) {
				if out, _ := exec.Command("go", "run", ".").CombinedOutput(); string(out) != "positive" { t.Errorf("got %s", out) }
			}`,
		"decide/sign_test.go": `package decide
			import "testing"
			func TestSign(t *testing.T) {
				t.Run("one", func(t *testing.T) { if Sign(1) != "positive" { t.Error("got", Sign(1)) } })
				t.Run("zero", func(t *testing.T) { if Sign(0) == "positive" { t.Error("got", Sign(0)) } })
			}
			func TestSkipped(t *testing.T) { t.Skip() }`,
	})
	return dir.Dir
}

func holds(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

func TestOnlyTheOwnersFailureIsAKill(t *testing.T) {
	dir := toy(t)
	const file = "decide/sign.go"
	table := []mutation{
		{"owned", "", file, "n > 0", "n > 1", "decide", "TestSign/one", "got other"},
		{"in-child", "", file, "n > 0", "n > 1", "child", "TestChild", "got other"},
		{"unowned", "", file, "n > 0", "n > 1", "decide", "TestSign/zero", "got"},
		{"otherwise", "", file, "n > 0", "n > 1", "decide", "TestSign/one", "got none"},
		{"broken", "", file, "n > 0", "n >", "decide", "TestSign/one", ""},
		{"crashing", "", file, "n > 0", "1/(n-n) > 0", "decide", "TestSign/one", ""},
	}
	var out strings.Builder
	gittest.Same(t, "error", breakEach(&out, dir, table, nil), "not killed: unowned otherwise broken crashing")
	holds(t, out.String(), "killed owned by decide TestSign/one", "killed in-child by child TestChild",
		"unowned decide TestSign/zero did not fail", `otherwise decide TestSign/one failed without saying "got none"`,
		"broken decide TestSign/one does not build", "crashing decide TestSign/one panicked", "mutations=6 killed=2 alive=4")
	gittest.Same(t, "one by name", breakEach(&out, dir, table, []string{"owned"}), nil)
	source, err := os.ReadFile(filepath.Join(dir, file))
	gittest.Same(t, "the tree", []any{string(source), err}, []any{toySource, nil})
}

func TestATimeOutIsNoKill(t *testing.T) {
	r := readRun([]byte(`{"Action":"output","Test":"T","Output":"panic: test timed out after 5m0s\n"}` + "\n" + `{"Action":"fail","Test":"T"}`))
	gittest.Same(t, "why", mutation{test: "T"}.survived(r), "timed out")
}

func TestAMutationThatCouldShowNothingIsRefused(t *testing.T) {
	dir := toy(t)
	refusal := func(old, test string, names ...string) string {
		return fmt.Sprint(breakEach(&strings.Builder{}, dir, []mutation{{"m", "", "decide/sign.go", old, "", "decide", test, ""}}, names))
	}
	holds(t, refusal("gone", "TestSign"), `has "gone" 0 times`)
	holds(t, refusal("case", "TestSign"), `has "case" 2 times`)
	holds(t, refusal("posi", "TestSkipped"), "TestSkipped does not pass unmutated")
	holds(t, refusal("posi", "TestSign/two"), "TestSign/two does not pass unmutated")
	holds(t, refusal("posi", "TestSign", "typo"), `no mutation is named "typo"; there are: m`)
}

func TestGremlinsScoreCountsOnlyRealKills(t *testing.T) {
	dir := toy(t)
	score := func(mutants ...string) string {
		report := filepath.Join(t.TempDir(), "report.json")
		gittest.Check(t, os.WriteFile(report, []byte(`{"files":[{"file_name":"sign.go","mutations":[`+strings.Join(mutants, ",")+`]}]}`), 0o600))
		var out strings.Builder
		err := scoreGremlins(&out, dir, report)
		return fmt.Sprint(&out, " error: ", err)
	}
	at := func(status, kind string, line, column int) string {
		return fmt.Sprintf(`{"status":%q,"type":%q,"line":%d,"column":%d}`, status, kind, line, column)
	}
	const negation, tooFew = "CONDITIONALS_NEGATION", "error: fewer than 90%"
	holds(t, score(at(killed, arithmetic, 6, 17), at(notCovered, negation, 5, 9), at(notCovered, negation, 7, 9), at(timedOut, negation, 5, 9)),
		"NOT COVERED CONDITIONALS_NEGATION at decide/sign.go:7:9", "do_not_compile=1 not_covered_but_killed_when_run=1",
		"killed 1 of 3 that compile (33.3%); timed_out=1", tooFew)
	kill, miss := at(killed, negation, 5, 9)+",", at(lived, negation, 5, 9)
	holds(t, score(strings.Repeat(kill, 9)+miss), "killed 9 of 10", "error: <nil>")
	holds(t, score(strings.Repeat(kill, 8)+miss), "killed 8 of 9", tooFew)
	holds(t, score(), "killed 0 of 0", tooFew)
	holds(t, score(at(notCovered, negation, 1, 1)), "is the report of other code?")
}
