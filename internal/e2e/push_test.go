package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/standin"
)

func TestCleanPushIsSilentAndLeakAlarmsOnce(t *testing.T) {
	w, repo := installed(t)
	w.push(repo, standin.Files{"main.go": "package main\n"})
	w.silence()
	w.status("acme/api", decide.Pass, "secrets expected=2 checked=2 ")

	l := w.leak()
	repo.Git("checkout", "-b", "deploy")
	commit := repo.Commit("Deploy", standin.Files{"ops/deploy.sh": "#!/bin/sh\n" + l.line})
	delivery := repo.Push("deploy")
	w.Send(delivery...)
	w.alarm("A push to acme/api (private) brought 1 secret", "github-pat", "ops/deploy.sh:2 at "+commit[:12], "Id: "+l.id,
		"on deploy, pushed by "+standin.Pusher, "/acme/api/blob/"+commit+"/ops/deploy.sh#L2", "Next: ", "secrevd suppress "+l.id,
		"BLOCK secrets expected=2 checked=2 ")

	t.Log("a redelivery, and the same body under a new id")
	w.Send(delivery...)
	delivery[0].ID = "another-delivery"
	w.Send(delivery...)
	w.silence()

	t.Log("a rebase")
	repo.Git("checkout", "main")
	w.push(repo, standin.Files{"other.go": "package main\n"})
	repo.Git("rebase", "main", "deploy")
	w.Send(repo.ForcePush("deploy")...)
	w.silence()

	t.Log("a merge, and the branch's deletion")
	repo.Git("checkout", "main")
	repo.Git("merge", "--no-ff", "-m", "Merge", "deploy")
	w.Send(repo.Push("main")...)
	w.Send(repo.DeleteRef("deploy")...)
	w.silence()

	t.Log("a clean push does not undo a leak")
	w.push(repo, standin.Files{"ops/deploy.sh": "#!/bin/sh\n"})
	w.silence()
	w.status("acme/api", decide.Block, "blocking=1 ", "open "+l.id)
	if _, code := w.Run("status"); code != 1 {
		t.Errorf("status exits with %d, want 1", code)
	}
}

func TestOnePushIsOneMessage(t *testing.T) {
	w, repo := installed(t)
	for i := range 13 {
		repo.Commit("Add", standin.Files{fmt.Sprintf("env/%02d.sh", i): w.leak().line})
	}
	w.Send(repo.Push("main")...)
	text := w.alarm("brought 13 secrets", "env/00.sh:1", "And 3 secrets more", "BLOCK secrets expected=26 checked=26 ")
	if n := strings.Count(text, "Id: secret-"); n != 10 {
		t.Errorf("%d findings are spelt out, want 10", n)
	}
}

func TestLeakForcedAwayAtOnceAlarms(t *testing.T) {
	cases := map[string]func(leaked, forced []standin.Delivery) []standin.Delivery{
		"in order":            func(a, b []standin.Delivery) []standin.Delivery { return slices.Concat(a, b) },
		"reordered":           func(a, b []standin.Delivery) []standin.Delivery { return slices.Concat(b, a) },
		"only the leak's":     func(a, _ []standin.Delivery) []standin.Delivery { return a },
		"only the force push": func(_, b []standin.Delivery) []standin.Delivery { return b },
	}
	for name, arrive := range cases {
		t.Run(name, func(t *testing.T) {
			w, repo := installed(t)
			l := w.leak()
			commit := repo.Commit("Oops", standin.Files{"deploy.sh": l.line})
			leaked := repo.Push("main")
			repo.Git("reset", "--hard", "HEAD~")
			w.Send(arrive(leaked, repo.ForcePush("main"))...)
			w.alarm("deploy.sh:1 at "+commit[:12], l.id, "forced away")
		})
	}
}

func TestLeakOnADeletedBranchAlarms(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	repo.Git("checkout", "-b", "oops")
	repo.Commit("Oops", standin.Files{"a.sh": l.line})
	repo.Push("oops")
	w.Send(repo.DeleteRef("oops")...)
	w.alarm("a.sh:1", l.id)
}

func TestCommitLostBeforeItWasReadIsAGap(t *testing.T) {
	w, repo := installed(t)
	commit := repo.Commit("Oops", standin.Files{"deploy.sh": w.leak().line})
	deliveries := repo.Push("main")
	repo.Git("reset", "--hard", "HEAD~")
	deliveries = append(deliveries, repo.ForcePush("main")...)
	repo.Collect()
	w.Send(deliveries...)
	id := decide.NewGap(decide.Gate, decide.RuleLostCommit, commit, "", decide.Place{}).ID
	w.alarm("1 coverage gap", "lost-commit", commit[:12], id, "INCOMPLETE secrets")

	w.push(repo, standin.Files{"clean.txt": "fine\n"})
	w.silence()
	w.status("acme/api", decide.Incomplete, "gaps=1 ")
	if out, code := w.Run("suppress", id, "--why", "it held a typo only"); code != 0 {
		t.Fatalf("suppress exits with %d: %s", code, out)
	}
	w.status("acme/api", decide.Pass, "suppressed "+id, "it held a typo only")
}

func TestLeaksInTagsAndMessagesAlarm(t *testing.T) {
	w, repo := installed(t)
	inCommit, inTag, behindTag := w.leak(), w.leak(), w.leak()
	repo.Commit("Rotate\n\nthe new one is "+inCommit.token, standin.Files{"a.txt": "fine\n"})
	w.Send(repo.Push("main")...)
	w.alarm("commit message:3", inCommit.id)

	repo.Git("tag", "-a", "v1", "-m", "Released with "+inTag.token)
	w.Send(repo.Push("v1")...)
	w.alarm("tag message:1", inTag.id, "on tag v1")

	repo.Git("checkout", "--detach")
	repo.Commit("Build", standin.Files{"build.sh": behindTag.line})
	repo.Git("tag", "v2")
	w.Send(repo.Push("v2")...)
	w.alarm("build.sh:1", behindTag.id, "on tag v2")
}

func TestRepositoryTextStaysTextAndSecretsStayPut(t *testing.T) {
	w, repo := installed(t)
	l, inPath, inRef := w.leak(), w.leak(), w.leak()
	repo.Git("checkout", "-b", "try-"+inRef.token)
	w.push(repo, standin.Files{
		"<!channel> & <https:x|y>\nId: fake\x1b[2J.sh": "<@U123> " + l.line,
		"keys/" + inPath.token + ".sh":                 l.line,
	})
	text := w.alarm(l.id, `<!channel> & <https:x|y>\nId: fake\x1b[2J.sh:1`, "Also: keys/[REDACTED].sh:1", "on try-[REDACTED]")
	w.lacks(text, "\nId: fake", "\x1b")
	w.lacks(w.status("acme/api", decide.Block), "\x1b", inPath.token)
}

func TestLostWebhookIsMadeGoodByTheNext(t *testing.T) {
	w, repo := installed(t)
	l := w.leak()
	repo.Git("checkout", "-b", "quiet")
	repo.Commit("Oops", standin.Files{"a.sh": l.line})
	repo.Push("quiet")
	repo.Git("checkout", "main")
	w.push(repo, standin.Files{"b.txt": "fine\n"})
	w.lacks(w.alarm("a.sh:1", l.id, "on quiet"), "pushed by")
}
