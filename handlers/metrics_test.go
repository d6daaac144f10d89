package handlers

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"secrev/app/board"
	"secrev/app/store"
	"secrev/decide"
)

func scrape(m board.Measures, err error) (int, string) {
	w := httptest.NewRecorder()
	measure := func(context.Context) (board.Measures, error) { return m, err }
	newMetrics(measure, slog.New(slog.DiscardHandler)).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return w.Code, w.Body.String()
}

func TestMetricsShowZerosToo(t *testing.T) {
	_, text := scrape(board.Measures{
		Verdict: decide.Block, Repos: map[decide.Verdict]int{decide.Block: 2}, Spent: 1_250_000,
		Findings: map[board.Class]int{{Kind: decide.Secret, State: board.Blocking}: 3},
		Alarms:   store.Pile{Count: 4, Since: time.Now().Add(-time.Hour)},
		Night:    store.Night{ID: 1, FinishedAt: time.Unix(1000, 0), Verdict: decide.Incomplete},
	}, nil)
	for _, line := range []string{
		`secrev_verdict{verdict="BLOCK"} 1`, `secrev_verdict{verdict="PASS"} 0`,
		`secrev_repositories{verdict="BLOCK"} 2`, `secrev_repositories{verdict="INCOMPLETE"} 0`,
		`secrev_findings{kind="secret",state="blocking"} 3`, `secrev_findings{kind="gap",state="gap"} 0`,
		`secrev_alarms_undelivered 4`, `secrev_alarms_undelivered_oldest_seconds 3\d\d\d(\.\d+)?`, `secrev_deliveries_unscanned_oldest_seconds 0`,
		`secrev_night_finished_timestamp_seconds 1000`, `secrev_night_verdict{verdict="INCOMPLETE"} 1`,
		`secrev_spend_today_dollars 1\.25`, `secrev_workers 0`, `secrev_webhook_replies_total{code="401"} 0`,
	} {
		if !regexp.MustCompile(`(?m)^` + line + `$`).MatchString(text) {
			t.Errorf("no line %s", line)
		}
	}
}

func TestBrokenStoreFailsTheScrape(t *testing.T) {
	if status, text := scrape(board.Measures{}, errors.New("disk full")); status != 503 || strings.Contains(text, "secrev_") {
		t.Errorf("got %d:\n%s", status, text)
	}
}

func TestRulesAndDocsNameTheRealMetrics(t *testing.T) {
	_, text := scrape(board.Measures{}, nil)
	read := func(file string) string {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	rules, docs := read("../deploy/alerts.yml"), read("../docs/operations.md")
	named := regexp.MustCompile(`secrev_\w+`).FindAllString(rules, -1)
	if len(named) == 0 {
		t.Error("the rules name no metric")
	}
	for _, name := range named {
		if !strings.Contains(text, "# TYPE "+name+" ") {
			t.Errorf("the rules name %s, which does not exist", name)
		}
	}
	for _, match := range regexp.MustCompile(`(?:# TYPE |alert: )([sS]ecrev\w+?)(?:_oldest_seconds)?\s`).FindAllStringSubmatch(text+rules, -1) {
		if !strings.Contains(docs, "`"+match[1]+"`") {
			t.Errorf("the docs lack %s", match[1])
		}
	}
}
