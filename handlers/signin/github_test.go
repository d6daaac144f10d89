package signin

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"testing"
	"time"

	"secrev/app/access"
)

// stale is past the time for which GitHub's word is trusted.
const stale = 5 * time.Minute

func TestPeopleSeeWhatTheyReadAndOnlyAdminsAct(t *testing.T) {
	s := newSite(t, "Lead, outsider").withGitHub()
	tools, unwatched := s.github.NewRepo("labs/tools"), s.github.NewRepo("other/x")
	docs := s.github.NewRepo("acme/docs")
	s.github.Install("labs")
	s.web.MakePublic()
	s.github.SetMaxPage(1)

	dev := s.browser()
	const link = "/findings/secret-1?repo=7&q=a%26b"
	if got := dev.get(dev.approve(s.github.NewPerson("dev", s.api, tools, docs, unwatched), link), http.StatusSeeOther).location(); got != link {
		t.Errorf("led to %q", got)
	}
	if got, want := dev.viewer(), (Viewer{Name: "dev", Repos: []int64{s.api.ID, tools.ID, docs.ID}}); !reflect.DeepEqual(got, want) || got.Reads(-1) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	s.holds(dev.post("/suppress", http.StatusForbidden).body, "SECREV_ADMINS")

	lead := s.as(s.github.NewPerson("lead", s.api))
	if v := lead.viewer(); !v.MayAct(s.api.ID) || !v.MayAct(-1) || v.MayAct(s.web.ID) || v.Reads(s.web.ID) || v.MayAct(0) {
		t.Errorf("the admin is %+v", v)
	}
	lead.post("/suppress", http.StatusOK)
	lead.get("/metrics", http.StatusForbidden)

	outsider := s.browser()
	s.holds(outsider.get(outsider.approve(s.github.NewPerson("outsider", unwatched), "/"), http.StatusForbidden).body, "can read none")
	outsider.signedOut()

	s.start("", (*httptest.Server).Start, "http")
	lead.post("/suppress", http.StatusForbidden)
}

func TestAccessThatIsTakenAwayEnds(t *testing.T) {
	s := newSite(t, "").withGitHub()
	person := s.github.NewPerson("dev", s.api, s.web)
	b := s.as(person)
	asked := len(s.github.Requests())
	if b.viewer(); len(s.github.Requests()) != asked {
		t.Error("a page view just after signing in asked GitHub")
	}

	person.SetReads(s.web, false)
	s.age(stale)
	if got := b.viewer().Repos; !slices.Equal(got, []int64{s.api.ID}) {
		t.Errorf("they still read %v", got)
	}

	person.SetReads(s.web, true)
	s.age(3 * time.Minute)
	for deadline := time.Now().Add(time.Minute); !b.viewer().Reads(s.web.ID); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("nothing was renewed in the background")
		}
	}
}

func TestGitHubEndsSessions(t *testing.T) {
	s := newSite(t, "").withGitHub()
	person := s.github.NewPerson("dev", s.api)
	for name, end := range map[string]func(){
		"no repository is left": func() { person.SetReads(s.api, false) },
		"a lost revocation":     func() { person.Revoke() },
		"an expired token":      func() { s.github.AgeSignIns(access.Lifetime) },
		"a suspension":          func() { s.acme.Suspend() },
	} {
		t.Log(name)
		b := s.as(person)
		end()
		s.age(stale)
		b.signedOut()
		person.SetReads(s.api, true)
		s.acme.Unsuspend()
		b.signedOut()
	}
}

func TestOldWordIsNotTrustedWhileGitHubIsDown(t *testing.T) {
	s := newSite(t, "").withGitHub()
	b := s.as(s.github.NewPerson("dev", s.api))
	s.github.SetAPIDown(true)
	s.age(stale)
	s.holds(b.get("/", http.StatusServiceUnavailable).body, "status 503 from GitHub")
	s.browser().enter(s.token(access.Admin), "", http.StatusSeeOther)
	s.github.SetAPIDown(false)
	b.get("/", http.StatusOK)
}

func TestRightToActDoesNotFollowALogin(t *testing.T) {
	s := newSite(t, "lead").withGitHub()
	first := s.github.NewPerson("lead", s.api)
	renamed := s.as(first)
	renamed.post("/suppress", http.StatusOK)

	first.Rename("former")
	second := s.github.NewPerson("LEAD", s.api)
	taker := s.as(second)
	s.age(stale)
	taker.post("/suppress", http.StatusForbidden)
	renamed.post("/suppress", http.StatusForbidden)

	s.start(fmt.Sprintf("@former id:%d", second.ID), (*httptest.Server).Start, "http")
	taker.post("/suppress", http.StatusOK)
	renamed.post("/suppress", http.StatusOK)
}

func TestBadAnswersOpenNoSession(t *testing.T) {
	s := newSite(t, "").withGitHub()
	person := s.github.NewPerson("dev", s.api)
	// edit gives the callback with one field taken from another.
	edit := func(callback, field, other string) string {
		u, _ := url.Parse(callback)
		o, _ := url.Parse(other)
		query := u.Query()
		query.Set(field, o.Query().Get(field))
		return CallbackPath + "?" + query.Encode()
	}
	for _, c := range []struct {
		name, says string
		status     int
		callback   func(browser) string
	}{
		{"another browser's", "not asked for by this browser", 403, func(browser) string { return s.browser().approve(person, "/") }},
		{"no state", "not asked for by this browser", 403, func(b browser) string { return edit(b.approve(person, "/"), "state", "") }},
		{"cancelled", "cancelled", 403, func(b browser) string { return b.approve(nil, "/") }},
		{"another browser's code", "invalid_grant", 502, func(b browser) string {
			return edit(b.approve(person, "/"), "code", s.browser().approve(person, "/"))
		}},
		{"a used code", "used or too old", 502, func(b browser) string {
			other := s.browser()
			used := other.approve(person, "/")
			other.get(used, http.StatusSeeOther)
			return edit(b.approve(person, "/"), "code", used)
		}},
		{"an old code", "used or too old", 502, func(b browser) string {
			defer s.github.AgeSignIns(10 * time.Minute)
			return b.approve(person, "/")
		}},
		{"a wrong client secret", "GITHUB_CLIENT_SECRET", 502, func(b browser) string {
			s.useGitHub(rand.Text())
			return b.approve(person, "/")
		}},
	} {
		t.Log(c.name)
		b := s.browser()
		s.holds(b.get(c.callback(b), c.status).body, c.says)
		b.signedOut()
	}
}
