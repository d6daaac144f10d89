package slack

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"secrev/internal/standin"
)

// eachSender runs test on both kinds of Sender, and fails on any violation.
func eachSender(t *testing.T, test func(*testing.T, *standin.Slack, Sender)) {
	for _, kind := range []string{"webhook", "bot"} {
		t.Run(kind, func(t *testing.T) {
			s := standin.NewSlack()
			defer s.Close()
			s.SetRate(1e6, 1e6)
			sender := NewWebhook(s.WebhookURL)
			if kind == "bot" {
				sender = NewBot(strings.TrimSuffix(s.APIURL, "/"), s.Token, s.Channel)
			}
			test(t, s, sender)
			if v := s.Violations(); len(v) > 0 {
				t.Errorf("violations: %q", v)
			}
		})
	}
}

func wantClass(t *testing.T, err error, class Class) *Error {
	t.Helper()
	var e *Error
	if !errors.As(err, &e) || e.Class != class {
		t.Fatalf("got %v, want class %v", err, class)
	}
	return e
}

func TestFailuresAreClassified(t *testing.T) {
	eachSender(t, func(t *testing.T, s *standin.Slack, sender Sender) {
		m := Message{Title: "Leak", Sections: []Section{{Text: "first"}, {Text: "second"}}, Footer: "checked=2"}
		s.SetDown(true)
		_ = wantClass(t, sender.Send(t.Context(), m), Retry)
		s.SetDown(false)

		s.SetDead(true)
		if e := wantClass(t, sender.Send(t.Context(), m), Dead); !strings.HasSuffix(e.Reason, "is_archived") {
			t.Errorf("reason %q", e.Reason)
		}
		s.SetDead(false)

		s.Reject(func(m standin.SlackMessage) bool { return strings.Contains(m.Text, "second") })
		_ = wantClass(t, sender.Send(t.Context(), m), Rejected)
		s.SetRate(0.1, 1)
		if err := sender.Send(t.Context(), m.Plain()); err != nil {
			t.Fatal(err)
		}
		if e := wantClass(t, sender.Send(t.Context(), m), Retry); e.RetryAfter < 5*time.Second || e.RetryAfter > 10*time.Second {
			t.Errorf("RetryAfter = %v", e.RetryAfter)
		}
		if got := s.Messages(); len(got) != 1 || got[0].Text != "Leak\nfirst\n[1 more section left out]\nchecked=2" {
			t.Errorf("delivered %q", got)
		}
	})
}

func TestWrongDestinationsAreDead(t *testing.T) {
	s := standin.NewSlack()
	defer s.Close()
	for reason, sender := range map[string]Sender{
		"no_service":                        NewWebhook(s.WebhookURL + "x"),
		"invalid_auth":                      NewBot(s.APIURL, rand.Text(), s.Channel),
		"channel_not_found":                 NewBot(s.APIURL, s.Token, "elsewhere"),
		"the address is not an http(s) URL": NewWebhook("services/" + rand.Text()),
	} {
		if e := wantClass(t, sender.Send(t.Context(), Message{}), Dead); e.Reason != reason {
			t.Errorf("reason %q, want %q", e.Reason, reason)
		}
	}
}

func TestOnlySlacksOKIsDeliveryAndNoErrorHoldsTheSecret(t *testing.T) {
	secret := strings.Map(func(r rune) rune { return 'a' + r%26 }, rand.Text())
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for name, tc := range map[string]struct {
		status int
		body   string
		want   Class
	}{
		"empty 200":        {200, "", Retry},
		"a proxy's page":   {200, "<html>ok</html>", Retry},
		"no ok":            {200, `{"ok":false}`, Retry},
		"echo":             {404, secret, Dead},
		"echo in JSON":     {200, `{"error":"` + secret + `"}`, Retry},
		"too large":        {413, "", Rejected},
		"429 with no wait": {429, "", Retry},
		"redirect":         {307, "", Dead},
		"hang-up":          {0, "", Retry},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if tc.status == 0 {
					panic(http.ErrAbortHandler)
				}
				w.Header().Set("Location", elsewhere.URL)
				w.WriteHeader(tc.status)
				fmt.Fprint(w, tc.body)
			}))
			defer server.Close()
			for _, sender := range []Sender{NewWebhook(server.URL + "/" + secret), NewBot(server.URL, secret, "C1")} {
				e := wantClass(t, sender.Send(t.Context(), Message{}), tc.want)
				if strings.Contains(e.Error(), secret) || strings.Contains(e.Error(), server.URL) {
					t.Errorf("the error has the URL or token: %v", e)
				}
			}
		})
	}
}
