package store

import (
	"bytes"
	"compress/gzip"
	"database/sql/driver"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"strings"

	"secrev/app/night"
	"secrev/decide"
	"secrev/scan/model"
)

// A RepoDay is what a night said of one repository: its bucket, verdict and counts
// of serious findings, and the coverage of each scanner's last scan.
type RepoDay struct {
	night.Row
	Coverage []decide.Coverage `json:"coverage"`
}

// A Tally sums one day over some repositories.
type Tally struct {
	// Day is the UTC date on which the night began, as 2027-06-30.
	Day string
	// Repos counts those that the night knew. Covered are those of them that were current, healed,
	// empty or archived, with no open gap.
	Repos, Covered int
	// Blocking, Gaps and Suppressed count the serious findings that were open.
	Blocking, Gaps, Suppressed int
	// Expected and Checked sum the items of each scanner's last scan.
	Expected, Checked int
}

// numbers gives the order in which tallies are stored, and so is permanent.
func (t *Tally) numbers() [7]*int {
	return [...]*int{&t.Repos, &t.Covered, &t.Blocking, &t.Gaps, &t.Suppressed, &t.Expected, &t.Checked}
}

func tallyOf(r night.Repo) Tally {
	t := Tally{Repos: 1, Blocking: r.Counts.Blocking, Gaps: r.Counts.Gaps, Suppressed: r.Counts.Suppressed}
	if read := r.Bucket == night.Current || r.Bucket == night.Healed || r.Bucket == night.Empty || r.Bucket == night.Archived; read && t.Gaps == 0 {
		t.Covered = 1
	}
	for _, c := range r.Coverage {
		t.Expected, t.Checked = t.Expected+c.Expected, t.Checked+c.Count(decide.Checked)
	}
	return t
}

// RecordNight keeps a finished night as the last one, and as the record of the UTC
// date on which it began, in place of an earlier night of that date.
func (tx *Tx) RecordNight(s night.Summary, repos []night.Repo) {
	var tallies []byte
	rows := make([]RepoDay, len(repos))
	for i, r := range repos {
		t := tallyOf(r)
		tallies = binary.AppendVarint(tallies, r.ID)
		for _, n := range t.numbers() {
			tallies = binary.AppendVarint(tallies, int64(*n))
		}
		rows[i].Row = r.Row
		for _, c := range r.Coverage {
			c.Basis, c.Install = "", ""
			rows[i].Coverage = append(rows[i].Coverage, c)
		}
	}
	tx.exec(`INSERT INTO days VALUES ($1, $2, $3) ON CONFLICT (day) DO UPDATE SET tallies = $2, repos = $3`,
		date(s.StartedAt), base64.StdEncoding.EncodeToString(tallies), packed{&rows})
	tx.exec(`INSERT INTO last_night VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET data = $1`, asJSON{&s})
}

// LastNight returns the summary of the last night that finished, with a row for
// every repository. Its alarms and facts name repositories too.
func (tx *Tx) LastNight() (night.Summary, bool) {
	return first(all(tx, func(s *night.Summary) []any { return []any{asJSON{s}} }, `SELECT data FROM last_night`))
}

// Days returns the dates in a period that have a record, oldest first.
func (tx *Tx) Days(p Period) []string {
	from, to := p.dates()
	return all(tx, column[string], `SELECT day FROM days WHERE day >= $1 AND day <= $2 ORDER BY day`, from, to)
}

// Day returns the record of one of Days: every repository, by name.
func (tx *Tx) Day(day string) []RepoDay {
	rows, _ := first(all(tx, func(rows *[]RepoDay) []any { return []any{packed{rows}} }, `SELECT repos FROM days WHERE day = $1`, day))
	return rows
}

// Tallies sums each of Days over the repositories that counts accepts.
func (tx *Tx) Tallies(p Period, counts func(repo int64) bool) []Tally {
	from, to := p.dates()
	return all(tx, func(t *Tally) []any { return []any{&t.Day, summer{t, counts}} },
		`SELECT day, tallies FROM days WHERE day >= $1 AND day <= $2 ORDER BY day`, from, to)
}

// A summer adds up a day's stored tallies as they are read.
type summer struct {
	sum    *Tally
	counts func(repo int64) bool
}

func (s summer) Scan(src any) error {
	text, _ := src.(string)
	data, err := base64.StdEncoding.DecodeString(text)
	next := func() int64 {
		n, size := binary.Varint(data)
		if size <= 0 {
			err = errors.New("a day's tallies are damaged")
			return 0
		}
		data = data[size:]
		return n
	}
	for err == nil && len(data) > 0 {
		counts := s.counts(next())
		for _, sum := range s.sum.numbers() {
			if n := next(); counts {
				*sum += int(n)
			}
		}
	}
	return err
}

// packed stores what a pointer points to as gzipped JSON, in base64.
type packed struct{ pointer any }

func (p packed) Value() (driver.Value, error) {
	var data bytes.Buffer
	zipper := gzip.NewWriter(&data)
	err := errors.Join(json.NewEncoder(zipper).Encode(p.pointer), zipper.Close())
	return base64.StdEncoding.EncodeToString(data.Bytes()), err
}

func (p packed) Scan(src any) error {
	text, _ := src.(string)
	data, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err != nil {
		return err
	}
	return jsonv2.UnmarshalRead(data, p.pointer)
}

// A DaySpend is what models cost on one UTC date, over all repositories.
type DaySpend struct {
	Day  string
	Cost model.Money
}

// SpendByDay returns the dates in a period on which anything was spent, oldest first.
func (tx *Tx) SpendByDay(p Period) []DaySpend {
	from, to := p.dates()
	return all(tx, func(d *DaySpend) []any { return []any{&d.Day, &d.Cost} },
		`SELECT day, CAST(SUM(cost) AS BIGINT) FROM spend WHERE day >= $1 AND day <= $2 GROUP BY day ORDER BY day`, from, to)
}
