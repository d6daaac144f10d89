package standin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

type manifest struct {
	Name        string `json:"name"`
	URL         string `json:"url"`
	Description string `json:"description"`
	Hook        *struct {
		URL    string `json:"url"`
		Active *bool  `json:"active"`
	} `json:"hook_attributes"`
	RedirectURL    string            `json:"redirect_url"`
	CallbackURLs   []string          `json:"callback_urls"`
	SetupURL       string            `json:"setup_url"`
	SetupOnUpdate  bool              `json:"setup_on_update"`
	Public         bool              `json:"public"`
	Events         []string          `json:"default_events"`
	Permissions    map[string]string `json:"default_permissions"`
	OAuthOnInstall bool              `json:"request_oauth_on_install"`
}

type pendingApp struct {
	app     App
	expires time.Time
}

// eventNeeds names the permission behind each event that can be subscribed to.
var eventNeeds = map[string]string{
	"push": "contents", "create": "contents", "delete": "contents", "repository": "metadata", "public": "metadata",
	"pull_request": "pull_requests", "issues": "issues", "check_run": "checks", "check_suite": "checks", "status": "statuses",
}

func webURL(text string) *url.URL {
	if u, err := url.Parse(text); err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http") {
		return u
	}
	return nil
}

func parseManifest(text string) (m manifest, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	switch err = decoder.Decode(&m); {
	case err != nil:
		return m, err
	case webURL(m.URL) == nil:
		return m, errors.New("url must be a valid URL")
	case webURL(m.RedirectURL) == nil:
		return m, errors.New("redirect_url must be a valid URL")
	case len(m.Name) > 34:
		return m, errors.New("name cannot be longer than 34 characters")
	case len(m.CallbackURLs) > 10:
		return m, errors.New("callback_urls has more than 10 entries")
	case m.Hook == nil && len(m.Events) > 0, m.Hook != nil && webURL(m.Hook.URL) == nil:
		return m, errors.New("hook url cannot be blank")
	case m.Hook != nil && loopback(webURL(m.Hook.URL).Hostname()):
		return m, errors.New("hook url is not supported because it isn't reachable over the public Internet")
	}
	for name, level := range m.Permissions {
		if permissionRank[level] == 0 || !slices.Contains(slices.Collect(maps.Values(eventNeeds)), name) {
			return m, fmt.Errorf("default permission %s: %s is not included in the list", name, level)
		}
	}
	for _, event := range m.Events {
		if m.Permissions[eventNeeds[event]] == "" {
			return m, fmt.Errorf("default event %s is not supported by the permissions", event)
		}
	}
	return m, nil
}

// serveManifest acts as an operator who confirms GitHub's page at once.
func (g *GitHub) serveManifest(w http.ResponseWriter, r *http.Request) {
	m, err := parseManifest(r.PostFormValue("manifest"))
	if err != nil {
		http.Error(w, "Invalid GitHub App configuration: "+err.Error(), http.StatusUnprocessableEntity)
		return
	}
	app := App{
		Slug: strings.ToLower(strings.Join(strings.Fields(cmp.Or(m.Name, "app")), "-")), Owner: r.PathValue("org"),
		Public: m.Public, Permissions: m.Permissions, Events: m.Events, Callbacks: m.CallbackURLs, key: newKey(),
	}
	if m.Hook != nil && (m.Hook.Active == nil || *m.Hook.Active) {
		app.HookURL, app.WebhookSecret = m.Hook.URL, randomHex(20)
	}
	code, back := randomHex(20), webURL(m.RedirectURL)
	g.mu.Lock()
	g.manifests[code] = pendingApp{app, time.Now().Add(time.Hour)}
	g.mu.Unlock()

	query := back.Query()
	query.Set("code", code)
	if state := r.URL.Query().Get("state"); state != "" {
		query.Set("state", state)
	}
	back.RawQuery = query.Encode()
	http.Redirect(w, r, back.String(), http.StatusFound)
}

// convert makes the pending App the stand-in's App, with no installation yet.
func (g *GitHub) convert(c *call) (int, any) {
	pending := g.manifests[c.PathValue("code")]
	delete(g.manifests, c.PathValue("code"))
	if !time.Now().Before(pending.expires) {
		return notFound()
	}
	g.register(pending.app)
	answer := object{
		"id": g.app.ID, "slug": g.app.Slug, "name": g.app.Slug, "html_url": g.URL + "/apps/" + g.app.Slug,
		"pem": g.app.PEM, "webhook_secret": nil, "client_id": g.app.ClientID, "client_secret": g.app.ClientSecret,
		"permissions": g.app.Permissions, "events": g.app.Events,
	}
	if g.app.WebhookSecret != "" {
		answer["webhook_secret"] = g.app.WebhookSecret
	}
	return http.StatusCreated, answer
}

// serveInstallPage only shows that the page exists; Install does the installing.
func (g *GitHub) serveInstallPage(w http.ResponseWriter, r *http.Request) {
	if slug := g.App().Slug; r.PathValue("slug") == slug {
		fmt.Fprintln(w, "Install", slug)
		return
	}
	http.NotFound(w, r)
}
