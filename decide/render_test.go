package decide

import (
	"encoding/json"
	"flag"
	"io"
	"os"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		gittest.Check(t, os.WriteFile("testdata/"+name, []byte(got), 0o644))
	}
	want, err := os.ReadFile("testdata/" + name)
	gittest.Check(t, err)
	same(t, name, got, string(want))
}

func TestGoldenRenderings(t *testing.T) {
	in := scanned(Checked, Checked, Oversize, "", Opaque, Failed)
	in.Plans = append(in.Plans, Plan{Scanner: "deps"})
	in.Reports[0].Outcomes[2].Detail = "larger than the limit"
	in.Reports[0].Findings = []Finding{
		leak("secret-1", "a", showing("key = [REDACTED]"), func(f *Finding) {
			f.CWE, f.Advice, f.Places[0].Commit, f.Places[0].Within = []string{"CWE-798"}, "Revoke it.", strings.Repeat("c", 40), "in.ini"
		}),
		leak("secret-1", "b", old), leak("secret-2", "a"), leak("secret-2", "b"), leak("secret-3", "a", old),
		leak("secret-4", "b", byModel(Undecided), func(f *Finding) { f.Note = "no proof" }),
	}
	in.Unclaimed = map[string]int{"source": 2, "lockfile": 1}
	in.Policy = Policy{
		Source: "first.json", Shadows: []string{"second.json"}, Exclude: []Exclusion{{"d", "made-up\nvalues"}},
		Suppressions: []Suppression{{"secret-2", "revoked", "2028-01-01", 2}, {ID: "secret-9", Justification: "gone"}},
	}
	golden(t, "block.txt", render(t, Decide(in).WriteText))
	golden(t, "block.json", render(t, Decide(in).WriteJSON))
	golden(t, "block.sarif", render(t, func(w io.Writer) error { return Decide(in).WriteSARIF(w, "1.0") }))
}

func TestShortTexts(t *testing.T) {
	const none = " | blocking=0 gaps=0 listed=0 suppressed=0 preexisting=0\n"
	text := func(in Input) string { return render(t, Decide(in).WriteText) }
	inForce := func(in *Input) { in.Policy.Source = "f" }
	same(t, "clean", text(with(scanned(Checked), inForce)), "PASS secrets expected=1 checked=1 partial=0 excluded=0 opaque=0 deferred=0 "+
		"unavailable=0 unparsed=0 oversize=0 failed=0 missing=0 unexpected=0 cached=0"+none)
	same(t, "empty change", text(with(scanned(), change)), "EMPTY secrets n/a expected=0 checked=0"+none)
	same(t, "empty folder", text(scanned()), "nothing was examined in the files\nINCOMPLETE secrets n/a expected=0 checked=0"+none)
	wantPart(t, text(with(scanned(), alsoSaying(Outcome{Item: Item{Path: "z"}, Bucket: Checked}))), "unexpected=1")
	wantPart(t, text(with(scanned(""), func(in *Input) { in.Policy.Skip = true })), "skipped    everything, by "+SkipMarker)
	for _, edit := range []func(*Input){excluding("z"), suppressing("z"), func(in *Input) { in.Policy.Shadows = []string{"g"} }} {
		wantPart(t, text(with(scanned(Checked), inForce, edit)), "in force   f\n")
	}
	same(t, "a gap explains itself", strings.Contains(text(scanned(Failed)), "nothing was examined"), false)

	var many []Finding
	for line := range shownPlaces + 1 {
		many = append(many, leak("x", "a", onLine(line+1)))
	}
	wantPart(t, text(finding(many...)), "  a:10\n  and 1 more place\nBLOCK")
	wantPart(t, text(finding(many[:shownPlaces]...)), "  a:10\nBLOCK")
}

func TestJSONHasNoNullAndCoverageReadsBack(t *testing.T) {
	for _, in := range []Input{{}, finding(Finding{ID: "x"})} {
		if text := render(t, Decide(in).WriteJSON); strings.Contains(text, "null") {
			t.Errorf("null in %s", text)
		}
	}
	want := Coverage{"s", 55, [len(Buckets)]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 11, 12, map[string]int{"packages": 13}, "basis", "install"}
	data, err := json.Marshal(want)
	gittest.Check(t, err)
	var got Coverage
	gittest.Check(t, json.Unmarshal(data, &got))
	same(t, "coverage", got, want)
	indented, err := json.MarshalIndent(want, "", " ")
	gittest.Check(t, err)
	for text, want := range map[string]Coverage{
		string(indented): want,
		`{"cached":2,"scanner":"s","expected":3}`:                  {Scanner: "s", Expected: 3, Cached: 2},
		`{"scanner":"s","within":{"a":1,"cached":2}}`:              {Scanner: "s", Within: map[string]int{"a": 1, "cached": 2}},
		`{"scanner":"s","expected":3,"unexpected":1.0,"cached":2}`: {Scanner: "s", Expected: 3, Unexpected: 1, Cached: 2},
	} {
		gittest.Check(t, json.Unmarshal([]byte(text), &got))
		same(t, text, got, want)
	}
	same(t, "a list is refused", json.Unmarshal([]byte("[]"), &got) != nil, true)
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`配置 "é" \ ` + "\ufffd": `配置 "é" \ ` + "\ufffd", "a\tb": "a b", "a\r\nPASS": `a\r\nPASS`, "\x1b[2J\x00\x7f": `\x1b[2J\x00\x7f`,
		"\u202e\u2028\u009b\u200b": `\u202e\u2028\u009b\u200b`, "\xff\xe2\x80": `\xff\xe2\x80`,
	} {
		same(t, "printable", Printable(text), want)
	}
}

func TestPlural(t *testing.T) {
	same(t, "plurals", []string{Plural(0, "place"), Plural(1, "repository"), Plural(2, "repository"), Plural(2, "day")}, "[0 places 1 repository 2 repositories 2 days]")
}
