package store

// DefaultRef stands for the default branch in a sighting, whatever its name.
const DefaultRef = ""

// A Spot is a finding's id at one path, as one scanner sees it.
type Spot struct{ Scanner, Path, ID string }

// A Sighting is a spot on a ref. Data is the finding with its places there, as
// JSON, which is compared more often than it is read.
type Sighting struct {
	Spot
	Ref, Data string
}

const selectSightings = `SELECT scanner, path, id, ref, data FROM sightings `

func sightingColumns(s *Sighting) []any { return []any{&s.Scanner, &s.Path, &s.ID, &s.Ref, &s.Data} }

// Sightings returns those on one ref.
func (tx *Tx) Sightings(repo int64, ref string) []Sighting {
	return all(tx, sightingColumns, selectSightings+`WHERE repo = $1 AND ref = $2`, repo, ref)
}

// SightingsOf returns those of one finding, on every ref.
func (tx *Tx) SightingsOf(repo int64, id string) []Sighting {
	return all(tx, sightingColumns, selectSightings+`WHERE repo = $1 AND id = $2 ORDER BY ref, scanner, path`, repo, id)
}

// SightedRefs returns the refs, other than the default branch, that have sightings.
func (tx *Tx) SightedRefs(repo int64) []string {
	return all(tx, column[string], `SELECT DISTINCT ref FROM sightings WHERE repo = $1 AND ref > $2 ORDER BY ref`, repo, DefaultRef)
}

// PutSighting stores a sighting.
func (tx *Tx) PutSighting(repo int64, s Sighting) {
	tx.DropSighting(repo, s)
	tx.exec(`INSERT INTO sightings VALUES ($1, $2, $3, $4, $5, $6)`, repo, s.Ref, s.Scanner, s.Path, s.ID, s.Data)
}

// DropSighting removes a sighting.
func (tx *Tx) DropSighting(repo int64, s Sighting) {
	// The || keeps the database from the index on ref, by which it would read every sighting there.
	tx.exec(`DELETE FROM sightings WHERE repo = $1 AND ref || '' = $2 AND scanner = $3 AND path = $4 AND id = $5`, repo, s.Ref, s.Scanner, s.Path, s.ID)
}
