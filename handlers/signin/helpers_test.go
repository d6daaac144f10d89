package signin

import (
	"encoding/json"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"secrev/app/access"
	"secrev/app/github"
	"secrev/app/store"
	"secrev/internal/pgtest"
	"secrev/internal/standin"
)

// A site is a Guard on a real store, before a handler that answers with its Viewer.
type site struct {
	*testing.T
	url, dir string
	server   *httptest.Server
	store    *store.Store
	keeper   *access.Keeper
	// secrets must be in neither the log nor the store when the test ends.
	secrets []string

	github   *standin.GitHub
	api, web *standin.Repo
	acme     *standin.Installation
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func newSite(t *testing.T, admins string) *site {
	t.Parallel()
	s := &site{T: t, dir: t.TempDir()}
	where := s.dir
	if pgtest.Chosen() {
		where = pgtest.Database(t)
	}
	var err error
	s.store, err = store.Create(t.Context(), where)
	s.must(err)
	t.Cleanup(func() {
		s.must(s.store.Close())
		files, _ := filepath.Glob(filepath.Join(s.dir, "*"))
		for _, file := range files {
			data, _ := os.ReadFile(file)
			for _, secret := range append(s.secrets, "ghu_", "ghr_") {
				if strings.Contains(string(data), secret) {
					t.Errorf("%s holds %q", filepath.Base(file), secret)
				}
			}
		}
	})
	s.start(admins, (*httptest.Server).Start, "http")
	return s
}

// start serves the same store anew, as another process would.
func (s *site) start(admins string, start func(*httptest.Server), scheme string) {
	named, err := access.ParseAdmins(admins)
	s.must(err)
	file, err := os.CreateTemp(s.dir, "log")
	s.must(err)
	log := slog.New(slog.NewTextHandler(file, nil))
	server := httptest.NewUnstartedServer(nil)
	s.server, s.url, s.keeper = server, scheme+"://"+server.Listener.Addr().String(), access.NewKeeper(s.store, named, log)
	guard, err := NewGuard(s.keeper, s.url, log)
	s.must(err)
	server.Config.Handler = guard.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _ = json.NewEncoder(w).Encode(From(r)) }))
	start(server)
	s.Cleanup(func() { server.Close(); _ = file.Close() })
	if s.github != nil {
		s.useGitHub(s.github.App().ClientSecret)
	}
}

// withGitHub installs the App on acme/api and acme/web.
func (s *site) withGitHub() *site {
	s.github = standin.NewGitHub(s.TempDir(), s.Fatalf)
	s.Cleanup(s.github.Close)
	s.api, s.web = s.github.NewRepo("acme/api"), s.github.NewRepo("acme/web")
	s.acme, _ = s.github.Install("acme")
	s.useGitHub(s.github.App().ClientSecret)
	return s
}

func (s *site) useGitHub(secret string) {
	s.secrets = append(s.secrets, secret)
	s.github.SetCallbacks(s.url + CallbackPath)
	s.must(s.keeper.UseGitHub(s.Context(), github.SignIn{
		ServerURL: s.github.URL, APIURL: s.github.APIURL, ClientID: s.github.App().ClientID, ClientSecret: secret,
	}))
}

func (s *site) token(role access.Role) (token string) {
	s.must(s.store.Do(s.Context(), func(tx *store.Tx) { token = access.NewToken(tx, role) }))
	s.secrets = append(s.secrets, token)
	return token
}

// age makes every session older.
func (s *site) age(by time.Duration) {
	_, err := s.store.DB().Exec(`UPDATE sessions SET checked_at = checked_at - $1, expires_at = expires_at - $1`, by.Milliseconds())
	s.must(err)
}

// A browser keeps cookies, and follows a redirect only when told to.
type browser struct {
	*site
	client *http.Client
}

func (s *site) browser() browser {
	jar, err := cookiejar.New(nil)
	s.must(err)
	return browser{s, &http.Client{
		Transport: s.server.Client().Transport, Jar: jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

type answer struct {
	header  http.Header
	cookies []*http.Cookie
	body    string
}

func (a answer) location() string { return a.header.Get("Location") }

// send takes headers as pairs of name and value.
func (b browser) send(method, address string, form url.Values, want int, headers ...string) answer {
	b.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.url + address
	}
	req, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	b.must(err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := b.client.Do(req)
	b.must(err)
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != want {
		b.Fatalf("%s %s: status %d, want %d (%v)\n%s", method, req.URL.Path, resp.StatusCode, want, err, body)
	}
	for _, c := range resp.Cookies() {
		if strings.HasSuffix(c.Name, sessionCookie) && c.Value != "" {
			b.secrets = append(b.secrets, c.Value)
		}
	}
	return answer{resp.Header, resp.Cookies(), string(body)}
}

func (b browser) get(address string, want int, headers ...string) answer {
	b.Helper()
	return b.send(http.MethodGet, address, nil, want, headers...)
}

func (b browser) post(address string, want int, headers ...string) answer {
	b.Helper()
	return b.send(http.MethodPost, address, nil, want, headers...)
}

func (b browser) viewer() (v Viewer) {
	b.Helper()
	b.must(json.Unmarshal([]byte(b.get("/", http.StatusOK).body), &v))
	return v
}

func (b browser) signedOut() { b.Helper(); b.get("/", http.StatusSeeOther) }

func (b browser) enter(token, next string, want int) answer {
	b.Helper()
	return b.send(http.MethodPost, signInPath, url.Values{"token": {token}, "next": {next}}, want)
}

// approve asks for a page, signs in on GitHub, and gives the address to which GitHub sends the browser.
func (b browser) approve(person *standin.Person, page string) string {
	b.Helper()
	if person != nil {
		b.get(person.LoginURL(), http.StatusOK)
	}
	form := b.get(b.get(page, http.StatusSeeOther).location(), http.StatusOK).body
	link := regexp.MustCompile(`id="github"[^>]* href="([^"]+)"`).FindStringSubmatch(form)
	if link == nil {
		b.Fatalf("no link to GitHub in:\n%s", form)
	}
	return b.get(b.get(html.UnescapeString(link[1]), http.StatusSeeOther).location(), http.StatusFound).location()
}

func (s *site) as(person *standin.Person) browser {
	s.Helper()
	b := s.browser()
	b.get(b.approve(person, "/"), http.StatusSeeOther)
	return b
}

func (s *site) holds(text, phrase string) {
	s.Helper()
	if !strings.Contains(text, phrase) {
		s.Errorf("want %q in:\n%s", phrase, text)
	}
}
