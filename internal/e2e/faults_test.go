package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"secrev/decide"
	"secrev/internal/standin"
)

// holdScans stalls the listing of a mirror's commits. reached waits until a scan is stalled.
func (w *world) holdScans(repo *standin.Repo) (reached, release func()) {
	hold := filepath.Join(w.mirror(repo), "hold")
	w.Must(os.WriteFile(hold, nil, 0o600))
	reached = func() {
		w.Wait("a scan to begin", func() bool {
			_, err := os.Stat(filepath.Join(w.mirror(repo), "held"))
			return err == nil
		})
	}
	return reached, func() { w.Must(os.Remove(hold)) }
}

// resume starts secrevd again, and returns the one alarm that it owed. The
// bound is no measure of speed: it tells taking work up at once from waiting
// for a lease or a stuck job to run out.
func (w *world) resume(phrases ...string) {
	w.t.Helper()
	began := time.Now()
	w.Start()
	w.early(phrases...)
	took := time.Since(began)
	if w.t.Logf("alarmed %s after the restart", took); took > 30*time.Second {
		w.t.Errorf("work was not taken up at the restart")
	}
	w.silence()
}

func TestKillMidFetchLosesNothing(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	hold := repo.HoldNextFetch()
	w.push(repo, standin.Files{"a.sh": l.line})
	<-hold.Reached
	w.Kill()
	hold.Release()
	// What a git leaves that is killed as well.
	for _, lock := range []string{"refs/heads/main.lock", "packed-refs.lock", "objects/pack/tmp_pack_x"} {
		w.Must(os.WriteFile(filepath.Join(w.mirror(repo), lock), nil, 0o600))
	}
	w.status("acme/api", decide.Incomplete, "1 delivery not yet scanned")
	w.resume("a.sh:1", l.id, "pushed by "+standin.Pusher)
}

func TestKillMidFirstFetchLosesNothing(t *testing.T) {
	w := newWorld(t)
	l := w.leak()
	hold := w.repo("acme/api", standin.Files{"a.sh": l.line}).HoldNextFetch()
	w.Start()
	w.install()
	<-hold.Reached
	w.Kill()
	hold.Release()
	w.resume("Digest (first scan)", l.id)
}

func TestKillMidScanLosesNothing(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	reached, release := w.holdScans(repo)
	w.push(repo, standin.Files{"a.sh": l.line})
	reached()
	w.Kill()
	release()
	t.Log("the leak is forced away and collected while we are down")
	repo.Git("reset", "--hard", "HEAD~")
	repo.ForcePush("main")
	repo.Collect()
	w.resume("a.sh:1", l.id)
}

func TestPushesWhileDownAreFoundAtStart(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	w.Kill()
	w.Age(time.Minute) // On PostgreSQL, that is how long a death takes to show.
	if out, code := w.Run("status"); code != 3 {
		t.Errorf("with serve dead, status exits with %d, want 3:\n%s", code, out)
	}
	repo.Commit("Oops", standin.Files{"a.sh": l.line})
	repo.Push("main")
	w.resume("a.sh:1", l.id)
}

func TestOneSlowRepositoryHoldsUpNoOther(t *testing.T) {
	w, slow := installed(t)
	quick := w.repo("acme/web", nil)
	first, second := w.leak(), w.leak()
	reached, release := w.holdScans(slow)
	w.push(slow, standin.Files{"a.sh": first.line})
	reached()
	t.Log("more pushes to it than there are workers")
	for i := range 20 {
		w.push(slow, standin.Files{"n.txt": strings.Repeat("n", i)})
	}
	w.push(quick, standin.Files{"b.sh": second.line})
	w.early("acme/web", second.id)
	release()
	w.alarm("acme/api", first.id)
}

func TestSlackOutageLosesNothing(t *testing.T) {
	w, repo := installed(t)
	first, second := w.leak(), w.leak()
	w.Slack.SetDown(true)
	w.push(repo, standin.Files{"a.sh": first.line})
	w.Wait("a retry", func() bool { return w.Slack.Attempts() >= 2 })
	w.status("acme/api", decide.Block, "1 alarm not delivered")
	w.Slack.SetDown(false)
	w.alarm(first.id)

	t.Log("a dead channel, and a restart once it is mended")
	w.Slack.SetDead(true)
	w.push(repo, standin.Files{"b.sh": second.line})
	w.Wait("the log to show the alarm", func() bool { return strings.Contains(w.Log(), second.id) })
	w.Kill()
	w.Slack.SetDead(false)
	w.resume(second.id)
}

func TestRejectedMessageJamsNothing(t *testing.T) {
	w, repo := installed(t)
	simplified, stuck, next := w.leak(), w.leak(), w.leak()
	w.Slack.Reject(func(m standin.SlackMessage) bool {
		return strings.Contains(m.Text, stuck.id) || strings.Contains(m.Text, "/a.sh#L1")
	})
	w.push(repo, standin.Files{"a.sh": simplified.line})
	w.lacks(w.alarm(simplified.id, "BLOCK secrets expected=2 "), "#L1")

	w.push(repo, standin.Files{"b.sh": stuck.line})
	w.Wait("the refusal", func() bool { return strings.Contains(w.Log(), "alarm not delivered") })
	w.push(repo, standin.Files{"c.sh": next.line})
	w.early(next.id)
	w.status("acme/api", decide.Block, "not delivered")
}

func TestGitHubOutageLosesNothing(t *testing.T) {
	for name, set := range map[string]func(*standin.GitHub, bool){"API": (*standin.GitHub).SetAPIDown, "git": (*standin.GitHub).SetGitDown} {
		t.Run(name, func(t *testing.T) {
			w, repo := installed(t)
			l := w.leak()
			repo.Commit("Oops", standin.Files{"a.sh": l.line})
			deliveries := repo.Push("main")
			repo.Git("reset", "--hard", "HEAD~")
			repo.ForcePush("main")
			set(w.GitHub, true)
			w.Send(deliveries...)
			w.Wait("a second failure", func() bool { return strings.Count(w.Log(), "work failed") >= 2 })
			w.status("acme/api", decide.Incomplete, "sync failing since")
			set(w.GitHub, false)
			w.alarm("brought 1 secret", l.id)
		})
	}
}

func TestMirrorIsOnlyACache(t *testing.T) {
	for name, harm := range map[string]string{"deleted": ".", "without its objects": "objects/*", "without its HEAD": "HEAD"} {
		t.Run(name, func(t *testing.T) {
			w, repo := installed(t)
			known, fresh := w.leak(), w.leak()
			w.push(repo, standin.Files{"a.sh": known.line})
			w.alarm(known.id)

			doomed, err := filepath.Glob(filepath.Join(w.mirror(repo), harm))
			w.Must(err)
			for _, path := range doomed {
				w.Must(os.RemoveAll(path))
			}
			t.Log("the mark's commit is rewritten, and so is gone as well")
			repo.Git("commit", "--amend", "-m", "Reworded")
			repo.Commit("Oops", standin.Files{"b.sh": fresh.line})
			deliveries := repo.ForcePush("main")
			repo.Collect()
			w.Send(deliveries...)
			w.lacks(w.alarm("brought 1 secret", "b.sh:1", fresh.id), known.id)
			w.status("acme/api", decide.Block, "blocking=2 gaps=0 ")
		})
	}
}

func TestMirrorDeletedMidScan(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	reached, _ := w.holdScans(repo)
	w.push(repo, standin.Files{"a.sh": l.line})
	reached()
	w.Must(os.Rename(w.mirror(repo), filepath.Join(w.Dir, "doomed")))
	w.Must(os.RemoveAll(filepath.Join(w.Dir, "doomed", "objects")))
	w.Must(os.Remove(filepath.Join(w.Dir, "doomed", "hold")))
	w.alarm("brought 1 secret", l.id)
	w.status("acme/api", decide.Block, "gaps=0 ")
}
