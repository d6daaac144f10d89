package standin

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func start(t *testing.T) *GitHub {
	t.Parallel()
	g := NewGitHub(t.TempDir(), t.Fatalf)
	t.Cleanup(g.Close)
	return g
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send follows no redirect. A body is sent as JSON if it looks like it, else as a form.
func send(t *testing.T, method, address, token, body string) reply {
	t.Helper()
	req, err := http.NewRequest(method, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(body, "{") {
		req.Header.Set("Content-Type", "application/json")
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{resp.StatusCode, resp.Header, string(text)}
}

func (r reply) want(t *testing.T, status int, phrase string) reply {
	t.Helper()
	if r.status != status || !strings.Contains(r.body, phrase) {
		t.Errorf("got %d %.300s; want %d with %q", r.status, r.body, status, phrase)
	}
	return r
}

func signJWT(t *testing.T, g *GitHub, method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"iss": g.App().ID, "iat": time.Now().Unix() - 60, "exp": time.Now().Unix() + 540}
	maps.Copy(claims, changes)
	signed, err := jwt.NewWithClaims(method, claims).SignedString(key)
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

func mint(t *testing.T, in *Installation, body string) reply {
	signed := signJWT(t, in.g, jwt.SigningMethodRS256, firstKey(), nil)
	return send(t, "POST", fmt.Sprintf("%s/app/installations/%d/access_tokens", in.g.APIURL, in.ID), signed, body)
}

func mintToken(t *testing.T, in *Installation, body string) string {
	t.Helper()
	var answer struct{ Token string }
	if err := json.Unmarshal([]byte(mint(t, in, body).want(t, 201, "expires_at").body), &answer); err != nil {
		t.Fatal(err)
	}
	return answer.Token
}

func only(r *Repo) string { return fmt.Sprintf(`{"repository_ids":[%d]}`, r.ID) }

func TestJWTsAreChecked(t *testing.T) {
	g := start(t)
	now, list := time.Now().Unix(), g.APIURL+"/app/installations"
	signed := func(changes jwt.MapClaims) string { return signJWT(t, g, jwt.SigningMethodRS256, firstKey(), changes) }
	send(t, "GET", list, signed(nil), "").want(t, 200, "[]")
	for token, phrase := range map[string]string{
		signed(jwt.MapClaims{"iss": 1}):                                 "'iss'",
		signed(jwt.MapClaims{"iat": now + 60}):                          "'iat'",
		signed(jwt.MapClaims{"iat": float64(now) - 60.5}):               "'iat'",
		signed(jwt.MapClaims{"exp": now - 1}):                           "future time",
		signed(jwt.MapClaims{"exp": now + 700}):                         "too far",
		signJWT(t, g, jwt.SigningMethodRS256, newKey(), nil):            "could not be decoded",
		signJWT(t, g, jwt.SigningMethodRS512, firstKey(), nil):          "could not be decoded",
		signJWT(t, g, jwt.SigningMethodHS256, []byte(g.App().PEM), nil): "could not be decoded",
		g.PersonalToken("self"):                                         "Requires authentication",
		"":                                                              "Requires authentication",
	} {
		send(t, "GET", list, token, "").want(t, 401, phrase)
	}
}

func TestTokensAreNarrowedAndEnd(t *testing.T) {
	g := start(t)
	a, b, outside := g.NewRepo("acme/a"), g.NewRepo("acme/b"), g.NewRepo("acme/c")
	in, _ := g.Install("acme", a, b)
	list := g.APIURL + "/installation/repositories"
	mint(t, in, only(outside)).want(t, 422, "not accessible")
	mint(t, in, `{"permissions":{"contents":"write"}}`).want(t, 422, "not granted")
	mint(t, in, `{"permissions":{"issues":"read"}}`).want(t, 422, "not granted")

	token := mintToken(t, in, only(a))
	if !regexp.MustCompile(fmt.Sprintf(`^ghs_%d_[\w-]+\.[\w-]{300,}\.[\w-]+$`, g.App().ID)).MatchString(token) {
		t.Errorf("the token is not in the long format: %s", token)
	}
	send(t, "GET", list, token, "").want(t, 200, `"total_count":1`)
	send(t, "GET", g.APIURL+"/repos/acme/a", token, "").want(t, 200, "acme/a")
	send(t, "GET", g.APIURL+"/repos/acme/b", token, "").want(t, 404, "Not Found")
	send(t, "POST", g.APIURL+"/repos/acme/a/issues", token, "{}").want(t, 403, "not accessible")
	if v := g.Violations(); len(v) != 1 || !strings.Contains(v[0], "attempt to write") {
		t.Errorf("violations: %q", v)
	}

	g.SetTokenLifetime(-time.Second)
	send(t, "GET", list, mintToken(t, in, ""), "").want(t, 401, "Bad credentials")
	in.Suspend()
	mint(t, in, "").want(t, 403, suspendedMessage)
	send(t, "GET", list, token, "").want(t, 403, suspendedMessage)
	in.Unsuspend()
	send(t, "GET", list, token, "").want(t, 200, "acme/a")
	in.Uninstall()
	mint(t, in, "").want(t, 404, "Not Found")
	send(t, "GET", list, token, "").want(t, 401, "Bad credentials")
}

func TestPagesHaveThirtyAndAtMostAHundred(t *testing.T) {
	g := start(t)
	for i := range 101 {
		g.addRepo(fmt.Sprint("acme/r", i))
	}
	token := g.PersonalToken("self")
	for query, want := range map[string]int{"": 30, "per_page=500": 100, "per_page=100&page=2": 1, "page=9": 0} {
		got := send(t, "GET", g.APIURL+"/orgs/acme/repos?"+query, token, "")
		if n, link := strings.Count(got.body, `"full_name"`), got.header.Get("Link"); n != want || strings.Contains(link, `rel="next"`) != (want > 1) {
			t.Errorf("%q gives %d repositories, want %d; Link: %s", query, n, want, link)
		}
	}
}

func TestCallingWhileToldToWaitIsAViolation(t *testing.T) {
	g := start(t)
	user, one, two := g.APIURL+"/user", g.PersonalToken("one"), g.PersonalToken("two")
	g.SetRateLimit(1, time.Hour)
	send(t, "GET", user, one, "").want(t, 200, "one")
	if h := send(t, "GET", user, one, "").want(t, 403, "API rate limit").header; h.Get("X-RateLimit-Remaining") != "0" || h.Get("X-RateLimit-Reset") == "" {
		t.Errorf("headers: %v", h)
	}
	g.SetSecondaryLimit(SecondaryLimit{Status: 429, RetryAfter: time.Minute})
	if h := send(t, "GET", user, two, "").want(t, 429, "secondary rate limit").header; h.Get("Retry-After") != "60" {
		t.Errorf("headers: %v", h)
	}
	if v := g.Violations(); len(v) > 0 {
		t.Errorf("violations before any order was disobeyed: %q", v)
	}
	time.Sleep(inFlight + 10*time.Millisecond)
	send(t, "GET", user, one, "").want(t, 403, "API rate limit")
	send(t, "GET", user, two, "").want(t, 429, "secondary rate limit")
	if v := g.Violations(); len(v) != 2 || !strings.Contains(v[1], "user two was told to wait") {
		t.Errorf("violations: %q", v)
	}
}

func TestManifestsAreValidatedAndConvertedOnce(t *testing.T) {
	g := start(t)
	post := func(extra string) reply {
		manifest := `{"url":"https://example.com","redirect_url":"https://example.com/back"` + extra + "}"
		return send(t, "POST", g.URL+"/settings/apps/new?state=s", "", url.Values{"manifest": {manifest}}.Encode())
	}
	for extra, phrase := range map[string]string{
		`,"url":""`:      "url must be",
		`,"colour":true`: "unknown field",
		`,"hook_attributes":{"url":"http://localhost:8080/webhook"}`:                         "public Internet",
		`,"default_events":["push"]`:                                                         "cannot be blank",
		`,"default_permissions":{"contents":"all"}`:                                          "not included",
		`,"hook_attributes":{"url":"https://example.com"},"default_events":["push"]`:         "not supported by",
		`,"hook_attributes":{"url":"https://example.com"},"default_events":["installation"]`: "not supported by",
	} {
		post(extra).want(t, 422, phrase)
	}
	back, err := url.Parse(post("").want(t, 302, "").header.Get("Location"))
	if err != nil || back.Path != "/back" || back.Query().Get("state") != "s" {
		t.Fatalf("redirected to %v, %v", back, err)
	}
	convert := g.APIURL + "/app-manifests/" + back.Query().Get("code") + "/conversions"
	send(t, "POST", convert, "", "").want(t, 201, `"pem"`)
	send(t, "POST", convert, "", "").want(t, 404, "Not Found")
}
