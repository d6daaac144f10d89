package watch

import (
	"fmt"
	"testing"

	"secrev/app/store"
	"secrev/decide"
)

func TestAFileNameThatIsNotUTF8StaysOnePlace(t *testing.T) {
	f := watching(t, 1)
	f.visitAll(0)
	found := decide.Finding{ID: decide.ID(decide.Secret, "a"), Kind: decide.Secret, Severity: decide.High, Places: []decide.Place{{Path: "caf\xe9\xe8.sh", Line: 1}}}
	var stored store.Finding
	for range 3 {
		f.must(f.Store.Do(t.Context(), func(tx *store.Tx) { stored = put(tx, targetID(f.Targets[0]), found, nil) }))
	}
	if len(stored.Places) != 1 {
		t.Errorf("three scans give the places %+v", stored.Places)
	}
}

func TestOnlyListedSecretsAreStoredAhead(t *testing.T) {
	f := watching(t, 1)
	f.visitAll(0)
	repo := targetID(f.Targets[0])
	result := decide.Result{Findings: []decide.Finding{
		{ID: decide.ID(decide.Secret, "blocks"), Kind: decide.Secret, Severity: decide.High},
		{ID: decide.ID(decide.Gap, "gap"), Kind: decide.Gap},
	}}
	for i := range 20 {
		result.Findings = append(result.Findings, decide.Finding{ID: decide.ID(decide.Secret, fmt.Sprint(i)), Kind: decide.Secret, Severity: decide.Low})
	}
	rest, err := f.saveListed(t.Context(), repo, result)
	f.must(err)
	if len(rest.Findings) != 2 || rest.Findings[0].ID != result.Findings[0].ID || rest.Findings[1].Kind != decide.Gap {
		t.Errorf("left for the scan's own commit: %+v", rest.Findings)
	}
	f.must(f.Store.Read(t.Context(), func(tx *store.Tx) {
		for i, found := range result.Findings {
			if _, stored := tx.Finding(repo, found.ID); stored != (i >= 2) {
				t.Errorf("finding %d, of severity %q: stored is %v", i, found.Severity, stored)
			}
		}
	}))
}
