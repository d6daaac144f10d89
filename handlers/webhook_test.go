package handlers

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"secrev/app/delivery"
	"secrev/app/store"
)

// recorder is a Service that keeps its hints in memory.
type recorder struct {
	secret, previous string
	broken           error
	hints            []store.Hint
	signedOut        []int64
}

func (r *recorder) WebhookSecrets() (string, string) { return r.secret, r.previous }
func (r *recorder) Ready(context.Context) error      { return r.broken }

func (r *recorder) Hint(_ context.Context, h store.Hint) (bool, error) {
	if r.broken == nil {
		r.hints = append(r.hints, h)
	}
	return true, r.broken
}

func (r *recorder) SignOut(_ context.Context, user int64) error {
	r.signedOut = append(r.signedOut, user)
	return r.broken
}

func (r *recorder) serve(request *http.Request) int {
	response := httptest.NewRecorder()
	NewRouter(Routes{Service: r, Log: slog.New(slog.DiscardHandler)}).ServeHTTP(response, request)
	return response.Code
}

func mac(algorithm func() hash.Hash, secret, body string) string {
	sum := hmac.New(algorithm, []byte(secret))
	sum.Write([]byte(body))
	return hex.EncodeToString(sum.Sum(nil))
}

func signed(secret, event, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/webhook", strings.NewReader(body))
	r.Header.Set("X-GitHub-Event", event)
	r.Header.Set("X-GitHub-Delivery", "d-1")
	r.Header.Set("X-Hub-Signature-256", "sha256="+mac(sha256.New, secret, body))
	return r
}

var (
	zeros    = strings.Repeat("0", 40)
	commit   = strings.Repeat("a1", 20)
	pushBody = `{"ref":"refs/heads/main","before":"` + zeros + `","after":"` + commit +
		`","repository":{"id":7},"installation":{"id":3},"pusher":{"name":"dev"},"commits":[{"message":"private words"}]}`
)

func TestPushBecomesAHint(t *testing.T) {
	want := store.Hint{Delivery: "d-1", Event: "push", Installation: 3, Repo: 7, Ref: "refs/heads/main", Pusher: "dev", After: commit}
	for name, body := range map[string]string{"JSON": pushBody, "form": "payload=" + url.QueryEscape(pushBody)} {
		r := &recorder{secret: rand.Text()}
		if status := r.serve(signed(r.secret, "push", body)); status != 202 || !reflect.DeepEqual(r.hints, []store.Hint{want}) {
			t.Errorf("%s: got %d and %+v, want 202 and %+v", name, status, r.hints, want)
		}
	}
}

func TestDeliveriesThatStartNoJob(t *testing.T) {
	secret := rand.Text()
	edited := func(edit func(*http.Request)) *http.Request {
		r := signed(secret, "push", pushBody)
		edit(r)
		return r
	}
	push := func(old, replacement string) *http.Request {
		return signed(secret, "push", strings.Replace(pushBody, old, replacement, 1))
	}
	huge := pushBody + strings.Repeat(" ", maxBody)
	chunked := signed(secret, "push", huge)
	chunked.ContentLength = -1
	for name, c := range map[string]struct {
		request *http.Request
		want    int
	}{
		"unsigned":     {edited(func(r *http.Request) { r.Header.Del("X-Hub-Signature-256") }), 401},
		"wrong secret": {signed(rand.Text(), "push", pushBody), 401},
		"altered":      {edited(func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader(pushBody + " ")) }), 401},
		"SHA-1 only": {edited(func(r *http.Request) {
			r.Header.Set("X-Hub-Signature", "sha1="+mac(sha1.New, secret, pushBody))
			r.Header.Set("X-Hub-Signature-256", r.Header.Get("X-Hub-Signature"))
		}), 401},
		"oversized":            {signed(secret, "push", huge), 413},
		"oversized, no length": {chunked, 413},
		"no delivery id":       {edited(func(r *http.Request) { r.Header.Del("X-GitHub-Delivery") }), 400},
		"no event":             {signed(secret, "", pushBody), 400},
		"not JSON":             {signed(secret, "push", pushBody[:40]), 400},
		"an array":             {signed(secret, "push", "[]"), 400},
		"null":                 {signed(secret, "push", "null"), 400},
		"no repository":        {push(`"id":7`, `"name":"x"`), 400},
		"a target's id":        {push(`"id":7`, `"id":-7`), 400},
		"an option as commit":  {push(commit, "--upload-pack=x"), 400},
		"a short ref":          {push("refs/heads/", ""), 400},
		"no installation":      {signed(secret, "installation", `{"action":"created"}`), 400},
		"ping":                 {signed(secret, "ping", `{"zen":"z"}`), 200},
		"an unknown event":     {signed(secret, "future_event", `{"ref":{"odd":1}}`), 200},
	} {
		r := &recorder{secret: secret}
		if status := r.serve(c.request); status != c.want || len(r.hints) > 0 {
			t.Errorf("%s: got %d and %d hints, want %d and none", name, status, len(r.hints), c.want)
		}
	}
}

func TestNoSecretRefusesWhatIsSignedWithNone(t *testing.T) {
	r := &recorder{}
	if status := r.serve(signed("", "push", pushBody)); status != 403 || len(r.hints) > 0 {
		t.Errorf("got %d and %d hints, want 403 and none", status, len(r.hints))
	}
}

func TestBrokenStoreAcceptsNothing(t *testing.T) {
	r := &recorder{secret: rand.Text(), broken: errors.New("disk full")}
	got := []int{
		r.serve(signed(r.secret, "push", pushBody)),
		r.serve(httptest.NewRequest(http.MethodGet, "/readyz", nil)),
		r.serve(httptest.NewRequest(http.MethodGet, "/healthz", nil)),
	}
	if want := []int{503, 503, 200}; !slices.Equal(got, want) {
		t.Errorf("webhook, readyz and healthz give %v, want %v", got, want)
	}
}

func TestRealPayloads(t *testing.T) {
	files, _ := filepath.Glob("../../shared/webhooks/*.json")
	if len(files) == 0 {
		t.Skip("GitHub's example payloads are not beside this checkout, in ../shared/webhooks")
	}
	for _, file := range files {
		body, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(file)
		event, _, _ := strings.Cut(name, ".")
		r := &recorder{secret: rand.Text()}
		status := r.serve(signed(r.secret, event, string(body)))
		if event == "ping" {
			if status != 200 || len(r.hints) > 0 {
				t.Errorf("%s: got %d and %+v, want 200 and no hint", name, status, r.hints)
			}
			continue
		}
		if status != 202 || len(r.hints) != 1 {
			t.Errorf("%s: got %d and %+v, want 202 and a hint", name, status, r.hints)
			continue
		}
		h := r.hints[0]
		deleted := bytes.Contains(body, []byte(`"deleted": true`))
		if (h.Repo == 0) != strings.HasPrefix(event, "installation") || event == "push" && (h.Pusher == "" || (h.After == "") != deleted) {
			t.Errorf("%s: wrong hint %+v", name, h)
		}
	}
}

func FuzzParseHint(f *testing.F) {
	f.Add("push", []byte(pushBody))
	f.Add("installation", []byte(`payload=%7B%22installation%22%3A%7B%22id%22%3A1%7D%7D`))
	f.Fuzz(func(t *testing.T, event string, body []byte) {
		h, wanted, _ := delivery.Parse("d-1", event, body)
		if wanted && (h.Repo < 0 || h.Repo == 0 && h.Installation <= 0 || strings.Trim(h.Before+h.After, "0123456789abcdef") != "") {
			t.Errorf("accepted %+v", h)
		}
	})
}

func TestPreviousSecretCountsOnlyWhileItIsSet(t *testing.T) {
	old, fresh := rand.Text(), rand.Text()
	for _, c := range []struct {
		service recorder
		want    []int
	}{
		{recorder{secret: fresh, previous: old}, []int{202, 202, 401}},
		{recorder{secret: fresh}, []int{401, 202, 401}},
		{recorder{previous: old}, []int{403, 403, 403}},
	} {
		var got []int
		for _, secret := range []string{old, fresh, ""} {
			got = append(got, c.service.serve(signed(secret, "push", pushBody)))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("the old, the new and no secret give %v, want %v", got, c.want)
		}
	}
}

func TestOnlyASignedRevocationSignsOut(t *testing.T) {
	const event, body = "github_app_authorization", `{"action":"revoked","sender":{"id":9}}`
	r := &recorder{secret: rand.Text()}
	got := []int{
		r.serve(signed(rand.Text(), event, body)),
		r.serve(signed(r.secret, "star", body)),
		r.serve(signed(r.secret, event, strings.Replace(body, "revoked", "granted", 1))),
		r.serve(signed(r.secret, event, "payload="+url.QueryEscape(body))),
	}
	if want := []int{401, 200, 200, 202}; !slices.Equal(got, want) || !slices.Equal(r.signedOut, []int64{9}) || len(r.hints) > 0 {
		t.Errorf("got %v, want %v; signed out %v", got, want, r.signedOut)
	}
}
