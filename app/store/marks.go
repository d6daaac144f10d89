package store

import (
	"maps"
	"time"

	"secrev/decide"
)

// A Key names the view of one repository that a scanner has, or several that run together.
type Key struct {
	Repo    int64
	Scanner string
}

// A Mark is what a scanner last scanned. What its refs reach has been read,
// or is in the backlog, or is a recorded gap.
type Mark struct {
	// Version is 0 if there is no mark yet.
	Version int64             `json:"-"`
	Refs    map[string]string `json:"refs"`
	// Default is the full name of the default branch.
	Default string `json:"default"`
	Rules   string `json:"-"`
	// Policy is that of the default branch in Refs. It judges the next push.
	Policy decide.Policy `json:"policy"`
	// Unhinted is set if no webhook came for the last move of the refs, and HealedAt
	// is when that last happened.
	Unhinted bool      `json:"unhinted,omitempty"`
	HealedAt time.Time `json:"healed_at,omitzero"`
}

// Tip returns the commit of the default branch, or "".
func (m Mark) Tip() string { return m.Refs[m.Default] }

// SameAs reports whether two marks stand at the same refs.
func (m Mark) SameAs(other Mark) bool {
	return m.Default == other.Default && maps.Equal(m.Refs, other.Refs)
}

// Mark returns the mark, or the zero Mark.
func (tx *Tx) Mark(k Key) Mark {
	m, _ := first(all(tx, func(m *Mark) []any { return []any{&m.Version, &m.Rules, asJSON{m}} },
		`SELECT version, rules, data FROM marks WHERE repo = $1 AND scanner = $2`, k.Repo, k.Scanner))
	return m
}

// SwapMark stores m if the stored mark still has m's Version, and otherwise
// fails the transaction with ErrConflict.
func (tx *Tx) SwapMark(k Key, m Mark) {
	tx.revise(k.Repo)
	if !tx.exec(`INSERT INTO marks VALUES ($1, $2, CAST($3 AS BIGINT) + 1, $4, $5)
		ON CONFLICT (repo, scanner) DO UPDATE SET version = CAST($3 AS BIGINT) + 1, rules = $4, data = $5 WHERE marks.version = $3`,
		k.Repo, k.Scanner, m.Version, m.Rules, asJSON{&m}) {
		tx.fail(ErrConflict)
	}
}

// A Scan is the denominator of one run.
type Scan struct {
	Coverage []decide.Coverage `json:"coverage"`
	At       time.Time         `json:"-"`
}

// Scan returns the last scan.
func (tx *Tx) Scan(k Key) (Scan, bool) {
	return first(all(tx, func(s *Scan) []any { return []any{asJSON{s}, ms{&s.At}} },
		`SELECT data, scanned_at FROM scans WHERE repo = $1 AND scanner = $2`, k.Repo, k.Scanner))
}

// PutScan records a scan as the last.
func (tx *Tx) PutScan(k Key, s Scan) {
	tx.revise(k.Repo)
	tx.exec(`INSERT INTO scans VALUES ($1, $2, $3, $4) ON CONFLICT (repo, scanner) DO UPDATE SET data = $3, scanned_at = $4`,
		k.Repo, k.Scanner, asJSON{&s}, ms{&tx.Now})
}

// A Backlog is history behind a mark that must be read: for the first time,
// under new rules or a narrower policy, or because some of it failed.
type Backlog struct {
	// Version is 0 if there is no backlog.
	Version int64     `json:"-"`
	Tips    []string  `json:"tips"`
	Reason  string    `json:"reason"`
	Since   time.Time `json:"since"`
	// Afresh, unless zero, is when a person asked that no earlier result be trusted.
	Afresh time.Time `json:"afresh,omitzero"`
}

// Backlog returns the backlog, or the zero Backlog.
func (tx *Tx) Backlog(k Key) Backlog {
	b, _ := first(all(tx, func(b *Backlog) []any { return []any{&b.Version, asJSON{b}} },
		`SELECT version, data FROM backlogs WHERE repo = $1 AND scanner = $2`, k.Repo, k.Scanner))
	return b
}

// PutBacklog stores b as a new version, so that a run of the old one does not end it.
func (tx *Tx) PutBacklog(k Key, b Backlog) {
	tx.revise(k.Repo)
	tx.exec(`INSERT INTO backlogs VALUES ($1, $2, 1, $3) ON CONFLICT (repo, scanner) DO UPDATE SET version = backlogs.version + 1, data = $3`,
		k.Repo, k.Scanner, asJSON{&b})
}

// EndBacklog removes b, unless it was replaced meanwhile.
func (tx *Tx) EndBacklog(k Key, b Backlog) {
	tx.revise(k.Repo)
	tx.exec(`DELETE FROM backlogs WHERE repo = $1 AND scanner = $2 AND version = $3`, k.Repo, k.Scanner, b.Version)
}

// Behind counts the active repositories whose history a scanner has yet to read
// under these rules, with or without the archived ones.
func (tx *Tx) Behind(scanner, rules string, archived bool) int {
	n, _ := first(all(tx, column[int], `SELECT COUNT(*) FROM repos WHERE state = $1 AND ($4 OR NOT archived)
		AND (id NOT IN (SELECT repo FROM marks WHERE scanner = $2 AND rules = $3) OR id IN (SELECT repo FROM backlogs WHERE scanner = $2))`,
		Active, scanner, rules, archived))
	return n
}

// A DigestPart is a backlog that has been read, and that no digest has told of.
type DigestPart struct {
	Key      `json:"-"`
	Reason   string            `json:"reason"`
	Since    time.Time         `json:"since"`
	Coverage []decide.Coverage `json:"coverage"`
}

// PutDigestPart adds a part to the next digest.
func (tx *Tx) PutDigestPart(p DigestPart) {
	tx.exec(`INSERT INTO digest_parts VALUES ($1, $2, $3) ON CONFLICT (repo, scanner) DO UPDATE SET data = $3`, p.Repo, p.Scanner, asJSON{&p})
}

// DigestParts returns the parts of the next digest.
func (tx *Tx) DigestParts() []DigestPart {
	return all(tx, func(p *DigestPart) []any { return []any{&p.Repo, &p.Scanner, asJSON{p}} },
		`SELECT repo, scanner, data FROM digest_parts ORDER BY repo, scanner`)
}

// ClearDigestParts forgets the parts of a digest that is done.
func (tx *Tx) ClearDigestParts() { tx.exec(`DELETE FROM digest_parts`) }
