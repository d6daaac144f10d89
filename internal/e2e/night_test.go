package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"secrev/app/night"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

// A sweep is what one printed and reported.
type sweep struct {
	night.Summary
	out, folder string
}

// sweep runs secrevd sweep, which must end with an exit code.
func (w *world) sweep(code int, args ...string) (s sweep) {
	w.t.Helper()
	out, got := w.Run(append([]string{"sweep"}, args...)...)
	if got != code {
		w.t.Fatalf("sweep exits with %d, want %d:\n%s", got, code, out)
	}
	for _, secret := range w.secrets {
		w.lacks(out, secret)
	}
	_, rest, _ := strings.Cut(out, "report: ")
	s.out, s.folder = out, strings.Split(rest, "\n")[0]
	data, err := os.ReadFile(filepath.Join(s.folder, "summary.json"))
	w.Must(err)
	w.Must(json.Unmarshal(data, &s.Summary))
	return s
}

// found gives each repository's bucket, then each alarm's cause.
func (s sweep) found() string {
	var parts []string
	for _, row := range s.Repositories {
		parts = append(parts, filepath.Base(row.Name)+"="+string(row.Bucket))
	}
	for _, a := range s.Alarms {
		parts = append(parts, "!"+a.Cause)
	}
	return strings.Join(parts, " ")
}

// heartbeat returns the number of pings so far.
func (w *world) heartbeat() *atomic.Int64 {
	pings, path := &atomic.Int64{}, "/"+gittest.Token()[4:]
	monitor := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path {
			pings.Add(1)
		}
	}))
	w.t.Cleanup(monitor.Close)
	w.Settings, w.secrets = append(w.Settings, "SECREV_HEARTBEAT_URL="+monitor.URL+path), append(w.secrets, path[1:])
	return pings
}

// A scene is an organisation of two clean repositories that one night has seen.
type scene struct {
	*world
	api, web     *standin.Repo
	installation *standin.Installation
}

func newScene(t *testing.T) scene {
	s := scene{world: newWorld(t)}
	s.api, s.web = s.repo("acme/api", nil), s.repo("acme/web", nil)
	s.installation, _ = s.GitHub.Install("acme")
	gittest.Same(t, "the first night", s.sweep(0).found(), "api=current web=current")
	return s
}

func TestEachBucketAndEachAlarm(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(scene)
		want   string
		// said is in the one message. Without it there is none, and the night passes.
		said []string
	}{
		"current": {func(scene) {}, "api=current web=current", nil},
		"healed": {func(s scene) {
			s.web.Commit("Change", standin.Files{"a.txt": "text\n"})
			s.web.Push("main")
		}, "api=current web=healed", nil},
		"empty":    {func(s scene) { s.GitHub.NewRepo("acme/new") }, "api=current new=empty web=current", nil},
		"archived": {func(s scene) { s.web.Archive() }, "api=current web=archived", nil},
		"skipped centrally": {func(s scene) {
			s.Must(os.WriteFile(filepath.Join(s.Home, ".secrev-skip.txt"), []byte("\uFEFF# not ours\r\n Web \r\n"), 0o600))
			s.web.Commit("Oops", standin.Files{"a.sh": s.leak().line})
			s.web.Push("main")
		}, "api=current web=skipped_centrally", nil},
		"skipped by its marker": {func(s scene) {
			s.web.Commit("Skip", standin.Files{decide.SkipMarker: ""})
			s.web.Push("main")
			s.sweep(0)
			s.alarm("found 1 opt-out", "The repository skips all scans")
		}, "api=current web=skipped_by_marker", nil},
		"taken out, with a webhook": {func(s scene) { s.GitHub.Lose(s.installation.Remove(s.web)) }, "api=current", nil},
		"stale": {func(s scene) {
			s.web.Commit("Change", standin.Files{"a.txt": "text\n"})
			s.web.Push("main")
			s.web.HoldNextFetch()
			s.Settings = append(s.Settings, "SECREV_NIGHT_LIMIT=15s")
		}, "api=current web=stale !stale", []string{"COVERAGE ALARM: 1 repository still stale", "acme/web: its refs have not been fetched tonight"}},
		"failed": {func(s scene) { s.GitHub.SetGitDown(true) }, "api=failed web=failed !failed",
			[]string{"COVERAGE ALARM: 2 repositories could not be scanned", "acme/api: ", "503"}},
		"suspended": {func(s scene) { s.installation.Suspend() }, "api=suspended web=suspended !suspended",
			[]string{"COVERAGE ALARM: an installation is suspended\nacme\n"}},
		"zero repositories": {func(s scene) { s.GitHub.Lose(s.installation.Uninstall()) }, "!zero", []string{"COVERAGE ALARM: there are zero repositories"}},
		"a listing cut short": {func(s scene) { s.GitHub.CutListing(1) }, "api=stale web=stale !listing",
			[]string{"COVERAGE ALARM: the list of repositories was refused or cut short", "got 1 of 2 repositories"}},
		"no listing":       {func(s scene) { s.GitHub.SetAPIDown(true) }, "api=stale web=stale !listing", []string{"COVERAGE ALARM: the list of", "status 503"}},
		"left unannounced": {func(s scene) { s.web.Delete() }, "api=current !left", []string{"COVERAGE ALARM: 1 repository left unannounced\nacme/web\n"}},
		"a scanner is gone": {func(s scene) {
			s.program("zizmor", "#!/bin/sh\n")
			s.Start()
			s.Stop()
			s.Must(os.Remove(filepath.Join(s.Dir, "bin", "zizmor")))
		}, "api=current web=current !scanner", []string{"COVERAGE ALARM: a scanner that used to run here is gone\nzizmor: "}},
		"the canary is missed": {func(s scene) {
			empty := standin.NewOSV()
			s.t.Cleanup(empty.Close)
			s.Settings = append(s.Settings, empty.Env()...)
		}, "api=current web=current !canary", []string{"COMPLACENCY ALARM: the scanners missed what was planted for them\ndeps "}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			c.change(s)
			pings := s.heartbeat()
			got := s.sweep(map[bool]int{true: 0, false: 3}[c.said == nil])
			gittest.Same(t, "the night", got.found(), c.want)
			gittest.Same(t, "heartbeats", pings.Load(), 1)
			messages := s.Slack.Messages()[s.read:]
			if len(messages) != min(len(c.said), 1) {
				t.Fatalf("want %q, got %d messages: %v", c.said, len(messages), messages)
			}
			for _, m := range messages {
				s.holds(m.Text, append(c.said, got.Line())...)
			}
		})
	}
}

func TestNightWithManyCausesIsOneMessage(t *testing.T) {
	s := newScene(t)
	missed, old := s.leak(), s.leak()
	s.api.Commit("Oops", standin.Files{"a.sh": missed.line, decide.PolicyFile: fmt.Sprintf(`{"suppressions":[{"id":%q,"justification":"trust me"}]}`, missed.id)})
	s.api.Push("main")
	s.repo("acme/new", standin.Files{"b.sh": old.line})
	s.web.Delete()
	got := s.sweep(1)
	gittest.Same(t, "the night", got.found(), "api=healed new=current !left")
	s.alarm("COVERAGE ALARM: 1 repository left unannounced; The night's scan found 2 secrets", missed.id, "a push that no webhook told of", "trust me",
		old.id, "It was already there (first scan).", "BLOCK repositories=2 current=1 healed=1 ")

	var repo night.Repo
	files, err := filepath.Glob(filepath.Join(s.DataDir, "reports", time.Now().UTC().Format(time.DateOnly), "acme_new.*.json"))
	s.Must(err)
	data, err := os.ReadFile(files[0])
	s.Must(err)
	s.Must(json.Unmarshal(data, &repo))
	gittest.Same(t, "its report", []any{repo.Verdict, repo.Findings[0].ID, repo.Coverage[0].Count(decide.Checked)}, []any{decide.Block, old.id, 4})

	gittest.Same(t, "the next night", s.sweep(1).found(), "api=current new=current")
	s.silence()
}

func TestNightThatCannotDeliverGivesNoHeartbeat(t *testing.T) {
	s := newScene(t)
	pings := s.heartbeat()
	s.web.Delete()
	s.Slack.SetDown(true)
	s.holds(s.sweep(3).out, "no heartbeat: an alarm is not delivered")
	gittest.Same(t, "heartbeats", pings.Load(), 0)
	s.Slack.SetDown(false)
	s.sweep(0)
	s.alarm("left unannounced")
	gittest.Same(t, "heartbeats", pings.Load(), 1)
}

func TestSelectedInstallationIsSaid(t *testing.T) {
	w := newWorld(t)
	w.repo("acme/web", nil)
	w.GitHub.Install("acme", w.repo("acme/api", nil))
	got := w.sweep(0)
	gittest.Same(t, "the night", got.found(), "api=current")
	w.holds(got.out, "the installation on acme covers only selected repositories")
	w.silence()
}

func TestServeMakesUpForAMissedNightOnce(t *testing.T) {
	w := newWorld(t)
	pings := w.heartbeat()
	w.Settings = append(w.Settings, "SECREV_NIGHTLY="+time.Now().Add(12*time.Hour).Format("15:04"))
	w.repo("acme/api", nil)
	w.GitHub.Install("acme")
	for _, c := range []struct {
		down  time.Duration
		pings int
	}{{0, 0}, {72 * time.Hour, 1}, {0, 1}} {
		if c.down > 0 {
			w.Age(c.down)
		}
		w.Start()
		w.silence()
		gittest.Same(t, fmt.Sprint("heartbeats after ", c.down), pings.Load(), c.pings)
		w.Stop()
	}
	w.status("acme/api", decide.Pass, "the last night ended ")
}

func TestManyAskersShareOneNight(t *testing.T) {
	for name, serving := range map[string]bool{"beside serve": true, "on their own": false} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			pings := s.heartbeat()
			if serving {
				s.Start()
				s.Settle()
			}
			s.web.Commit("Change", standin.Files{"a.txt": "text\n"})
			s.web.Push("main")
			hold := s.web.HoldNextFetch()
			var sweeps []*exec.Cmd
			for i := range 3 {
				out, err := os.Create(filepath.Join(s.Dir, fmt.Sprint("sweep", i)))
				s.Must(err)
				cmd := s.Command("sweep")
				cmd.Stdout, sweeps = out, append(sweeps, cmd)
				s.Must(errors.Join(cmd.Start(), out.Close()))
			}
			printed := func(i int) string {
				text, _ := os.ReadFile(filepath.Join(s.Dir, fmt.Sprint("sweep", i))) // It was just made.
				return string(text)
			}
			<-hold.Reached
			s.Wait("each to follow the night", func() bool { return printed(0) != "" && printed(1) != "" && printed(2) != "" })
			hold.Release()
			for i, cmd := range sweeps {
				s.Must(cmd.Wait())
				s.holds(printed(i), "PASS repositories=2 current=1 healed=1 ")
			}
			gittest.Same(t, "heartbeats", pings.Load(), 1)
		})
	}
}

func TestNightCutShortIsRunAgain(t *testing.T) {
	s := newScene(t)
	pings, l := s.heartbeat(), s.leak()
	s.Settings = append(s.Settings, "SECREV_NIGHTLY="+time.Now().Add(12*time.Hour).Format("15:04"))
	s.api.Commit("Oops", standin.Files{"a.sh": l.line})
	s.api.Push("main")
	s.web.Commit("Change", standin.Files{"a.txt": "text\n"})
	s.web.Push("main")
	hold := s.web.HoldNextFetch()
	s.Age(48 * time.Hour)
	s.Start()
	<-hold.Reached
	s.Wait("the leak to be found", func() bool { return strings.Contains(s.Log(), "BLOCK secrets") })
	s.Kill()
	gittest.Same(t, "messages and heartbeats so far", []any{len(s.Slack.Messages()), pings.Load()}, "[0 0]")
	s.Start()
	s.alarm("The night's scan found 1 secret", l.id)
	gittest.Same(t, "heartbeats", pings.Load(), 1)
}

func TestLeakPushedDuringANightAlarmsAtOnce(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.Settle()
	s.web.Commit("Change", standin.Files{"a.txt": "text\n"})
	s.web.Push("main")
	hold := s.web.HoldNextFetch()
	var sweeping sync.WaitGroup
	sweeping.Go(func() { s.Run("sweep") })
	<-hold.Reached
	l := s.leak()
	s.push(s.api, standin.Files{"a.sh": l.line})
	s.early("A push to acme/api", l.id)
	hold.Release()
	sweeping.Wait()
	s.silence()
}

func TestTrialWithATokenAndSweepOfPaths(t *testing.T) {
	w := newWorld(t)
	l, token := w.leak(), w.GitHub.PersonalToken("owner")
	w.secrets = append(w.secrets, token)
	api, web := w.repo("acme/api", standin.Files{"a.sh": l.line}), w.repo("acme/web", nil)
	w.Settings = append(w.GitHub.URLEnv(), "GH_TOKEN="+token, "SECREV_ORG=acme")
	pings := w.heartbeat()
	got := w.sweep(1)
	w.holds(strings.Join(strings.Fields(got.out), " "), "BLOCK current acme/api blocking=1 ", l.id+" GitHub personal access token a.sh:1", "PASS current acme/web ",
		"ALARM The night's scan found 1 secret", "semgrep")
	if !strings.HasSuffix(got.out, "\n"+got.Line()+"\n") {
		t.Errorf("the verdict is not the last line of:\n%s", got.out)
	}

	t.Log("a sweep by hand leaves the organisation's store and heartbeat alone")
	gittest.Same(t, "a path", w.sweep(0, web.Dir()).found(), fmt.Sprint(web.ID, "=current"))
	gittest.Same(t, "heartbeats", pings.Load(), 1)
	w.status("acme/api", decide.Block)

	t.Log("with no GitHub")
	w.Settings = []string{"SECREV_DATA_DIR=" + filepath.Join(w.DataDir, "other")}
	api.MakePublic()
	gittest.Same(t, "a path and a URL", w.sweep(1, web.Dir(), api.CloneURL()).found(), fmt.Sprint(web.ID, "=current api.git=current"))
	out, code := w.Run("sweep")
	w.holds(fmt.Sprint(out, code), "there is nothing to sweep", "\n2")
}

func TestCanaryCommand(t *testing.T) {
	w := newWorld(t)
	out, code := w.Run("canary")
	w.holds(fmt.Sprint(out, "exit ", code), "semgrep   not installed", "\nBLOCK ", "SOUND canary planted=", "faults=0\nexit 0")
	t.Log("a gitleaks that runs, and reads nothing")
	w.program("gitleaks", "#!/bin/sh\necho '[]'\n")
	out, code = w.Run("canary")
	w.holds(fmt.Sprint(out, "exit ", code), "\ngitleaks ", "COMPLACENCY ALARM", "exit 3")
}

// TestCleanNightIsCheap has 60 repositories, or as many as SECREV_SOAK says.
func TestCleanNightIsCheap(t *testing.T) {
	w := newWorld(t)
	n := 60
	if _, err := fmt.Sscan(os.Getenv("SECREV_SOAK"), &n); err == nil {
		w.Patience = 30 * time.Minute
	}
	first := w.repo("acme/r0", standin.Files{"app.py": "print(1)\n", "requirements.txt": "fine==1.0\n"})
	for i := 1; i < n; i++ {
		first.Copy(fmt.Sprint("acme/r", i))
	}
	w.GitHub.Install("acme")
	began := time.Now()
	w.sweep(0)
	t.Logf("the first night took %s", time.Since(began).Round(time.Second))

	requests, began := len(w.GitHub.Requests()), time.Now()
	// With no mirror and no cache, nothing can be scanned without a fetch that shows.
	w.Must(os.RemoveAll(filepath.Join(w.DataDir, "mirrors")))
	w.Must(os.RemoveAll(filepath.Join(w.DataDir, "cache")))
	gittest.Same(t, "current", w.sweep(0).Buckets[night.Current], n)
	w.silence()
	api, listed := 0, map[string]bool{}
	for _, r := range w.GitHub.Requests()[requests:] {
		switch {
		case r.Fetch:
			t.Errorf("objects were fetched from %s", r.Path)
		case !r.Git:
			api++
		case r.Method == http.MethodPost:
			listed[r.Path] = true
		}
	}
	t.Logf("a clean night over %d repositories took %s and %d API requests", n, time.Since(began).Round(time.Second), api)
	gittest.Same(t, "repositories whose refs were listed", len(listed), n)
	// A tenth of the hourly limit is 500.
	if most := 60 + n/40; api > most {
		t.Errorf("%d API requests, want at most %d", api, most)
	}
	for _, folder := range []string{"mirrors", filepath.Join("cache", fmt.Sprint(first.ID))} {
		if _, err := os.Stat(filepath.Join(w.DataDir, folder)); err == nil {
			t.Errorf("%s is back, so a repository was scanned", folder)
		}
	}
}
