package store

import (
	"strconv"
	"testing"

	"secrev/decide"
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
