package store

import (
	"testing"

	"secrev/internal/gittest"
	"secrev/internal/pgtest"
	"secrev/scan"
)

func TestFindPackagesTakesOnlySeparatorsForEachOther(t *testing.T) {
	s, err := Create(t.Context(), pgtest.Where(t))
	gittest.Check(t, err)
	defer s.Close() //nolint:errcheck // The test is over.
	gittest.Check(t, s.Do(t.Context(), func(tx *Tx) {
		tx.PutRepo(Repo{ID: 1, State: Active})
		tx.PutRepo(Repo{ID: 2, State: Active})
		tx.SetPackages(2, "lock", "", false, []scan.Package{{Name: "A_b"}, {Name: "a.b"}, {Name: "axb"}, {Name: "a%b"}, {Name: `a\-b`}, {Name: "z", Alias: "a-B"}})
		for pattern, want := range map[string]string{"a-b": "[A_b a.b z]", "*_B": `[A_b a.b a\-b z]`, "a%b": "[a%b]", `a\.b`: `[a\-b]`, "a": "[]"} {
			var names []string
			for _, p := range tx.FindPackages(pattern) {
				names = append(names, p.Name)
			}
			gittest.Same(t, pattern, names, want)
		}
		gittest.Same(t, "repositories", tx.ReposWithPackages(), "[2]")
	}))
}
