package watch

import (
	"slices"

	"secrev/app/store"
	"secrev/decide"
)

// sharedCause reports whether a gap has one cause in every repository.
func sharedCause(f decide.Finding) bool {
	return f.Kind == decide.Gap && (f.Rule == string(decide.Unavailable) || f.ID == osvGap || f.ID == modelGap)
}

// sharesAnOutage marks a gap as told if another repository's alarm has told of its cause.
func (t tracks) sharesAnOutage(tx *store.Tx, f store.Finding) bool {
	shares := sharedCause(f.Finding) && t.toldAnywhere(tx, f.ID)
	if shares {
		tx.SetTold(f.Repo, f.ID, store.Alarmed)
	}
	return shares
}

// toldAnywhere reports whether a gap has alarmed, and is open, in a repository
// where it is still tried again. Anywhere else it would stand for ever.
func (t tracks) toldAnywhere(tx *store.Tx, id string) bool {
	return slices.ContainsFunc(tx.FindingEverywhere(id), func(f store.Finding) bool {
		if f.Told != store.Alarmed {
			return false
		}
		repo, _ := tx.Repo(f.Repo)
		key := store.Key{Repo: f.Repo, Scanner: t.owner(f.Finding)}
		return repo.State == store.Active && key.Scanner != "" && !repo.Archived && !tx.Mark(key).Policy.Skip &&
			slices.ContainsFunc(t.review(tx, key, []store.Finding{f}), store.Finding.OpenGap)
	})
}
