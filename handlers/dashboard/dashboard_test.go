package dashboard_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"secrev/app/board"
	"secrev/app/night"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/handlers/signin"
	"secrev/internal/gittest"
	"secrev/scan"
	"secrev/scan/model"
)

// everything has each page, API call and export that needs no id.
var everything = strings.Fields(`/ /repos /findings?state=all /audits /records /api/overview /api/repos /api/findings?state=all /api/audits /api/records
	/export/findings.sarif /export/findings.json /export/events.csv /export/coverage.csv`)

// The board keeps what it has judged, so each step changes one thing that a verdict rests on.
func TestVerdictFollowsEveryChangeAsStatusDoes(t *testing.T) {
	s := newSite(t)
	leak, gap := decide.ID(decide.Secret, "leak"), decide.ID(decide.Gap, "gap")
	suppression := func(id string) decide.Suppression { return decide.Suppression{ID: id, Justification: "accepted"} }
	policy := func(p decide.Policy) func(*store.Tx) {
		return func(tx *store.Tx) {
			mark := tx.Mark(history(1))
			mark.Policy = p
			tx.SwapMark(history(1), mark)
		}
	}
	state := func(state store.State) func(*store.Tx) {
		return func(tx *store.Tx) { tx.PutRepo(store.Repo{ID: 1, Name: "acme/api", State: state, FactsAt: tx.Now}) }
	}
	for _, step := range []struct {
		what   string
		change func(*store.Tx)
		want   string
	}{
		{"a clean scan", func(tx *store.Tx) { scanned(tx, 1, "acme/api") }, "PASS covered"},
		{"a delivery", func(tx *store.Tx) { tx.AddHint(store.Hint{Delivery: "d", Repo: 1}) }, "INCOMPLETE behind"},
		{"its end", func(tx *store.Tx) { tx.FinishHints(tx.Hints(1)) }, "PASS covered"},
		{"a backlog", func(tx *store.Tx) { tx.PutBacklog(history(1), store.Backlog{Reason: "new rules"}) }, "INCOMPLETE behind"},
		{"its end", func(tx *store.Tx) { tx.EndBacklog(history(1), tx.Backlog(history(1))) }, "PASS covered"},
		{"a leak", func(tx *store.Tx) { found(tx, 1, decide.Secret, decide.High, "leak", "a") }, "BLOCK covered"},
		{"a fork inherits it", func(tx *store.Tx) { tx.SetTold(1, leak, store.Inherited) }, "PASS covered"},
		{"it is its own", func(tx *store.Tx) { tx.SetTold(1, leak, store.Alarmed) }, "BLOCK covered"},
		{"a suppression everywhere", func(tx *store.Tx) { tx.Suppress(store.Everywhere, suppression(leak)) }, "PASS covered"},
		{"it gets a past expiry", func(tx *store.Tx) {
			tx.Suppress(store.Everywhere, decide.Suppression{ID: leak, Justification: "accepted", Expires: "2020-01-01"})
		}, "BLOCK covered"},
		{"the repository's own file", policy(decide.Policy{Suppressions: []decide.Suppression{suppression(leak)}}), "PASS covered"},
		{"without it", policy(decide.Policy{}), "BLOCK covered"},
		{"a rotation", func(tx *store.Tx) { tx.Rotate(leak, "revoked") }, "PASS covered"},
		{"a gap", func(tx *store.Tx) { found(tx, 1, decide.Gap, decide.Medium, "gap", "a") }, "INCOMPLETE gaps"},
		{"its suppression", func(tx *store.Tx) { tx.Suppress(1, suppression(gap)) }, "PASS covered"},
		{"a scan whose sum is short", func(tx *store.Tx) {
			tx.PutScan(history(1), store.Scan{Coverage: []decide.Coverage{{Scanner: "secrets", Expected: 3}}})
		}, "INCOMPLETE gaps"},
		{"a whole one", func(tx *store.Tx) {
			tx.PutScan(history(1), store.Scan{Coverage: []decide.Coverage{coverage("secrets", 3)}})
		}, "PASS covered"},
		{"a minor flaw", func(tx *store.Tx) { found(tx, 1, decide.Code, decide.Low, "flaw", "a") }, "PASS covered"},
		{"it is rated anew", func(tx *store.Tx) { found(tx, 1, decide.Code, decide.High, "flaw", "a") }, "BLOCK covered"},
		{"it closes", func(tx *store.Tx) { tx.CloseFinding(tx.FindingsOfKind(1, decide.Code)[0]) }, "PASS covered"},
		{"a track is forgotten", func(tx *store.Tx) { tx.ForgetTrack("tips") }, "INCOMPLETE behind"},
		{"its new mark", func(tx *store.Tx) {
			mark := tx.Mark(history(1))
			mark.Version = 0
			tx.SwapMark(store.Key{Repo: 1, Scanner: "tips"}, mark)
		}, "PASS covered"},
		{"the skip file", state(store.Skipped), "EMPTY skipped"},
		{"a suspension", state(store.Suspended), "INCOMPLETE behind"},
		{"its end", state(store.Active), "PASS covered"},
		{"an hour without a look", func(tx *store.Tx) { tx.Now = tx.Now.Add(-time.Hour); tx.SetChecked(1, tx.Now) }, "INCOMPLETE behind"},
		{"a flaw meanwhile", func(tx *store.Tx) { found(tx, 1, decide.Code, decide.High, "flaw", "a") }, "BLOCK behind"},
		{"it closes", func(tx *store.Tx) { tx.CloseFinding(tx.FindingsOfKind(1, decide.Code)[0]) }, "INCOMPLETE behind"},
		{"a look", func(tx *store.Tx) { tx.SetChecked(1, tx.Now) }, "PASS covered"},
		{"a dead worker", func(*store.Tx) { s.serving = false }, "INCOMPLETE covered"},
	} {
		s.write(step.change)
		verdict, repo := api[board.Overview](s, token, "/api/overview").Verdict, api[board.Repo](s, token, "/api/repos/1")
		gittest.Same(t, "after "+step.what, fmt.Sprint(verdict, " ", repo.Reach), step.want)
		gittest.Check(t, s.store.Read(t.Context(), func(tx *store.Tx) {
			status := watch.ReadStatus(tx, scanners, s.serving)
			gittest.Same(t, "status after "+step.what, fmt.Sprint(status.Verdict, status.Verdict, status.Repos[0].Counts()), fmt.Sprint(verdict, repo.Verdict, repo.Counts))
		}))
	}
	s.holds(s.get(token, "/", 200), "covered when last checked", "secrevd serve is not running")
	for _, path := range []string{"/findings", "/api/overview", "/api/findings", "/api/repos", "/api/repos/1", "/api/audits", "/api/records"} {
		s.holds(s.get(token, path, 200), "secrevd serve is not running")
	}
	gittest.Same(t, "those that pass", api[board.Page[board.Repo]](s, token, "/api/repos?verdict=PASS").Total, 0)
	s.holds(s.get(token, "/export/findings.sarif", 200), `"executionSuccessful":false`, `"verdict":"INCOMPLETE"`)
}

func TestWebProcessWithOtherScannersThanTheWorkers(t *testing.T) {
	s := newSite(t)
	workers := func(chosen []scan.Scanner) {
		s.write(func(tx *store.Tx) { tx.PutMemo("chosen scanners", scan.Names(chosen)) })
	}
	s.write(func(tx *store.Tx) {
		scanned(tx, 1, "acme/api")
		found(tx, 1, decide.Code, decide.High, "flaw", "b.py")
	})
	workers(scanners[:3])
	o := api[board.Overview](s, token, "/api/overview")
	gittest.Same(t, "with more", []any{o.Verdict, o.Scanners[3].Repositories[board.Off]}, "[BLOCK 1]")

	s.restart()
	s.board.Scanners = scanners[:2]
	s.holds(s.get(token, "/api/repos/1", 200), `"verdict":"INCOMPLETE"`, "the workers run semgrep, whose findings")
}

func TestNothingOfAHiddenRepositoryShows(t *testing.T) {
	s := newSite(t)
	var shared, hidden string
	s.write(func(tx *store.Tx) {
		scanned(tx, 1, "acme/api")
		scanned(tx, 2, "acme/payroll")
		shared = found(tx, 1, decide.Secret, decide.High, "shared", "a.sh")
		found(tx, 2, decide.Secret, decide.High, "shared", "payroll.sh")
		hidden = found(tx, 2, decide.Code, decide.High, "payroll flaw", "b.py")
		const failure = "GET https://github.example/acme/payroll.git/info: 502"
		tx.Enrol(store.Process{ID: "worker"})
		for _, task := range []store.Task{{Kind: "inventory"}, {Kind: "sync", Subject: 1}} {
			tx.Owe(task, "", false)
			run := store.Run{Task: task, Process: "worker"}
			tx.Begin(run)
			tx.End(run, tx.Now, "", failure)
		}
		rows := []night.Repo{
			{ID: 1, Name: "acme/api", Bucket: night.Failed, Cause: failure, Counts: decide.Counts{Blocking: 1}},
			{ID: 2, Name: "acme/payroll", Bucket: night.Stale, Cause: "late", Counts: decide.Counts{Blocking: 2}},
		}
		tx.RecordNight(night.Judge(night.Facts{
			StartedAt: tx.Now, Expected: 2, ListingErrors: []string{failure}, AdvisoryError: failure, Gone: []night.Departure{{ID: 3, Name: "acme/payroll-old"}},
			Selected: []string{"payroll-inc"}, Suspended: []string{"payroll-inc"}, Reviews: &night.Reviews{Overdue: []string{"acme/payroll"}},
		}, rows), rows)
		tx.Reserve(store.Charge{Target: "repository 1", Cost: model.USD})
		tx.Reserve(store.Charge{Target: "repository 2", Cost: 7 * model.USD})
		tx.AddAudit(store.Audit{Repo: 2, Name: "acme/payroll", Scope: "payroll"})
		tx.AddAudit(store.Audit{Name: "payroll-folder", Scope: "a folder"})
	})
	dev := signin.Viewer{Name: "dev", Admin: true, Repos: []int64{1}}
	for _, path := range append([]string{"/findings/" + shared, "/api/findings/" + shared, "/api/repos/1", "/repos/1"}, everything...) {
		s.holds(s.get(token, path, 200), "payroll")
		if body := s.get(dev, path, 200); strings.Contains(body, "payroll") {
			t.Errorf("%s names the hidden repository:\n%s", path, body)
		}
	}
	o, day := api[board.Overview](s, dev, "/api/overview"), board.Day{}
	for _, d := range o.Days {
		if d.Night {
			day = d
		}
	}
	gittest.Same(t, "the counts", []any{o.Repositories, o.Counts.Blocking, o.Scanners[0].Items.Expected, o.Night.Repositories, day.Repositories, day.Blocking, day.Spent}, "[1 1 40 1 1 1 $1.00]")
	gittest.Same(t, "a search", api[board.Findings](s, dev, "/api/findings?q=payroll").Total, 0)
	absent := s.get(dev, "/api/repos/9", 404)
	for _, path := range []string{"/repos/2", "/findings/" + hidden, "/findings?repo=2", "/audits/1", "/audits/2"} {
		gittest.Same(t, path, s.get(dev, "/api"+path, 404), absent)
	}
	s.get(dev, "/export/findings.json?repo=2", 404)
	gittest.Same(t, "the zero viewer's", api[board.Findings](s, signin.Viewer{}, "/api/findings").Total, 0)

	t.Log("no action reaches it")
	s.post(dev, "/findings/suppress", url.Values{"pick": {shared, hidden}, "why": {"x"}}, 400)
	s.post(dev, "/repos/2/rescan", nil, 404)
	s.post(dev, "/repos/2/audits", url.Values{"scope": {"x"}}, 404)
	s.post(dev, "/audits/1/decisions", url.Values{"answer": {"reject"}}, 404)
	gittest.Same(t, "blocking after a refusal", api[board.Overview](s, token, "/api/overview").Counts.Blocking, 3)
	s.post(dev, "/findings/resolve", url.Values{"pick": {shared}, "why": {"revoked"}}, 303)
	gittest.Same(t, "blocking in the hidden one", api[board.Repo](s, token, "/api/repos/2").Counts.Blocking, 2)
}

func TestARemovedRepositoryIsNotNamedInAnothersFailure(t *testing.T) {
	s := newSite(t)
	s.write(func(tx *store.Tx) {
		scanned(tx, 1, "acme/api")
		for id, name := range map[int64]string{2: "acme/payroll", 3: "acme/api"} {
			tx.PutRepo(store.Repo{ID: id, Name: name, State: store.Removed, FactsAt: tx.Now})
		}
		rows := []night.Repo{{ID: 1, Name: "acme/api", Bucket: night.Failed, Cause: "acme/api and acme/payroll: 502"}}
		tx.RecordNight(night.Judge(night.Facts{StartedAt: tx.Now, Expected: 1}, rows), rows)
	})
	s.holds(s.get(token, "/export/coverage.csv", 200), "acme/api and acme/payroll: 502")
	s.holds(s.get(signin.Viewer{Name: "dev", Repos: []int64{1}}, "/export/coverage.csv", 200), "acme/api and [another repository]: 502")
}

func TestActions(t *testing.T) {
	s := newSite(t)
	var leak, flaw string
	s.write(func(tx *store.Tx) {
		scanned(tx, 1, "acme/api")
		leak, flaw = found(tx, 1, decide.Secret, decide.High, "leak", "a.sh"), found(tx, 1, decide.Code, decide.High, "flaw", "b.py")
	})
	s.serving = false // So that no page waits for an excerpt.
	states := func(want string) {
		t.Helper()
		gittest.Same(t, "the states", []board.State{api[board.Case](s, token, "/api/findings/"+leak).State, api[board.Case](s, token, "/api/findings/"+flaw).State}, want)
	}
	both := url.Values{"pick": {leak, flaw}, "why": {"test values"}, "answer": {"confirm"}, "back": {"//elsewhere.example/findings"}}
	reader := signin.Viewer{Name: "reader", All: true}
	for _, path := range []string{"/findings/suppress", "/findings/resolve", "/findings/lift", "/repos/1/rescan", "/repos/1/audits", "/audits/1/decisions"} {
		s.post(reader, path, both, 403)
	}
	s.post(token, "/findings/suppress", url.Values{"pick": {leak}}, 400)
	s.post(token, "/findings/suppress", url.Values{"pick": {leak}, "why": {"x"}, "expires": {"2020-01-01"}}, 400)
	s.holds(s.post(token, "/findings/resolve", both, 400), "is not a secret")
	s.holds(s.post(token, "/findings/suppress", url.Values{"why": {strings.Repeat("x", 1<<20)}}, 400), "more than 262144 bytes")
	s.holds(s.post(token, "/repos/1/audits", url.Values{"scope": {"x"}}, 400), "SECREV_MODEL")
	states("[blocking blocking]")

	gittest.Same(t, "the next page", s.send(token, form("/findings/suppress", both)).Header().Get("Location"), "/findings?done=suppressed")
	states("[suppressed suppressed]")
	s.post(token, "/findings/lift", both, 303)
	states("[blocking blocking]")
	asJSON := func(more string, status int) {
		r := httptest.NewRequest(http.MethodPost, "/api/findings/resolve", strings.NewReader(`{"findings":[{"repo_id":1,"id":"`+leak[2:]+`"}],"why":"revoked"`+more+`}`))
		r.Header.Set("Content-Type", "application/json")
		s.want(s.send(token, r), "JSON"+more, status)
	}
	asJSON(`,"expiry":"soon"`, 400)
	asJSON("", 200)
	s.write(func(tx *store.Tx) {
		f, _ := tx.Finding(1, flaw[2:])
		tx.CloseFinding(f)
	})
	states("[resolved closed]")
	s.holds(s.get(token, "/findings/"+flaw, 200), "b.py:12", "no longer sees it", "<b>Suppressed</b> by <bdi>admin token")
	s.holds(s.get(token, "/findings/"+leak, 200), "recorded as rotated", "Take that back")
	s.post(token, "/repos/1/rescan", nil, 303)
	s.holds(s.get(token, "/repos/1", 200), "a rescan by admin token", "INCOMPLETE")
}

func TestListsFilterOrderAndPage(t *testing.T) {
	s := newSite(t)
	s.write(func(tx *store.Tx) {
		scanned(tx, 1, "acme/api")
		scanned(tx, 2, "acme/web")
		found(tx, 1, decide.Code, decide.Low, "minor", "src/Query.py")
		found(tx, 1, decide.Code, decide.High, "flaw", "src/query.py")
		found(tx, 2, decide.Secret, decide.Critical, "leak", "a.sh")
		found(tx, 2, decide.Gap, decide.Medium, "gap", "package-lock.json")
		tx.Suppress(2, decide.Suppression{ID: found(tx, 2, decide.Dependency, decide.High, "accepted", "go.mod")[2:], Justification: "unused"})
	})
	for query, want := range map[string]string{
		"": "[leak flaw gap minor]", "state=all": "[leak flaw gap minor accepted]", "state=suppressed": "[accepted]", "q=QUERY": "[flaw minor]",
		"q=web+lock": "[gap]", "kind=code&severity=low": "[minor]", "scanner=deps": "[gap]", "repo=2": "[leak gap]", "evidence=model": "[]",
		"per_page=3&page=2": "[minor]", "page=7": "[]",
	} {
		var titles []string
		for _, f := range api[board.Findings](s, token, "/api/findings?"+query).Items {
			titles = append(titles, f.Title)
		}
		gittest.Same(t, query, titles, want)
		s.get(token, "/findings?"+query, 200)
	}
	for query, want := range map[string]string{"": "acme/web", "reach=covered": "acme/api", "scanner=deps&reading=read": "acme/api", "q=API": "acme/api"} {
		gittest.Same(t, query, api[board.Page[board.Repo]](s, token, "/api/repos?"+query).Items[0].Name, want)
		s.get(token, "/repos?"+query, 200)
	}
	for _, path := range []string{"/findings?state=blocked", "/findings?page=0", "/api/repos?per_page=1001", "/repos?scanner=deps", "/export/events.csv?from=yesterday"} {
		s.get(token, path, 400)
	}
	type report struct {
		Verdict  decide.Verdict
		Findings []decide.Finding
	}
	export := api[struct {
		Repositories []struct {
			Doubts []string
			Result report
		}
	}](s, token, "/export/findings.json?severity=low").Repositories
	gittest.Same(t, "an export", []any{export[0].Result.Findings[0].Title, len(export[1].Result.Findings), export[1].Result.Verdict, export[1].Doubts},
		"[minor 0 BLOCK [the filter leaves out findings that the verdict rests on]]")
	gittest.Same(t, "SARIF's runs", api[struct {
		Version string
		Runs    []struct{ Results []struct{ Level string } }
	}](s, token, "/export/findings.sarif"), "{Version:2.1.0 Runs:[{Results:[{Level:error} {Level:note}]} {Results:[{Level:error} {Level:warning}]}]}")
}

func TestOutsideTextStaysText(t *testing.T) {
	s := newSite(t)
	const hostile = "=1+1;@SUM(1)<img src=x>\u202e\x1b\n"
	var pick string
	s.write(func(tx *store.Tx) {
		scanned(tx, 1, hostile)
		pick = found(tx, 1, decide.Gap, decide.Medium, hostile, " +"+hostile)
		rows := []night.Repo{{ID: 1, Name: hostile, Bucket: night.Failed, Cause: "-" + hostile}}
		tx.RecordNight(night.Judge(night.Facts{StartedAt: tx.Now, Expected: 1}, rows), rows)
		tx.AddAudit(store.Audit{Repo: 1, Name: hostile, Scope: hostile})
	})
	s.serving = false
	for _, path := range []string{"/", "/repos", "/repos/1", "/findings", "/findings/" + pick, "/audits", "/audits/1", "/records"} {
		body := s.get(token, path, 200)
		if s.holds(body, `&lt;img src=x&gt;\u202e\x1b\n`); strings.Contains(body, "<img src=x") || strings.ContainsAny(body, "\u202e\x1b") {
			t.Errorf("%s has it raw:\n%s", path, body)
		}
	}
	const safe = `'=1+1;'@SUM(1)<img src=x>\u202e\x1b\n`
	for path, want := range map[string][]string{"/export/events.csv": {"opened", safe, "' +" + safe[1:]}, "/export/coverage.csv": {"failed", safe, "'-" + safe[1:]}} {
		rows, err := csv.NewReader(strings.NewReader(s.get(token, path, 200))).ReadAll()
		gittest.Check(t, err)
		for _, cell := range want {
			s.holds("|"+strings.Join(rows[1], "|")+"|", "|"+cell+"|")
		}
		gittest.Same(t, "the rows of other dates", strings.Count(s.get(token, path+"?from=2020-01-01&to=2020-12-31", 200), "\n"), 1)
	}
}

func TestAnEmptyOrBrokenStoreIsNoPass(t *testing.T) {
	s := newSite(t)
	for _, path := range everything {
		s.get(token, path, 200)
	}
	s.holds(s.get(token, "/", 200), "No repository is being scanned", "INCOMPLETE")
	s.write(func(tx *store.Tx) { scanned(tx, 1, "acme/api") })
	s.holds(s.get(token, "/", 200), "1 of 1 repository", "PASS")
	_, err := s.store.DB().Exec(`DROP TABLE hints`)
	gittest.Check(t, err)
	s.holds(s.get(token, "/", 503), "Nothing can be said")
	s.holds(s.get(signin.Viewer{}, "/static/style.css", 200), "color-scheme")
	s.get(signin.Viewer{}, "/static/", 404)
}
