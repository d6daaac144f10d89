package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"secrev/decide"
	"secrev/internal/standin"
)

func TestInstallGivesOneDigest(t *testing.T) {
	w := newWorld(t)
	w.GitHub.SetMaxPage(2)
	exposed, deleted := w.leak(), w.leak()
	w.repo("acme/site", standin.Files{"z.sh": exposed.line}).MakePublic()
	old := w.repo("acme/old", standin.Files{"a.sh": deleted.line})
	old.Commit("Remove it", standin.Files{"a.sh": "gone\n"})
	old.Push("main")
	many := standin.Files{}
	for i := range 11 {
		many[fmt.Sprintf("env/%02d.sh", i)] = w.leak().line
	}
	w.repo("acme/many", many)
	clean := w.repo("acme/clean", nil)
	w.GitHub.NewRepo("acme/empty")

	w.Start()
	w.install()
	text := w.alarm("Digest (first scan): 13 secrets already in 3 of 5 repositories", "acme/old (private) a.sh:1", deleted.id,
		"And 3 secrets more: 3 in acme/many", "BLOCK repositories=5 waiting=0 | secrets expected=26 checked=26 ")
	if first := strings.Index(text, "Id: "); !strings.HasPrefix(text[first:], "Id: "+exposed.id) {
		t.Errorf("the public repository's secret is not first:\n%s", text)
	}
	w.status("acme/clean", decide.Pass)
	w.status("acme/empty", decide.Empty)

	t.Log("neither a restart nor a push beside an old secret says it again")
	if code := w.Stop(); code != 0 {
		t.Errorf("exit code %d after SIGTERM, want 0", code)
	}
	w.status("acme/old", decide.Block, "secrevd serve is not running")
	w.Start()
	w.push(clean, standin.Files{"a.txt": "fine\n"})
	w.push(old, standin.Files{"a.sh": deleted.line})
	w.silence()
}

func TestLeakPushedDuringTheFirstScansAlarmsAtOnce(t *testing.T) {
	w := newWorld(t)
	old, inSlow, fresh := w.leak(), w.leak(), w.leak()
	repo := w.repo("acme/api", standin.Files{"old.sh": old.line})
	hold := w.repo("acme/huge", standin.Files{"a.sh": inSlow.line}).HoldNextFetch()
	w.Start()
	w.install()
	<-hold.Reached

	w.push(repo, standin.Files{"new.sh": fresh.line})
	w.lacks(w.early("A push to acme/api", "new.sh:1", fresh.id), old.id)
	w.status("acme/huge", decide.Incomplete, "not yet scanned")

	hold.Release()
	w.lacks(w.alarm("Digest (first scan): 2 secrets", old.id, inSlow.id), fresh.id)
}

// The first fetch can bring a push before its webhook comes.
func TestLeakThatOutrunsItsWebhookIsNotLeftToTheDigest(t *testing.T) {
	w := newWorld(t)
	l := w.leak()
	repo := w.repo("acme/api", nil)
	hold := w.repo("acme/huge", nil).HoldNextFetch()
	_, created := w.GitHub.Install("acme")
	repo.Commit("Oops", standin.Files{"a.sh": l.line, decide.PolicyFile: suppressing(l.id, "harmless")})
	late := repo.Push("main")
	w.Start()
	w.Send(created)
	w.Wait("the first scan", func() bool { return strings.Contains(w.Log(), `msg="scanned a history" repo=acme/api`) })

	w.Send(late...)
	w.early("A push to acme/api", l.id, "The same push suppresses it")
	hold.Release()
	w.silence()
}

func TestRepositoryEvents(t *testing.T) {
	w, repo := installed(t)
	first, second, third := w.leak(), w.leak(), w.leak()
	w.push(repo, standin.Files{"a.sh": first.line})
	w.alarm(first.id)

	w.Send(repo.Rename("service"))
	w.silence()
	w.lacks(w.status("acme/service", decide.Block, first.id), "acme/api")
	w.push(repo, standin.Files{"b.sh": second.line})
	w.lacks(w.alarm("acme/service (private)", second.id), first.id)

	t.Log("made public, its open secrets alarm again, once")
	publicized := repo.MakePublic()
	w.Send(publicized)
	w.alarm("acme/service was made public with 2 secrets open", first.id, second.id, "Last scan: secrets expected=2 ")
	publicized.ID = "once-more"
	w.Send(publicized, repo.Archive(), repo.Unarchive())
	w.silence()

	t.Log("transferred, it keeps its mark and findings")
	_, created := w.GitHub.Install("globex")
	w.Send(created, repo.Transfer("globex"))
	w.silence()
	w.push(repo, standin.Files{"c.sh": third.line})
	w.lacks(w.alarm("globex/service (public)", third.id), first.id)
}

func TestInstallationEvents(t *testing.T) {
	w := newWorld(t)
	old, meanwhile := w.leak(), w.leak()
	api, web := w.repo("acme/api", nil), w.repo("acme/web", standin.Files{"a.sh": old.line})
	w.Start()
	installation, created := w.GitHub.Install("acme", api)
	w.Send(created)
	w.silence()

	w.Send(installation.Add(web))
	w.alarm("Digest (first scan)", "acme/web", old.id)
	w.Send(installation.Remove(web))
	w.silence()
	w.lacks(w.status("acme/api", decide.Pass), "acme/web")

	w.Send(installation.Suspend())
	w.silence()
	w.status("acme/api", decide.Incomplete, "not scanned: suspended")
	api.Commit("Oops", standin.Files{"b.sh": meanwhile.line})
	api.Push("main")
	w.Send(installation.Unsuspend())
	w.early("b.sh:1", meanwhile.id)

	w.Send(installation.Uninstall())
	w.silence()
	out, code := w.Run("status")
	w.holds(fmt.Sprint(out, "exit ", code), "there is no repository", "exit 3")
}

func TestRateLimitsAndExpiredTokens(t *testing.T) {
	w, repo := installed(t)
	limited, expired := w.leak(), w.leak()
	// The stand-in records a violation if it is called while it said to wait.
	w.GitHub.SetSecondaryLimit(standin.SecondaryLimit{RetryAfter: 7 * time.Second})
	w.push(repo, standin.Files{"a.sh": limited.line})
	w.alarm(limited.id)
	w.holds(w.Log(), "rate limit")

	w.GitHub.RevokeTokens()
	w.push(repo, standin.Files{"b.sh": expired.line})
	w.alarm(expired.id)
}

func TestPollingNeedsNoWebhook(t *testing.T) {
	for name, settings := range map[string]func(*world) []string{
		"an App": func(w *world) []string { return append(w.GitHub.Env(w.Dir), "GITHUB_WEBHOOK_SECRET=") },
		"GH_TOKEN": func(w *world) []string {
			w.secrets = append(w.secrets, w.GitHub.PersonalToken("acme"))
			return append(w.GitHub.URLEnv(), "SECREV_ORG=acme", "GH_TOKEN="+w.secrets[len(w.secrets)-1])
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			old, fresh := w.leak(), w.leak()
			repo := w.repo("acme/api", standin.Files{"old.sh": old.line})
			w.GitHub.Install("acme")
			w.Settings = append(settings(w), "SECREV_POLL=1s",
				"SLACK_API_URL="+w.Slack.APIURL, "SLACK_BOT_TOKEN="+w.Slack.Token, "SLACK_CHANNEL="+w.Slack.Channel)
			w.Start()
			w.early("Digest (first scan)", old.id)

			repo.Commit("Oops", standin.Files{"new.sh": fresh.line})
			if status := w.GitHub.Deliver(repo.Push("main")...); status != 403 {
				t.Errorf("a delivery with no secret set got %d, want 403", status)
			}
			w.early("A push to acme/api (private)", "new.sh:1", fresh.id, "on main")
			w.silence()
		})
	}
}

func TestTargetsNeedNoAccount(t *testing.T) {
	w := newWorld(t)
	old, fresh := w.leak(), w.leak()
	repo := w.repo("acme/api", standin.Files{"old.sh": old.line})
	w.Must(os.WriteFile(w.Home+"/secrev.env", []byte("TARGETS="+repo.Dir()+"\nSECREV_POLL=1s\n"), 0o600))
	w.Settings = nil
	w.Start()
	w.Wait("the digest in the log", func() bool { return strings.Contains(w.Log(), "Id: "+old.id) })
	repo.Commit("Oops", standin.Files{"new.sh": fresh.line})
	w.Wait("the alarm in the log", func() bool { return strings.Contains(w.Log(), "Id: "+fresh.id) })
	w.Settle()

	w.holds(w.Log(), "ALARM Digest (first scan)", "ALARM A push to "+repo.Dir()+" brought 1 secret")
	w.status(repo.Dir(), decide.Block, "blocking=2 ")
	if n := strings.Count(w.Log(), "ALARM"); n != 2 {
		t.Errorf("%d alarms, want 2:\n%s", n, w.Log())
	}
}
