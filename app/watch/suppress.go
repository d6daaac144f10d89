package watch

import (
	"fmt"
	"strings"

	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
)

// Suppress records the operator's entry, and returns the repositories that have
// the finding now. A secret is the same anywhere, so its entry holds in every
// repository, now or later. A gap's id comes from a path, which says nothing
// of another repository's file, so its entry holds only where it is open now.
func Suppress(tx *store.Tx, s decide.Suppression) ([]string, error) {
	if err := s.Check(tx.Now); err != nil {
		return nil, err
	}
	if strings.HasPrefix(s.ID, string(decide.OptOut)) {
		return nil, fmt.Errorf("%s is an opt-out, which alarms once and blocks nothing; there is nothing to suppress", s.ID)
	}
	s = s.Redacted(scan.Redact)
	gap := strings.HasPrefix(s.ID, string(decide.Gap))
	var names []string
	for _, f := range tx.FindingEverywhere(s.ID) {
		repo, _ := tx.Repo(f.Repo)
		names = append(names, repo.Name)
		if gap {
			tx.Suppress(f.Repo, s)
		}
	}
	if !gap {
		tx.Suppress(store.Everywhere, s)
	} else if len(names) == 0 {
		return nil, fmt.Errorf("no repository has the gap %s; secrevd status --findings lists the open ones", s.ID)
	}
	return names, nil
}
