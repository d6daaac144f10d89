package store

import "secrev/app/rotation"

// Turn returns where a repository stands in the rotation, or the zero Turn.
func (tx *Tx) Turn(repo int64) rotation.Turn {
	t, _ := first(all(tx, func(t *rotation.Turn) []any { return []any{asJSON{t}} }, `SELECT data FROM turns WHERE repo = $1`, repo))
	return t
}

// PutTurn stores where a repository stands in the rotation.
func (tx *Tx) PutTurn(repo int64, t rotation.Turn) {
	tx.exec(`INSERT INTO turns VALUES ($1, $2) ON CONFLICT (repo) DO UPDATE SET data = $2`, repo, asJSON{&t})
}

// ForgetTrack removes a track's marks and the rotation, so that it starts from today if it is switched on again.
func (tx *Tx) ForgetTrack(name string) {
	for _, repo := range all(tx, column[int64], `DELETE FROM marks WHERE scanner = $1 RETURNING repo`, name) {
		tx.revise(repo)
	}
	tx.exec(`DELETE FROM turns`)
}
