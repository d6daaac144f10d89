package scanrec_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/scantest"
	"secrev/scan"
	"secrev/scan/audit/sandbox"
	"secrev/scan/audit/scanrec"
)

func TestTier1AndEveryRule(t *testing.T) {
	token := gittest.Token()
	in := of(t, files{"app.py": "eval(x)\n", "broken.py": "x\n", "settings.ini": "token = " + token + "\n"})
	in.Gate.Scanners = append(in.Gate.Scanners, &scantest.Grep{Failing: "broken.py"})
	r := record(t, in)
	gittest.Same(t, "verdict, rules", []any{r.Verdict, r.Rules}, []any{decide.Block, []string{"eval", "github-pat"}})
	gittest.Same(t, "counts", decide.Count(r.Findings), decide.Counts{Blocking: 2, Gaps: 1})
	holds(t, r.Checks[0].Detail, "BLOCK")
	holds(t, r.Checks[0].Detail, "secrets expected=3 checked=3")
	gittest.Same(t, "the rest", lines(r.Checks[1:]...), []string{
		"lockfile diff | not available in this repo | it has no lockfile",
		"licences | not available in this repo | it has no licence file, manifest or lockfile",
		"type check | not available in this repo | no file sets up a type check that secrev knows",
	})
	data, err := json.Marshal(r)
	gittest.Check(t, err)
	var back scanrec.Record
	gittest.Check(t, json.Unmarshal(data, &back))
	gittest.Same(t, "after JSON", []any{back.Markdown(), decide.Denominator(back.Coverage)}, []any{r.Markdown(), decide.Denominator(r.Coverage)})
	for _, banned := range []string{token, `"exit"`, "Exit code"} {
		if strings.Contains(string(data)+r.Markdown(), banned) {
			t.Errorf("the record holds %s", banned)
		}
	}
}

// echo reports what Grep does, as a critical finding with another id and rule.
type echo struct {
	*scantest.Grep
	id string
}

func (e echo) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	outcomes, err := e.Grep.Scan(ctx, job)
	for _, o := range outcomes {
		for i := range o.Findings {
			o.Findings[i].ID, o.Findings[i].Rule, o.Findings[i].Severity = e.id, "another-rule", decide.Critical
		}
	}
	return outcomes, err
}

func TestARuleIsListedThoughItsFindingMergesUnderAnother(t *testing.T) {
	token := gittest.Token()
	in := of(t, files{"app.py": "eval(x)\n", "settings.ini": "token = " + token + "\n"})
	in.Gate.Scanners = append(in.Gate.Scanners, echo{&scantest.Grep{}, decide.SecretID(token)})
	r := record(t, in)
	gittest.Same(t, "findings, their rule, rules", []any{len(r.Findings), r.Findings[0].Rule, r.Rules}, []any{1, "another-rule", []string{"another-rule", "github-pat"}})
}

func TestLockfileDiff(t *testing.T) {
	first, second := npm("kept 1.0.0", "gone 1.0.0", "raised 1.0.0"), npm("kept 1.0.0", "raised 2.0.0", "new 0.1.0")
	r := record(t, of(t, first, second))
	const file = "package-lock.json"
	gittest.Same(t, "changes", r.Lockfiles.Changes, []scanrec.Change{
		{Kind: "removed", File: file, Ecosystem: "npm", Name: "gone", From: []string{"1.0.0"}},
		{Kind: "added", File: file, Ecosystem: "npm", Name: "new", To: []string{"0.1.0"}},
		{Kind: "changed", File: file, Ecosystem: "npm", Name: "raised", From: []string{"1.0.0"}, To: []string{"2.0.0"}},
	})
	holds(t, r.Checks[1].Detail, "added=1 removed=1 changed=1 files=2 compared=2")
	holds(t, r.Markdown(), "- changed `raised` `1.0.0` to `2.0.0` in `package-lock.json`\n")

	later := of(t, first, second, files{"README": "x"})
	holds(t, record(t, later).Checks[1].Detail, "added=0 removed=0 changed=0")
	later.Repo = nil
	holds(t, lines(record(t, later).Checks[1])[0], "could not run | a plain folder has no previous revision")
	holds(t, lines(record(t, of(t, first)).Checks[1])[0], "could not run | there is no previous revision")
	excluded := input(t, decide.Policy{Exclude: []decide.Exclusion{{Path: file, Justification: "generated"}}}, first, second)
	holds(t, lines(record(t, excluded).Checks[1])[0], "could not run | the policy excludes")
}

func TestABrokenLockfileHasLostNoPackage(t *testing.T) {
	r := record(t, of(t, files{"composer.lock": `{"packages": [{"name": "a/b", "version": "1.0.0"}]}`}, files{"composer.lock": "{"}))
	gittest.Same(t, "status, changes", []any{r.Checks[1].Status, len(r.Lockfiles.Changes)}, []any{scanrec.CouldNotRun, 0})
	holds(t, strings.Join(r.Lockfiles.Unread, "\n"), "composer.lock, now: unparsed")
	holds(t, r.Checks[2].Detail, "not-fully-read=1")
}

func TestLicences(t *testing.T) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	gittest.Check(t, err)
	bsd, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(goroot)), "src/vendor/golang.org/x/net/LICENSE"))
	gittest.Check(t, err)
	r := record(t, of(t, npm("a 1.0.0 MIT", "b 1.0.0 AGPL-3.0-only", "carried 1.0.0", "stale 2.0.0"), files{
		"LICENSE": string(bsd), "COPYING": "Ask us.\n",
		"node_modules/carried/package.json": `{"name": "carried", "version": "1.0.0", "license": {"type": "MIT"}}`,
		"node_modules/stale/package.json":   `{"name": "stale", "version": "1.0.0", "license": "MIT"}`,
		"go.mod":                            "module m\n\ngo 1.21\n\nrequire (\n\texample.com/x v1.0.0\n\texample.com/y v1.0.0\n)\n",
		"vendor/example.com/x/LICENSE":      string(bsd),
		"composer.lock":                     `{"packages": [], "packages-dev": [{"name": "p/q", "version": "v1.0.0", "license": ["MIT", "ISC"]}]}`,
		"requirements.txt":                  "my_lib==1.0\n", "libs/my_lib-1.0.dist-info/METADATA": "Name: My_Lib\nVersion: 1.0\nLicense-Expression: ISC\n\nLicense: no\n",
		"Cargo.toml": "[package]\nname = \"m\"\nlicense.workspace = true\n[workspace.package]\nlicense = \"MPL-2.0\"\n",
	}))
	gittest.Same(t, "licences", r.Licences, scanrec.Licences{
		Own: []scanrec.Statement{
			{File: "COPYING", Licence: "not recognised"}, {File: "Cargo.toml", Licence: "MPL-2.0"},
			{File: "LICENSE", Licence: "BSD-3-Clause"}, {File: "package.json", Licence: "Apache-2.0"},
		},
		Packages: 8, Unknown: 2,
		Stated: map[string][]string{
			"MIT": {"a@1.0.0", "carried@1.0.0"}, "AGPL-3.0-only": {"b@1.0.0"}, "BSD-3-Clause": {"example.com/x@1.0.0"}, "MIT OR ISC": {"p/q@v1.0.0"}, "ISC": {"my-lib@1.0"},
		},
	})
	holds(t, r.Markdown(), "No file states the licence of 2 of 8 packages.")
}

func TestTypeChecksAreThoseOfTheRepository(t *testing.T) {
	content := files{
		"web/package.json": `{"scripts": {"typecheck": "tsc -b"}}`, "web/tsconfig.json": "{}", "api/tsconfig.json": "{}", "node_modules/x/tsconfig.json": "{}",
		"pyproject.toml": "[tool.mypy]\nstrict = true\n", "lib/setup.cfg": "[flake8]\n", "Cargo.toml": "", "crates/a/Cargo.toml": "",
	}
	in := of(t, content)
	in.NoBox = errors.New("no sandbox, for this reason")
	const why = " | could not run | no sandbox, for this reason"
	gittest.Same(t, "checks", lines(record(t, in).Checks[3:]...), []string{
		"type check: mypy in ." + why, "type check: Rust in ." + why, "type check: npm script in web" + why, "type check: TypeScript in api" + why,
	})
	for i := range 3 {
		content[fmt.Sprintf("deep/er/%d/go.mod", i)] = "module m\n"
	}
	gittest.Same(t, "past the limit", lines(record(t, of(t, content)).Checks[8:]...), []string{"type check: 2 more projects | could not run | only the 5 nearest the root are run"})
}

func TestTypeChecksRunInTheSandbox(t *testing.T) {
	const module = "module m\n\ngo 1.21\n"
	r := record(t, boxed(t, of(t, files{
		"bad/go.mod": module, "bad/m.go": "package m\n\nvar N int = \"text\"\n",
		"it's $(good)/go.mod": module, "it's $(good)/m.go": "package m\n",
		"needs/go.mod": module + "require example.com/x v1.0.0\n", "needs/m.go": "package m\n\nimport _ \"example.com/x\"\n",
		"needs/go.sum":     "example.com/x v1.0.0 h1:" + strings.Repeat("A", 43) + "=\nexample.com/x v1.0.0/go.mod h1:" + strings.Repeat("A", 43) + "=\n",
		"php/phpstan.neon": "",
	})))
	want := []string{
		"type check: Go in bad | ran | failed | cd './bad' && go vet ./... | 1",
		`type check: Go in it's $(good) | ran | passed | cd './it'\''s $(good)' && go vet ./... | 0`,
		"type check: Go in needs | could not run | its dependencies need the network | cd './needs' && go vet ./... | 1",
	}
	gittest.Same(t, "checks", lines(r.Checks[3:6]...), want)
	holds(t, r.Checks[3].Run.Output, `cannot use "text"`)
	if _, err := exec.LookPath("phpstan"); err != nil {
		gittest.Same(t, "absent tool", lines(r.Checks[6]), []string{"type check: PHPStan in php | could not run | phpstan is not installed where the sandbox can use it | cd './php' && phpstan --version | 127"})
	}
}

func TestOutsideTextCannotPassForOurs(t *testing.T) {
	const forged = "x\n```\n# FORGED\r# FORGED\u2028# FORGED\n\x1b[2J``"
	gittest.Same(t, "block", scanrec.Block(forged+"\n"), "```text\n| x\n| ```\n| # FORGED\\r# FORGED\\u2028# FORGED\n| \\x1b[2J``\n```\n")
	gittest.Same(t, "inline", scanrec.Inline("`a``\n<b>"), "``` `a``\\n<b> ```")
	manifest, err := json.Marshal(map[string]string{"license": forged})
	gittest.Check(t, err)
	r := record(t, of(t, files{"package.json": string(manifest), "a\n# FORGED/go.mod": "module m\nrequire example.com/x v1.0.0\n"}, files{"a\n# FORGED/go.mod": "# FORGED\n"}))
	r.Checks[0].Run = &sandbox.Run{Command: forged, Output: forged}
	holds(t, r.Markdown(), "FORGED")
	for line := range strings.Lines(r.Markdown()) {
		if before, _, found := strings.Cut(line, "FORGED"); found && !strings.HasPrefix(line, "| ") && !strings.Contains(before, "`") {
			t.Errorf("not quoted: %q", line)
		}
	}
}
