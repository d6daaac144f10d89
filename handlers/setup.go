package handlers

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed" // for go:embed
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"secrev/app/github"
)

const (
	setupPath         = "/setup"
	setupCallbackPath = setupPath + "/callback"
)

//go:embed setup.html
var setupHTML string

var setupTemplate = template.Must(template.New("setup").Parse(setupHTML))

// SetupOptions configure a Setup.
type SetupOptions struct {
	// BaseURL is how the operator's browser reaches this server.
	BaseURL string
	// PublicURL is how GitHub does. If it is empty, the App gets no webhook.
	PublicURL string
	// ServerURL and APIURL are GitHub's; empty means github.com.
	ServerURL, APIURL string
	// Org is the organisation that the page suggests.
	Org string
	// Save stores the new App's credentials. Calls never overlap, and none
	// follows a success. Its error is shown to the operator.
	Save func(github.Credentials) error
}

// Setup serves /setup and /setup/callback, which create the GitHub App from
// app.yml by GitHub's manifest flow, for whoever has the link.
type Setup struct {
	o        SetupOptions
	manifest appManifest
	// token opens the page. GitHub sees only state, which opens the callback.
	token, state string
	done         atomic.Bool

	mu sync.Mutex
	// unsaved holds credentials by code until Save succeeds: GitHub gives them once.
	unsaved map[string]github.Credentials
}

// NewSetup returns a Setup with a fresh link.
func NewSetup(o SetupOptions) *Setup {
	o.BaseURL, o.PublicURL = strings.TrimRight(o.BaseURL, "/"), strings.TrimRight(o.PublicURL, "/")
	o.ServerURL = strings.TrimRight(cmp.Or(o.ServerURL, "https://github.com"), "/")
	o.APIURL = cmp.Or(o.APIURL, "https://api.github.com")
	return &Setup{
		o: o, manifest: newAppManifest(o.BaseURL, o.PublicURL),
		token: rand.Text(), state: rand.Text(), unsaved: map[string]github.Credentials{},
	}
}

// Link gives the address of the page. It works until an App is saved.
func (s *Setup) Link() string { return s.o.BaseURL + setupPath + "?token=" + s.token }

func (s *Setup) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch {
	case r.URL.Path != setupPath && r.URL.Path != setupCallbackPath:
		s.refuse(w, http.StatusNotFound, "There is no such page. Open the setup link that secrevd printed when it started.")
	case r.Method != http.MethodGet:
		w.Header().Set("Allow", http.MethodGet)
		s.refuse(w, http.StatusMethodNotAllowed, "Open the setup link in a browser.")
	case s.done.Load():
		s.refuseAsDone(w)
	case r.URL.Path == setupPath:
		s.serveForm(w, r.URL.Query())
	default:
		s.serveCallback(w, r)
	}
}

// setupPage is the template's data. Without Token it shows only Problem.
type setupPage struct {
	Nonce, Problem string

	Token, Org string
	App        appManifest
	// Action is where Manifest is posted; empty while Org is invalid.
	Action, Manifest string
}

func (s *Setup) serveForm(w http.ResponseWriter, query url.Values) {
	if !setupSecretMatches(query.Get("token"), s.token) {
		s.refuse(w, http.StatusForbidden, "This page needs the link that secrevd printed when it started. Each start prints a new one.")
		return
	}
	page := setupPage{Token: s.token, Org: s.o.Org, App: s.manifest}
	if query.Has("org") {
		page.Org = strings.TrimSpace(query.Get("org"))
	}
	owner := ""
	if page.Org != "" {
		if !github.ValidAccount(page.Org) {
			page.Problem = "That is not an organisation's name. Give only the NAME in github.com/NAME."
			s.render(w, http.StatusBadRequest, page)
			return
		}
		owner = "/organizations/" + page.Org
	}
	manifest, _ := json.Marshal(s.manifest) // strings and booleans always marshal
	page.Action, page.Manifest = s.o.ServerURL+owner+"/settings/apps/new?state="+s.state, string(manifest)
	s.render(w, http.StatusOK, page)
}

func (s *Setup) serveCallback(w http.ResponseWriter, r *http.Request) {
	code := r.URL.Query().Get("code")
	if !setupSecretMatches(r.URL.Query().Get("state"), s.state) {
		s.refuse(w, http.StatusForbidden, "This answer does not belong to the setup in progress. If secrevd has restarted, delete the new App on GitHub and open the link that secrevd printed last.")
		return
	}
	if code == "" {
		s.refuse(w, http.StatusBadRequest, "GitHub sent no code. Start again from the setup link.")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.done.Load() {
		s.refuseAsDone(w)
		return
	}
	app, converted := s.unsaved[code]
	if !converted {
		// A closed tab must not cut short an exchange that cannot be repeated.
		var err error
		if app, err = github.Convert(context.WithoutCancel(r.Context()), s.o.APIURL, code); err != nil {
			s.refuse(w, http.StatusBadGateway, fmt.Sprintf("The App's credentials did not arrive: %v. If GitHub was out of reach, reload this page.", err))
			return
		}
		s.unsaved[code] = app
	}
	if err := s.o.Save(app); err != nil {
		s.refuse(w, http.StatusInternalServerError, fmt.Sprintf("The App was created, but saving its credentials failed: %v. Fix that and reload this page. Do not restart secrevd: it holds the only copy.", err))
		return
	}
	s.done.Store(true)
	clear(s.unsaved)

	// GitHub Enterprise Server has its own path for Apps, so html_url is preferred.
	appPage := app.HTMLURL
	if !strings.HasPrefix(appPage, s.o.ServerURL+"/") {
		appPage = s.o.ServerURL + "/apps/" + url.PathEscape(app.Slug)
	}
	http.Redirect(w, r, appPage+"/installations/new", http.StatusSeeOther)
}

func (s *Setup) refuseAsDone(w http.ResponseWriter) {
	s.refuse(w, http.StatusNotFound, "Setup is finished, and this link no longer works. To choose repositories, install the App from its page in GitHub's settings.")
}

func (s *Setup) refuse(w http.ResponseWriter, status int, problem string) {
	s.render(w, status, setupPage{Problem: problem})
}

func (s *Setup) render(w http.ResponseWriter, status int, page setupPage) {
	page.Nonce = rand.Text()
	formTargets := "'self'"
	if u, err := url.Parse(s.o.ServerURL); err == nil {
		formTargets += " " + u.Scheme + "://" + u.Host
	}
	w.Header().Set("Content-Security-Policy", fmt.Sprintf(
		"default-src 'none'; style-src 'nonce-%s'; form-action %s; base-uri 'none'; frame-ancestors 'none'", page.Nonce, formTargets))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = setupTemplate.Execute(w, page) // fails only if the browser has gone
}

func setupSecretMatches(got, want string) bool {
	return subtle.ConstantTimeCompare([]byte(got), []byte(want)) == 1
}
