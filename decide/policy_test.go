package decide

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"secrev/internal/gittest"
)

func TestSuppressions(t *testing.T) {
	for name, c := range map[string]struct {
		entry   Suppression
		problem string
	}{
		"justified":         {Suppression{"x", "why", "", 0}, ""},
		"on its last day":   {Suppression{"x", "why", "2027-06-30", 0}, ""},
		"at its places":     {Suppression{"x", "why", "", 2}, ""},
		"blank reason":      {Suppression{"x", " \t", "", 0}, "has no justification"},
		"the day after":     {Suppression{"x", "why", "2027-06-29", 0}, "expired on 2027-06-29"},
		"no date":           {Suppression{"x", "why", "30/06/2028", 0}, "has an expiry that is not a date such as 2027-06-30"},
		"past its places":   {Suppression{"x", "why", "", 1}, "allows 1 place, and the finding has 2"},
		"negative places":   {Suppression{"x", "why", "", -1}, "has a negative number of places"},
		"an id is no glob":  {Suppression{"*", "why", "", 0}, "is unused: nothing found has this id"},
		"an id is no start": {Suppression{"", "why", "", 0}, "is unused: nothing found has this id"},
	} {
		in := finding(leak("x", "a"), leak("x", "b"))
		in.Policy.Suppressions = []Suppression{c.entry}
		r := Decide(in)
		if c.problem == "" {
			same(t, name, []any{summary(r), *r.Findings[0].Suppression, r.Policy.Problems}, []any{"PASS checked=3 suppressed:token@a,b", c.entry, "[]"})
		} else {
			same(t, name, []any{summary(r), r.Policy.Problems}, []any{"BLOCK checked=3 blocking:token@a,b", []Problem{{c.entry.ID, c.problem}}})
		}
	}
}

func TestAChangeReportsNoUnusedEntry(t *testing.T) {
	same(t, "problems", Decide(with(scanned(Checked), change, suppressing("x"))).Policy.Problems, "[]")
}

func TestPlacesAreCountedAtOneTime(t *testing.T) {
	in := finding(leak("x", "a"), leak("x", "b"))
	in.Policy.Suppressions = []Suppression{{"x", "why", "", 2}, {"x", "why", "", 1}, {"y", "why", "", 7}}
	same(t, "limits", []int{in.Policy.PlaceLimit("x"), in.Policy.PlaceLimit("z")}, []int{2, 0})
	same(t, "one entry that holds is enough", Decide(in).Verdict, Pass)
	in.Copies = map[string]int{"x": 3}
	same(t, "a copy elsewhere", summary(Decide(in)), "BLOCK checked=3 blocking:token@a,b")
}

func TestExclusions(t *testing.T) {
	paths := []string{"", "data/a", "data/deep/b.md", "database", "src/data/c", "d.md"}
	for glob, want := range map[string]string{
		"data/**": "data/a data/deep/b.md", "data": "data/a data/deep/b.md", "./data/": "data/a data/deep/b.md", "/data": "data/a data/deep/b.md",
		"data/*": "data/a", "data/*/": "data/deep/b.md", "*.md": "d.md", "**/*.md": "data/deep/b.md d.md", "**/data/": "data/a data/deep/b.md src/data/c",
		"**": strings.Join(paths[1:], " "), "DATA": "", "": "", "/": "", "data/[": "",
	} {
		var got []string
		for _, path := range paths {
			if (Policy{Exclude: []Exclusion{{glob, "why"}}}).Excludes(path) {
				got = append(got, path)
			}
		}
		same(t, glob, strings.Join(got, " "), want)
	}

	for glob, want := range map[string]bool{"data": true, "data/": true, "data/**": true, "data/*": false, "*": false} {
		same(t, glob+" covers a whole folder", Policy{Exclude: []Exclusion{{glob, "why"}}}.Excludes("data/sub/"), want)
	}

	in := scanned(Checked, Checked, Checked)
	in.Policy.Exclude = []Exclusion{{"c", "why"}, {"b", " "}, {"[", "why"}, {"a", "why"}}
	r := Decide(in)
	same(t, "result", summary(r), "PASS checked=1 excluded=2")
	same(t, "in force", r.Policy.Exclude, []Exclusion{{"a", "why"}, {"c", "why"}})
	same(t, "problems", r.Policy.Problems, []Problem{{"[", "is not a valid glob"}, {"b", "has no justification"}})
}

func TestOptOutsAndReview(t *testing.T) {
	p := Policy{Skip: true, Exclude: []Exclusion{{"**/*.json", "why"}, {"a", "why"}, {"b", ""}}, Suppressions: []Suppression{{ID: "s", Justification: "why"}}}
	stored := append(p.OptOuts(), Policy{Source: PolicyFile, Broken: "torn"}.Gaps()...)
	same(t, "ids", []string{stored[0].ID, stored[2].ID}, []string{ID(OptOut, "skip", ""), ID(OptOut, "exclude", "a")})
	stored = append(stored, Merge([]Finding{leak("hidden", "a"), leak("partly", "a"), leak("partly", "b"), leak("s", "c"), {ID: "n", Rule: "nowhere", Severity: Low}})...)
	same(t, "reviewed", summary(Result{Findings: p.Review(stored, today)}), " blocking:token@a,b gap:suppressions-file@"+PolicyFile+
		" suppressed:token@c listed:skip@"+SkipMarker+" listed:exclude@"+PolicyFile+" listed:exclude@"+PolicyFile+" listed:nowhere@")
}

func TestPolicyFilesAsPeopleSaveThem(t *testing.T) {
	const text = `{
	"comment": "notes",
	"suppressions": [{"id": " x ", "justification": "clé", "expires": "2027-06-30", "Places": 2, "replaced_by": "y", "experiment": 1}],
	"exclude": [{"path": "a/**", "justification": "why"}],
	"skip": true, "source": "elsewhere"
}`
	utf16 := func(order unicode.Endianness) string {
		s, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		gittest.Check(t, err)
		return s
	}
	want := Policy{Source: "f", Suppressions: []Suppression{{"x", "clé", "2027-06-30", 2}}, Exclude: []Exclusion{{"a/**", "why"}}}
	for name, saved := range map[string]string{
		"plain": text, "BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"at the limit": text + strings.Repeat(" ", MaxPolicySize-len(text)),
	} {
		same(t, name, ParsePolicy("f", []byte(saved)), want)
	}
	same(t, "blank", ParsePolicy("f", []byte("\ufeff \r\n")), Policy{Source: "f"})
}

func TestABrokenPolicyFileSaysWhereAndSuppressesNothing(t *testing.T) {
	const entry = `{"suppressions":[{"id":"x","justification":"why"},`
	for text, want := range map[string]string{
		entry + "\r\n {\"id\":\"é\",}]}":        "line 2, column 12: invalid character '}'",
		"\ufeff// note\n{}":                     "line 1, column 1: invalid character '/'",
		"\n\n" + entry:                          "line 3, column 50: unexpected end",
		entry + "\n{\"places\":\"1\"}]}":        "line 2, column 13: string does not belong here",
		"[]":                                    "line 1, column 1: array does not belong here",
		entry + `{"expiry":"2020-01-01"}]}`:     `suppression 2 has the unknown key "expiry"`,
		entry + `{"validUntil":"2020-01-01"}]}`: `unknown key "validUntil"`,
		entry + `{"maxPlaces":1}]}`:             `unknown key "maxPlaces"`,
		entry + `{"place":1}]}`:                 `unknown key "place"`,
		strings.Repeat(" ", MaxPolicySize+1):    "larger than 4 MiB",
	} {
		p := ParsePolicy("f", []byte(text))
		wantPart(t, p.Broken, want)
		same(t, want, p, Policy{Source: "f", Broken: p.Broken})
	}
}

func TestRedactedCoversAllOutsideTextAndCopies(t *testing.T) {
	hide := strings.NewReplacer("hush", "[R]").Replace
	id := ID(Secret, "x")
	in := finding(leak(id, "hush", func(f *Finding) { f.Note, f.Places[0].Within = "hush", "hush" }))
	in.Scope = "hush"
	in.Policy = Policy{
		Suppressions: []Suppression{{ID: id, Justification: "hush"}, {ID: "hush", Expires: "hush"}},
		Exclude:      []Exclusion{{"hush/**", "hush"}}, Source: "hush", Shadows: []string{"hush"}, Broken: "hush",
	}
	r := Decide(in)
	before := render(t, r.WriteJSON)
	same(t, "redacted", render(t, r.Redacted(hide).WriteJSON), hide(before))
	same(t, "original", render(t, r.WriteJSON), before)

	stored := in.Policy.Redacted(func(string) string { return "R" })
	same(t, "stored", []any{stored.Suppressions, stored.Exclude, stored.Broken}, []any{[]Suppression{{id, "R", "R", 0}, {"R", "R", "R", 0}}, []Exclusion{{"R", "R"}}, "R"})
	same(t, "original policy", in.Policy.Suppressions[1].ID+in.Policy.Exclude[0].Justification, "hushhush")
}
