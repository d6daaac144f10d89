package watch

import (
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
