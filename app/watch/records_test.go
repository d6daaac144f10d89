package watch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"secrev/app/store"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
	"secrev/scan"
)

func (f fixture) id(target int) int64 { return targetID(f.Targets[target]) }

// happened checks a finding's events.
func (f fixture) happened(target int, id string, want ...string) {
	f.t.Helper()
	var got []string
	f.later(0, func(tx *store.Tx) {
		for _, e := range tx.Events(f.id(target), id) {
			got = append(got, strings.Join(strings.Fields(fmt.Sprint(e.What, " ", e.By, " ", e.Reason, " ", e.Expires, " ", e.Source)), " "))
		}
	})
	gittest.Same(f.t, "events", got, want)
}

// pushAs commits to the first target, with a delivery that names the pusher, and runs its jobs.
func (f fixture) pushAs(pusher string, files standin.Files) {
	before := f.repos[0].Git("rev-parse", "HEAD")
	f.repos[0].Commit("Change", files)
	after := f.repos[0].Git("rev-parse", "HEAD")
	_, err := f.Hint(f.t.Context(), store.Hint{Delivery: after, Event: "push", Repo: f.id(0), Ref: "refs/heads/main", Pusher: pusher, Before: before, After: after})
	f.must(err)
	f.visitAll(0)
}

// flawID returns the id of the first target's one code flaw.
func (f fixture) flawID() (id string) {
	f.later(0, func(tx *store.Tx) { id = tx.FindingsOfKind(f.id(0), decide.Code)[0].ID })
	return id
}

func TestFlawKeepsItsEventsWithTheirPushers(t *testing.T) {
	f, _ := grepping(t, 1)
	f.pushAs("adder", standin.Files{"a.py": "eval(x)\n"})
	id := f.flawID()
	f.pushAs("accepter", standin.Files{decide.PolicyFile: `{"suppressions":[{"id":"` + id + `","justification":"x is ours","expires":"2999-01-01"}]}`})
	f.visitAll(0)
	f.pushAs("doubter", standin.Files{decide.PolicyFile: `{}`})
	f.pushAs("mender", standin.Files{"a.py": "int(x)\n"})
	f.pushAs("reverter", standin.Files{"a.py": "eval(x)\n"})
	f.happened(0, id, "opened adder", "alarmed secrev", "suppressed accepter x is ours 2999-01-01 "+decide.PolicyFile, "lifted doubter "+decide.PolicyFile,
		"alarmed secrev", "closed mender", "reopened reverter", "alarmed secrev")
}

func TestAlarmLinksToThePageOnlyWithAPublicURL(t *testing.T) {
	f := watching(t, 1)
	f.visitAll(0)
	f.leak(0, "a.sh")
	f.visitAll(0)
	f.later(0, func(tx *store.Tx) {
		letter, _ := tx.NextLetter()
		gittest.Same(t, "link", letter.Message.Sections[0].Page, "")
	})
	f.posted("1 secret")
	f.Courier.PublicURL = "https://secrev.acme.test/"
	token := gittest.Token()
	f.pushAs("leaker", standin.Files{"b.sh": "GH=" + token})
	f.posted(fmt.Sprintf("https://secrev.acme.test/findings/%d/%s", f.id(0), decide.SecretID(token)))
	f.happened(0, decide.SecretID(token), "opened leaker", "alarmed secrev")
}

func TestSelectionChangesOnlyWhatItsPersonMay(t *testing.T) {
	f := watching(t, 2)
	token := gittest.Token()
	shared, own := decide.SecretID(token), f.leak(0, "own.sh")
	for _, repo := range f.repos {
		repo.Commit("Oops", standin.Files{"shared.sh": "GH=" + token})
	}
	f.visitAll(0, 1)
	act := func(refusal string, do func(Selection, *store.Tx) error, picks ...Pick) {
		t.Helper()
		f.later(0, func(tx *store.Tx) {
			tx.By = "admin"
			if err := do(Selection{picks, func(repo int64) bool { return repo == f.id(0) }}, tx); (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
				t.Errorf("got %v, want the refusal %q", err, refusal)
			}
		})
	}
	suppress := func(why, expires string) func(Selection, *store.Tx) error {
		return func(s Selection, tx *store.Tx) error { return s.Suppress(tx, why, expires) }
	}
	mine := []Pick{{f.id(0), own}, {f.id(0), shared}, {f.id(0), own}}
	act("is not open", suppress("test", ""), mine[0], Pick{f.id(1), shared})
	act("expired on", suppress("test", "2001-01-01"), mine...)
	act("reason is needed", suppress(" ", ""), mine...)
	act("at most 1000", suppress("test", ""), make([]Pick, MostPicks+1)...)
	act("no suppression to lift", Selection.Lift, mine...)
	act("", suppress("only "+token, "2999-01-01"), mine...)
	act("", Selection.Lift, mine...)
	act("", func(s Selection, tx *store.Tx) error { return s.Resolve(tx, "revoked") }, mine...)
	for _, id := range []string{own, shared} {
		f.happened(0, id, "opened secrev", "alarmed secrev", "suppressed admin only [REDACTED] 2999-01-01", "lifted admin", "resolved admin revoked")
	}
	f.happened(1, shared, "opened secrev", "alarmed secrev")
	f.later(0, func(tx *store.Tx) {
		for _, s := range ReadStatus(tx, f.Gate.Scanners, true).Repos {
			gittest.Same(t, "blocking", s.Counts().Blocking, map[int64]int{f.id(1): 1}[s.Repo.ID])
		}
		tx.Rotate(shared, "revoked")
	})
	act("holds in every repository", Selection.Lift, mine...)
}

func TestRescanReadsAgainWhatTheCacheCalledClean(t *testing.T) {
	f, _ := grepping(t, 1)
	f.scanner.blind = "old.sh"
	id := f.leak(0, "old.sh")
	f.repos[0].Git("rm", "old.sh")
	f.change(standin.Files{"a.py": "int(x)\n"})
	f.stands(decide.Pass)
	f.scanner.blind = ""
	var stale []string
	for _, name := range scan.Names(f.Gate.Scanners) {
		stale = append(stale, filepath.Join(f.gate(f.tracks.tips, f.id(0)).CacheDir, name, "stale"))
		f.must(errors.Join(os.MkdirAll(filepath.Dir(stale[len(stale)-1]), 0o700), os.WriteFile(stale[len(stale)-1], nil, 0o600)))
	}

	// This one stands for a process that has no mirror and runs no job.
	web := &Watcher{Store: f.Store, Queue: f.Queue, tracks: f.tracks}
	f.must(web.Rescan(t.Context(), f.id(0), "admin"))
	f.stands(decide.Incomplete)
	f.visitAll(0)
	f.posted("Digest (a rescan by admin): 1 secret", id)
	f.later(0, func(tx *store.Tx) {
		last, _ := tx.Scan(f.tracks.tips.key(f.id(0)))
		if c := last.Coverage[0]; c.Count(decide.Checked) == 0 || c.Cached != 0 {
			t.Errorf("the default branch: %+v, want it checked with nothing cached", c)
		}
	})
	for _, file := range stale {
		if _, err := os.Stat(file); err == nil {
			t.Errorf("%s is still in the cache", file)
		}
	}

	f.change(standin.Files{decide.SkipMarker: ""})
	for _, repo := range []int64{f.id(0), 404} {
		if err := web.Rescan(t.Context(), repo, "admin"); !errors.Is(err, ErrNotScanned) {
			t.Errorf("repository %d: got %v, want a refusal", repo, err)
		}
	}
}
