package dashboard_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"secrev/app/board"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/handlers/dashboard"
	"secrev/handlers/signin"
	"secrev/internal/gittest"
	"secrev/internal/pgtest"
	"secrev/scan"
)

// A site is the dashboard on a real store, which the test writes as a worker would.
type site struct {
	t       testing.TB
	store   *store.Store
	board   *board.Board
	handler http.Handler
	serving bool
}

// named is a scanner that reads tips, and is never run.
type named struct {
	scan.Scanner
	name string
}

func (n named) Name() string { return n.name }

var (
	scanners = []scan.Scanner{scan.Secrets{}, named{scan.Secrets{}, "deps"}, named{scan.Secrets{}, "semgrep"}, named{scan.Secrets{}, "checkov"}}
	token    = signin.Viewer{Name: "admin token", All: true, Admin: true}
)

func newSite(t testing.TB) *site {
	st, err := store.Create(t.Context(), pgtest.Where(t))
	gittest.Check(t, err)
	t.Cleanup(func() { gittest.Check(t, st.Close()) })
	s := &site{t: t, store: st, serving: true}
	s.restart()
	return s
}

// restart forgets all that a process keeps.
func (s *site) restart() {
	log := slog.New(slog.DiscardHandler)
	jobs, err := queue.New(s.store, log, scan.Redact)
	gittest.Check(s.t, err)
	s.board = &board.Board{
		Store: s.store, Scanners: scanners, Serving: func(*store.Tx) bool { return s.serving },
		Watcher: watch.New(watch.Config{Store: s.store, Queue: jobs, Log: log, Gate: scan.Gate{Scanners: scanners}}),
	}
	s.handler = dashboard.New(s.board, log, "test")
}

// write dates its rows a minute back.
func (s *site) write(body func(*store.Tx)) {
	s.t.Helper()
	gittest.Check(s.t, s.store.Do(s.t.Context(), func(tx *store.Tx) {
		tx.Now = tx.Now.Add(-time.Minute)
		body(tx)
	}))
}

func coverage(scanner string, checked int) decide.Coverage {
	return decide.Coverage{Scanner: scanner, Expected: checked, Counts: [len(decide.Buckets)]int{checked}}
}

func history(repo int64) store.Key { return store.Key{Repo: repo, Scanner: "secrets"} }

// scanned adds a repository that is current and clean.
func scanned(tx *store.Tx, id int64, name string) {
	tx.PutRepo(store.Repo{ID: id, Name: name, WebURL: "https://github.example/" + name, Visibility: store.Private, State: store.Active, FactsAt: tx.Now})
	tx.SetChecked(id, tx.Now)
	mark := store.Mark{Default: "refs/heads/main", Refs: map[string]string{"refs/heads/main": strings.Repeat("a", 40)}, Rules: scan.Secrets{}.Version()}
	tips := store.Key{Repo: id, Scanner: "tips"}
	tx.SwapMark(history(id), mark)
	tx.SwapMark(tips, mark)
	tx.PutScan(history(id), store.Scan{Coverage: []decide.Coverage{coverage("secrets", 40)}})
	tx.PutScan(tips, store.Scan{Coverage: []decide.Coverage{coverage("deps", 2), coverage("semgrep", 30), coverage("checkov", 0)}})
}

// found stores a finding, and returns it as a form picks it.
func found(tx *store.Tx, repo int64, kind decide.Kind, severity decide.Severity, title, path string) string {
	scanner := map[decide.Kind]string{decide.Secret: "secrets", decide.Code: "semgrep", decide.Dependency: "deps", decide.Gap: "deps"}[kind]
	f := decide.Finding{
		ID: decide.ID(kind, title), Kind: kind, Scanners: []string{scanner}, Rule: "rule-of-" + scanner, Title: title, Severity: severity, CWE: []string{"CWE-798"},
		Evidence: decide.Oracle, Advice: "Revoke it where it was made, then take it out of the code.", Copies: 1,
		Places: []decide.Place{{Path: path, Line: 12, Commit: strings.Repeat("a", 40), Excerpt: "token = [REDACTED]"}},
	}
	tx.PutFinding(store.Finding{Finding: f, Repo: repo, Told: store.Untold})
	return fmt.Sprintf("%d/%s", repo, f.ID)
}

func (s *site) send(v signin.Viewer, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, signin.With(r, v))
	return w
}

func (s *site) want(w *httptest.ResponseRecorder, what string, status int) string {
	s.t.Helper()
	if w.Code != status {
		s.t.Fatalf("%s gives %d, want %d:\n%s", what, w.Code, status, w.Body)
	}
	return w.Body.String()
}

func (s *site) get(v signin.Viewer, path string, status int) string {
	s.t.Helper()
	return s.want(s.send(v, httptest.NewRequest(http.MethodGet, path, nil)), path, status)
}

func form(path string, values url.Values) *http.Request {
	r := httptest.NewRequest(http.MethodPost, path, strings.NewReader(values.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func (s *site) post(v signin.Viewer, path string, values url.Values, status int) string {
	s.t.Helper()
	return s.want(s.send(v, form(path, values)), path, status)
}

func api[T any](s *site, v signin.Viewer, path string) (data T) {
	s.t.Helper()
	gittest.Check(s.t, json.Unmarshal([]byte(s.get(v, path, http.StatusOK)), &data))
	return data
}

func (s *site) holds(text string, phrases ...string) {
	s.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			s.t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}
