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
	tx.revise(f.Repo)
	f.Blocking, f.Suppression = false, nil
	serious := f.Severity.Serious() || f.Kind == decide.Gap || f.Kind == decide.OptOut
	row := []any{f.Repo, f.ID, f.Kind, serious, f.Told, asJSON{&f.Finding}, asJSON{&f.Tips}, ms{&tx.Now}}
	if tx.exec(`INSERT INTO findings VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8) ON CONFLICT (repo, id) DO NOTHING`, row...) {
		if tx.recordOpening(f); f.Kind == decide.Secret {
			tx.forgetDetails(f.Repo)
		}
	} else {
		tx.exec(`UPDATE findings SET kind = $3, serious = $4, told = $5, data = $6, tips = $7, seen_at = $8 WHERE repo = $1 AND id = $2`, row...)
	}
}

// SetTold records how far the telling of a finding has come.
func (tx *Tx) SetTold(repo int64, id string, told Told) {
	tx.revise(repo)
	if tx.exec(`UPDATE findings SET told = $3 WHERE repo = $1 AND id = $2`, repo, id, told) && told == Alarmed {
		f, _ := tx.Finding(repo, id)
		tx.record(Event{What: EventAlarmed}, f)
	}
}

// LeaveOutOfDigest makes what still waits for a repository's digest Untold.
func (tx *Tx) LeaveOutOfDigest(repo int64) {
	tx.revise(repo)
	tx.exec(`UPDATE findings SET told = $2 WHERE repo = $1 AND told = $3`, repo, Untold, ToDigest)
}

// CloseFinding removes f, unless it was seen again since it was read.
func (tx *Tx) CloseFinding(f Finding) {
	if tx.exec(`DELETE FROM findings WHERE repo = $1 AND id = $2 AND seen_at = $3`, f.Repo, f.ID, ms{&f.SeenAt}) {
		tx.revise(f.Repo)
		tx.exec(`DELETE FROM details WHERE repo = $1 AND id = $2`, f.Repo, f.ID)
		tx.record(Event{What: EventClosed, By: tx.Pushers[f.ID]}, f)
	}
}

// SecretIDs returns the ids of a repository's secrets, rotated ones too.
func (tx *Tx) SecretIDs(repo int64) []string {
	return all(tx, column[string], `SELECT id FROM findings WHERE repo = $1 AND kind = $2`, repo, decide.Secret)
}
