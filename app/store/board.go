package store

import (
	"cmp"
	"encoding/json/v2"
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"secrev/decide"
	"secrev/scan/model"
)

// Time returns Now, for code that reads either a Tx or a Bulk.
func (tx *Tx) Time() time.Time { return tx.Now }

// A Bulk holds all that the verdicts of some repositories rest on, read with one
// query for each table. Its methods answer as those of a Tx do.
type Bulk struct {
	now            time.Time
	marks          map[Key]Mark
	scans          map[Key]Scan
	backlogs       map[Key]Backlog
	hints          map[int64][]Hint
	serious, minor map[int64][]Finding
	suppressions   map[int64][]decide.Suppression
}

// Time returns when it was read.
func (b *Bulk) Time() time.Time { return b.now }

// Mark returns the mark, or the zero Mark.
func (b *Bulk) Mark(k Key) Mark { return b.marks[k] }

// Scan returns the last scan.
func (b *Bulk) Scan(k Key) (Scan, bool) {
	s, found := b.scans[k]
	return s, found
}

// Backlog returns the backlog, or the zero Backlog.
func (b *Bulk) Backlog(k Key) Backlog { return b.backlogs[k] }

// Hints returns a repository's unfinished hints, with only their Delivery and Repo.
func (b *Bulk) Hints(repo int64) []Hint { return b.hints[repo] }

// SeriousFindings returns a repository's gaps and opt-outs, and all that could block if they were asked for.
func (b *Bulk) SeriousFindings(repo int64) []Finding { return b.serious[repo] }

// MinorFindings returns its other findings, if they were asked for.
func (b *Bulk) MinorFindings(repo int64) []Finding { return b.minor[repo] }

// Suppressions returns the operator's entries that name one of a repository's findings.
func (b *Bulk) Suppressions(repo int64) []decide.Suppression { return b.suppressions[repo] }

// keyed reads a table that has a row for each Key. rest goes on from its first two columns.
func keyed[T any](tx *Tx, columns func(*T) []any, rest string) map[Key]T {
	type row struct {
		Key
		value T
	}
	rows := all(tx, func(r *row) []any { return append([]any{&r.Repo, &r.Scanner}, columns(&r.value)...) }, `SELECT repo, scanner, `+rest)
	values := make(map[Key]T, len(rows))
	for _, r := range rows {
		values[r.Key] = r.value
	}
	return values
}

func byRepo[T any](rows []T, repo func(*T) int64) map[int64][]T {
	groups := map[int64][]T{}
	for i := range rows {
		id := repo(&rows[i])
		groups[id] = append(groups[id], rows[i])
	}
	return groups
}

// idList writes ids out for IN: they can be more than a statement may have parameters. No repository has the id 0.
func idList(repos []int64) string {
	list := []byte("(0")
	for _, id := range repos {
		list = strconv.AppendInt(append(list, ','), id, 10)
	}
	return string(list) + ") "
}

// A Depth says which findings a Bulk holds.
type Depth int

// Each has those of the one before it too.
const (
	GapsAndOptOuts Depth = iota
	Serious
	Everything
)

// Bulk reads some repositories.
func (tx *Tx) Bulk(repos []int64, depth Depth) *Bulk {
	var decoders errgroup.Group
	decoders.SetLimit(runtime.GOMAXPROCS(0))
	which := `serious`
	if depth == GapsAndOptOuts {
		which += ` AND kind IN ('` + string(decide.Gap) + `', '` + string(decide.OptOut) + `')`
	}
	these := ` WHERE repo IN ` + idList(repos)
	b := &Bulk{
		now:      tx.Now,
		serious:  tx.findingsByRepo(repos, which, &decoders),
		marks:    keyed(tx, func(m *Mark) []any { return []any{&m.Version, &m.Rules, asJSON{m}} }, `version, rules, data FROM marks`+these),
		scans:    keyed(tx, func(s *Scan) []any { return []any{asJSON{s}, ms{&s.At}} }, `data, scanned_at FROM scans`+these),
		backlogs: keyed(tx, func(b *Backlog) []any { return []any{&b.Version, asJSON{b}} }, `version, data FROM backlogs`+these),
		hints: byRepo(all(tx, func(h *Hint) []any { return []any{&h.Delivery, &h.Repo} }, `SELECT delivery, repo FROM hints`+these+`AND NOT done`),
			func(h *Hint) int64 { return h.Repo }),
		suppressions: map[int64][]decide.Suppression{},
	}
	if depth == Everything {
		b.minor = tx.findingsByRepo(repos, `NOT serious`, &decoders)
	}
	for _, e := range tx.entriesInUse() {
		b.suppressions[e.repo] = append(b.suppressions[e.repo], e.Suppression)
	}
	tx.fail(decoders.Wait())
	return b
}

// findingsByRepo leaves the findings' JSON, which is most of their cost, to decoders, and reads on meanwhile.
func (tx *Tx) findingsByRepo(repos []int64, which string, decoders *errgroup.Group) map[int64][]Finding {
	type row struct {
		repo        int64
		told        string
		data, tips  []byte
		found, seen time.Time
	}
	groups := map[int64][]Finding{}
	for some := range slices.Chunk(repos, 100) {
		rows := all(tx, func(r *row) []any { return []any{&r.repo, &r.told, &r.data, &r.tips, ms{&r.found}, ms{&r.seen}} },
			selectFindings+`WHERE repo IN `+idList(some)+`AND `+which+` AND`+unrotated+`ORDER BY repo`)
		findings, from := make([]Finding, len(rows)), 0
		for i, r := range rows {
			if r.repo != rows[from].repo {
				from = i
			}
			findings[i] = Finding{Repo: r.repo, Told: Told(r.told), FoundAt: r.found, SeenAt: r.seen}
			groups[r.repo] = findings[from : i+1 : i+1]
		}
		decoders.Go(func() error {
			for i, r := range rows {
				if err := cmp.Or(json.Unmarshal(r.data, &findings[i].Finding), json.Unmarshal(r.tips, &findings[i].Tips)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return groups
}

type entryInUse struct {
	repo int64
	decide.Suppression
}

// entriesInUse returns each of the operator's entries once for each finding that it
// names. CROSS JOIN keeps SQLite to this order: there are far more findings.
func (tx *Tx) entriesInUse() []entryInUse {
	return all(tx, func(e *entryInUse) []any { return []any{&e.repo, &e.ID, &e.Justification, &e.Expires} },
		`SELECT repo, id, justification, expires FROM suppressions WHERE repo <> $1
		UNION ALL SELECT f.repo, s.id, s.justification, s.expires FROM suppressions s CROSS JOIN findings f WHERE s.repo = $1 AND f.id = s.id
		UNION ALL SELECT f.repo, r.id, '`+rotated+`' || r.justification, '' FROM rotations r CROSS JOIN findings f WHERE f.id = r.id`, Everywhere)
}

// RepoNames returns the name of every repository, removed ones too.
func (tx *Tx) RepoNames() map[int64]string {
	type row struct {
		id   int64
		name string
	}
	names := map[int64]string{}
	for _, r := range all(tx, func(r *row) []any { return []any{&r.id, &r.name} }, `SELECT id, name FROM repos`) {
		names[r.id] = r.name
	}
	return names
}

// A TargetSpend is what models cost for one target on one UTC date.
type TargetSpend struct {
	Day, Target string
	Cost        model.Money
}

// SpendByTarget returns a period's spend, oldest first.
func (tx *Tx) SpendByTarget(p Period) []TargetSpend {
	from, to := p.dates()
	return all(tx, func(s *TargetSpend) []any { return []any{&s.Day, &s.Target, &s.Cost} },
		`SELECT day, target, CAST(SUM(cost) AS BIGINT) FROM spend WHERE day >= $1 AND day <= $2 GROUP BY day, target ORDER BY day, target`, from, to)
}

// Rotated reports whether a secret is recorded as rotated in every repository.
func (tx *Tx) Rotated(id string) bool {
	return len(all(tx, column[int], `SELECT 1 FROM rotations WHERE id = $1`, id)) > 0
}

// LatestEvents returns at most limit events of some repositories from before a Seq, the newest first.
func (tx *Tx) LatestEvents(repos []int64, before int64, limit int) []Event {
	// The sum keeps the index on repo out of it, with which every one of their events would be sorted.
	return all(tx, eventColumns, selectEvents+`WHERE id < $1 AND repo + 0 IN `+idList(repos)+`ORDER BY id DESC LIMIT $2`, before, limit)
}
