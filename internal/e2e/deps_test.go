package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/standin"
	"secrev/internal/tooltest"
)

func pins(lines ...string) standin.Files {
	return standin.Files{"requirements.txt": strings.Join(lines, "\n") + "\n"}
}

func TestUnsafeDependencyAlarmsOnTheDefaultBranchAndMaliciousOnAny(t *testing.T) {
	w, repo := installed(t)
	w.OSV.Add(standin.Advisory("GHSA-aaaa-bbbb-cccc", "PyPI", "leaky", "2.0", standin.CVSSHigh), standin.Advisory("MAL-2027-1", "PyPI", "evil", "", ""))
	repo.Git("checkout", "-b", "topic")
	w.push(repo, pins("leaky==1.0", "fine==3.0"))
	w.silence()
	w.status("acme/api", decide.Pass)

	w.push(repo, pins("leaky==1.0", "fine==3.0", "evil==0.1"))
	w.lacks(w.alarm("brought 1 unsafe dependency", "evil", "critical", "requirements.txt:3", "on topic, pushed by "+standin.Pusher, "packages=3"), "GHSA-aaaa")
	w.push(repo, pins("leaky==1.0", "fine==3.0"))
	w.silence()
	w.status("acme/api", decide.Pass)

	repo.Git("checkout", "main")
	repo.Git("merge", "topic")
	w.Send(repo.Push("main")...)
	w.alarm("brought 1 unsafe dependency", "GHSA-aaaa-bbbb-cccc", "requirements.txt:1", "on main", "2.0", "BLOCK ", "deps expected=1 checked=1 ")
	w.push(repo, pins("leaky==1.5", "fine==3.0"))
	w.silence()
	w.status("acme/api", decide.Block, "blocking=1 ")
	w.push(repo, pins("leaky==2.0", "fine==3.0"))
	w.silence()
	w.status("acme/api", decide.Pass)
}

func TestNewAdvisoryAlarmsOnceForAllRepositoriesWithoutARescan(t *testing.T) {
	w := newWorld(t)
	for i, version := range []string{"1.0", "1.1", "1.2", "2.0"} {
		w.repo(fmt.Sprint("acme/r", i), pins("fine==3.0", "Leaky_Lib=="+version))
	}
	w.repo("acme/none", nil)
	w.Start()
	w.install()
	w.silence()
	out, code := w.Run("packages", "leaky.lib", "1.1")
	w.holds(fmt.Sprint(strings.Join(strings.Fields(out), " "), " exit ", code), "1.1 PyPI acme/r1 requirements.txt:2", "found=1 repositories=5 inventoried=4 exit 0")

	// The look is hourly, and also at each start.
	restart := func() {
		w.Stop()
		w.Start()
	}
	w.OSV.Add(standin.Advisory("GHSA-aaaa-bbbb-cccc", "PyPI", "leaky-lib", "2.0", standin.CVSSCritical))
	scans := strings.Count(w.Log(), "checked a")
	restart()
	w.lacks(w.alarm("1 new advisory in 3 repositories", "acme/r0 ", "acme/r1 ", "acme/r2 ", "requirements.txt:2", "Also in: ", "repositories=4 affected=3"), "acme/r3")
	if n := strings.Count(w.Log(), "checked a"); n != scans {
		t.Errorf("%d more scans ran, want none", n-scans)
	}
	restart()
	w.silence()
	w.status("acme/r2", decide.Block)

	w.OSV.Withdraw("GHSA-aaaa-bbbb-cccc")
	restart()
	w.silence()
	w.status("acme/r2", decide.Pass)
}

func TestUnreachableOSVIsOneGapAndIsRetried(t *testing.T) {
	w := newWorld(t)
	api, web := w.repo("acme/api", nil), w.repo("acme/web", nil)
	w.OSV.Add(standin.Advisory("GHSA-aaaa-bbbb-cccc", "PyPI", "leaky", "2.0", standin.CVSSHigh))
	w.Start()
	w.install()
	w.silence()
	w.OSV.SetDown(true)
	w.push(api, pins("leaky==1.0"))
	w.alarm("brought 1 coverage gap", "(deps, failed)", "INCOMPLETE ", "deps expected=1 checked=0 ")
	w.push(web, pins("fine==1.0"))
	w.silence()
	w.status("acme/web", decide.Incomplete, "gaps=1 ")
	out, _ := w.Run("packages", "leaky")
	w.holds(out, "the record may be incomplete (a file could not be read or checked): acme/api, acme/web\nfound=0 ")

	w.OSV.SetDown(false)
	w.sweep(1)
	w.alarm("found 1 unsafe dependency", "GHSA-aaaa-bbbb-cccc", "gaps tried again")
	w.status("acme/web", decide.Pass)
}

func TestRealToolsGiveAPushOneMessageAfterItsSecret(t *testing.T) {
	tools := filepath.Dir(tooltest.Program(t, "semgrep"))
	w := newWorld(t)
	w.Settings = append(w.Settings, "SECREV_TOOLS_DIR="+tools)
	repo := w.repo("acme/api", nil)
	w.Start()
	w.install()
	w.silence()
	l := w.leak()
	w.push(repo, standin.Files{
		"deploy.sh": l.line,
		"app.py":    "from flask import Flask, request\n\napp = Flask(__name__)\n\n\n@app.route('/')\ndef index():\n    return str(eval(request.args['sum']))\n",
		"main.tf":   "resource \"aws_s3_bucket\" \"files\" {\n  bucket = \"files\"\n  acl    = \"public-read-write\"\n}\n",
	})
	w.early("brought 1 secret", l.id)
	w.lacks(w.alarm("brought 1 code flaw and ", "infrastructure flaw", "app.py:8", "main.tf:", "semgrep expected=1 checked=1 ", "checkov expected=1 checked=1 ",
		"gitleaks expected=3 checked=3 "), "Id: "+l.id)
}
