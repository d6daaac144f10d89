package store

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"secrev/app/night"
	"secrev/decide"
	"secrev/internal/gittest"
)

// BenchmarkFirstScan stores and alarms 100,000 new findings, as a first scan and its digest do.
func BenchmarkFirstScan(b *testing.B) {
	for b.Loop() {
		s, err := Create(b.Context(), b.TempDir())
		if err != nil {
			b.Fatal(err)
		}
		for repo := range int64(100) {
			if err := s.Do(b.Context(), func(tx *Tx) {
				tx.PutRepo(Repo{ID: repo + 1, State: Active})
				for i := range 1000 {
					f := Finding{Repo: repo + 1, Told: Untold, Finding: decide.Finding{
						ID: decide.ID(decide.Code, strconv.Itoa(i)), Kind: decide.Code, Rule: "sql-injection", Title: "SQL built from input",
						Severity: decide.High, Places: []decide.Place{{Path: "src/app/db.py", Line: i}},
					}}
					tx.Finding(f.Repo, f.ID)
					tx.PutFinding(f)
					tx.SetTold(f.Repo, f.ID, ToDigest)
					tx.SetTold(f.Repo, f.ID, Alarmed)
				}
			}); err != nil {
				b.Fatal(err)
			}
		}
		if err := s.Close(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkTallies sums 400 days of 5,000 repositories with six scanners each, and reports a day's size.
func BenchmarkTallies(b *testing.B) {
	s, err := Create(b.Context(), b.TempDir())
	gittest.Check(b, err)
	repos := make([]night.Repo, 5000)
	for i := range repos {
		repos[i] = scanned(rand.Int64N(1<<30), night.Current, rand.IntN(40), 0)
		repos[i].Coverage = nil
		for _, name := range []string{"secrets", "deps", "semgrep", "checkov", "zizmor", "gitleaks"} {
			c := decide.Coverage{Scanner: name, Expected: rand.IntN(3000)}
			c.Counts[0], c.Cached = c.Expected, rand.IntN(c.Expected+1)
			repos[i].Coverage = append(repos[i].Coverage, c)
		}
	}
	var size int
	gittest.Check(b, s.Do(b.Context(), func(tx *Tx) {
		tx.RecordNight(night.Judge(night.Facts{StartedAt: noon}, repos), repos)
		size, _ = first(all(tx, column[int], `SELECT LENGTH(tallies) + LENGTH(repos) FROM days`))
		for day := 1; day < keptDays; day++ {
			tx.exec(`INSERT INTO days SELECT $1, tallies, repos FROM days WHERE day = $2`, date(noon.AddDate(0, 0, day)), date(noon))
		}
	}))
	for b.Loop() {
		gittest.Check(b, s.Do(b.Context(), func(tx *Tx) { tx.Tallies(between(0, keptDays), func(int64) bool { return true }) }))
	}
	b.ReportMetric(float64(size), "bytes/day")
	gittest.Check(b, s.Close())
}
