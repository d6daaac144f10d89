package watch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
)

// Suppress records the operator's entry, and returns the repositories that have
// the finding now. A secret is the same anywhere, so its entry holds in every
// repository, now or later. Any other id comes from a path, a line of code or a
// package, which says nothing of its use elsewhere, so its entry holds only where
// it is open now. With only, it holds in just the repository of that name.
func Suppress(tx *store.Tx, s decide.Suppression, only string) ([]string, error) {
	if err := s.Check(tx.Now); err != nil {
		return nil, err
	}
	if err := suppressible(s.ID); err != nil {
		return nil, err
	}
	s = s.Redacted(scan.Redact)
	everywhere := isKind(s.ID, decide.Secret) && only == ""
	var names []string
	for _, f := range tx.FindingEverywhere(s.ID) {
		repo, _ := tx.Repo(f.Repo)
		if only != "" && !strings.EqualFold(only, repo.Name) {
			continue
		}
		if names = append(names, repo.Name); !everywhere {
			tx.Suppress(f.Repo, s)
		}
	}
	if everywhere {
		tx.Suppress(store.Everywhere, s)
	} else if len(names) == 0 {
		return nil, fmt.Errorf("%s is not open in %s; secrevd status --findings lists what is", s.ID, cmp.Or(only, "any repository"))
	}
	return names, nil
}

func suppressible(id string) error {
	if isKind(id, decide.OptOut) {
		return fmt.Errorf("%s is an opt-out, which alarms once and blocks nothing; there is nothing to suppress", id)
	}
	return nil
}

// Resolve records that a secret was rotated, and returns the repositories that have it.
func Resolve(tx *store.Tx, id, why string) ([]string, error) {
	s := decide.Suppression{ID: id, Justification: why}
	switch {
	case !decide.IsID(id):
		return nil, s.Check(tx.Now)
	case strings.TrimSpace(why) == "":
		return nil, errors.New("--why is needed: say when and how it was revoked")
	case !isKind(id, decide.Secret):
		return nil, fmt.Errorf("%s is not a secret; it closes by itself once it is mended, or secrevd suppress accepts it", id)
	}
	var names []string
	for _, f := range tx.FindingEverywhere(id) {
		repo, _ := tx.Repo(f.Repo)
		names = append(names, repo.Name)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no repository has %s; secrevd status --findings lists what is open", id)
	}
	tx.Rotate(id, s.Redacted(scan.Redact).Justification)
	return names, nil
}
