package watch

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"secrev/app/github"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

// An org is a watcher of one repository on GitHub, which is listed and not yet
// fetched. Its tests choose the order of hints and jobs.
type org struct {
	fixture
	repo         *standin.Repo
	installation *standin.Installation
}

func installed(t *testing.T) org {
	o := org{fixture: watching(t, 0)}
	o.repo = o.hub.NewRepo("acme/api")
	o.push(standin.Files{"README.md": "# hello\n"})
	o.installation, _ = o.hub.Install("acme")
	client, err := github.NewApp(o.hub.APIURL, o.hub.App().ID, []byte(o.hub.App().PEM))
	o.must(err)
	o.must(o.Connect(t.Context(), client))
	o.run(o.inventory)
	return o
}

// scanned returns an org whose first scan is over.
func scanned(t *testing.T) org {
	o := installed(t)
	o.run(o.sync, o.backlog)
	o.posted()
	return o
}

func (o org) run(jobs ...queue.Handler) {
	o.t.Helper()
	for _, job := range jobs {
		_, err := job(o.t.Context(), o.repo.ID)
		o.must(err)
	}
}

func (o org) push(files standin.Files) []standin.Delivery {
	o.repo.Commit("Change", files)
	return o.repo.Push("main")
}

func (o org) forceAway(commits int) []standin.Delivery {
	o.repo.Git("reset", "--hard", fmt.Sprint("HEAD~", commits))
	return o.repo.ForcePush("main")
}

func (o org) hint(deliveries ...standin.Delivery) {
	for _, d := range deliveries {
		var p struct{ Action, Ref, Before, After string }
		o.must(json.Unmarshal(d.Body, &p))
		if strings.Trim(p.Before, "0") == "" {
			p.Before = ""
		}
		_, err := o.Hint(o.t.Context(), store.Hint{
			Delivery: rand.Text(), Event: d.Event, Action: p.Action, Installation: o.installation.ID, Repo: o.repo.ID,
			Ref: p.Ref, Pusher: standin.Pusher, Before: p.Before, After: p.After,
		})
		o.must(err)
		time.Sleep(2 * time.Millisecond) // Hints are ordered by the millisecond.
	}
}

func (f fixture) sql(statement string) {
	_, err := f.Store.DB().Exec(statement)
	f.must(err)
}

// secret makes up a line that holds a token, and gives its id.
func secret() (line, id string) {
	token := gittest.Token()
	return "GH=" + token + "\n", decide.SecretID(token)
}

func suppressing(id string) string {
	return fmt.Sprintf(`{"suppressions":[{"id":%q,"justification":"harmless"}]}`, id)
}

func TestGapClosesOnlyOnceAllThatItHidIsRead(t *testing.T) {
	for name, fault := range map[string]tunable{"one path": {failing: "a.sh"}, "the whole scanner": {broken: true}} {
		t.Run(name, func(t *testing.T) {
			o := scanned(t)
			line, id := secret()
			*o.scanner = fault
			// The leak is in the middle, whichever commit the gap names.
			for _, content := range []string{"fine\n", line, "fine again\n"} {
				o.hint(o.push(standin.Files{"a.sh": content})...)
			}
			o.repo.Git("reset", "--hard", "HEAD~2")
			o.hint(o.repo.ForcePush("main")...)
			o.repo.Git("reset", "--hard", "HEAD~")
			o.hint(o.repo.ForcePush("main")...)
			o.run(o.sync)
			o.posted("1 coverage gap")

			*o.scanner = tunable{}
			o.sql(`UPDATE findings SET found_at = found_at - 61000, seen_at = seen_at - 61000`)
			o.run(o.sync, o.backlog)
			o.posted("gaps tried again", id)
		})
	}
}

func TestLeakForcedAwayJustAfterASkipIsLifted(t *testing.T) {
	o := scanned(t)
	o.hint(o.push(standin.Files{decide.SkipMarker: ""})...)
	o.run(o.sync)
	o.posted("1 opt-out", "on main, pushed by "+standin.Pusher)

	line, id := secret()
	o.repo.Git("rm", decide.SkipMarker)
	o.hint(o.push(nil)...)
	o.hint(o.push(standin.Files{"a.sh": line})...)
	o.hint(o.forceAway(1)...)
	o.run(o.sync, o.backlog)
	o.posted(id)
}

// A new repository's first scan can be over before its first push's webhook comes.
func TestLateHintUndoesASuppressionFromTheSamePush(t *testing.T) {
	o := installed(t)
	line, id := secret()
	late := o.push(standin.Files{"a.sh": line, decide.PolicyFile: suppressing(id)})
	o.run(o.sync, o.backlog)
	o.posted()
	for _, want := range [][]string{{"A push to", id, "The same push suppresses it"}, nil} {
		o.hint(late...)
		o.run(o.sync, o.backlog)
		o.posted(want...)
	}
}

func TestReorderedHintsBeforeTheFirstScan(t *testing.T) {
	o := installed(t)
	line, id := secret()
	first, second := o.push(standin.Files{"a.sh": line}), o.push(standin.Files{"b.txt": "fine\n"})
	o.push(standin.Files{"c.txt": "its hint is yet to come\n"})
	o.hint(second[0], first[0])
	o.run(o.sync)
	o.posted("A push to", id)
}

func TestPollSeesAPushThatNoSyncHas(t *testing.T) {
	for name, meanwhile := range map[string]func(o org, push func()){
		"a backlog fetched it": func(o org, push func()) {
			o.run(o.sync)
			push()
			o.run(o.backlog)
			o.sql(`UPDATE repos SET checked_at = checked_at - 60000`)
		},
		"the first sync is under way": func(_ org, push func()) { push() },
	} {
		t.Run(name, func(t *testing.T) {
			o := installed(t)
			meanwhile(o, func() {
				o.sql(`UPDATE repos SET pushed_at = pushed_at - 60000`)
				o.push(standin.Files{"a.txt": "new\n"})
			})
			o.sql(`UPDATE work SET due_at = due_at + 600000`)
			o.run(o.inventory)
			o.later(0, func(tx *store.Tx) {
				if _, due := tx.Begin(runOf(tx, store.Task{Kind: kindSync, Subject: o.repo.ID})); !due {
					t.Error("the listing has a new push, and no sync is due")
				}
			})
		})
	}
}

func TestPublicForAMomentAlarms(t *testing.T) {
	o := scanned(t)
	line, id := secret()
	o.hint(o.push(standin.Files{"a.sh": line})...)
	o.run(o.sync)
	o.posted(id)
	o.hint(o.repo.MakePublic(), o.repo.MakePrivate())
	o.run(o.sync)
	o.posted("acme/api was made public for a time with 1 secret open", id)
	o.run(o.sync)
	o.posted()
}

func TestRemovedRepositoryKeepsItsHints(t *testing.T) {
	o := scanned(t)
	line, id := secret()
	o.hint(o.push(standin.Files{"a.sh": line})...)
	o.forceAway(1)
	o.installation.Remove(o.repo)
	o.sql(`UPDATE hints SET received_at = received_at - 3600000`)
	o.run(o.inventory, o.sync)
	o.posted()
	o.installation.Add(o.repo)
	o.run(o.inventory, o.sync)
	o.posted(id, "forced away")
}

func TestOddPolicyPathsStopNoScan(t *testing.T) {
	for _, path := range []string{".security-review", decide.PolicyFile + "/x", decide.SkipMarker + "/x"} {
		t.Run(path, func(t *testing.T) {
			o := scanned(t)
			o.push(standin.Files{path: "x\n"})
			o.run(o.sync)
			o.posted()
			line, id := secret()
			o.push(standin.Files{"a.sh": line})
			o.run(o.sync)
			o.posted(id)
		})
	}
}

func TestStatusDoesNotPassWhatItCannotVouchFor(t *testing.T) {
	for name, doubt := range map[string]func(org){
		"a job that hangs": func(o org) { o.sql(`UPDATE repos SET checked_at = checked_at - 3600000`) },
		"a push to a repository that is not yet known": func(o org) {
			o.repo = o.hub.NewRepo("acme/new")
			o.hint(o.push(standin.Files{"a.txt": "new\n"})...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := scanned(t)
			o.stands(decide.Pass)
			doubt(o)
			o.stands(decide.Incomplete)
		})
	}
}

func TestFailureFromBeforeARestartIsNoOutage(t *testing.T) {
	o := scanned(t)
	fail := func(tx *store.Tx) { failOnce(tx, inventoryTask, "wrong key") }
	o.later(0, fail)
	o.later(time.Hour, (*store.Tx).OweAll)
	o.later(time.Hour, o.tellOutage)
	o.posted()
	o.later(time.Hour, fail)
	o.later(time.Hour, o.tellOutage)
	o.posted("cannot scan", "wrong key")
}

func TestOnePushThatAlsoEndsASuppressionIsOneMessage(t *testing.T) {
	o := scanned(t)
	line, id := secret()
	for _, files := range []standin.Files{{decide.PolicyFile: suppressing(id)}, {"a.sh": line}} {
		o.push(files)
		o.run(o.sync)
	}
	o.posted()
	o.push(standin.Files{decide.PolicyFile: "{,}"})
	o.run(o.sync)
	o.posted("1 secret and 1 coverage gap", id, "no longer suppressed", decide.RulePolicy, "Under the policy from before it: PASS")
}

func TestGapIsNotRetriedWhileAllIsSkipped(t *testing.T) {
	o := scanned(t)
	o.scanner.failing = "a.sh"
	o.push(standin.Files{"a.sh": "fine\n", decide.SkipMarker: ""})
	o.run(o.sync)
	o.posted("1 coverage gap and 1 opt-out")
	o.sql(`UPDATE findings SET found_at = found_at - 61000, seen_at = seen_at - 61000`)
	o.run(o.sync)
	o.later(0, func(tx *store.Tx) {
		if b := tx.Backlog(store.Key{Repo: o.repo.ID, Scanner: o.scanner.Name()}); b.Version > 0 {
			t.Errorf("a backlog that can read nothing is planned: %+v", b)
		}
	})
	o.stands(decide.Incomplete)
}

func TestBacklogFetchesOnlyIfItMust(t *testing.T) {
	for name, deleted := range map[string]bool{"with its mirror": false, "without": true} {
		t.Run(name, func(t *testing.T) {
			o := installed(t)
			line, id := secret()
			o.push(standin.Files{"a.sh": line})
			o.run(o.sync)
			if deleted {
				o.must(os.RemoveAll(filepath.Join(o.DataDir, "mirrors")))
				o.forceAway(1)
			}
			o.hub.SetGitDown(!deleted)
			o.run(o.backlog)
			o.posted("Digest (first scan): 1 secret already", id)
		})
	}
}
