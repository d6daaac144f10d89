package store

import (
	"time"

	"secrev/decide"
)

// Told says how far the telling of a finding has come.
type Told string

// A finding that needs nobody, such as a suppressed one, stays Untold.
const (
	Untold   Told = "untold"
	ToDigest Told = "digest"
	ToAdvise Told = "advise"
	Alarmed  Told = "alarmed"
	// Inherited is for what a fork's upstream has too.
	Inherited Told = "inherited"
)

// A Finding is one that is open in a repository. Its Blocking and Suppression
// are not kept: they depend on the day's policy.
type Finding struct {
	decide.Finding
	Repo            int64
	Told            Told
	FoundAt, SeenAt time.Time
	// Tips reach all that a gap hides. Its places do not: they name one commit for each path.
	Tips []string
}

const selectFindings = `SELECT repo, told, data, tips, found_at, seen_at FROM findings `

const unrotated = ` id NOT IN (SELECT id FROM rotations) `

func findingColumns(f *Finding) []any {
	return []any{&f.Repo, &f.Told, asJSON{&f.Finding}, asJSON{&f.Tips}, ms{&f.FoundAt}, ms{&f.SeenAt}}
}

// Finding returns one finding of a repository.
func (tx *Tx) Finding(repo int64, id string) (Finding, bool) {
	return first(all(tx, findingColumns, selectFindings+`WHERE repo = $1 AND id = $2`, repo, id))
}

// FindingEverywhere returns the finding with this id in each repository that has it.
func (tx *Tx) FindingEverywhere(id string) []Finding {
	return all(tx, findingColumns, selectFindings+`WHERE id = $1 ORDER BY repo`, id)
}

// FindingsTold returns the serious findings of every repository whose telling has come so far.
func (tx *Tx) FindingsTold(told Told) []Finding {
	return all(tx, findingColumns, selectFindings+`WHERE serious AND told = $1 ORDER BY repo, id`, told)
}

// FindingsOfKind returns those of a repository, serious or not.
func (tx *Tx) FindingsOfKind(repo int64, kind decide.Kind) []Finding {
	return all(tx, findingColumns, selectFindings+`WHERE repo = $1 AND kind = $2 ORDER BY id`, repo, kind)
}

// SeriousFindings returns a repository's gaps and opt-outs, and all that could block.
func (tx *Tx) SeriousFindings(repo int64) []Finding {
	return all(tx, findingColumns, selectFindings+`WHERE repo = $1 AND serious AND`+unrotated+`ORDER BY id`, repo)
}

// RestlessFindings returns those of SeriousFindings that time or a new policy
// can give a job work on: gaps, opt-outs, and what is Untold. So no push pays for
// the secrets that have alarmed.
func (tx *Tx) RestlessFindings(repo int64) []Finding {
	return all(tx, findingColumns, selectFindings+`WHERE repo = $1 AND serious AND (told = $2 OR kind IN ($3, $4)) AND`+unrotated+`ORDER BY id`,
		repo, Untold, decide.Gap, decide.OptOut)
}

// PutFinding stores a finding as seen now.
func (tx *Tx) PutFinding(f Finding) {
	f.Blocking, f.Suppression = false, nil
	serious := f.Severity.Serious() || f.Kind == decide.Gap || f.Kind == decide.OptOut
	tx.exec(`INSERT INTO findings VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8)
		ON CONFLICT (repo, id) DO UPDATE SET serious = $4, told = $5, data = $6, tips = $7, seen_at = $8`,
		f.Repo, f.ID, f.Kind, serious, f.Told, asJSON{&f.Finding}, asJSON{&f.Tips}, ms{&tx.Now})
}

// SetTold records how far the telling of a finding has come.
func (tx *Tx) SetTold(repo int64, id string, told Told) {
	tx.exec(`UPDATE findings SET told = $3 WHERE repo = $1 AND id = $2`, repo, id, told)
}

// LeaveOutOfDigest makes what still waits for a repository's digest Untold.
func (tx *Tx) LeaveOutOfDigest(repo int64) {
	tx.exec(`UPDATE findings SET told = $2 WHERE repo = $1 AND told = $3`, repo, Untold, ToDigest)
}

// CloseFinding removes f, unless it was seen again since it was read.
func (tx *Tx) CloseFinding(f Finding) {
	tx.exec(`DELETE FROM findings WHERE repo = $1 AND id = $2 AND seen_at = $3`, f.Repo, f.ID, ms{&f.SeenAt})
}

// Everywhere stands for every repository in Suppress.
const Everywhere int64 = 0

// Suppress records the operator's suppression for one repository, or Everywhere.
func (tx *Tx) Suppress(repo int64, s decide.Suppression) {
	tx.exec(`INSERT INTO suppressions (id, repo, justification, expires, created_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id, repo) DO UPDATE SET justification = $3, expires = $4, created_at = $5`,
		s.ID, repo, s.Justification, s.Expires, ms{&tx.Now})
}

// Lift removes the operator's suppressions of an id, and its rotation, and reports whether there were any.
func (tx *Tx) Lift(id string) bool {
	rotated := tx.exec(`DELETE FROM rotations WHERE id = $1`, id)
	return tx.exec(`DELETE FROM suppressions WHERE id = $1`, id) || rotated
}

// Suppressions returns the operator's entries that apply to a repository.
func (tx *Tx) Suppressions(repo int64) []decide.Suppression {
	return all(tx, func(s *decide.Suppression) []any { return []any{&s.ID, &s.Justification, &s.Expires} },
		`SELECT id, justification, expires FROM suppressions WHERE repo IN ($1, $2)
		UNION ALL SELECT id, 'rotated: ' || justification, '' FROM rotations`, repo, Everywhere)
}

// Rotate records that a secret no longer works. That closes its findings, and
// counts as a suppression wherever it shows again.
func (tx *Tx) Rotate(id, justification string) {
	tx.exec(`INSERT INTO rotations (id, justification, created_at) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET justification = $2`, id, justification, ms{&tx.Now})
}
