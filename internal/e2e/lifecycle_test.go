package e2e

import (
	"fmt"
	"testing"
	"time"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

func TestFailedDeliveryIsRecoveredAtStartUp(t *testing.T) {
	w, repo := installed(t)
	w.Stop()
	l := w.leak()
	repo.Commit("Oops", standin.Files{"a.sh": l.line})
	w.GitHub.Lose(repo.Push("main")...)
	repo.Git("reset", "--hard", "HEAD~")
	w.GitHub.Lose(repo.ForcePush("main")...)
	w.Start()
	w.alarm("brought 1 secret", l.id, "pushed by "+standin.Pusher, "forced away")
}

func TestSecretStaysOpenUntilItIsResolved(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	w.push(repo, standin.Files{"a.sh": l.line})
	w.alarm("secrevd resolve " + l.id)
	w.push(repo, standin.Files{"a.sh": ""})
	w.silence()
	w.status("acme/api", decide.Block)
	for refusal, args := range map[string][]string{
		"--why is needed":   {l.id, "--why", " "},
		"no repository has": {decide.SecretID("another"), "--why", "revoked"},
		"is not a secret":   {decide.CodeID("CWE-94", "eval(x)"), "--why", "mended"},
		"not a finding's":   {l.token, "--why", "revoked"},
	} {
		out, code := w.Run(append([]string{"resolve"}, args...)...)
		w.holds(fmt.Sprint(out, "exit ", code), refusal, "exit 2")
		w.lacks(out, l.token)
	}
	w.status("acme/api", decide.Block)
	out, _ := w.Run("resolve", l.id, "--why", "revoked "+l.token+" this morning")
	w.holds(out, "resolved "+l.id+" in acme/api")
	w.lacks(w.status("acme/api", decide.Pass, "blocking=0 gaps=0 suppressed=0"), l.id)

	t.Log("an old copy that turns up elsewhere is dead too")
	w.Send(w.repo("acme/web", standin.Files{"b.sh": l.line}).Created())
	w.silence()
	w.status("acme/web", decide.Pass)
	w.Run("suppress", l.id, "--lift")
	w.status("acme/api", decide.Block)
}

func TestOpenFindingsGetOneReminderAWeek(t *testing.T) {
	const day = 24 * time.Hour
	s := newScene(t)
	open, accepted := s.leak(), s.leak()
	s.api.Commit("Oops", standin.Files{"a.sh": open.line, "b.sh": accepted.line, "package-lock.json": `{"lockfileVersion": 3, "packages": {`})
	s.api.Push("main")
	s.sweep(1)
	s.alarm("found 2 secrets and 1 coverage gap")
	s.Run("suppress", accepted.id, "--why", "a decoy")
	s.Age(5 * day)
	s.sweep(1)
	s.silence()
	s.Age(2 * day)
	s.sweep(1)
	s.alarm("Weekly reminder", "1 open blocking finding: 1 in acme/api\n- "+open.id, "1 open gap", "package-lock.json", "1 new suppression", accepted.id, "a decoy")
	s.Age(day)
	s.sweep(1)
	s.silence()
	s.Age(6 * day)
	s.sweep(1)
	s.lacks(s.alarm("Weekly reminder", open.id), accepted.id)
}

func TestForkInheritsWhatItsUpstreamHas(t *testing.T) {
	w := newWorld(t)
	theirs, later, ours := w.leak(), w.leak(), w.leak()
	advise := func(id, name string) { w.OSV.Add(standin.Advisory(id, "PyPI", name, "2.0", standin.CVSSHigh)) }
	advise("GHSA-aaaa-aaaa-aaaa", "leaky")
	upstream := w.repo("other/lib", standin.Files{"a.sh": theirs.line, "requirements.txt": "leaky==1.0\nfine==1.0\n"})
	upstream.MakePublic()
	fork := upstream.Fork("acme/lib")
	w.Start()
	w.install()
	w.silence()
	w.status("acme/lib", decide.Pass, "inherited=2 ", "inherited "+theirs.id)

	t.Log("the fork catches up")
	upstream.Commit("More", standin.Files{"b.sh": later.line})
	upstream.Push("main")
	fork.Git("pull", "--quiet", upstream.Dir(), "main")
	w.Send(fork.Push("main")...)
	w.silence()

	t.Log("a new advisory on the upstream's own pin")
	advise("GHSA-bbbb-bbbb-bbbb", "fine")
	gittest.Same(t, "inherited", w.sweep(0).Repositories[0].Inherited, 4)
	w.silence()

	t.Log("what the fork adds is its own")
	w.push(fork, standin.Files{"a.sh": theirs.line + ours.line})
	w.lacks(w.alarm("brought 1 secret", ours.id), theirs.id)
	advise("GHSA-cccc-cccc-cccc", "added")
	w.push(fork, pins("leaky==1.0", "fine==1.0", "added==1.0"))
	w.lacks(w.alarm("brought 1 unsafe dependency", "GHSA-cccc"), "GHSA-aaaa")
}

func TestForkOfWhatWeCannotReadInheritsNothing(t *testing.T) {
	w := newWorld(t)
	l := w.leak()
	w.repo("other/lib", standin.Files{"a.sh": l.line}).Fork("acme/lib")
	w.Start()
	w.install()
	w.alarm("Digest (first scan): 1 secret", l.id)
}
