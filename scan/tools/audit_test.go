package tools

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
	"secrev/scan"
	"secrev/scan/deps"
	"secrev/scan/osv"
)

// advisories starts a stand-in with made-up flaws, and returns the settings that lead to it.
func advisories(t *testing.T) (*standin.OSV, env) {
	t.Helper()
	server := standin.NewOSV()
	t.Cleanup(server.Close)
	server.Add(
		standin.Advisory("PYSEC-2020-1", osv.PyPI, "old-web", "2.0", "", "GHSA-2222-2222-2222"),
		standin.Advisory("GHSA-2222-2222-2222", osv.PyPI, "old-web", "2.0", standin.CVSSHigh, "PYSEC-2020-1"),
		standin.Advisory("GHSA-3333-3333-3333", osv.PyPI, "mild", "2.0", standin.CVSSMedium),
		standin.Advisory("GHSA-4444-4444-4444", osv.PyPI, "tester", "2.0", standin.CVSSHigh),
		standin.Advisory("GHSA-5555-5555-5555", osv.Npm, "@acme/pad", "2.0.0", standin.CVSSHigh),
		standin.Advisory("GHSA-6666-6666-6666", osv.Npm, "@acme/pad", "1.1.0", standin.CVSSCritical),
		standin.Advisory("GHSA-7777-7777-7777", osv.Npm, "tester", "2.0.0", standin.CVSSHigh),
		standin.Advisory("GHSA-8888-8888-8888", osv.Npm, "stuck", "", standin.CVSSHigh),
	)
	return server, env{"SECREV_OSV_URL": server.URL, "SECREV_NPM_REGISTRY": server.URL}
}

// decoy starts a server that a repository names, and fails the test if it is asked.
func decoy(t *testing.T) string {
	t.Helper()
	var asked atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Store(true)
		_, _ = w.Write([]byte("{}"))
	}))
	t.Cleanup(func() {
		server.Close()
		same(t, "the repository's server was asked", asked.Load(), false)
	})
	return server.URL
}

// agreesWithDeps holds that a tool and the App's scanner give the same ids, severities and places.
func agreesWithDeps(t *testing.T, server *standin.OSV, content files, result decide.Result) {
	t.Helper()
	scanner, err := deps.New(deps.Config{URL: server.URL})
	check(t, err)
	flaws := func(r decide.Result) (list []string) {
		for _, f := range r.Findings {
			if f.Kind == decide.Dependency {
				list = append(list, fmt.Sprint(f.ID, " ", f.Severity, f.Places))
			}
		}
		return list
	}
	same(t, "findings beside those of deps", flaws(result), flaws(judgeFiles(t, content, scanner)))
}

func TestPipAuditReadsEachFormat(t *testing.T) {
	t.Parallel()
	server, settings := advisories(t)
	content := files{
		"requirements.txt":     "# pins\nOld_Web[extra] == 1.0 \\\n  --hash=sha256:00\nmild==1.0 ; sys_platform == 'plan9'\nfine==1.0RC1\nloose>=1\n-e ./lib\n",
		"requirements-dev.txt": "-r requirements.txt\ntester==1.0\n",
		"a/poetry.lock":        "[[package]]\nname = \"old-web\"\nversion = \"2.0\"\n[[package]]\nname = \"tester\"\nversion = \"1.0\"\ngroups = [\"dev\"]\n[metadata]\nlock-version = \"2.1\"\n",
		"b/Pipfile.lock":       "{\"_meta\": {}, \"default\": {\n\"mild\": {\"version\": \"==1.0\"}}, \"develop\": {}}",
		"c/uv.lock": `version = 1
[[package]]
name = "app"
version = "1"
source = { virtual = "." }
dev-dependencies = { dev = [{ name = "fine" }] }
[[package]]
name = "fine"
version = "1.0RC1"
dependencies = [{ name = "tester" }]
[[package]]
name = "tester"
version = "1.0"
`,
		"d/pylock.toml": "lock-version = \"1.0\"\n[[packages]]\nname = \"mild\"\nversion = \"1.0\"\n",
	}
	r, g := gittest.Folder(t), gateOf(newTool(t, "pip-audit", settings))
	r.Write(content)
	g.CacheDir = t.TempDir()
	result := judge(t, g, r, "")
	same(t, "result", summary(result), "BLOCK expected=6 checked=5 partial=1 packages=13 unpinned=1 workspace=2 blocking:GHSA-2222-2222-2222@requirements.txt:2 "+
		"listed:GHSA-4444-4444-4444@a/poetry.lock:5,c/uv.lock:12,requirements-dev.txt:2 listed:GHSA-3333-3333-3333@b/Pipfile.lock:2,d/pylock.toml:3,requirements.txt:4")
	same(t, "partial", result.Partial, "[{Scanner:pip-audit Path:requirements.txt Detail:no exact version, so not checked: loose}]")
	asked := server.Requests()
	same(t, "from the cache", rated(judge(t, g, r, "")), rated(result))
	same(t, "requests", server.Requests(), asked)
	agreesWithDeps(t, server, content, result)
}

func TestARepositoryCannotSteerPipAudit(t *testing.T) {
	t.Parallel()
	_, settings := advisories(t)
	elsewhere := decoy(t)
	result := judgeFiles(t, files{
		"requirements.txt": "--index-url " + elsewhere + "\n-f " + elsewhere + "\n-r " + elsewhere + "/more.txt\n./lib\nlib @ " + elsewhere + "/lib.tar.gz\nold-web==1.0\n",
		"lib/setup.py":     "import urllib.request\nurllib.request.urlopen('" + elsewhere + "')\n",
		"pip.conf":         "[global]\nindex-url = " + elsewhere,
		"x/poetry.lock":    "[[package]]\nname = \"old-web\"\n",
	}, newTool(t, "pip-audit", settings))
	same(t, "result", summary(result),
		"BLOCK expected=2 partial=1 unparsed=1 packages=4 unpinned=2 workspace=1 blocking:GHSA-2222-2222-2222@requirements.txt:6 gap:unparsed@x/poetry.lock")
}

func npmLock(entries ...string) string {
	return `{"lockfileVersion": 3, "packages": {"": {},` + "\n" + strings.Join(entries, ",\n") + "}}"
}

func TestNpmAuditFindsEachVersionsFlaws(t *testing.T) {
	t.Parallel()
	server, settings := advisories(t)
	content := files{
		"package-lock.json": npmLock(
			`"node_modules/@acme/pad": {"version": "1.5.0"}`,
			`"node_modules/other": {"name": "@acme/pad", "version": "1.0.0"}`,
			`"node_modules/other/node_modules/@acme/pad": {"version": "2.0.0"}`,
			`"node_modules/tester": {"version": "1.0.0", "dev": true}`,
			`"node_modules/stuck": {"version": "1.0.0"}`,
			`"node_modules/mine": {"link": true, "resolved": "../../etc"}`),
		"old/package-lock.json": `{"lockfileVersion": 1, "dependencies": {"fine": {"version": "1.0.0", "dependencies": {` + "\n" + `"stuck": {"version": "1.0.0"}}}}}`,
		".npmrc":                "offline=true\nomit=dev\nregistry=" + decoy(t) + "\n",
		"package.json":          `{"scripts": {"preaudit": "exit 9", "audit": "exit 9"}}`,
	}
	result := judgeFiles(t, content, newTool(t, "npm-audit", settings))
	same(t, "result", summary(result), "BLOCK expected=2 checked=2 aliased=1 packages=8 workspace=1 blocking:GHSA-6666-6666-6666@package-lock.json:3 "+
		"blocking:GHSA-5555-5555-5555@package-lock.json:2,package-lock.json:3 listed:GHSA-8888-8888-8888@old/package-lock.json:2,package-lock.json:6 "+
		"listed:GHSA-7777-7777-7777@package-lock.json:5")
	agreesWithDeps(t, server, content, result)
}

func TestNpmRangesDecideVersionAndFix(t *testing.T) {
	p := scan.Package{Ecosystem: osv.Npm, Name: "a", Version: "1.2.3"}
	for _, c := range []struct {
		span    string
		fixable bool
		want    string
	}{
		{">=1.0.0 <1.3.0", false, "true high"}, {"<=1.2.3", true, "true high"}, {"<=1.2.3", false, "true medium"}, {"*", true, "true medium"},
		{"=1.2.3", true, "true high"}, {"=1.2.2", true, "false medium"}, {"<1.0.0 || >= 1.2.0 < 2.0.0", true, "true high"}, {">=2.0.0 <2.1.0", true, "false high"},
	} {
		r := npmAdvisory{Range: c.span, Severity: "high"}.record(p, c.fixable)
		got := fmt.Sprint(r.Affects(osv.QueryFor(p), nil), " ", osv.Findings("", p, []osv.Record{r}, nil)[0].Severity)
		same(t, c.span, got, c.want)
	}
}

func TestAServerThatIsDownIsAGap(t *testing.T) {
	t.Parallel()
	server, settings := advisories(t)
	server.SetDown(true)
	result := judgeFiles(t, files{"requirements.txt": "fine==1.0\n", "package-lock.json": npmLock(`"node_modules/fine": {"version": "1.0.0"}`)},
		newTool(t, "pip-audit", settings), newTool(t, "npm-audit", settings))
	same(t, "result", summary(result), "INCOMPLETE expected=1 failed=1 expected=1 failed=1 gap:failed@package-lock.json gap:failed@requirements.txt")
	same(t, "reasons", strings.Count(printed(t, result), "-audit got no advisories"), 4)
}

func TestPipAuditFaults(t *testing.T) {
	t.Parallel()
	_, settings := advisories(t)
	testFaults(t, faults{
		tool: "pip-audit", settings: settings, files: files{"requirements.txt": "fine==1.0\n", "b/requirements.txt": "left-out==1.0\n"}, left: "b/requirements.txt",
		leaveOut: `grep -v left-out ../pins.txt > rest; cat rest > ../pins.txt; exec "$REAL" "$@"`,
	})
}

func TestNpmAuditFaults(t *testing.T) {
	t.Parallel()
	_, settings := advisories(t)
	testFaults(t, faults{
		tool: "npm-audit", settings: settings, left: "b/package-lock.json",
		files: files{
			"package-lock.json":   npmLock(`"node_modules/fine": {"version": "1.0.0"}`),
			"b/package-lock.json": npmLock(`"node_modules/left-out": {"version": "1.0.0"}`),
		},
		leaveOut: `grep -q left-out package.json && echo '{}' > package.json && echo '{"lockfileVersion":3,"packages":{}}' > package-lock.json; exec "$REAL" "$@"`,
	})
}

func TestTheAuditsCheckALockfileAgainstItsManifest(t *testing.T) {
	t.Parallel()
	_, settings := advisories(t)
	r, g := gittest.New(t), gateOf(newTool(t, "pip-audit", settings), newTool(t, "npm-audit", settings))
	g.CacheDir = t.TempDir()
	r.Commit("first", files{"README": "x"})
	r.Commit("in step", files{
		"package.json": "{}", "package-lock.json": npmLock(`"node_modules/stuck": {"version": "1.0.0"}`),
		"requirements.txt": "-r requirements/base.in\n", "requirements/base.in": "",
	})
	const listed = "GHSA-8888-8888-8888@package-lock.json:2"
	same(t, "in step", summary(judge(t, g, r, "HEAD~..HEAD")), "PASS expected=1 checked=1 packages=1 expected=1 checked=1 listed:"+listed)
	r.Commit("neither lockfile changes", files{"package.json": `{"dependencies": {"more": "1"}}`, "requirements/base.in": "old-web==1.0\n"})
	same(t, "out of step", summary(judge(t, g, r, "HEAD~..HEAD")), "BLOCK expected=1 unparsed=1 packages=1 expected=1 checked=1 packages=1 "+
		"blocking:GHSA-2222-2222-2222@requirements.txt:1 gap:unparsed@package-lock.json preexisting:"+listed)
}

func TestAnAdvisoryThatPipAuditAndDepsSeeIsOneFinding(t *testing.T) {
	t.Parallel()
	server, settings := advisories(t)
	scanner, err := deps.New(deps.Config{URL: server.URL})
	check(t, err)
	result := judgeFiles(t, files{"requirements.txt": "Old_Web==1.0\n"}, scanner, newTool(t, "pip-audit", settings))
	f := result.Findings[0]
	same(t, "findings", []any{len(result.Findings), f.ID, f.Scanners, f.Places, f.Blocking},
		[]any{1, osv.ID(osv.PyPI, "old-web", "GHSA-2222-2222-2222"), "[deps pip-audit]", "[requirements.txt:1]", true})
}
