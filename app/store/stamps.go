package store

import "hash/maphash"

// revise must go with every change to what a Bulk holds of a repository's marks, scans,
// backlogs or findings. Without it, the dashboard would keep the earlier verdict.
func (tx *Tx) revise(repo int64) {
	tx.exec(`UPDATE repos SET revision = $2 WHERE id = $1 AND revision <> $2`, repo, tx.Now.UnixNano())
}

// A Stamp sums up what a Bulk would hold of one repository, at a small part of the cost. It is
// the same as an earlier one of this process only if nothing that a verdict rests on has changed.
type Stamp struct {
	revision, hints int64
	// entries is the sum of a hash of each of the operator's entries.
	entries uint64
}

var stampSeed = maphash.MakeSeed()

// Stamps returns that of each repository.
func (tx *Tx) Stamps() map[int64]Stamp {
	type row struct{ repo, revision, hints int64 }
	rows := all(tx, func(r *row) []any { return []any{&r.repo, &r.revision, &r.hints} },
		`SELECT id, revision, 0 FROM repos UNION ALL SELECT repo, 0, COUNT(*) FROM hints WHERE NOT done GROUP BY repo`)
	stamps := make(map[int64]Stamp, len(rows))
	for _, r := range rows {
		stamps[r.repo] = Stamp{revision: stamps[r.repo].revision + r.revision, hints: stamps[r.repo].hints + r.hints}
	}
	for _, e := range tx.entriesInUse() {
		stamp := stamps[e.repo]
		stamp.entries += maphash.Comparable(stampSeed, e)
		stamps[e.repo] = stamp
	}
	return stamps
}
