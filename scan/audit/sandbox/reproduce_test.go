package sandbox_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"secrev/internal/gittest"
	"secrev/internal/tooltest"
	"secrev/scan/audit/sandbox"
)

func TestOnlyWhatAFileDoesIsAnOracle(t *testing.T) {
	t.Parallel()
	box := open(t, folder(t, files{"greet.sh": "greet() {\n  eval \"echo hello $1\"\n}\n", "other.sh": "true\n", "logo.png": string(make([]byte, 100))}))
	const (
		counts  = "it runs the cited line"
		missed  = "nothing in its result comes from running the cited line"
		same    = "its result is the same without the cited file"
		there   = "so it only notices that the file is there"
		reads   = "so it only reads the text"
		differs = "its result differs from run to run"
		exploit = `. ./greet.sh; greet '$(echo injected)'`
	)
	for command, why := range map[string]string{
		exploit: counts,
		exploit + `; echo "1 passed in 0.${RANDOM}s at $(date +%T.%N)"`: counts,
		exploit + " 2>&1 | grep -q 'hello injected'; test $? != 0":      counts,

		"echo vulnerable":                                   same,
		"sh other.sh; echo vulnerable":                      same,
		"date +%T":                                          same,
		"echo $RANDOM$RANDOM$RANDOM":                        differs,
		"date +%s%N":                                        differs,
		"sha256sum greet.sh; echo vulnerable":               differs,
		"ls; echo vulnerable":                               there,
		"test -f greet.sh && echo vulnerable":               there,
		"test -s greet.sh && echo vulnerable":               there,
		"wc -c greet.sh; echo vulnerable":                   there,
		"sh greet.sh && echo vulnerable":                    there,
		". ./greet.sh; greet x >/dev/null; echo vulnerable": same,
		". ./greet.sh; type -t greet && echo vulnerable":    missed,
		"grep -n '^  eval' greet.sh":                        missed,
		"cat greet.sh; echo vulnerable":                     reads,
		"grep -n eval greet.sh":                             reads,
		"grep . greet.sh | md5sum":                          missed,
		"cat greet.sh; no-such-program":                     "could not find or start a program",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			r, err := box.Reproduce(t.Context(), command, "greet.sh", 2)
			gittest.Check(t, err)
			if !strings.Contains(r.Why, why) || r.Counts != (why == counts) {
				t.Errorf("%s: counts=%t, %s; want %q", command, r.Counts, r.Why, why)
			}
			if command == exploit {
				gittest.Same(t, "with", r.With.Output, "hello injected\n")
				holds(t, r.Without.Output, "No such file")
			}
		})
	}
	for _, name := range []string{"absent.sh", "logo.png", ""} {
		if _, err := box.Reproduce(t.Context(), exploit, name, 1); !errors.Is(err, sandbox.ErrRefused) {
			t.Errorf("citing %q gave %v", name, err)
		}
	}
}

func TestLoadingAFileIsNotRunningItsLine(t *testing.T) {
	t.Parallel()
	box := open(t, folder(t, files{
		"calc.py": "def run(code):\n    return eval(\n        code)\n", "calc.js": "exports.run = (code) => {\n  return eval(code)\n}\n",
		"calc.go": "package main\n\nfunc run() {\n\tprintln(42)\n}\n", "answer": "echo 42\n",
	}))
	const calls = `python3 -Sc 'from calc import run; print(run("6*7"))'`
	for _, c := range []struct {
		program, command, file string
		line                   int
		want                   sandbox.Reach
	}{
		{"python3", `python3 -Sc 'from calc import run; print("vulnerable")'`, "calc.py", 1, sandbox.Missed},
		{"python3", calls, "calc.py", 2, sandbox.Reached},
		{"python3", calls, "calc.py", 3, sandbox.Unseen},
		{"node", `node -p 'require("./calc").run.length && "vulnerable"'`, "calc.js", 2, sandbox.Missed},
		{"node", `node -p 'require("./calc").run("6*7")'`, "calc.js", 1, sandbox.Reached},
		{"go", `"$(go env GOROOT)/bin/gofmt" calc.go >/dev/null && echo vulnerable`, "calc.go", 4, sandbox.Missed},
		{"sh", "sh answer", "answer", 1, sandbox.Unseen},
	} {
		t.Run(fmt.Sprint(c.file, ":", c.line, " ", c.want), func(t *testing.T) {
			t.Parallel()
			_, err := exec.LookPath(c.program)
			tooltest.Need(t, err)
			r, err := box.Reproduce(t.Context(), c.command, c.file, c.line)
			gittest.Check(t, err)
			gittest.Same(t, r.Why, []any{r.Reach, r.Counts}, []any{c.want, c.want != sandbox.Missed})
		})
	}
}

func TestARunThatWasStoppedIsNoOracle(t *testing.T) {
	t.Parallel()
	r, err := limited(t, sandbox.Limits{}).Reproduce(t.Context(), "test -f a.txt || yes '' | head -c 5M", "a.txt", 1)
	gittest.Check(t, err)
	gittest.Same(t, "result", []any{r.Counts, r.Why}, []any{false, "one of its runs did not finish: it passed the limit on output"})
}
