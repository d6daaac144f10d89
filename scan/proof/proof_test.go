package proof_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/proof"
)

func TestMain(m *testing.M) { gittest.Main(m) }

const app = "def run(request):\r\n\tname = request.args['n']\r\n\tif not name.isalnum(): abort(400)\r\n\tos.system('ping ' +\r\n\t\tname)\r\n"

// judge returns the gate's result for one claim about a folder.
func judge(t *testing.T, files gittest.Files, claim proof.Claim) decide.Result {
	folder := gittest.Folder(t)
	folder.Write(files)
	folder.Link("link.py", "app.py")
	snapshot, err := mirror.Folder(t.Context(), folder.Dir)
	gittest.Check(t, err)
	claim.CWE, claim.Severity = "CWE-78", decide.Critical
	gate := scan.Gate{Review: &proof.Review{Read: []string{"app.py"}, Findings: []proof.Claim{claim}}}
	result, err := gate.Run(t.Context(), snapshot, decide.Policy{})
	gittest.Check(t, err)
	return result
}

func cite(quote string) proof.Citation { return proof.Citation{Path: "app.py", Quote: quote} }

var source, sink = cite("request.args['n']"), cite("os.system('ping ' + name)")

func TestOnlyQuotesSettleAClaim(t *testing.T) {
	confirmed := func(source, sink proof.Citation) proof.Claim {
		return proof.Claim{Status: decide.Confirmed, Source: source, Sink: sink}
	}
	stepped := func(quote string) proof.Claim {
		return proof.Claim{Status: decide.Confirmed, Source: source, Steps: []proof.Citation{cite(quote)}, Sink: sink}
	}
	for name, c := range map[string]struct {
		claim proof.Claim
		want  string
	}{
		"proved, over two lines": {confirmed(source, sink), "BLOCK confirmed app.py:4 from app.py:2"},
		"an invented sink":       {confirmed(source, cite("eval(name)")), "PASS undecided app.py given as confirmed, but the sink's quote is not in app.py"},
		"an invented source":     {confirmed(cite("request.form"), sink), "PASS undecided app.py:4 given as confirmed, but the source's quote is not in app.py"},
		"no source":              {confirmed(proof.Citation{}, sink), "PASS undecided app.py:4 given as confirmed, but it cites no source"},
		"a quote of nothing":     {confirmed(source, cite(" ( ")), "PASS undecided app.py given as confirmed, but the sink's quote is missing or too short"},
		"another file's quote":   {confirmed(source, proof.Citation{Path: "other.py", Quote: sink.Quote}), "PASS undecided other.py given as confirmed, but the sink's quote is not in other.py"},
		"a path that leaves":     {confirmed(source, proof.Citation{Path: "../repo/app.py", Quote: sink.Quote}), "PASS undecided ../repo/app.py given as confirmed, but the sink's file is not one of those scanned"},
		"a link":                 {confirmed(source, proof.Citation{Path: "link.py", Quote: "app.py"}), "PASS undecided link.py given as confirmed, but the sink's file is not one of those scanned"},
		"guarded":                {proof.Claim{Status: decide.Rebutted, Sink: sink, Guard: cite("name.isalnum()")}, "PASS rebutted app.py:4 guarded at app.py:3"},
		"an invented guard":      {proof.Claim{Status: decide.Rebutted, Sink: sink, Guard: cite("escape(name)")}, "PASS undecided app.py:4 given as rebutted, but the guard's quote is not in app.py"},
		"with a step":            {stepped("name.isalnum()"), "BLOCK confirmed app.py:4 from app.py:2 through app.py:3"},
		"an invented step":       {stepped("name.strip()"), "PASS undecided app.py:4 given as confirmed, but the step's quote is not in app.py"},
		"true but not claimed":   {proof.Claim{Status: decide.Undecided, Source: source, Sink: sink}, "PASS undecided app.py:4 "},
	} {
		result := judge(t, gittest.Files{"app.py": app, "other.py": "pass\n"}, c.claim)
		f := result.Findings[0]
		gittest.Same(t, name, fmt.Sprintf("%s %s %s %s", result.Verdict, f.Status, f.First(), f.Note), c.want)
	}
}

func TestIDComesFromTheCode(t *testing.T) {
	id := func(text, quote, title string) string {
		return judge(t, gittest.Files{"app.py": text}, proof.Claim{Title: title, Status: decide.Confirmed, Source: source, Sink: cite(quote)}).Findings[0].ID
	}
	const code = "n = request.args['n']\nos.system('ping ' + n)\n"
	first := id(code, "os.system('ping ' + n)", "one wording")
	gittest.Same(t, "the golden id", first, decide.ID(decide.Code, "CWE-78", "os.system('ping ' + n)"))
	gittest.Same(t, "moved, indented and quoted otherwise", id("\n\n"+strings.ReplaceAll(code, "os.", "    os."), "os.system(", "another"), first)
	if id(strings.Replace(code, "ping", "host", 1), "os.system(", "one wording") == first {
		t.Error("other code has the same id")
	}
}

func TestLineChoosesAmongRepeats(t *testing.T) {
	claim := proof.Claim{Status: decide.Confirmed, Source: source, Sink: proof.Citation{Path: "app.py", Quote: "os.system(n)", Line: 5}}
	result := judge(t, gittest.Files{"app.py": "n = request.args['n']\nos.system(n)\n\n\n\nos.system(n)\n"}, claim)
	gittest.Same(t, "the place", result.Findings[0].First(), "app.py:6")
}

func TestModelTextIsRedacted(t *testing.T) {
	token := gittest.Token()
	claim := proof.Claim{Title: token, Input: token, Consequence: token, Fix: token, Status: decide.Confirmed, Source: source, Sink: cite("os.system(")}
	result := judge(t, gittest.Files{"app.py": "n = request.args['n']\nos.system(n, '" + token + "')\n"}, claim)
	var out strings.Builder
	gittest.Check(t, result.WriteJSON(&out))
	if result.Verdict != decide.Block || strings.Contains(out.String(), token[4:]) {
		t.Errorf("want a block without the token, got:\n%s", &out)
	}
}

func TestUnreadableProofIsAGap(t *testing.T) {
	big := proof.Citation{Path: "big.py", Quote: "os.system(n)"}
	result := judge(t, gittest.Files{"app.py": app, "big.py": strings.Repeat("\n", 17<<20) + big.Quote}, proof.Claim{Status: decide.Confirmed, Source: source, Sink: big})
	gap := result.Findings[0]
	gittest.Same(t, "the gap", []any{result.Verdict, gap.Rule, gap.First()}, "[INCOMPLETE failed big.py]")
}

func TestSchema(t *testing.T) {
	review := func(fields string) string { return `{"read":["a"],"findings":[{"title":"t",` + fields + `}]}` }
	const good = `"cwe":"CWE-89","severity":"high","status":"confirmed"`
	for text, want := range map[string]string{
		"\ufeff" + review(good+`,"sink":{"path":"a","line":4.0}`): "",
		review(good + `,"steps":[{"path":"a","quote":"b"}]`):      "",
		review(strings.Replace(good, "high", "HIGH", 1)):          "severity: enum",
		review(strings.Replace(good, "CWE-", "", 1)):              "cwe: pattern",
		review(good + `,"evidence":"oracle"`):                     `"evidence"`,
		review(`"cwe":"CWE-89","severity":"high"`):                `"status"`,
		`{"findings":[]}`: `"read"`,
		`[]`:              "object",
	} {
		if _, err := proof.Parse([]byte(text)); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestSkillsExampleFollowsTheSchema(t *testing.T) {
	skill, err := os.ReadFile("../../cmd/secrev/hooks/SKILL.md")
	gittest.Check(t, err)
	review, err := proof.Parse(regexp.MustCompile("(?s)```json(.*?)```").FindSubmatch(skill)[1])
	gittest.Check(t, err)
	gittest.Same(t, "its finding", review.Findings[0].CWE, "CWE-639")
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"read":["a"],"findings":[{"title":"t","cwe":"CWE-1","severity":"low","status":"rebutted"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if review, err := proof.Parse(data); err == nil && len(review.Read) == 0 {
			t.Errorf("accepted a review that read nothing: %s", json.RawMessage(data))
		}
	})
}
