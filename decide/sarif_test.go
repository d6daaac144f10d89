package decide_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"secrev/decide"
)

// officialSchema returns the SARIF 2.1.0 schema that go-sarif carries. The
// library's own check would validate its reading of our log, not the log.
func officialSchema(t *testing.T) gojsonschema.JSONLoader {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	return gojsonschema.NewBytesLoader(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')])
}

// validRun renders a result, checks it against the schema and reads it back.
func validRun(t *testing.T, in decide.Input) *sarif.Run {
	var out bytes.Buffer
	if err := decide.Decide(in).WriteSARIF(&out, "1.0"); err != nil {
		t.Fatal(err)
	}
	checked, err := gojsonschema.Validate(officialSchema(t), gojsonschema.NewBytesLoader(out.Bytes()))
	if err != nil || !checked.Valid() {
		t.Fatalf("%v %+v in:\n%s", err, checked, &out)
	}
	log, err := sarif.FromBytes(out.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestSARIF(t *testing.T) {
	odd := "c:/a b#[x](y){0}\x1b.sh"
	items := []decide.Item{{Path: odd}, {Path: "b"}, {Path: "big"}, {Object: "c0ffee"}}
	secret := func(id string, severity decide.Severity, at ...decide.Place) decide.Finding {
		return decide.Finding{ID: id, Kind: decide.Secret, Scanners: []string{"secrets"}, Rule: "token", Title: "A token",
			Severity: severity, Evidence: decide.Oracle, CWE: []string{"CWE-798"}, Places: at}
	}
	run := validRun(t, decide.Input{
		Plans: []decide.Plan{{Scanner: "secrets", Expected: items}},
		Reports: []decide.Report{{
			Scanner: "secrets",
			Outcomes: []decide.Outcome{
				{Item: items[0], Bucket: decide.Checked}, {Item: items[1], Bucket: decide.Checked},
				{Item: items[2], Bucket: decide.Oversize}, {Item: items[3], Bucket: decide.Checked},
			},
			Findings: []decide.Finding{
				secret("secret-1", decide.Critical, decide.Place{Path: odd, Line: 3}, decide.Place{Within: "commit message", Line: 1, Commit: "c0ffee"}),
				secret("secret-2", decide.Critical, decide.Place{Path: "b", Line: 1}),
				secret("secret-3", decide.Low, decide.Place{Path: "b", Line: 2}),
			},
		}},
		Policy: decide.Policy{Suppressions: []decide.Suppression{{ID: "secret-2", Justification: "revoked"}}},
	})
	var got []string
	for _, r := range run.Results {
		line := fmt.Sprint(*r.RuleID, " ", r.Level, " ", *r.Locations[0].PhysicalLocation.ArtifactLocation.URI)
		for _, s := range r.Suppressions {
			line += " " + *s.Justification
		}
		if got = append(got, line); *run.Tool.Driver.Rules[r.RuleIndex].ID != *r.RuleID {
			t.Errorf("%s has another rule's index", line)
		}
	}
	want := []string{
		"secrets/token/critical error c%3A/a%20b%23%5Bx%5D%28y%29%7B0%7D%1B.sh", "secrets/token/critical error .",
		"gap/oversize warning big", "secrets/token/critical error b revoked", "secrets/token/low note b",
	}
	if !slices.Equal(got, want) {
		t.Errorf("results:\n%q\nwant:\n%q", got, want)
	}
	if text := *run.Results[0].Message.Text; !strings.Contains(text, `\[x\](y){{0}}\\x1b.sh:3, secret-1`) {
		t.Errorf("the path is not plain text in %q", text)
	}
	properties := fmt.Sprint(run.Properties.Properties)
	if *run.Invocations[0].ExecutionSuccessful || !strings.Contains(properties, "verdict:BLOCK") || !strings.Contains(properties, "checked:3 deferred:0 excluded:0 expected:4") {
		t.Errorf("want an unsuccessful run with its verdict and coverage, got %s", properties)
	}
}

func TestSARIFOfNothingIsNoSuccess(t *testing.T) {
	for change, want := range map[bool]bool{false: false, true: true} {
		run := validRun(t, decide.Input{Change: change, Plans: []decide.Plan{{Scanner: "secrets"}}})
		if got := *run.Invocations[0].ExecutionSuccessful; got != want {
			t.Errorf("with Change %v, executionSuccessful is %v", change, got)
		}
	}
}

func TestColourMarksOnlyOurOwnWords(t *testing.T) {
	var out strings.Builder
	if err := (decide.Style{Colour: true}).Write(decide.Decide(decide.Input{Scope: "\x1b[31m"}), &out); err != nil {
		t.Fatal(err)
	}
	if want := "nothing was examined in \\x1b[31m\n\x1b[1;33mINCOMPLETE\x1b[0m "; !strings.HasPrefix(out.String(), want) {
		t.Errorf("got %q, want it to start with %q", &out, want)
	}
}
