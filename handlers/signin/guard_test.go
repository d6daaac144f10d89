package signin

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"secrev/app/access"
	"secrev/app/store"
)

func TestClosedByDefault(t *testing.T) {
	b := newSite(t, "").browser()
	for _, page := range []string{"/", "/findings?q=x", "/static", "/static/../findings", "/static/%2e%2e/findings", "/static%2Fx", "/signin/x", "/signout", "/apiary"} {
		b.holds(b.get(page, http.StatusSeeOther).location(), "/signin?next=")
	}
	b.holds(b.post("/suppress", http.StatusUnauthorized).body, "nothing was changed")
	b.post("/static/style.css", http.StatusUnauthorized)
	for _, address := range []string{"/api", "/api/findings", "/metrics"} {
		for _, authorization := range []string{"", "Bearer", "Bearer wrong", "Basic eDp5"} {
			a := b.get(address, http.StatusUnauthorized, "Authorization", authorization)
			var refusal struct{ Error string }
			if json.Unmarshal([]byte(a.body), &refusal) != nil || refusal.Error == "" || a.header.Get("WWW-Authenticate") == "" {
				t.Errorf("%s with %q: got %v %s", address, authorization, a.header, a.body)
			}
		}
	}
	b.holds(b.get("/static/style.css", http.StatusOK).body, `"Admin":false,"All":false`)
	b.get(gitHubPath, http.StatusNotFound)
	b.get(CallbackPath, http.StatusForbidden)
}

func TestEachRoleOpensOnlyItsOwn(t *testing.T) {
	s := newSite(t, "")
	for role, want := range map[access.Role]struct{ read, act, form int }{
		access.Admin: {200, 200, 303}, access.Reader: {200, 403, 303}, access.Scraper: {403, 403, 401},
	} {
		b, token := s.browser(), s.token(role)
		b.get("/metrics", http.StatusOK, "Authorization", "Bearer "+token)
		b.get("/api/findings", want.read, "Authorization", "bearer "+token)
		b.post("/api/suppress", want.act, "Authorization", "Bearer "+token)
		b.get("/api/findings?token="+token, http.StatusUnauthorized)
		b.post(signInPath+"?token="+token, http.StatusUnauthorized)
		if b.enter(token+"\n", "", want.form); want.form == http.StatusSeeOther {
			b.post("/suppress", want.act)
			if v := b.viewer(); v.Name != string(role)+" token" || !v.Reads(7) || !v.Reads(-1) || v.MayAct(7) != (role == access.Admin) {
				t.Errorf("%s is %+v", role, v)
			}
		}
	}
}

func TestFirstTokenComesOnce(t *testing.T) {
	s := newSite(t, "")
	token, err := s.keeper.FirstToken(t.Context())
	s.must(err)
	s.secrets = append(s.secrets, token)
	b := s.browser()
	b.enter(token, "", http.StatusSeeOther)

	s.start("", (*httptest.Server).Start, "http")
	if again, err := s.keeper.FirstToken(t.Context()); again != "" || err != nil {
		t.Errorf("a second start gives %q, %v", again, err)
	}
	if !b.viewer().Admin {
		t.Error("the session did not reach another process")
	}

	s.withGitHub()
	b.signedOut()
	b.enter(token, "", http.StatusUnauthorized)
	asked := s.token(access.Admin)
	s.start("", (*httptest.Server).Start, "http")
	b.enter(asked, "", http.StatusSeeOther)
}

func TestSessionsEnd(t *testing.T) {
	s := newSite(t, "")
	for name, end := range map[string]func(browser){
		"signing out": func(b browser) { b.post(SignOutPath, http.StatusSeeOther) },
		"a new token": func(browser) { s.token(access.Admin) },
		"revoking": func(browser) {
			s.must(s.store.Do(t.Context(), func(tx *store.Tx) { access.RevokeToken(tx, access.Admin) }))
		},
		"time": func(browser) { s.age(access.Lifetime) },
	} {
		t.Log(name)
		b := s.browser()
		cookie := b.enter(s.token(access.Admin), "", http.StatusSeeOther).cookies[0]
		copied := []string{"Cookie", cookie.Name + "=" + cookie.Value}
		s.browser().get("/", http.StatusOK, copied...)
		end(b)
		s.browser().get("/", http.StatusSeeOther, copied...)
	}
}

func TestOtherSitesCannotAct(t *testing.T) {
	b := newSite(t, "").browser()
	token := b.token(access.Admin)
	b.enter(token, "", http.StatusSeeOther)
	for _, from := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://other.example"}, {"Origin", "null"}} {
		for _, address := range []string{"/suppress", "/api/suppress", SignOutPath, signInPath} {
			b.holds(b.send(http.MethodPost, address, url.Values{"token": {token}}, http.StatusForbidden, from...).body, "another site")
		}
	}
	b.post("/suppress", http.StatusOK, "Sec-Fetch-Site", "same-origin", "Origin", b.url)
	// This is a link in Slack.
	b.get("/findings", http.StatusOK, "Sec-Fetch-Site", "cross-site")
}

func TestHeadersAndCookies(t *testing.T) {
	s := newSite(t, "")
	s.start("", (*httptest.Server).StartTLS, "https")
	b := s.browser()
	form := b.get(signInPath+"?next="+url.QueryEscape(`/?q="><script>`), http.StatusOK)
	if inline := regexp.MustCompile(`<script|<style|style=| on\w+=`).FindString(form.body); inline != "" {
		t.Errorf("the page has %q", inline)
	}
	entered := b.enter(s.token(access.Admin), "", http.StatusSeeOther)
	for _, a := range []answer{form, entered, b.get("/", http.StatusOK), b.get("/api/x", http.StatusUnauthorized, "Authorization", "Bearer x")} {
		policy := a.header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") ||
			a.header.Get("Cache-Control") != "no-store" || a.header.Get("Referrer-Policy") != "same-origin" {
			t.Errorf("weak headers: %v", a.header)
		}
	}
	got := *entered.cookies[0]
	got.Value, got.Raw = "", ""
	want := http.Cookie{Name: "__Host-secrev-session", Path: "/", MaxAge: 8 * 3600, Secure: true, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the cookie is %+v", got)
	}
}

var elsewhere = []string{
	"", "findings", "https://other.example/", "//other.example", "///other.example", `/\other.example`, `/./\other.example`, `/a/../\other.example`,
	"/\t/other.example", "/\r\nSet-Cookie: a=b", "javascript:alert(1)", "/signin?next=/", "/x/../signin/github", "/" + strings.Repeat("a", maxNext),
}

func TestSignInLeadsBackButNeverAway(t *testing.T) {
	b := newSite(t, "").browser()
	token := b.token(access.Admin)
	const link = "/findings/secret-1?repo=7&q=a%26b"
	b.holds(b.get(b.get(link, http.StatusSeeOther).location(), http.StatusOK).body, `name="next" value="/findings/secret-1?repo=7&amp;q=a%26b"`)
	if got := b.enter(token, link, http.StatusSeeOther).location(); got != link {
		t.Errorf("led to %q", got)
	}
	for _, next := range elsewhere {
		for _, a := range []answer{b.enter(token, next, http.StatusSeeOther), b.get(signInPath+"?next="+url.QueryEscape(next), http.StatusSeeOther)} {
			if a.location() != "/" {
				t.Errorf("%q led to %q", next, a.location())
			}
		}
	}
}

func FuzzLocalPath(f *testing.F) {
	for _, next := range append(elsewhere, "/.//other.example", "/%2fother.example", "/%2f ", `/#/../\other.example`, "/#/..//other.example") {
		f.Add(next)
	}
	f.Fuzz(func(t *testing.T, next string) {
		w := httptest.NewRecorder()
		http.Redirect(w, httptest.NewRequest(http.MethodGet, signInPath, nil), localPath(next), http.StatusSeeOther)
		if to := w.Header().Get("Location"); !regexp.MustCompile(`^/($|[^/\\\x00-\x20])`).MatchString(to) {
			t.Errorf("%q leads to %q", next, to)
		}
	})
}

func TestBrokenStoreLetsNobodyIn(t *testing.T) {
	b := newSite(t, "").browser()
	token := b.token(access.Admin)
	b.enter(token, "", http.StatusSeeOther)
	_, err := b.store.DB().Exec(`DROP TABLE tokens`)
	b.must(err)
	b.holds(b.get("/", http.StatusServiceUnavailable).body, "store does not answer")
	b.get("/metrics", http.StatusServiceUnavailable, "Authorization", "Bearer "+token)
}
