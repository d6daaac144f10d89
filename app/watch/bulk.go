package watch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"secrev/app/store"
	"secrev/decide"
	"secrev/scan"
)

const (
	// MostPicks is the most findings that one action takes.
	MostPicks = 1000
	// MaxReason is the length of the longest reason, in bytes.
	MaxReason = 2000
)

// A Pick names one finding in one repository.
type Pick struct {
	Repo int64
	ID   string
}

// A Selection is the findings that a person acts on. Each action changes all of
// them or, if it returns an error, none; the error is fit to show to that
// person. Set the transaction's By first.
type Selection struct {
	Picks []Pick
	// May reports whether the person may act on a repository. A finding in any
	// other is refused as if it were not there, and is never changed.
	May func(repo int64) bool
}

// Suppress accepts each finding, in its own repository only, until the end of
// the day expires, or for good if that is empty.
func (s Selection) Suppress(tx *store.Tx, why, expires string) error {
	picks, why, err := s.withReason(tx, why)
	if err != nil {
		return err
	}
	if flaw := (decide.Suppression{Justification: why, Expires: expires}).Flaw(tx.Now); flaw != "" {
		return errors.New("the suppression " + flaw)
	}
	for _, p := range picks {
		if err := suppressible(p.ID); err != nil {
			return err
		}
	}
	for _, p := range picks {
		tx.Suppress(p.Repo, decide.Suppression{ID: p.ID, Justification: why, Expires: expires})
	}
	return nil
}

// Resolve records that each secret was rotated, which closes it in every repository.
// If one of those is closed to the person, it is only suppressed, as rotated, in the others.
func (s Selection) Resolve(tx *store.Tx, why string) error {
	picks, why, err := s.withReason(tx, why)
	if err != nil {
		return err
	}
	for _, p := range picks {
		if !isKind(p.ID, decide.Secret) {
			return fmt.Errorf("%s is not a secret; it closes by itself once it is mended, or can be suppressed", p.ID)
		}
	}
	for _, id := range idsOf(picks) {
		repos, all := s.reach(tx, id)
		if all {
			tx.Rotate(id, why)
			continue
		}
		for _, repo := range repos {
			tx.RotateIn(repo, id, why)
		}
	}
	return nil
}

// Lift takes back each finding's suppression or rotation. One that holds in every
// repository is lifted in every repository.
func (s Selection) Lift(tx *store.Tx) error {
	picks, err := s.open(tx)
	if err != nil {
		return err
	}
	entries, everywhere := map[int64][]decide.Suppression{}, map[string]bool{}
	for _, p := range picks {
		if _, read := entries[p.Repo]; !read {
			entries[p.Repo] = tx.Suppressions(p.Repo)
		}
		if !slices.ContainsFunc(entries[p.Repo], func(e decide.Suppression) bool { return e.ID == p.ID }) {
			return fmt.Errorf("%s has no suppression to lift here; a repository's own is in its %s", p.ID, decide.PolicyFile)
		}
		if !everywhere[p.ID] && tx.HoldsEverywhere(p.ID) {
			if _, everywhere[p.ID] = s.reach(tx, p.ID); !everywhere[p.ID] {
				return fmt.Errorf("the entry for %s holds in every repository; lift it with secrevd suppress %[1]s --lift", p.ID)
			}
		}
	}
	for _, p := range picks {
		if everywhere[p.ID] {
			tx.Lift(p.ID)
		} else {
			tx.LiftIn(p.Repo, p.ID)
		}
	}
	return nil
}

// open returns the picks, each once, if all are open where the person may act.
func (s Selection) open(tx *store.Tx) (picks []Pick, err error) {
	if len(s.Picks) == 0 {
		return nil, errors.New("no finding is selected")
	} else if len(s.Picks) > MostPicks {
		return nil, fmt.Errorf("%d findings are selected, and one action takes at most %d", len(s.Picks), MostPicks)
	}
	for _, p := range s.Picks {
		if !decide.IsID(p.ID) {
			return nil, decide.Suppression{ID: p.ID}.Check(tx.Now)
		}
		if _, open := tx.Finding(p.Repo, p.ID); !open || !s.May(p.Repo) {
			return nil, fmt.Errorf("%s is not open in that repository", p.ID)
		}
		if !slices.Contains(picks, p) {
			picks = append(picks, p)
		}
	}
	return picks, nil
}

// withReason is open for an action that needs a reason, which it returns redacted.
func (s Selection) withReason(tx *store.Tx, why string) ([]Pick, string, error) {
	picks, err := s.open(tx)
	switch why = strings.TrimSpace(why); {
	case err != nil:
		return nil, "", err
	case why == "":
		return nil, "", errors.New("a reason is needed")
	case len(why) > MaxReason:
		return nil, "", fmt.Errorf("the reason takes %d bytes, and may take at most %d", len(why), MaxReason)
	}
	// PostgreSQL stores no NUL and no broken UTF-8.
	why = strings.ToValidUTF8(strings.ReplaceAll(why, "\x00", "\uFFFD"), "\uFFFD")
	return picks, decide.RedactedReason(why, idsOf(picks), scan.Redact), nil
}

// reach returns the repositories that have a finding and where the person may act,
// and whether those are all that have it.
func (s Selection) reach(tx *store.Tx, id string) (repos []int64, all bool) {
	findings := tx.FindingEverywhere(id)
	for _, f := range findings {
		if s.May(f.Repo) {
			repos = append(repos, f.Repo)
		}
	}
	return repos, len(repos) == len(findings)
}

func idsOf(picks []Pick) []string {
	ids := make([]string, len(picks))
	for i, p := range picks {
		ids[i] = p.ID
	}
	return distinct(ids)
}
