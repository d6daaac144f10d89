//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"time"

	"secrev/app/access"
	"secrev/app/store"
)

// pages times each page, API call and export of a store that has been filled. It
// returns the calls that start a job, by which the App learns that GitHub has no such repository.
func (o org) pages(c *column, s *store.Store, repos int) (last func()) {
	var token string
	cookie := rand.Text()
	o.Must(s.Do(context.Background(), func(tx *store.Tx) {
		token = access.NewToken(tx, access.Admin)
		session := store.Session{Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(cookie))), User: 1, Login: "member", CheckedAt: tx.Now, ExpiresAt: tx.Now.Add(time.Hour)}
		for id := 1; id <= repos; id += 2 {
			session.Repos = append(session.Repos, int64(id))
		}
		tx.AddSession(session)
	}))
	admin := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	member := http.Header{"Cookie": {"secrev-session=" + cookie}}
	get := func(who http.Header, path string) trial {
		return o.call(who, http.MethodGet, strings.Replace(path, "ID", madeFinding(0).ID, 1), "")
	}

	c.put("the first page, which reads all", get(admin, "/")().String())
	for _, path := range []string{"/", "/findings", "/records"} {
		c.time("`"+path+"`, for one who reads half", get(member, path))
	}
	for _, path := range []string{"/overview", "/repos", "/repos/1", "/findings", "/findings?q=handler_99", "/findings?page=1900", "/findings/1/ID", "/audits", "/audits/1", "/records"} {
		page := strings.TrimSuffix(path, "overview")
		c.time("`"+page+"`", get(admin, page))
		c.time("`/api"+path+"`", get(admin, "/api"+path))
	}
	for _, path := range []string{"/healthz", "/readyz", "/static/style.css", "/metrics", "/export/findings.json", "/export/findings.sarif", "/export/events.csv", "/export/coverage.csv"} {
		c.time("`"+path+"`", get(admin, path))
	}

	var secrets []string
	for n := 0; n < 3*findingsEach; n += 3 {
		secrets = append(secrets, fmt.Sprintf(`{"repo_id":%d,"id":%q}`, 1+n/findingsEach, madeFinding(n).ID))
	}
	post := func(path, members string) trial { return o.call(admin, http.MethodPost, path, "{"+members+"}") }
	picks := `"findings":[` + strings.Join(secrets, ",") + `],"why":"checked"`
	for _, action := range []string{"suppress", "resolve"} {
		c.time("`POST /api/findings/"+action+"`, of 20", post("/api/findings/"+action, picks))
	}
	c.time("`POST /api/findings/lift`, of 20", func() cost {
		post("/api/findings/suppress", picks)()
		return post("/api/findings/lift", picks)()
	})
	c.time("`POST /api/audits/1/decisions`", post("/api/audits/1/decisions", `"finding":"`+madeFinding(0).ID+`","answer":"reject","why":"checked"`))
	return func() {
		c.put("`POST /api/repos/1/audits`", post("/api/repos/1/audits", `"scope":"orders","approver":"the security lead"`)().String())
		c.put("`POST /api/repos/1/rescan`", post("/api/repos/1/rescan", "")().String())
	}
}

// signIn times the ways in and out, as a browser takes them.
func (o org) signIn(c *column, s *store.Store) {
	var token string
	repo := o.GitHub.NewRepo("acme/granted")
	o.GitHub.Install("acme")
	o.GitHub.SetCallbacks(o.URL + "/signin/callback")
	o.Must(s.Do(context.Background(), func(tx *store.Tx) {
		token = access.NewToken(tx, access.Reader)
		tx.PutRepo(store.Repo{ID: repo.ID, Name: "acme/granted", State: store.Active})
	}))
	browser := &http.Client{Jar: must(cookiejar.New(nil)), Transport: &http.Transport{}}
	visit := func(address string, form url.Values) trial {
		return func() cost {
			return timed(func() {
				if form == nil {
					drain(must(browser.Get(address))) //nolint:bodyclose // drain closes it.
				} else {
					drain(must(browser.PostForm(address, form))) //nolint:bodyclose // The same.
				}
			})
		}
	}
	enter := visit(o.URL+"/signin", url.Values{"token": {token}, "next": {"/healthz"}})
	c.time("`/signin`", visit(o.URL+"/signin", nil))
	c.time("`POST /signin`", enter)
	c.time("`POST /signout`", func() cost {
		enter()
		return visit(o.URL+"/signout", url.Values{})()
	})
	o.Must(must(browser.Get(o.GitHub.NewPerson("lead", repo).LoginURL())).Body.Close()) //nolint:bodyclose // It is closed here.
	c.time("`/signin/github` and its callback", visit(o.URL+"/signin/github?next=/healthz", nil))
}

// setUp times a start without credentials, and the page that it offers.
func (o org) setUp(c *column) {
	o.Settings, o.Database = o.GitHub.URLEnv(), ""
	c.put("`secrevd serve`, until it listens", timed(o.Start).String())
	link := regexp.MustCompile(`/setup\?token=\w+`)
	o.Wait("the set-up link", func() bool { return link.MatchString(o.Log()) })
	c.time("`/setup`", o.call(http.Header{}, http.MethodGet, link.FindString(o.Log()), ""))
}

// call returns a trial of a request, to the last byte of its answer.
func (o org) call(header http.Header, method, path, body string) trial {
	return func() cost {
		request := must(http.NewRequest(method, o.URL+path, strings.NewReader(body)))
		request.Header = header
		return timed(func() { drain(must(http.DefaultTransport.RoundTrip(request))) }) //nolint:bodyclose // drain closes it.
	}
}

// drain reads an answer, which must be a success.
func drain(answer *http.Response) {
	defer answer.Body.Close() //nolint:errcheck // It has been read.
	if answer.StatusCode != http.StatusOK {
		log.Panicf("%s gives %s:\n%s", answer.Request.URL.Path, answer.Status, must(io.ReadAll(answer.Body)))
	}
	must(io.Copy(io.Discard, answer.Body))
}
