package store

// Unread returns the repositories that are removed, or skipped by the central file.
func (tx *Tx) Unread() []int64 {
	return all(tx, column[int64], `SELECT id FROM repos WHERE state IN ($1, $2)`, Removed, Skipped)
}

// Awaiting returns the repositories with a push or a backlog still to be read.
func (tx *Tx) Awaiting() []int64 {
	return all(tx, column[int64], `SELECT repo FROM hints WHERE NOT done UNION SELECT repo FROM backlogs`)
}
