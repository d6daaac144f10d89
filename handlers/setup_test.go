package handlers

import (
	"errors"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"secrev/app/github"
	"secrev/internal/standin"
)

// A setupRun is an operator's browser, a Setup and a stand-in GitHub.
type setupRun struct {
	*testing.T
	*Setup
	github  *standin.GitHub
	saveErr chan error
	saved   chan github.Credentials
}

type setupAnswer struct {
	header http.Header
	body   string
}

func startSetup(t *testing.T, o SetupOptions) *setupRun {
	t.Parallel()
	run := &setupRun{T: t, github: standin.NewGitHub(t.TempDir(), t.Fatalf), saveErr: make(chan error, 1), saved: make(chan github.Credentials, 2)}
	t.Cleanup(run.github.Close)
	server := httptest.NewUnstartedServer(nil)
	o.BaseURL, o.ServerURL, o.APIURL = "http://"+server.Listener.Addr().String()+"/", run.github.URL, run.github.APIURL
	o.Save = func(c github.Credentials) error {
		select {
		case err := <-run.saveErr:
			return err
		default:
			run.saved <- c
			return nil
		}
	}
	run.Setup = NewSetup(o)
	server.Config.Handler = run.Setup
	server.Start()
	t.Cleanup(server.Close)
	return run
}

// visit follows no redirect. It posts the form if there is one.
func (run *setupRun) visit(address string, form url.Values, want int) setupAnswer {
	run.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	if err != nil {
		run.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		run.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != want {
		run.Fatalf("%s %s: status %d, want %d (%v)\n%s", method, req.URL.Path, resp.StatusCode, want, err, body)
	}
	return setupAnswer{resp.Header, string(body)}
}

// confirm submits the page's form to GitHub, and gives the callback's address.
func (run *setupRun) confirm(link string) string {
	run.Helper()
	page := run.visit(link, nil, http.StatusOK).body
	form := regexp.MustCompile(`(?s)method="post" action="([^"]+)".*name="manifest" value="([^"]+)"`).FindStringSubmatch(page)
	if form == nil || strings.Contains(form[1]+form[2], run.token) {
		run.Fatalf("no form, or one that shows GitHub the link's token:\n%s", page)
	}
	return run.visit(html.UnescapeString(form[1]), url.Values{"manifest": {html.UnescapeString(form[2])}}, http.StatusFound).header.Get("Location")
}

func TestSetupCreatesAPrivateReadOnlyApp(t *testing.T) {
	run := startSetup(t, SetupOptions{PublicURL: "https://secrev.example.com/", Org: "acme"})
	callback := run.confirm(run.Link())
	install := run.visit(callback, nil, http.StatusSeeOther).header.Get("Location")
	run.visit(install, nil, http.StatusOK)

	app, saved := run.github.App(), <-run.saved
	if app.Public || !maps.Equal(app.Permissions, map[string]string{"contents": "read", "metadata": "read"}) || !slices.Equal(app.Events, []string{"push", "repository"}) {
		t.Errorf("app.yml asks for public=%t, %v, %v", app.Public, app.Permissions, app.Events)
	}
	if app.Owner != "acme" || app.HookURL != "https://secrev.example.com/webhook" {
		t.Errorf("owner %q, hook %q", app.Owner, app.HookURL)
	}
	if saved.WebhookSecret != app.WebhookSecret || saved.Slug != app.Slug || saved.ClientID == "" || saved.ClientSecret == "" {
		t.Error("the saved credentials are not the App's")
	}
	client, err := github.NewApp(run.github.APIURL, saved.AppID, []byte(saved.PEM))
	if err == nil {
		_, err = client.Installations(t.Context())
	}
	if err != nil {
		t.Errorf("using the saved key: %v", err)
	}
	run.visit(run.Link(), nil, http.StatusNotFound)
	run.visit(callback, nil, http.StatusNotFound)
}

func TestSetupWithoutAPublicURLOnAPersonalAccount(t *testing.T) {
	run := startSetup(t, SetupOptions{Org: "acme"})
	run.visit(run.confirm(run.Link()+"&org="), nil, http.StatusSeeOther)
	if app := run.github.App(); app.HookURL != "" || app.Owner != "" || app.ID != (<-run.saved).AppID {
		t.Errorf("App %d has hook %q and owner %q", app.ID, app.HookURL, app.Owner)
	}
}

func TestSetupSurvivesAnOutageAndAFailedSave(t *testing.T) {
	run := startSetup(t, SetupOptions{})
	callback := run.confirm(run.Link())
	run.github.SetAPIDown(true)
	run.visit(callback, nil, http.StatusBadGateway)
	run.github.SetAPIDown(false)

	run.saveErr <- errors.New("disk full")
	if page := run.visit(callback, nil, http.StatusInternalServerError).body; !strings.Contains(page, "disk full") {
		t.Errorf("the page does not say why:\n%s", page)
	}
	run.visit(callback, nil, http.StatusSeeOther)
	if (<-run.saved).PEM != run.github.App().PEM {
		t.Error("the reload saved another key")
	}
}

func TestSetupRefusesWhoeverLacksTheLink(t *testing.T) {
	run := startSetup(t, SetupOptions{})
	callback := run.confirm(run.Link())
	for address, status := range map[string]int{
		run.o.BaseURL + "/setup":                    http.StatusForbidden,
		run.o.BaseURL + "/setup?token=" + run.state: http.StatusForbidden,
		run.Link() + "x":                            http.StatusForbidden,
		strings.Replace(callback, run.state, "", 1): http.StatusForbidden,
		callback + "x":                              http.StatusForbidden,
		run.o.BaseURL + "/setup/other":              http.StatusNotFound,
	} {
		if page := run.visit(address, nil, status).body; !strings.Contains(page, "link") || strings.Contains(page, run.token) || strings.Contains(page, run.state) {
			t.Errorf("unhelpful, or gives a secret away:\n%s", page)
		}
	}
	run.visit(run.Link(), url.Values{}, http.StatusMethodNotAllowed)
	if len(run.github.Requests()) > 0 || len(run.saved) > 0 {
		t.Error("a refused request reached GitHub or Save")
	}
}

func TestSetupPageIsSelfContained(t *testing.T) {
	run := startSetup(t, SetupOptions{})
	page := run.visit(run.Link(), nil, http.StatusOK)
	policy := page.header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none';") || !strings.Contains(policy, "form-action 'self' "+run.github.URL+";") ||
		page.header.Get("Referrer-Policy") != "no-referrer" || page.header.Get("Cache-Control") != "no-store" {
		t.Errorf("headers: %v", page.header)
	}
	for _, want := range []string{"<code>contents</code>: read", "<code>metadata</code>: read", "will poll"} {
		if !strings.Contains(page.body, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if body := run.visit(run.Link()+"&org="+url.QueryEscape(`"><script>`), nil, http.StatusBadRequest).body; strings.Contains(body, "<script") || strings.Contains(body, `"manifest"`) {
		t.Errorf("with a bad organisation:\n%s", body)
	}
}
