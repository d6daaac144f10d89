package watch

import (
	"context"
	"testing"
	"time"

	"secrev/app/store"
	"secrev/decide"
	"secrev/internal/scantest"
	"secrev/internal/standin"
	"secrev/scan"
	"secrev/scan/deps"
)

// dependent is the real dependency scanner, at a version of the test's choice,
// with a call after each scan.
type dependent struct {
	*deps.Scanner
	osv     *standin.OSV
	version string
	after   func([]scan.Outcome)
}

func (d *dependent) Version() string { return d.version }

func (d *dependent) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	outcomes, err := d.Scanner.Scan(ctx, job)
	if d.after != nil {
		d.after(outcomes)
	}
	return outcomes, err
}

// depending returns a watcher of one target that pins leaky 1.0, of which nothing is known.
func depending(t *testing.T) (fixture, *dependent) {
	d := &dependent{osv: standin.NewOSV()}
	t.Cleanup(d.osv.Close)
	var err error
	d.Scanner, err = deps.New(deps.Config{URL: d.osv.URL})
	f := watching(t, 1, d)
	f.must(err)
	f.change(standin.Files{"requirements.txt": "leaky==1.0\n"})
	f.posted()
	return f, d
}

func (d *dependent) publish() {
	d.osv.Add(standin.Advisory("GHSA-aaaa-bbbb-cccc", "PyPI", "leaky", "2.0", standin.CVSSHigh))
}

func (f fixture) hourly() {
	_, err := f.advisories(f.t.Context(), 0)
	f.must(err)
}

func (f fixture) archive(target int) {
	f.later(0, func(tx *store.Tx) {
		repo, _ := tx.Repo(targetID(f.Targets[target]))
		repo.Archived = true
		tx.PutRepo(repo)
	})
}

func TestSlowSurveyDoesNotCloseANewerAdvisory(t *testing.T) {
	f, d := depending(t)
	d.version, d.after = "2", func([]scan.Outcome) {
		d.publish()
		f.hourly()
	}
	f.visitAll(0)
	f.posted("1 new advisory")
	f.stands(decide.Block)
	f.hourly()
	f.posted()
}

func TestHourlyLookClosesNothingInAHalfReadLockfile(t *testing.T) {
	f, d := depending(t)
	d.publish()
	f.hourly()
	f.posted("1 new advisory")
	d.after = func(outcomes []scan.Outcome) {
		outcomes[0].Bucket, outcomes[0].Packages, outcomes[0].Findings = decide.Unparsed, outcomes[0].Packages[:1], nil
	}
	f.change(standin.Files{"requirements.txt": "fine==1.0\nleaky==1.0\n"})
	f.posted("1 coverage gap")
	f.hourly()
	f.stands(decide.Block)
}

func TestOutageThatNobodyWatchesSilencesNoOther(t *testing.T) {
	for name, forget := range map[string]func(fixture){
		"archived": func(f fixture) { f.archive(0) },
		"suppressed": func(f fixture) {
			f.later(0, func(tx *store.Tx) {
				gap := decide.NewGap("grep", string(decide.Unavailable), "", "", decide.Place{})
				_, err := Suppress(tx, decide.Suppression{ID: gap.ID, Justification: "read by hand"}, "")
				f.must(err)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := &scantest.Grep{Absent: "pipx install grep"}
			f := watching(t, 2, g)
			f.Gate.Required = []string{"grep"}
			f.visitAll(0, 1)
			f.change(standin.Files{"a.py": "pass\n"})
			f.posted("1 coverage gap")
			forget(f)
			f.repos[1].Commit("Add", standin.Files{"b.py": "pass\n"})
			f.visitAll(1)
			f.posted("1 coverage gap", "b.py")
		})
	}
}

func TestNightTellsOfAnAdvisoryThatAPushTurnedUp(t *testing.T) {
	f, d := depending(t)
	f.later(0, func(tx *store.Tx) { tx.BeginNight() })
	d.publish()
	// Another repository's look has brought the answer up to date.
	_, err := d.Match(t.Context(), []scan.Package{{Ecosystem: "PyPI", Name: "leaky", Version: "1.0"}})
	f.must(err)
	f.change(standin.Files{"requirements.txt": "leaky==1.0\nfine==1.0\n"})
	f.endNight(time.Minute)
	f.posted("The night's scan found 1 unsafe dependency", "The advisory is new")
}
