package store

import "time"

// State says whether the App can read a repository.
type State string

// A Removed repository keeps its findings, in case it comes back.
const (
	Active    State = "active"
	Suspended State = "suspended"
	Removed   State = "removed"
	Skipped   State = "skipped" // by the central skip file
)

// Visibility is Public, Private, or empty for a target, of which we cannot tell.
type Visibility string

// GitHub's internal repositories count as private.
const (
	Public  Visibility = "public"
	Private Visibility = "private"
)

// A Repo is a repository on GitHub, keyed by GitHub's id, or a target, whose id is below 0.
type Repo struct {
	ID, Installation       int64
	Name, CloneURL, WebURL string
	DefaultBranch          string
	Visibility             Visibility
	Archived, Fork         bool
	State                  State
	PushedAt               time.Time
	// FactsAt is when we began to ask for the fields above.
	FactsAt time.Time
	AddedAt time.Time
	// CheckedAt is when its marks were last known to be current.
	CheckedAt time.Time
}

// IsTarget reports whether the repository comes from TARGETS.
func (r Repo) IsTarget() bool { return r.ID < 0 }

const selectRepos = `SELECT id, installation, name, clone_url, web_url, default_branch, visibility, archived, state,
	pushed_at, facts_at, added_at, checked_at, fork FROM repos `

func repoColumns(r *Repo) []any {
	return []any{&r.ID, &r.Installation, &r.Name, &r.CloneURL, &r.WebURL, &r.DefaultBranch, &r.Visibility, &r.Archived, &r.State,
		ms{&r.PushedAt}, ms{&r.FactsAt}, ms{&r.AddedAt}, ms{&r.CheckedAt}, &r.Fork}
}

// Repos returns every repository, by name.
func (tx *Tx) Repos() []Repo { return all(tx, repoColumns, selectRepos+`ORDER BY name, id`) }

// Repo returns one repository.
func (tx *Tx) Repo(id int64) (Repo, bool) {
	return first(all(tx, repoColumns, selectRepos+`WHERE id = $1`, id))
}

// PutRepo records facts, and reports whether it did: newer ones stay.
func (tx *Tx) PutRepo(r Repo) bool {
	return tx.exec(`INSERT INTO repos (id, installation, name, clone_url, web_url, default_branch, visibility, archived, state, pushed_at, facts_at, added_at, fork)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
		ON CONFLICT (id) DO UPDATE SET installation = $2, name = $3, clone_url = $4, web_url = $5, default_branch = $6,
			visibility = $7, archived = $8, state = $9, pushed_at = $10, facts_at = $11, fork = $13
		WHERE repos.facts_at <= $11 OR repos.facts_at > $12`,
		r.ID, r.Installation, r.Name, r.CloneURL, r.WebURL, r.DefaultBranch, r.Visibility, r.Archived, r.State,
		ms{&r.PushedAt}, ms{&r.FactsAt}, ms{&tx.Now}, r.Fork)
}

// SetChecked records when a repository's marks were current.
func (tx *Tx) SetChecked(repo int64, at time.Time) {
	tx.exec(`UPDATE repos SET checked_at = $2 WHERE id = $1 AND (checked_at < $2 OR checked_at > $3)`, repo, ms{&at}, ms{&tx.Now})
}

// LastChecked returns the latest time at which any repository was current.
func (tx *Tx) LastChecked() time.Time {
	at, _ := first(all(tx, func(t *time.Time) []any { return []any{ms{t}} }, `SELECT MAX(checked_at) FROM repos`))
	return at
}
