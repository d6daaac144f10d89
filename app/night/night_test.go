package night

import (
	"os"
	"path/filepath"
	"testing"
	"time"
	_ "time/tzdata" // For a zone whose clocks change.

	"secrev/decide"
	"secrev/internal/gittest"
)

func TestRepositoryInNoBucketIsAnAlarm(t *testing.T) {
	one := []Repo{{Name: "acme/api", Bucket: Current, Verdict: decide.Pass}}
	s := Judge(Facts{Expected: 1}, one)
	gittest.Same(t, "all accounted for", []any{s.Verdict, s.Alarms}, "[PASS []]")
	s = Judge(Facts{Expected: 2}, one)
	gittest.Same(t, "one lost", []any{s.Verdict, len(s.Alarms), s.Alarms[0].Cause}, "[INCOMPLETE 1 sum]")
}

func TestUncheckedAdvisoriesAreAnAlarm(t *testing.T) {
	s := Judge(Facts{Expected: 1, AdvisoryError: "status 503"}, []Repo{{Bucket: Current, Verdict: decide.Pass}})
	gittest.Same(t, "night", []any{s.Verdict, len(s.Alarms), s.Alarms[0].Cause, s.Alarms[0].Details}, "[INCOMPLETE 1 advisories [status 503]]")
}

func TestScheduleFallsOnceEachDay(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	gittest.Check(t, err)
	for _, value := range []string{"2:30", "00:00", "23:59"} {
		s, err := ParseSchedule(value)
		gittest.Check(t, err)
		at := time.Date(2026, 12, 31, 23, 59, 30, 0, berlin)
		for day := 1; day <= 365; day++ {
			// A night starts a moment after it falls.
			if at = s.After(at).Add(time.Second); at.YearDay() != day {
				t.Fatalf("%s: night %d falls at %s", value, day, at)
			}
		}
	}
	off, err := ParseSchedule("Off")
	gittest.Same(t, "off", []any{off.After(time.Now()).IsZero(), err}, "[true <nil>]")
}

func TestReportsAreKeptFourHundredDays(t *testing.T) {
	dir, now := t.TempDir(), time.Date(2027, 3, 1, 23, 30, 0, 0, time.FixedZone("west", -3600))
	repos := []Repo{{ID: -7, Name: "../../a b/c"}}
	for _, days := range []int{402, 400, 0, 0} {
		_, err := Write(dir, Summary{StartedAt: now.AddDate(0, 0, -days)}, repos)
		gittest.Check(t, err)
	}
	for pattern, want := range map[string]int{"*": 2, "2026-01-26/summary.json": 1, "2027-03-02/summary*.json": 2, "2027-03-02/a_b_c.-7.json": 1} {
		names, err := filepath.Glob(filepath.Join(dir, pattern))
		gittest.Check(t, err)
		gittest.Same(t, pattern, len(names), want)
	}
}

func TestSkipListAsPeopleWriteIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "skip.txt")
	gittest.Check(t, os.WriteFile(file, []byte("\uFEFFDocs\r\n# api\r\n\r\n acme/Web # a mirror\rhttps://github.com/acme/old\n/srv/git/x.git/"), 0o600))
	list, err := ReadSkipList(file)
	gittest.Check(t, err)
	for name, want := range map[string]bool{
		"acme/docs": true, "other/docs": true, "ACME/web": true, "acme/old": true, "/srv/git/x.git": true,
		"acme/api": false, "other/web": false, "acme/docs-site": false, "docs/site": false,
	} {
		gittest.Same(t, name, list.Has(name, "https://github.com/"+name+".git"), want)
	}
}
