package watch

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"secrev/app/alarm"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/pgtest"
	"secrev/internal/standin"
	"secrev/mirror"
	"secrev/scan"
)

// These tests call the jobs by hand, to reach what takes minutes or an upgrade
// in a running App. internal/e2e has the rest.

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	path := os.Getenv("PATH")
	os.Clearenv()
	if err := errors.Join(err, os.Setenv("PATH", path), os.Setenv("HOME", home)); err != nil {
		panic(err)
	}
	defer os.RemoveAll(home) //nolint:errcheck // It is a temporary folder.
	m.Run()
}

// tunable is the secrets scanner at a version of the test's choice, which can
// be made to miss or fail one path, or to fail as a whole.
type tunable struct {
	scan.Secrets
	version, blind, failing string
	broken                  bool
}

func (s *tunable) Version() string { return s.version }

func (s *tunable) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	if s.broken {
		return nil, errors.New("out of memory")
	}
	job.Cache = nil
	outcomes, err := s.Secrets.Scan(ctx, job)
	for i, o := range outcomes {
		switch o.Item.Path {
		case "":
		case s.blind:
			outcomes[i].Findings = nil
		case s.failing:
			outcomes[i] = scan.Outcome{Item: o.Item, Bucket: decide.Failed, Detail: "out of memory"}
		}
	}
	return outcomes, err
}

type fixture struct {
	*Watcher
	t       *testing.T
	scanner *tunable
	hub     *standin.GitHub
	repos   []*standin.Repo
}

// watching returns a watcher of n targets, each with one clean commit.
func watching(t *testing.T, n int, more ...scan.Scanner) fixture {
	t.Parallel()
	f := fixture{t: t, scanner: &tunable{}}
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	hub := standin.NewGitHub(filepath.Join(dir, "hub"), t.Fatalf)
	t.Cleanup(hub.Close)
	f.hub = hub
	s, err := store.Create(t.Context(), pgtest.Where(t))
	f.must(err)
	t.Cleanup(func() { f.must(s.Close()) })
	q, err := queue.New(s, log, scan.Redact)
	f.must(err)
	c := Config{Store: s, Queue: q, Courier: alarm.NewCourier(s, q, nil, log), Log: log, DataDir: dir, Patience: 15 * time.Minute}
	c.Gate.Scanners = append([]scan.Scanner{f.scanner}, more...)
	for i := range n {
		repo := hub.NewRepo("acme/" + string(rune('a'+i)))
		repo.Commit("Start", standin.Files{"README.md": "# hello\n"})
		f.repos, c.Targets = append(f.repos, repo), append(c.Targets, mirror.Remote{URL: repo.Dir()})
	}
	f.Watcher = New(c)
	f.must(f.Start(t.Context(), nil))
	return f
}

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// later runs body as if some time had passed.
func (f fixture) later(d time.Duration, body func(*store.Tx)) {
	f.must(f.Store.Do(f.t.Context(), func(tx *store.Tx) {
		tx.Now = tx.Now.Add(d)
		body(tx)
	}))
}

// visitAll runs each job of some targets.
func (f fixture) visitAll(targets ...int) {
	for _, i := range targets {
		for _, job := range []queue.Handler{f.sync, f.backlog, f.check, f.survey} {
			_, err := job(f.t.Context(), targetID(f.Targets[i]))
			f.must(err)
		}
	}
}

// leak commits a made-up token, and returns its id.
func (f fixture) leak(target int, path string) string {
	token := gittest.Token()
	f.repos[target].Commit("Oops", standin.Files{path: "GH=" + token + "\n"})
	return decide.SecretID(token)
}

// posted takes what is in the outbox: one message with these phrases, or with
// no phrases none.
func (f fixture) posted(phrases ...string) {
	f.t.Helper()
	var texts []string
	f.later(0, func(tx *store.Tx) {
		for letter, found := tx.NextLetter(); found; letter, found = tx.NextLetter() {
			texts = append(texts, letter.Message.String())
			tx.Sent(letter.ID)
		}
	})
	if len(texts) != min(len(phrases), 1) || slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(texts[0], p) }) {
		f.t.Fatalf("want %q, got %d messages:\n%s", phrases, len(texts), strings.Join(texts, "\n---\n"))
	}
}

func (f fixture) stands(want decide.Verdict) {
	f.t.Helper()
	var status Status
	f.later(0, func(tx *store.Tx) { status = ReadStatus(tx, f.Gate.Scanners, true) })
	if status.Verdict != want {
		f.t.Fatalf("want %s, got %+v", want, status)
	}
}

func TestDigestWaitsFifteenMinutesAtMost(t *testing.T) {
	f := watching(t, 3)
	ids := []string{f.leak(0, "a.sh"), f.leak(1, "b.sh"), f.leak(2, "c.sh")}
	f.visitAll(0)
	f.later(14*time.Minute, f.digest)
	f.posted()
	f.later(16*time.Minute, f.digest)
	f.posted("Digest (first scan): 1 secret", ids[0], "repositories=1 waiting=2")

	t.Log("the stragglers share one more")
	f.visitAll(1)
	f.later(17*time.Minute, f.digest)
	f.posted()
	f.visitAll(2)
	f.posted("2 secrets", ids[1], ids[2], "repositories=2 waiting=0")
}

func TestEarlyDigestDoesNotPass(t *testing.T) {
	f := watching(t, 2)
	f.repos[0].Commit("Opt out", standin.Files{decide.PolicyFile: `{"exclude":[{"path":"x/**","justification":"made up"}]}`})
	f.visitAll(0)
	f.later(16*time.Minute, f.digest)
	f.posted("1 opt-out", "INCOMPLETE repositories=1 waiting=1")
}

func TestNewRulesRescanIntoOneDigest(t *testing.T) {
	f := watching(t, 2)
	f.scanner.blind = "old.sh"
	ids := []string{f.leak(0, "old.sh"), f.leak(1, "old.sh")}
	f.visitAll(0, 1)
	f.posted()
	f.stands(decide.Pass)

	*f.scanner = tunable{version: "next"}
	f.must(f.Start(t.Context(), nil))
	f.stands(decide.Incomplete)
	f.visitAll(0, 1)
	f.posted("Digest (new rules): 2 secrets", ids[0], ids[1])
}

func TestGapIsKeptRetriedAndClosed(t *testing.T) {
	f := watching(t, 1)
	f.visitAll(0)
	f.scanner.failing = "big.sh"
	id := f.leak(0, "big.sh")
	f.visitAll(0)
	f.posted("1 coverage gap", "(secrets, failed)", "big.sh", "out of memory", "INCOMPLETE secrets expected=2 checked=1 ")

	t.Log("the mark has advanced, and the gap holds the repository")
	f.repos[0].Git("reset", "--hard", "HEAD~")
	f.repos[0].Commit("Clean", standin.Files{"a.txt": "fine\n"})
	f.visitAll(0)
	f.posted()
	f.stands(decide.Incomplete)

	retry := func() {
		_, err := f.Store.DB().Exec(`UPDATE findings SET found_at = found_at - 61000, seen_at = seen_at - 61000`)
		f.must(err)
		f.visitAll(0)
	}
	retry()
	f.posted()
	f.stands(decide.Incomplete)

	t.Log("the commit is read again although no ref reaches it")
	f.scanner.failing = ""
	retry()
	retry()
	f.posted("Digest (gaps tried again): 1 secret", id)
	f.later(0, func(tx *store.Tx) {
		if c := ReadStatus(tx, f.Gate.Scanners, true).Repos[0].Counts(); c != (decide.Counts{Blocking: 1}) {
			t.Errorf("open: %+v, want the secret and no gap", c)
		}
	})
}

func TestExpiredSuppressionAlarms(t *testing.T) {
	f := watching(t, 1)
	id := f.leak(0, "a.sh")
	suppress := func(expires time.Time) {
		f.later(0, func(tx *store.Tx) {
			tx.Suppress(store.Everywhere, decide.Suppression{ID: id, Justification: "being rotated", Expires: expires.Format(time.DateOnly)})
		})
		f.visitAll(0)
	}
	suppress(time.Now().AddDate(0, 0, 2))
	f.posted()
	f.stands(decide.Pass)
	suppress(time.Now().AddDate(0, 0, -2))
	f.posted("No longer suppressed", "a.sh:1", id)
	f.visitAll(0)
	f.posted()

	t.Log("so does one that was given after an alarm")
	suppress(time.Now().AddDate(0, 0, 2))
	f.posted()
	suppress(time.Now().AddDate(0, 0, -2))
	f.posted("No longer suppressed", id)
}

func runOf(tx *store.Tx, task store.Task) store.Run {
	return store.Run{Task: task, Process: tx.Enrolled()[0].ID}
}

func failOnce(tx *store.Tx, task store.Task, failure string) {
	tx.Owe(task, queue.Poll, false)
	tx.Begin(runOf(tx, task))
	tx.End(runOf(tx, task), tx.Now, queue.Poll, failure)
}

func TestOutageIsOneAlarm(t *testing.T) {
	f := watching(t, 3)
	fail := func(target int) {
		f.later(0, func(tx *store.Tx) {
			failOnce(tx, store.Task{Kind: kindSync, Subject: targetID(f.Targets[target])}, "connection refused")
		})
	}
	fail(0)
	fail(1)
	f.later(14*time.Minute, f.tellOutage)
	f.posted()
	f.later(16*time.Minute, f.tellOutage)
	f.posted("cannot scan", f.Targets[0].URL, f.Targets[1].URL, "connection refused", "INCOMPLETE repositories=3 failing=2")

	t.Log("one more failure, with no success between, is the same outage")
	fail(2)
	f.later(time.Hour, f.tellOutage)
	f.posted()
	f.later(time.Hour, func(tx *store.Tx) {
		tx.SetChecked(targetID(f.Targets[0]), tx.Now)
		f.tellOutage(tx)
	})
	f.posted(f.Targets[2].URL)
}
