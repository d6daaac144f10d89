package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/pgtest"
	"secrev/internal/rig"
	"secrev/internal/standin"
)

// worker starts one on a machine of its own.
func (w *world) worker(name string) *rig.Rig {
	machine := w.Machine(name, "SECREV_ROLE=worker")
	w.t.Cleanup(func() {
		machine.Kill()
		w.lacks(machine.Log(), append(w.secrets, "DATA RACE")...)
	})
	machine.Start()
	return machine
}

func TestMachinesShareTheWork(t *testing.T) {
	w := newWorld(t)
	w.Database = pgtest.Database(t)
	repo := w.repo("acme/api", nil)
	w.Settings = append(w.Settings, "SECREV_ROLE=web")
	w.Start()
	w.install()
	out, code := w.Run("status")
	w.holds(fmt.Sprint(out, "exit ", code), "secrevd serve is not running", "exit 3")

	first := w.worker("first")
	w.silence()
	w.status("acme/api", decide.Pass)
	if _, err := os.Stat(w.mirror(repo)); err == nil {
		t.Error("the web process has a mirror")
	}
	reply, err := http.Post(first.URL+"/webhook", "application/json", nil)
	w.Must(err)
	w.Must(reply.Body.Close())
	gittest.Same(t, "a worker's answer to a webhook", reply.StatusCode, http.StatusNotFound)

	t.Log("a machine with no mirror goes on from the other's marks")
	gittest.Same(t, "exit code", first.Stop(), 0)
	w.worker("second")
	l := w.leak()
	w.push(repo, standin.Files{"a.sh": l.line})
	w.alarm("A push to acme/api", l.id)

	t.Log("and one whose mirror is behind finds only what is new")
	first.Start()
	for i := range 4 {
		next := w.leak()
		w.push(repo, standin.Files{fmt.Sprint(i, ".sh"): next.line})
		w.lacks(w.alarm(next.id), l.id)
	}

	t.Log("a sweep anywhere has the workers run one night")
	gittest.Same(t, "the night", w.sweep(1).found(), "api=current")
	w.silence()

	w.Settings = append(w.Settings, "SECREV_SCANNERS=secrets")
	w.worker("odd")
	out, _ = w.Run("status")
	w.holds(out, "the workers differ")

	out, code = w.Machine("bare", "GITHUB_APP_ID=", "GITHUB_PRIVATE_KEY_FILE=", "SECREV_ROLE=worker", "TARGETS="+repo.Dir()).Run("serve")
	w.holds(fmt.Sprint(out, "exit ", code), "this worker has no credentials for them", "exit 2")

	out, code = w.Machine("mute", "SLACK_WEBHOOK_URL=", "SECREV_ROLE=worker").Run("serve")
	w.holds(fmt.Sprint(out, "exit ", code), "SLACK_*: the worker on ", "exit 2")
}

func TestWorkerThatCannotListenIsNotTakenForServing(t *testing.T) {
	w := newWorld(t)
	w.Database = pgtest.Database(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	w.Must(err)
	out, _ := w.Machine("late", "SECREV_LISTEN="+taken.Addr().String()).Run("serve")
	w.Must(taken.Close())
	w.holds(out, "choose another port")
	out, _ = w.Run("status")
	w.holds(out, "secrevd serve is not running")
}

func TestSweepAfterACrashTrustsNothingFromTheCutNight(t *testing.T) {
	w := newWorld(t)
	w.Database = pgtest.Database(t)
	repo, l := w.repo("acme/api", nil), w.leak()
	w.Settings = append(w.Slack.Env(), "TARGETS="+repo.Dir())
	w.sweep(0)
	// This is what a machine leaves that lost its power after the night had seen the repository.
	s, err := w.OpenStore()
	w.Must(err)
	w.Must(s.Do(t.Context(), func(tx *store.Tx) {
		tx.BeginNight()
		tx.Enrol(store.Process{ID: "dead"})
	}))
	w.Must(s.Close())
	w.Age(24 * time.Hour)
	repo.Commit("Oops", standin.Files{"a.sh": l.line})
	began := time.Now().Truncate(time.Second)
	gittest.Same(t, "the night is an old one", w.sweep(1).StartedAt.Before(began), false)
	w.alarm("The night's scan found 1 secret", l.id)
}

func TestBackUpRestoreAndMoveToPostgres(t *testing.T) {
	w := newWorld(t)
	database := pgtest.Database(t)
	w.Database = ""
	repo, open, accepted := w.repo("acme/api", nil), w.leak(), w.leak()
	w.Start()
	w.install()
	w.silence()
	w.push(repo, standin.Files{"a.sh": open.line, "b.sh": accepted.line})
	w.alarm(open.id, accepted.id)
	run := func(want int, phrase string, args ...string) {
		t.Helper()
		out, code := w.Run(args...)
		w.holds(fmt.Sprint(out, "exit ", code), phrase, fmt.Sprint("exit ", want))
	}
	run(0, "suppressed", "suppress", accepted.id, "--why", "made up")
	backup := filepath.Join(w.Dir, "backup.db")
	w.Must(os.WriteFile(backup+".partial", nil, 0o644))
	run(0, "copied the store", "backup", backup)
	info, err := os.Stat(backup)
	w.Must(err)
	gittest.Same(t, "the copy's mode", info.Mode().String(), "-rw-------")
	run(2, "exists", "backup", backup)
	w.Database = database
	run(2, "stop it first", "move-to-postgres")

	t.Log("the machine is lost, and the copy goes to a new one")
	w.Kill()
	w.Must(os.RemoveAll(w.DataDir))
	w.Must(os.Mkdir(w.DataDir, 0o700))
	w.Must(os.Rename(backup, filepath.Join(w.DataDir, "secrev.db")))
	run(0, "copied ", "move-to-postgres")
	run(2, "is not empty", "move-to-postgres")
	run(2, "pg_dump", "backup", backup)

	w.Start()
	w.silence()
	w.status("acme/api", decide.Block, "open "+open.id, "suppressed "+accepted.id)
	next := w.leak()
	w.push(repo, standin.Files{"c.sh": next.line})
	w.lacks(w.alarm(next.id), open.id)
}

func TestNightThatStoodStillBeginsAgain(t *testing.T) {
	w, _ := installed(t)
	s, err := w.OpenStore()
	w.Must(err)
	began := time.Now().Truncate(time.Second)
	w.Must(s.Do(t.Context(), func(tx *store.Tx) {
		n := watch.AskForNight(tx)
		n.StartedAt = began.Add(-48 * time.Hour)
		tx.PutNight(n)
	}))
	w.silence()
	w.Must(s.Read(t.Context(), func(tx *store.Tx) {
		gittest.Same(t, "the night is an old one", tx.Night().StartedAt.Before(began), false)
	}))
	w.Must(s.Close())
}
