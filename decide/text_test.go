package decide

import (
	"io"
	"slices"
	"strings"
	"testing"
)

// above returns what a style writes above the verdict line.
func above(t *testing.T, s Style, in Input) string {
	r := Decide(in)
	return strings.TrimSuffix(render(t, func(w io.Writer) error { return s.Write(r, w) }), s.paint(r.Line())+"\n")
}

func TestBriefTextHasOnlyWhatNeedsAction(t *testing.T) {
	const policy = "in force   f\nshadowed   g\n"
	gap := ID(Gap, "secrets", "failed", "b")
	for name, c := range map[string]struct {
		in   Input
		want string
	}{
		"read in part":       {scanned(Partial, Unavailable), ""},
		"excluded":           {with(scanned(Checked), excluding("z")), ""},
		"listed":             {finding(leak("x", "a", rated(Low))), ""},
		"old and suppressed": {with(finding(leak("x", "a", old)), suppressing("x")), ""},
		"suppressed":         {with(finding(leak("x", "a"), leak("y", "b", rated(Low))), suppressing("x")), "suppressed x  token  a:1: why\n" + policy},
		"a suppressed gap":   {with(scanned(Checked, Failed), suppressing(gap)), "suppressed " + gap + "  failed  b: why\n" + policy},
		"a gap": {scanned(Checked, Failed),
			policy + "\ngap " + gap + "  Not read: reading failed (secrets, failed)\n  b\n  next: Remove the cause and scan again.\n"},
		"blocking": {finding(leak("x", "a")), policy + "\nblocking x  A token (secrets, token; high)\n  a:1\n"},
	} {
		c.in.Policy.Source, c.in.Policy.Shadows = "f", []string{"g"}
		same(t, name, above(t, Style{Brief: true}, c.in), c.want)
	}
}

func TestThePolicyFileIsNamedWheneverItHasEntriesToShow(t *testing.T) {
	in := with(scanned(Checked), excluding("z"), suppressing("x"), func(in *Input) { in.Policy.Source = "f" })
	same(t, "text", above(t, Style{}, in), "excluded   z: why\nno effect  x is unused: nothing found has this id\nin force   f\n")
}

func TestTextSaysWhatTheNumbersDoNot(t *testing.T) {
	text := func(buckets ...Bucket) string {
		in := with(scanned(buckets...), detailed("line 3"))
		in.Plans[0].Basis, in.Plans[0].Install = "its own list", "get it"
		return above(t, Style{}, in)
	}
	same(t, "checked", text(Checked), "basis      secrets: its own list\n")
	same(t, "partial", text(Partial), "partial    secrets  a: line 3\n")
	same(t, "absent", text(Checked, Unavailable, Unavailable), "absent     secrets would have read 2 files; install it with: get it\n")

	const tenth = "partial    secrets  j: line 3\n"
	for more, want := range map[int]string{0: "", 2: "partial    and 2 more files; --format json lists them\n"} {
		_, rest, found := strings.Cut(text(slices.Repeat([]Bucket{Partial}, shownPlaces+more)...), tenth)
		same(t, "after the tenth", []any{found, rest}, []any{true, want})
	}
}

func TestStepsReplaceAdvice(t *testing.T) {
	in := finding(leak("x", "a", func(f *Finding) { f.Advice = "Revoke it." }))
	steps := func(f Finding) []string { return []string{"mend " + f.ID, "commit"} }
	same(t, "text", above(t, Style{Steps: steps, Colour: true}, in), "\n\x1b[1;31mblocking\x1b[0m x  A token (secrets, token; high)\n  a:1\n  mend x\n  commit\n")
}

func TestRowsSpreadTheVerdictLineOfSeveralScanners(t *testing.T) {
	r := Decide(scanned(Checked, Opaque))
	text := func() string { return render(t, func(w io.Writer) error { return Style{Rows: true}.Write(r, w) }) }
	same(t, "one scanner", text(), r.Line()+"\n")

	deps := Coverage{Scanner: "deps", Expected: 3, Unexpected: 1, Within: map[string]int{"packages": 7}}
	deps.Counts[Deferred.index()], deps.Counts[Failed.index()] = 2, 1
	r.Coverage = append(r.Coverage, Coverage{Scanner: "checkov"}, deps, Coverage{Scanner: "zizmor"})
	same(t, "without Rows", render(t, r.WriteText), r.Line()+"\n")
	same(t, "several", text(), `secrets    expected=2 checked=1 opaque=1
deps       expected=3 checked=0 deferred=2 failed=1 unexpected=1 packages=7
n/a        checkov, zizmor: expected=0 checked=0
PASS in all expected=5 checked=1 opaque=1 deferred=2 unparsed=0 oversize=0 failed=1 missing=0 unexpected=1 | blocking=0 gaps=0 listed=0 suppressed=0 preexisting=0
`)
}
