package osv_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"secrev/internal/standin"
	"secrev/scan/osv"
)

func start(t *testing.T) (*standin.OSV, osv.Client) {
	server := standin.NewOSV()
	t.Cleanup(server.Close)
	return server, osv.Client{URL: server.URL, CacheDir: t.TempDir(), Pause: time.Millisecond}
}

func npm(name string) osv.Query {
	return osv.Query{Package: osv.Name{Ecosystem: osv.Npm, Name: name}, Version: "1.0.0"}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

func TestQueryPagesSplitsAndNamesTheBadQuery(t *testing.T) {
	server, client := start(t)
	server.SetPageSize(2)
	queries := make([]osv.Query, 2100)
	for i := range queries {
		queries[i] = npm(fmt.Sprint("p", i))
	}
	for i := range 5 {
		server.Add(flaw(fmt.Sprint("A-", i), "2.0.0", ""))
	}
	queries[3], queries[2099], queries[4].Package.Ecosystem = npm("left"), npm("left"), "nonsense"
	answers, err := client.Query(t.Context(), queries)
	check(t, err)
	for i, a := range answers {
		same(t, fmt.Sprint("records of query ", i), len(a.Refs), map[int]int{3: 5, 2099: 5}[i])
		same(t, fmt.Sprint("refusal of query ", i), a.Refused != nil, i == 4)
	}
	wantError(t, answers[4].Refused, "p4 1.0.0: OSV answered 400: Invalid ecosystem")
}

func TestRecordsAreKeptUntilModified(t *testing.T) {
	server, client := start(t)
	summary := func() string {
		answers, err := client.Query(t.Context(), []osv.Query{npm("left")})
		check(t, err)
		records, err := client.Records(t.Context(), answers[0].Refs)
		check(t, err)
		return fmt.Sprint(records["A-1"].Summary, " ", server.Requests().Records)
	}
	server.Add(flaw("A-1", "", ""))
	same(t, "first", summary(), "A made-up flaw 1")
	same(t, "cached", summary(), "A made-up flaw 1")
	server.Add(with(flaw("A-1", "", ""), func(r *osv.Record) { r.Summary = "Worse" }))
	same(t, "modified", summary(), "Worse 2")
	files, _ := filepath.Glob(filepath.Join(client.CacheDir, "*"))
	info, err := os.Stat(files[0])
	check(t, err)
	same(t, "files and mode", fmt.Sprint(len(files), info.Mode()), "1 -rw-------")
	check(t, os.Truncate(files[0], 20))
	same(t, "torn", summary(), "Worse 3")
	_, err = client.Records(t.Context(), []osv.Ref{{ID: "A-2"}})
	wantError(t, err, "A-2: OSV answered 404")
}

func TestAnOutageIsRetriedThenAnError(t *testing.T) {
	server, client := start(t)
	server.SetDown(true)
	_, err := client.Query(t.Context(), []osv.Query{npm("left")})
	wantError(t, err, "OSV answered 503")
	same(t, "attempts", server.Requests().Batches, 3)
}

func TestAnOddAnswerIsNotClean(t *testing.T) {
	for body, words := range map[string]string{
		``: "cannot be read", `<html>`: "cannot be read", `{}`: "answered 0 of 1", `{"results":[null]}`: "empty entry",
		`{"results":[{"vulns":[{}]}]}`: "empty entry", `{"results":[{"next_page_token":"again"}]}`: "did not end",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
		_, err := osv.Client{URL: server.URL, Pause: time.Millisecond}.Query(t.Context(), []osv.Query{npm("left")})
		wantError(t, err, words)
		server.Close()
	}
}
