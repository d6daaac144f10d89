package store

import (
	"time"

	"secrev/decide"
)

// A Detail is what only a mirror can tell of a finding. All of its text is redacted.
type Detail struct {
	// Place is the one that the excerpt shows and the owners own.
	Place decide.Place `json:"place"`
	// Lines are the excerpt, and FirstLine is the number of the first of them.
	Lines     []string `json:"lines,omitempty"`
	FirstLine int      `json:"first_line,omitempty"`
	// NoExcerpt says why there are no Lines, as a clause in lower case.
	NoExcerpt string `json:"no_excerpt,omitempty"`
	// Owners are as CODEOWNERS names them: @user, @org/team or an address. OwnersFrom is
	// the line that does, as .github/CODEOWNERS:12.
	Owners     []string `json:"owners,omitempty"`
	OwnersFrom string   `json:"owners_from,omitempty"`
	// NoOwner says why there are no Owners, as a clause in lower case.
	NoOwner string `json:"no_owner,omitempty"`
	// Tip is the commit of the default branch at the time.
	Tip string `json:"tip,omitempty"`
	// Unread is set if the last try failed, and another may do better.
	Unread bool `json:"unread,omitempty"`

	// MadeAt is zero until a worker has made it. Wanted is set while a worker owes a new one.
	MadeAt time.Time `json:"-"`
	Wanted bool      `json:"-"`
}

// Detail returns that of an open finding, or the zero Detail. A page gets it
// through the watcher's Detail, which also has it made.
func (tx *Tx) Detail(repo int64, id string) Detail {
	d, _ := first(all(tx, func(d *Detail) []any { return []any{asJSON{d}, ms{&d.MadeAt}, &d.Wanted} },
		`SELECT data, made_at, wanted FROM details WHERE repo = $1 AND id = $2`, repo, id))
	return d
}

// WantDetail notes that an open finding's detail is to be made, or made again.
func (tx *Tx) WantDetail(repo int64, id string) {
	tx.exec(`INSERT INTO details SELECT repo, id, TRUE, '{}', 0 FROM findings WHERE repo = $1 AND id = $2
		ON CONFLICT (repo, id) DO UPDATE SET wanted = TRUE`, repo, id)
}

// WantingDetail returns at most limit of a repository's findings whose detail is wanted.
func (tx *Tx) WantingDetail(repo int64, limit int) []Finding {
	return all(tx, findingColumns, selectFindings+`WHERE repo = $1 AND id IN (SELECT id FROM details WHERE repo = $1 AND wanted) ORDER BY id LIMIT $2`, repo, limit)
}

// PutDetail stores a detail as made now, unless its finding has closed meanwhile.
func (tx *Tx) PutDetail(repo int64, id string, d Detail) {
	tx.exec(`UPDATE details SET wanted = FALSE, data = $3, made_at = $4 WHERE repo = $1 AND id = $2`, repo, id, asJSON{&d}, ms{&tx.Now})
}

// forgetDetails is for a repository with a new secret, which an earlier excerpt may show as harmless text.
func (tx *Tx) forgetDetails(repo int64) {
	tx.exec(`UPDATE details SET data = '{}', made_at = 0 WHERE repo = $1 AND made_at > 0`, repo)
}
