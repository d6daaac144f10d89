package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"regexp"
	"slices"
	"strings"
	"testing"

	"secrev/internal/standin"
)

var printedToken = regexp.MustCompile(`secrev_[A-Z2-7]{26}`)

func (w *world) getWithToken(path, token string) (int, string) {
	request, err := http.NewRequest(http.MethodGet, w.URL+path, nil)
	w.Must(err)
	request.Header.Set("Authorization", "Bearer "+token)
	return w.fetch(http.DefaultClient.Do(request))
}

func (w *world) tokenFor(role string) string {
	out, code := w.Run("token", role)
	if code != 0 || printedToken.FindString(out)+"\n" != out {
		w.t.Fatalf("secrevd token gave exit %d and:\n%s", code, out)
	}
	w.secrets = append(w.secrets, strings.TrimSpace(out))
	return strings.TrimSpace(out)
}

func (w *world) metrics(token string, lines ...string) string {
	w.t.Helper()
	_, text := w.getWithToken("/metrics", token)
	for _, line := range lines {
		w.holds(text, "\n"+line+"\n")
	}
	return text
}

func (w *world) wantStatus(what string, want int) func(int, string) {
	return func(got int, body string) {
		w.t.Helper()
		if got != want {
			w.t.Errorf("%s gives %d, want %d:\n%s", what, got, want, body)
		}
	}
}

func TestFirstTokenOpensTheMetrics(t *testing.T) {
	w, repo := installed(t)
	first := printedToken.FindString(w.Log())
	w.wantStatus("/metrics with no token", 401)(w.fetch(http.Get(w.URL + "/metrics")))
	w.metrics(first, `secrev_repositories{verdict="PASS"} 1`, `secrev_verdict{verdict="PASS"} 1`, `secrev_workers 1`, `secrev_night_finished_timestamp_seconds 0`)

	leak := w.leak()
	w.push(repo, standin.Files{"a.sh": leak.line})
	w.alarm(leak.id)
	w.lacks(w.metrics(first,
		`secrev_repositories{verdict="BLOCK"} 1`, `secrev_findings{kind="secret",state="blocking"} 1`, `secrev_repositories_behind 0`,
		`secrev_deliveries_unscanned 0`, `secrev_alarms_undelivered 0`, `secrev_webhook_replies_total{code="202"} 2`, `secrev_webhook_duration_seconds_count 2`,
	), "acme")
	out, _ := w.Machine("narrow", "SECREV_DATA_DIR="+w.DataDir, "SECREV_SCANNERS=deps").Run("status")
	w.holds(out, "the workers run secrets")
	w.Run("suppress", leak.id, "--why", "a test value")
	w.metrics(first, `secrev_findings{kind="secret",state="blocking"} 0`, `secrev_findings{kind="secret",state="suppressed"} 1`)

	t.Log("the token is printed once, and a command replaces it")
	w.Stop()
	w.Start()
	w.wantStatus("the first token after a restart", 200)(w.getWithToken("/metrics", first))
	second := w.tokenFor("admin")
	w.wantStatus("the replaced token", 401)(w.getWithToken("/metrics", first))
	w.wantStatus("the new token", 200)(w.getWithToken("/metrics", second))
	w.Run("token", "--revoke")
	w.wantStatus("the revoked token", 401)(w.getWithToken("/metrics", second))
	if n := len(printedToken.FindAllString(w.Log(), -1)); n != 1 {
		t.Errorf("the log has %d tokens, want one", n)
	}
}

func TestSignInThroughTheAppThatSetupMade(t *testing.T) {
	w := newWorld(t)
	w.Database = "" // There is no /setup with one.
	w.Settings = slices.Concat(w.GitHub.URLEnv(), w.Slack.Env(), []string{"SECREV_POLL=1s", "SECREV_ORG=acme"})
	w.Start()
	w.Wait("the token", func() bool { return printedToken.MatchString(w.Log()) })
	w.submitForms(&http.Client{}, regexp.MustCompile(`http://\S+/setup\S+`).FindString(w.Log()))
	w.secrets = append(w.secrets, w.GitHub.App().ClientSecret, "ghu_", "ghr_")
	w.wantStatus("the printed token, now that there is GitHub", 401)(w.getWithToken("/metrics", printedToken.FindString(w.Log())))

	api := w.repo("acme/api", nil)
	w.repo("acme/payroll", nil)
	w.GitHub.Install("acme")
	reader := w.tokenFor("reader")
	w.Wait("both repositories", func() bool {
		_, body := w.getWithToken("/api/repos", reader)
		return strings.Contains(body, "acme/api") && strings.Contains(body, "acme/payroll")
	})
	_, seen := w.fetch(w.signedIn(w.GitHub.NewPerson("dev", api)).Get(w.URL + "/api/repos"))
	w.holds(seen, "acme/api")
	w.lacks(seen, "payroll")
}

func (w *world) signedIn(person *standin.Person) *http.Client {
	jar, err := cookiejar.New(nil)
	w.Must(err)
	browser := &http.Client{Jar: jar}
	w.fetch(browser.Get(person.LoginURL()))
	w.wantStatus("signing in", 200)(w.fetch(browser.Get(w.URL + "/signin/github")))
	return browser
}

func TestRevokingTheAppSignsOutAtOnce(t *testing.T) {
	w := newWorld(t)
	w.Settings = append(w.Settings, w.GitHub.SignInEnv()...)
	w.secrets = append(w.secrets, w.GitHub.App().ClientSecret, "ghu_", "ghr_", "secrev_")
	repo := w.repo("acme/api", nil)
	w.Start()
	w.install()
	w.GitHub.SetCallbacks(w.URL + "/signin/callback")
	leaver := w.GitHub.NewPerson("leaver", repo)
	left, stayed := w.signedIn(leaver), w.signedIn(w.GitHub.NewPerson("stayer", repo))
	w.Send(leaver.Revoke())
	w.wantStatus("the one who revoked", 401)(w.fetch(left.Get(w.URL + "/api/repos")))
	w.wantStatus("the other", 200)(w.fetch(stayed.Get(w.URL + "/api/repos")))
}

func TestWebhookSecretRotates(t *testing.T) {
	w, repo := installed(t)
	old, fresh, token := w.GitHub.App().WebhookSecret, rand.Text(), w.tokenFor("metrics")
	w.secrets = append(w.secrets, old, fresh)
	restart := func(previous string) {
		w.Stop()
		w.Settings = append(w.Settings, "GITHUB_WEBHOOK_SECRET="+fresh, "GITHUB_WEBHOOK_SECRET_PREVIOUS="+previous)
		w.Start()
	}
	alarms := func(signedWithPrevious int) {
		t.Helper()
		leak := w.leak()
		w.push(repo, standin.Files{leak.id + ".sh": leak.line})
		w.alarm(leak.id)
		w.metrics(token, fmt.Sprint("secrev_webhook_previous_secret_total ", signedWithPrevious))
	}
	restart(old)
	alarms(1)
	w.GitHub.SetWebhookSecret(fresh)
	alarms(1)

	t.Log("neither secret shows, even where a sender puts it")
	for _, secret := range []string{old, fresh} {
		revocation := w.GitHub.NewPerson("u" + rand.Text()).Revoke()
		revocation.ID = secret
		w.Send(revocation)
	}
	w.holds(w.Log(), "delivery=[REDACTED]")

	restart("")
	alarms(0)
	w.GitHub.SetWebhookSecret(old)
	w.wantStatus("the old secret", 401)(w.GitHub.Deliver(w.GitHub.Ping()), "")
}
