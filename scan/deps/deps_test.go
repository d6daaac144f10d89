package deps

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"secrev/internal/gittest"
	"secrev/internal/standin"
	"secrev/scan"
	"secrev/scan/deps/lockfile"
	"secrev/scan/osv"
)

func TestAChangeReachesTheFilesThatDependOnIt(t *testing.T) {
	t.Parallel()
	s := startWithBad(t)
	for name, c := range map[string]struct {
		sample, path, old, text string // With no old, the file is deleted.
		want, bucketOf, bucket  string
	}{
		"a dependency that is not locked": {"npm", "lib/package.json", `"member"`, `"new": "^1", "member"`,
			"INCOMPLETE gap:unparsed@package-lock.json preexisting:X-npm@package-lock.json:8", "lib/package.json", "partial"},
		"a pin that is not the locked one": {"npm", "package.json", `"2.0.0"}`, `"1.5.0"}`,
			"PASS listed:X-npm@package.json:2", "package.json", "partial"},
		"a range that is not the locked one": {"npm", "package.json", `"^1.0.0"`, `"^2.0.0"`,
			"PASS preexisting:X-npm@package-lock.json:8", "package.json", "partial"},
		"a tool goes into production": {"npm1", "package.json", `}, "devDependencies": {`, `, `,
			"BLOCK blocking:X-npm@package-lock.json:4", "package-lock.json", "checked"},
		"a deleted lockfile":            {"yarn1", "yarn.lock", "", "", "PASS", "packages/a/package.json", "partial"},
		"a deleted manifest":            {"npm1", "package.json", "", "", "PASS preexisting:X-npm@package-lock.json:4", "package-lock.json", "checked"},
		"a member that left":            {"yarn1", "package.json", "packages/*", "packages/b", "PASS preexisting:X-npm@yarn.lock:3", "packages/a/package.json", "partial"},
		"an included file":              {"pip", "deploy/more.txt", "bad==1.0.0", "not one line", "INCOMPLETE gap:unparsed@requirements-dev.txt gap:unparsed@requirements.txt", "requirements.txt", "unparsed"},
		"a parent's property":           {"maven", "pom.xml", "<major>3", "<major>4", "PASS preexisting:X-Maven@app/pom.xml:2", "app/pom.xml", "partial"},
		"an imported version":           {"msbuild", "eng/Versions.props", "1.0.0", "2.0.0", "PASS", "Directory.Packages.props", "checked"},
		"an upgrade that fixes nothing": {"go", "go.mod", "v1.1.0", "v1.2.0", "PASS preexisting:X-Go@go.mod:12", "old/go.mod", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, before := gittest.New(t), load(t, c.sample).files
			repo.Commit("before", before)
			after := files{c.path: strings.Replace(before[c.path], c.old, c.text, 1)}
			if c.old == "" {
				repo.Remove(c.path)
				after = nil
			}
			repo.Commit("after", after)
			r := scanLastCommit(t, s, repo)
			same(t, "summary", r.summary(), c.want)
			same(t, c.bucketOf, r.outcomes[c.bucketOf].Bucket, c.bucket)
		})
	}
}

func TestTheDenominatorAndWhatItLeavesOpen(t *testing.T) {
	t.Parallel()
	content := load(t, "npm").files
	content["bun.lock"], content["big/yarn.lock"] = "{}", strings.Repeat("\n", lockfile.MaxSize+1)
	text := scanFiles(t, startWithBad(t), content).text(t)
	wantIn(t, text, "expected=6 checked=3 partial=2")
	wantIn(t, text, "oversize=1")
	wantIn(t, text, "aliased=1 git=1 packages=9 unpinned=1 workspace=1")
	wantIn(t, text, "other/package.json: no lockfile")
	wantIn(t, text, "no exact version, so not checked: loose")
	wantIn(t, text, "bun.lock: secrev does not read")
}

func TestAnOutageIsOneGapAndIsNotRemembered(t *testing.T) {
	t.Parallel()
	server, s := start(t, high("X-1", osv.PyPI, "bad"))
	content := files{"a/requirements.txt": "bad==1.0", "b/requirements.txt": "good==1.0", "package.json": "{}"}
	server.SetDown(true)
	r := scanFiles(t, s, content)
	same(t, "down", r.summary()+"\n"+r.inventory(), "INCOMPLETE gap:failed@a/requirements.txt\npackage.json checked")
	wantIn(t, r.text(t), "OSV answered 503")
	server.SetDown(false)
	same(t, "back", scanFiles(t, s, content).summary(), "BLOCK blocking:X-1@a/requirements.txt:1")
}

func TestScanReusesAnAnswerAndMatchNeverDoes(t *testing.T) {
	t.Parallel()
	server, s := start(t)
	content := files{"requirements.txt": "bad==1.0"}
	same(t, "before", scanFiles(t, s, content).summary(), "PASS")
	server.Add(standin.Advisory("MAL-1", osv.PyPI, "bad", "", ""))
	r := scanFiles(t, s, content)
	same(t, "reused", fmt.Sprint(r.summary(), " ", server.Requests().Batches), "PASS 1")

	bad := r.outcomes["requirements.txt"].Packages[0]
	moved := bad
	moved.Line = 9
	lists, err := s.Match(t.Context(), []scan.Package{bad, {Ecosystem: osv.PyPI, Name: "bad", Source: "unpinned"}, moved})
	check(t, err)
	same(t, "matched", fmt.Sprint(lists[0][0].First(), len(lists[1]), lists[2][0].First(), lists[2][0].First().Excerpt, server.Requests().Queries), ":1 0 :9bad 1.02")
	same(t, "after", scanFiles(t, s, content).summary(), "BLOCK blocking:malicious-package@requirements.txt:1")
}

func TestAnOldAnswerIsAskedAgain(t *testing.T) {
	t.Parallel()
	server, _ := start(t, high("X-1", osv.Npm, "bad"))
	q := osv.Query{Package: osv.Name{Ecosystem: osv.Npm, Name: "bad"}, Version: "1.0.0"}
	a := api{client: osv.Client{URL: server.URL}, recent: map[osv.Query]dated{q: {asked: time.Now().Add(-59 * time.Minute)}}}
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { same(t, "record", a.lookup(t.Context(), []osv.Query{q}, false)[0].records[0].ID, "X-1") })
	}
	all.Wait()
}

func TestARefusedPackageHidesNoOther(t *testing.T) {
	t.Parallel()
	lists, err := startWithBad(t).Match(t.Context(), []scan.Package{{Ecosystem: "nonsense", Name: "odd", Version: "1"}, {Ecosystem: osv.Npm, Name: "bad", Version: "1.0.0"}})
	wantIn(t, fmt.Sprint(err), "odd 1: OSV answered 400")
	same(t, "the other", lists[1][0].Rule, "X-npm")
}

func TestNoTokenLeaves(t *testing.T) {
	t.Parallel()
	server, s := start(t)
	token := gittest.Token()
	r := scanFiles(t, s, files{
		"requirements.txt": fmt.Sprintf("git+https://%s@example.com/me/fork.git\nhttps://example.com/a.zip?token=%[1]s\n%[1]s==1.0\nb==1+%[1]s\n", token),
		"package.json":     fmt.Sprintf(`{"dependencies": {"a": "git+https://%s@example.com/a.git"}}`, token),
		"go.mod":           "module a\n" + token + " b\n",
	})
	same(t, "summary", r.summary(), "INCOMPLETE gap:unparsed@go.mod")
	if text := fmt.Sprint(r.outcomes); strings.Contains(strings.ToLower(text), strings.ToLower(token[4:])) {
		t.Errorf("the token is in %s", text)
	}
	same(t, "queries", server.Requests().Queries, 0)
}

func TestWrongSettingsAreNamed(t *testing.T) {
	for config, words := range map[Config]string{
		{URL: "osv.example"}: "SECREV_OSV_URL is not", {URL: "http://osv.example"}: "use https", {Dir: t.TempDir() + "/none"}: "SECREV_OSV_DIR",
	} {
		_, err := New(config)
		wantIn(t, fmt.Sprint(err), words)
	}
}
