package sandbox_test

import (
	"errors"
	"strings"
	"testing"

	"secrev/internal/gittest"
	"secrev/scan/audit/sandbox"
)

func TestOnlyWhatAFileDoesIsAnOracle(t *testing.T) {
	box := open(t, folder(t, files{"greet.sh": "greet() { eval \"echo hello $1\"; }\n", "other.sh": "true\n", "logo.png": string(make([]byte, 100))}))
	const (
		counts  = "its result repeats, and changes when the cited file is taken away or disabled"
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

		"echo vulnerable":                     same,
		"sh other.sh; echo vulnerable":        same,
		"date +%T":                            same,
		"echo $RANDOM$RANDOM$RANDOM":          differs,
		"date +%s%N":                          differs,
		"sha256sum greet.sh; echo vulnerable": differs,
		"ls; echo vulnerable":                 there,
		"test -f greet.sh && echo vulnerable": there,
		"test -s greet.sh && echo vulnerable": there,
		"wc -c greet.sh; echo vulnerable":     there,
		"sh greet.sh; echo vulnerable":        there,
		"cat greet.sh; echo vulnerable":       reads,
		"grep -n eval greet.sh":               reads,
		"cat greet.sh; no-such-program":       "could not find or start a program",
	} {
		r, err := box.Reproduce(t.Context(), command, "greet.sh")
		gittest.Check(t, err)
		if !strings.Contains(r.Why, why) || r.Counts != (why == counts) {
			t.Errorf("%s: counts=%t, %s; want %q", command, r.Counts, r.Why, why)
		}
		if command == exploit {
			gittest.Same(t, "with", r.With.Output, "hello injected\n")
			holds(t, r.Without.Output, "No such file")
		}
	}
	for _, name := range []string{"absent.sh", "logo.png", ""} {
		if _, err := box.Reproduce(t.Context(), exploit, name); !errors.Is(err, sandbox.ErrRefused) {
			t.Errorf("citing %q gave %v", name, err)
		}
	}
}

func TestARunThatWasStoppedIsNoOracle(t *testing.T) {
	r, err := limited(t, sandbox.Limits{}).Reproduce(t.Context(), "test -f a.txt || yes '' | head -c 5M", "a.txt")
	gittest.Check(t, err)
	gittest.Same(t, "result", []any{r.Counts, r.Why}, []any{false, "one of its runs did not finish: it passed the limit on output"})
}
