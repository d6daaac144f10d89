package decide

import (
	"fmt"
	"strings"
	"testing"
)

func detailed(detail string) func(*Input) {
	return func(in *Input) {
		for i := range in.Reports[0].Outcomes {
			in.Reports[0].Outcomes[i].Detail = detail
		}
	}
}

func TestShortfallsNameEachFileReadInPartOnce(t *testing.T) {
	second := Item{"a", "other"}
	in := with(scanned(Partial, Checked, Partial, Partial), excluding("c"),
		alsoSaying(Outcome{Item: second, Bucket: Partial}), alsoSaying(Outcome{Item: Item{Path: "stray"}, Bucket: Partial}), detailed("line 3"))
	in.Plans[0].Expected = append(in.Plans[0].Expected, second)
	r := Decide(in)
	same(t, "shortfalls", r.Partial, []Shortfall{{"secrets", "a", "line 3"}, {"secrets", "d", "line 3"}})

	hidden := r.Redacted(strings.ToUpper)
	same(t, "redacted, and the original", []Shortfall{hidden.Partial[0], r.Partial[0]}, []Shortfall{{"secrets", "A", "LINE 3"}, {"secrets", "a", "line 3"}})
}

func TestWithinSumsWhatWasNotExcluded(t *testing.T) {
	in := with(scanned(Checked, Partial, Checked), excluding("c"))
	for i := range in.Reports[0].Outcomes {
		in.Reports[0].Outcomes[i].Within = map[string]int{"packages": 1 << i, "unpinned": 1}
	}
	wantPart(t, Decide(in).Line(), " cached=0 packages=3 unpinned=2 | ")
}

func TestAnAbsentRequiredToolsGapSaysHowToGetIt(t *testing.T) {
	in := with(scanned(Unavailable), required, func(in *Input) { in.Plans[0].Install = "get it" })
	same(t, "by default", Decide(in).Findings[0].Note, "get it")
	same(t, "in its own words", Decide(with(in, detailed("too old"))).Findings[0].Note, "too old")
}

func TestSumAddsScannerByScanner(t *testing.T) {
	run := func(scanner string, n int, install string) Coverage {
		return Coverage{Scanner: scanner, Expected: n, Counts: [len(Buckets)]int{n}, Within: map[string]int{"packages": n}, Install: install}
	}
	first := []Coverage{run("a", 1, ""), run("b", 2, "get b")}
	total := Sum(Sum(nil, first), []Coverage{run("b", 4, ""), run("c", 8, ""), run("a", 16, "get a")})
	// String leaves Install out.
	show := func(list []Coverage) (all []string) {
		for _, c := range list {
			all = append(all, fmt.Sprint(c, " ", c.Install))
		}
		return all
	}
	same(t, "total", show(total), show([]Coverage{run("a", 17, "get a"), run("b", 6, "get b"), run("c", 8, "")}))
	same(t, "what was added", first, []Coverage{run("a", 1, ""), run("b", 2, "get b")})
}

func TestOnlyWhatIsRequiredStopsGit(t *testing.T) {
	for name, c := range map[string]struct {
		in                 Input
		optional, required bool
	}{
		"clean":            {scanned(Checked), false, false},
		"no scanner":       {Input{}, true, true},
		"a leak":           {finding(leak("x", "a")), true, true},
		"a listed finding": {finding(leak("x", "a", rated(Low))), false, false},
		"a scanner's gap":  {scanned(Failed), false, true},
		"a suppressed gap": {with(scanned(Failed), suppressing(ID(Gap, "secrets", "failed", "a"))), false, false},
		"the gate's gap":   {with(scanned(Checked), func(in *Input) { in.Policy.Broken = "torn" }), true, true},
	} {
		r := Decide(c.in)
		same(t, name, []bool{r.StopsGit([]string{"other"}), r.StopsGit([]string{"secrets"})}, []bool{c.optional, c.required})
	}
}

func TestSecretsComesFirstAndTheRestByName(t *testing.T) {
	var names []string
	for _, c := range Decide(Input{Plans: []Plan{{Scanner: "zizmor"}, {Scanner: "secrets"}, {Scanner: "deps"}}}).Coverage {
		names = append(names, c.Scanner)
	}
	same(t, "order", names, "[secrets deps zizmor]")
}
