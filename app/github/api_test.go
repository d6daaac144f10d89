package github

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func serve(t *testing.T, h http.HandlerFunc) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

// oddApp gives a client of a server that mints tokens, and leaves the rest to h.
func oddApp(t *testing.T, h http.HandlerFunc) *appClient {
	app := startGitHub(t).App()
	c, err := NewApp(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/root/app/installations/1/access_tokens" {
			h(w, r)
			return
		}
		fmt.Fprintf(w, `{"token":%q,"expires_at":%q}`, rand.Text(), time.Now().Add(time.Hour).Format(time.RFC3339))
	})+"/root", app.ID, []byte(app.PEM))
	if err != nil {
		t.Fatal(err)
	}
	return c.(*appClient)
}

func TestADoubtfulListIsAnError(t *testing.T) {
	for want, tc := range map[string]struct{ body, link string }{
		"got 1 of 2":      {`{"total_count":2,"repositories":[{"id":7},{"id":7}]}`, ""},
		"no total_count":  {`{}`, ""},
		"empty body":      {``, ""},
		"invalid char":    {`<html>`, ""},
		"pages never end": {`{"total_count":1,"repositories":[{"id":7}]}`, `</x?page=2>; rel="next"`},
	} {
		t.Run(want, func(t *testing.T) {
			c := oddApp(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Link", tc.link)
				fmt.Fprint(w, tc.body)
			})
			_, listErr := c.Repos(t.Context(), 1)
			_, oneErr := c.Repo(t.Context(), 1, 8)
			for _, err := range []error{listErr, oneErr} {
				if err == nil || errors.Is(err, ErrGone) || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func TestCredentialsStayOnTheAPIsHost(t *testing.T) {
	elsewhere := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s reached another host", r.URL.Path) })
	c := oddApp(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/root/installation/repositories":
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		case r.URL.Query().Get("after") == "":
			w.Header().Set("Link", "<"+elsewhere+`/next?after=cursor>; rel="next"`)
			fmt.Fprint(w, `{"total_count":2,"repositories":[{"id":7}]}`)
		default:
			fmt.Fprint(w, `{"total_count":2,"repositories":[{"id":8}]}`)
		}
	})
	if r, err := c.Repo(t.Context(), 1, 8); err != nil || r.ID != 8 {
		t.Errorf("paging by cursor: %+v, %v", r, err)
	}
	if _, err := c.Installations(t.Context()); !failed(err, 0, "refused a redirect") {
		t.Errorf("a redirect: %v", err)
	}
}

func TestErrorsHoldNoEchoedCredential(t *testing.T) {
	var requests atomic.Int32
	c := oddApp(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"message":"%s with %s."}`, r.URL.Path, r.Header.Get("Authorization"))
	})
	_, withToken := c.Repos(t.Context(), 1)
	if n := requests.Load(); n != 2 {
		t.Errorf("a lasting 401 took %d requests, want 2", n)
	}
	_, withJWT := c.Installations(t.Context())
	for _, err := range []error{withToken, withJWT} {
		if !failed(err, http.StatusUnauthorized, "with bearer [redacted].") {
			t.Errorf("got %v", err)
		}
	}

	code := rand.Text()
	hangUp := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for _, apiURL := range []string{c.api.root.String(), hangUp} {
		if _, err := Convert(t.Context(), apiURL, code); err == nil || strings.Contains(err.Error(), code) {
			t.Errorf("Convert: %v", err)
		}
	}
}

func TestAStuckRequestTimesOutAndHoldsUpNoOther(t *testing.T) {
	stuck, done := make(chan struct{}), make(chan error, 1)
	c := oddApp(t, func(_ http.ResponseWriter, _ *http.Request) {
		close(stuck)
		<-t.Context().Done()
	})
	c.api.timeout = 2 * time.Second
	go func() {
		_, err := c.Token(t.Context(), 2, 7)
		done <- err
	}()
	<-stuck
	if _, err := c.Token(t.Context(), 1, 7); err != nil || len(done) > 0 {
		t.Errorf("the other request: %v; waited for the stuck one: %t", err, len(done) > 0)
	}
	if err := <-done; !failed(err, 0, "timed out") {
		t.Errorf("the stuck request: %v", err)
	}
}

func TestAMisconfiguredAppIsNotGone(t *testing.T) {
	for hint, tc := range map[string]failure{
		"grant the App": {http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation."},
		"GITHUB_APP_ID": {http.StatusNotFound, "Integration not found"},
	} {
		t.Run(hint, func(t *testing.T) {
			c := oddApp(t, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(tc.status)
				fmt.Fprintf(w, `{"message":%q}`, tc.message)
			})
			if _, err := c.Token(t.Context(), 2, 7); err == nil || errors.Is(err, ErrGone) || !strings.Contains(err.Error(), hint) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestWaitsFollowTheServersClockAndBackOff(t *testing.T) {
	theirs := time.Now().Add(-3 * time.Hour)
	header := http.Header{}
	header.Set("Date", theirs.UTC().Format(http.TimeFormat))
	header.Set("X-RateLimit-Remaining", "0")
	header.Set("X-RateLimit-Reset", fmt.Sprint(theirs.Unix()+90))
	var l limits
	if limit := l.observe(1, header, &failure{status: http.StatusForbidden}); limit == nil || time.Until(limit.Until).Round(10*time.Second) != 90*time.Second {
		t.Errorf("with a skewed clock: %v", limit)
	}
	for _, want := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
		if limit := l.observe(2, nil, &failure{status: http.StatusTooManyRequests}); limit == nil || time.Until(limit.Until).Round(time.Minute) != want {
			t.Errorf("got %v, want a wait of %v", limit, want)
		}
		l.held[2] = limit{backoff: l.held[2].backoff}
	}
	if limit := l.observe(3, nil, &failure{http.StatusForbidden, "Resource not accessible"}); limit != nil {
		t.Errorf("a plain 403 gives %v", limit)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	g := startGitHub(t)
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"API address": second(NewApp("api.example.com", 1, []byte(g.App().PEM))),
		"App id":      second(NewApp(g.APIURL, 0, []byte(g.App().PEM))),
		"private key": second(NewApp(g.APIURL, 1, []byte("text"))),
		"GH_TOKEN":    second(NewToken(g.APIURL, "two words", "acme")),
		"SECREV_ORG":  second(NewToken(g.APIURL, rand.Text(), "acme/api")),
		"malformed":   second(Convert(t.Context(), g.APIURL, "../user")),
		"hour old":    second(Convert(t.Context(), g.APIURL, rand.Text())),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to name the %s", err, want)
		}
	}
}
