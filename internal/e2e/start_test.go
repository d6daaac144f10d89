package e2e

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"secrev/internal/standin"
)

func TestWrongSettingStopsStartUp(t *testing.T) {
	w := newWorld(t)
	good, pasted := w.Settings, w.leak().token
	notKey := filepath.Join(w.Dir, "not.pem")
	w.Must(os.WriteFile(notKey, []byte("text\n"), 0o600))
	for setting, fix := range map[string]string{
		"SECREV_LISTEN=8080":                             "SECREV_LISTEN: \"8080\" is not an address; write it as 127.0.0.1:8080",
		"SECREV_LISTEN=" + w.GitHub.URL[len("http://"):]: "choose another port",
		"SECREV_PUBLIC_URL=secrev.example.com":           "SECREV_PUBLIC_URL: it is not an https:// URL",
		"SECREV_DATA_DIR=" + notKey + "/data":            "SECREV_DATA_DIR: ",
		"SECREV_SCANNERS=secret":                         `SECREV_SCANNERS: there is no scanner "secret" here; choose from: secrets`,
		"SECREV_NIGHTLY=2am":                             "write it as 02:00, or off",
		"SECREV_NIGHT_LIMIT=6":                           "write it as 90m",
		"SECREV_SKIP_FILE=" + w.Home:                     "one repository on each line",
		"SECREV_HEARTBEAT_URL=" + pasted:                 "it is not an https:// URL",
		"SECREV_OSV_URL=http://osv.example.com":          "loopback",
		"SECREV_OSV_DIR=no/such/folder":                  "is not a folder",
		"TOTAL_BUDGET_USD=lots":                          "write it as 120 or 0.50",
		"PER_TARGET_BUDGET_USD=NaN":                      "is not an amount of dollars",
		"MAX_CYCLE_NIGHTS=0":                             "a whole number of at least 1",
		"SECREV_MODEL=sonnet":                            "anthropic/",
		"SECREV_POLL=10":                                 "write it as 30s",
		"SECREV_ORG=github.com/acme":                     "SECREV_ORG: it is not an organisation's name",
		"DATABASE_URL=mysql://u:" + pasted + "@db/x":     "DATABASE_URL: ",
		"SECREV_ADMINS=acme/security":                    "name people, not teams",
		"GITHUB_CLIENT_ID=Iv23abc":                       "GITHUB_CLIENT_SECRET: it is needed with",
		"GITHUB_CLIENT_SECRET=" + pasted:                 "GITHUB_CLIENT_ID: it is needed with",
		"GITHUB_APP_ID=Iv1.abc":                          "GITHUB_APP_ID: it is not a number",
		"GITHUB_APP_ID=":                                 "GITHUB_APP_ID: it is needed with GITHUB_PRIVATE_KEY_FILE",
		"GITHUB_PRIVATE_KEY_FILE=" + pasted:              "GITHUB_PRIVATE_KEY_FILE: no such file or directory; set it to the path",
		"GITHUB_PRIVATE_KEY_FILE=" + notKey:              "GITHUB_PRIVATE_KEY_FILE: ",
		"GITHUB_API_URL=http://github.example.com":       "GITHUB_API_URL: plain http is allowed only on loopback",
		"GITHUB_API_URL=":                                "GITHUB_API_URL: it is needed with GITHUB_SERVER_URL",
		"SLACK_WEBHOOK_URL=" + pasted:                    "SLACK_WEBHOOK_URL: it is not an https:// URL",
		"SLACK_BOT_TOKEN=" + pasted:                      "SLACK_WEBHOOK_URL and SLACK_BOT_TOKEN are both set",
		"TARGETS=no/such/folder":                         "TARGETS: entry 1: no/such/folder does not exist",
		"TARGETS=" + w.Home:                              "cannot be read as a git repository",
	} {
		w.Settings = append(slices.Clone(good), setting)
		out, code := w.Run("serve")
		name, _, _ := strings.Cut(setting, "=")
		w.holds(fmt.Sprint(out, "exit ", code), name, fix, "exit 2")
		w.lacks(out, pasted)
	}

	w.Settings = good
	w.Start()
	out, code := w.Run("serve")
	w.holds(fmt.Sprint(out, "exit ", code), "SECREV_DATA_DIR: another secrevd is serving", "exit 2")
}

func TestBadDeliveriesStartNoJob(t *testing.T) {
	w, repo := installed(t)
	repo.Commit("Oops", standin.Files{"a.sh": w.leak().line})
	push := repo.Push("main")[0]
	requests := len(w.GitHub.Requests())

	request, err := http.NewRequest(http.MethodPost, w.URL+"/webhook", strings.NewReader(string(push.Body)))
	w.Must(err)
	request.Header.Set("X-GitHub-Event", "push")
	request.Header.Set("X-GitHub-Delivery", push.ID)
	unsigned, _ := w.fetch(http.DefaultClient.Do(request))
	got := []int{
		unsigned,
		w.GitHub.Deliver(standin.Delivery{ID: "cut", Event: "push", Body: push.Body[:100]}),
		w.GitHub.Deliver(standin.Delivery{ID: "unknown", Event: "star", Body: push.Body}),
		w.GitHub.Deliver(w.GitHub.Ping()),
	}
	if want := []int{401, 400, 200, 200}; !slices.Equal(got, want) {
		t.Errorf("unsigned, malformed, unknown and ping got %v, want %v", got, want)
	}
	w.silence()
	if n := len(w.GitHub.Requests()) - requests; n > 0 {
		t.Errorf("they caused %d requests to GitHub", n)
	}
	for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/setup": 404, "/webhook": 405} {
		if status, _ := w.fetch(http.Get(w.URL + path)); status != want {
			t.Errorf("GET %s gives %d, want %d", path, status, want)
		}
	}
}

func (w *world) fetch(response *http.Response, err error) (int, string) {
	w.Must(err)
	body, err := io.ReadAll(response.Body)
	w.Must(err)
	w.Must(response.Body.Close())
	return response.StatusCode, string(body)
}

func TestSetupCreatesTheApp(t *testing.T) {
	w := newWorld(t)
	w.Database = "" // There is no /setup with one.
	w.Settings = slices.Concat(w.GitHub.URLEnv(), w.Slack.Env(), []string{"SECREV_POLL=1s", "SECREV_ORG=acme"})
	w.Start()
	printed := regexp.MustCompile(`http://\S+/setup\S+`)
	w.Wait("the link", func() bool { return printed.MatchString(w.Log()) })
	link := printed.FindString(w.Log())

	jar, err := cookiejar.New(nil)
	w.Must(err)
	browser := http.Client{Jar: jar}
	w.submitForms(&browser, link)
	if status, _ := w.fetch(browser.Get(link)); status < 400 {
		t.Errorf("the link still gives %d once it is used", status)
	}

	old, fresh := w.leak(), w.leak()
	repo := w.repo("acme/api", standin.Files{"a.sh": old.line})
	w.GitHub.Install("acme")
	w.early("Digest (first scan)", old.id)

	t.Log("the credentials outlast a restart")
	w.Stop()
	repo.Commit("Oops", standin.Files{"b.sh": fresh.line})
	repo.Push("main")
	w.Start()
	w.early("A push to acme/api", fresh.id)
	if n := len(printed.FindAllString(w.Log(), -1)); n != 1 {
		t.Errorf("a setup link was printed %d times, want once", n)
	}
}

var (
	formTag  = regexp.MustCompile(`<form[^>]*action="([^"]*)"`)
	inputTag = regexp.MustCompile(`<input[^>]*name="([^"]*)"[^>]*value="([^"]*)"`)
)

// submitForms opens a page and submits its form as it is, until a page has none.
func (w *world) submitForms(browser *http.Client, address string) {
	at, err := url.Parse(address)
	w.Must(err)
	_, page := w.fetch(browser.Get(address))
	for range 3 {
		form := formTag.FindStringSubmatch(page)
		if form == nil {
			return
		}
		values := url.Values{}
		for _, input := range inputTag.FindAllStringSubmatch(page, -1) {
			values.Set(input[1], html.UnescapeString(input[2]))
		}
		at, err = at.Parse(html.UnescapeString(form[1]))
		w.Must(err)
		_, page = w.fetch(browser.PostForm(at.String(), values))
	}
}
