package store

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"secrev/app/night"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/pgtest"
	"secrev/scan/model"
)

var noon = time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC)

// on runs body some days after noon.
func on(t *testing.T, s *Store, days int, body func(*Tx)) {
	t.Helper()
	must(t, s.Do(t.Context(), func(tx *Tx) {
		tx.Now = noon.AddDate(0, 0, days)
		body(tx)
	}))
}

func between(from, to int) Period { return Period{noon.AddDate(0, 0, from), noon.AddDate(0, 0, to)} }

func flaw(id string) Finding {
	return Finding{
		Repo: 1, Told: Untold, ID: id, Kind: decide.Code, Title: "A flaw", Rule: "eval", Severity: decide.High, Places: []decide.Place{{Path: "a.py", Line: 4, Excerpt: "eval(x)"}},
	}
}

func mend(tx *Tx, id string) {
	f, _ := tx.Finding(1, id)
	tx.CloseFinding(f)
}

func told(events []Event) (list []string) {
	for _, e := range events {
		list = append(list, strings.Join(strings.Fields(fmt.Sprint(e.Finding, " ", e.What, " ", e.By, " ", e.Reason, " ", e.Expires)), " "))
	}
	return list
}

func TestEventsOutliveTheirFindingFor400Days(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	on(t, s, 0, func(tx *Tx) {
		for _, id := range []string{"open", "mended", "back", "open"} {
			tx.PutFinding(flaw(id))
		}
		tx.CloseFinding(flaw("open")) // It has been seen since.
		mend(tx, "mended")
		mend(tx, "back")
		tx.RecordNight(night.Summary{StartedAt: tx.Now}, nil)
	})
	on(t, s, 1, func(tx *Tx) { tx.PutFinding(flaw("back")) })
	on(t, s, 400, func(tx *Tx) {
		tx.PruneRecords()
		events := tx.Events(1, "mended")
		gittest.Same(t, "events", told(events), []string{"mended opened secrev", "mended closed secrev"})
		gittest.Same(t, "what it was", events[1].About, About{decide.Code, "A flaw", "eval", decide.High, decide.Place{Path: "a.py", Line: 4}})
		gittest.Same(t, "days", tx.Days(between(0, 400)), []string{"2027-03-10"})
	})
	on(t, s, 402, func(tx *Tx) {
		tx.PruneRecords()
		gittest.Same(t, "kept", told(tx.EventsIn(between(0, 402), 0, 10)), []string{"open opened secrev", "back opened secrev", "back closed secrev", "back reopened secrev"})
		gittest.Same(t, "days", len(tx.Days(between(0, 402))), 0)
	})
}

func TestEventsArePagedWithinWholeDates(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	const half = 12 * time.Hour
	for i, offset := range []time.Duration{-half - time.Millisecond, -half, 0, 3*half - time.Millisecond, 3 * half} {
		on(t, s, 0, func(tx *Tx) {
			tx.Now = tx.Now.Add(offset)
			tx.PutFinding(flaw(fmt.Sprint(i)))
		})
	}
	on(t, s, 0, func(tx *Tx) {
		page := tx.EventsIn(between(0, 1), 0, 2)
		gittest.Same(t, "first page", told(page), []string{"1 opened secrev", "2 opened secrev"})
		gittest.Same(t, "second page", told(tx.EventsIn(between(0, 1), page[1].Seq, 2)), []string{"3 opened secrev"})
	})
}

func TestEntryThatWaitedForAFindingKeepsItsAuthor(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	on(t, s, 0, func(tx *Tx) {
		tx.By = "operator"
		tx.Suppress(Everywhere, decide.Suppression{ID: "a", Justification: "a test key", Expires: "2027-03-11"})
		tx.Suppress(Everywhere, decide.Suppression{ID: "b", Justification: "expired", Expires: "2027-03-10"})
		tx.Rotate("c", "revoked")
	})
	on(t, s, 1, func(tx *Tx) {
		for _, id := range []string{"a", "b", "c"} {
			tx.PutFinding(flaw(id))
		}
		tx.By = "other"
		tx.Lift("c")
		gittest.Same(t, "events", told(tx.EventsIn(between(0, 1), 0, 10)), []string{
			"a opened secrev", "a suppressed operator a test key 2027-03-11", "b opened secrev", "c opened secrev", "c resolved operator revoked", "c lifted other",
		})
	})
}

func TestUpgradeGivesOpenFindingsTheirEvents(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, fileName)
	old := &Store{writer: connect(file, ""), reader: connect(file, "")}
	to, earlier := sqliteSchema(old, file), withALaterMigration(t).(fstest.MapFS)
	maps.DeleteFunc(earlier, func(name string, _ *fstest.MapFile) bool { return name >= "migrations/00008" })
	to.files = earlier
	must(t, old.migrate(t.Context(), to, true))
	old.limitConnections()
	on(t, old, 0, func(tx *Tx) {
		f := flaw("a")
		f.Places = append(f.Places, decide.Place{Path: "b.py"})
		tx.exec(`INSERT INTO findings VALUES (1, 'a', 'code', TRUE, 'alarmed', $1, 'null', $2, $2)`, asJSON{&f.Finding}, ms{&tx.Now})
		tx.exec(`INSERT INTO suppressions VALUES ('a', 0, 'given before it was found', '', 1)`)
	})
	must(t, old.Close())
	on(t, filledAt(t, dir), 0, func(tx *Tx) {
		events := tx.EventsIn(between(0, 0), 0, 10)
		gittest.Same(t, "events", told(events), []string{"a opened secrev", "a suppressed unknown given before it was found"})
		gittest.Same(t, "what it is", events[0].About, About{decide.Code, "A flaw", "eval", decide.High, decide.Place{Path: "a.py", Line: 4}})
	})
}

func scanned(id int64, bucket night.Bucket, blocking, expected int) night.Repo {
	r := night.Repo{ID: id, Name: fmt.Sprint("acme/service-", id), Bucket: bucket, Verdict: decide.Block, Counts: decide.Counts{Blocking: blocking}}
	r.Coverage = []decide.Coverage{{Scanner: "secrets", Expected: expected}}
	r.Coverage[0].Counts[0] = expected
	return r
}

func TestDaysAreSummedOverChosenRepositories(t *testing.T) {
	s := filledAt(t, pgtest.Where(t))
	record := func(day int, repos ...night.Repo) {
		on(t, s, day, func(tx *Tx) {
			tx.RecordNight(night.Judge(night.Facts{StartedAt: tx.Now, Expected: len(repos)}, repos), repos)
			tx.Reserve(Charge{Cost: 5})
		})
	}
	record(0, scanned(1, night.Failed, 9, 9))
	record(0, scanned(1, night.Current, 1, 10), scanned(-7, night.Stale, 2, 300), scanned(3, night.Current, 50, 50))
	record(2, scanned(1, night.Healed, 0, 11))
	on(t, s, 2, func(tx *Tx) {
		gittest.Same(t, "tallies", tx.Tallies(between(0, 2), func(repo int64) bool { return repo != 3 }), []Tally{
			{Day: "2027-03-10", Repos: 2, Covered: 1, Blocking: 3, Expected: 310, Checked: 310},
			{Day: "2027-03-12", Repos: 1, Covered: 1, Expected: 11, Checked: 11},
		})
		gittest.Same(t, "days", tx.Days(between(1, 2)), []string{"2027-03-12"})
		want, got := scanned(-7, night.Stale, 2, 300), tx.Day("2027-03-10")[1]
		gittest.Same(t, "row", got.Row, want.Row)
		gittest.Same(t, "coverage", decide.Denominator(got.Coverage), decide.Denominator(want.Coverage))
		last, _ := tx.LastNight()
		gittest.Same(t, "last night", last.Repositories, []night.Row{scanned(1, night.Healed, 0, 11).Row})
		gittest.Same(t, "spend", tx.SpendByDay(between(0, 1)), []DaySpend{{"2027-03-10", model.Money(10)}})
	})
}
