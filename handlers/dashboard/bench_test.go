//go:build unix

package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"secrev/app/night"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/handlers/signin"
	"secrev/internal/gittest"
)

const (
	benchRepos    = 5000
	benchFindings = 100_000
)

// large has half of its findings serious, one in 50 suppressed, an event for each, and 30 nights. It returns the first repository's picks.
func large(b *testing.B) (s *site, picks []string) {
	s = newSite(b)
	s.write(func(tx *store.Tx) {
		var rows []night.Repo
		for id := int64(1); id <= benchRepos; id++ {
			name := fmt.Sprintf("acme/service-%04d", id)
			scanned(tx, id, name)
			rows = append(rows, night.Repo{
				Row:      night.Row{ID: id, Name: name, Bucket: night.Current, Verdict: decide.Block},
				Coverage: []decide.Coverage{coverage("secrets", 40), coverage("deps", 2), coverage("semgrep", 30), coverage("checkov", 0)},
			})
		}
		for i := range benchFindings {
			repo, kind := int64(1+i/(benchFindings/benchRepos)), []decide.Kind{decide.Secret, decide.Code, decide.Dependency}[i%3]
			pick := found(tx, repo, kind, []decide.Severity{decide.Critical, decide.High, decide.Medium, decide.Low}[i%4],
				fmt.Sprint("A flaw of some length, number ", i), fmt.Sprintf("services/orders/src/handler_%d.py", i))
			if _, id, _ := strings.Cut(pick, "/"); i%50 == 49 {
				tx.Suppress(repo, decide.Suppression{ID: id, Justification: "accepted"})
			} else if repo == 1 {
				picks = append(picks, pick)
			}
		}
		today := tx.Now
		for age := range 30 {
			tx.Now = today.AddDate(0, 0, age-29)
			tx.RecordNight(night.Judge(night.Facts{StartedAt: tx.Now, Expected: len(rows)}, rows), rows)
			for id := range 1000 {
				tx.Reserve(store.Charge{Target: fmt.Sprint("repository ", id), Cost: 20_000})
			}
		}
	})
	return s, picks
}

// cpuTime is the process's so far, on all cores. Other work on the machine hardly changes it.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	gittest.Check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkLargeOrganisation gives the figures in docs/performance.md.
func BenchmarkLargeOrganisation(b *testing.B) {
	s, picks := large(b)
	s.serving = false // No worker would make the excerpt that a finding's page waits for.
	member := signin.Viewer{Name: "member"}
	for id := int64(1); id <= benchRepos; id += 2 {
		member.Repos = append(member.Repos, id)
	}
	measure := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			began := cpuTime(b)
			for b.Loop() {
				step()
			}
			b.ReportMetric(float64((cpuTime(b)-began).Milliseconds())/float64(b.N), "cpu-ms/op")
		})
	}
	get := func(v signin.Viewer, path string) {
		w := httptest.NewRecorder()
		w.Body = nil
		if s.handler.ServeHTTP(w, signin.With(httptest.NewRequest(http.MethodGet, path, nil), v)); w.Code != http.StatusOK {
			b.Errorf("%s gives %d", path, w.Code)
		}
	}
	measure("status", func() {
		gittest.Check(b, s.store.Read(b.Context(), func(tx *store.Tx) { watch.ReadStatus(tx, scanners, true) }))
	})
	measure("first page after a start", func() { s.restart(); get(token, "/") })
	b.Run("memory", func(b *testing.B) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		b.ReportMetric(float64(stats.HeapAlloc>>20), "MiB-live")
	})
	for _, path := range append([]string{
		"/repos/1", "/api/repos/1", "/findings/" + picks[0], "/api/findings/" + picks[0], "/findings?q=handler_999", "/findings?page=1900",
	}, everything...) {
		measure(path, func() { get(token, path) })
	}
	for _, path := range []string{"/", "/findings", "/records"} {
		measure("half of them "+path, func() { get(member, path) })
	}
	measure("suppress 20", func() {
		s.post(token, "/findings/suppress", url.Values{"pick": picks, "why": {"accepted"}}, http.StatusSeeOther)
	})
}
