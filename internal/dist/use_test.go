package dist_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"secrev/internal/gittest"
	"secrev/internal/standin"
)

func leak(token string) gittest.Files {
	return gittest.Files{"deploy.sh": "#!/bin/sh\nexport GH_TOKEN=" + token + "\n"}
}

func hookBlocks(t *testing.T, secrev string) {
	repo, token := gittest.New(t), gittest.Token()
	sh := in(t, repo.Dir, "SECREV_SCANNERS=secrets")
	sh.run(secrev, "install", "--global")
	repo.Stage(gittest.Files{"README.md": "# api\n"})
	holds(t, sh.run("git", "commit", "-m", "Start"), "PASS secrets expected=1 checked=1")
	repo.Stage(leak(token))
	out := sh.exits(1, "git", "commit", "-m", "Deploy")
	holds(t, out, "BLOCK", "GitHub personal access token", "deploy.sh:2")
	gittest.Same(t, "the secret is shown", strings.Contains(out, token), false)
	gittest.Same(t, "commits", repo.Git("rev-list", "--count", "HEAD"), "1")
}

// sweepAlarms runs the timer's own command, on the settings file that is shipped.
// An outage of Slack comes first, if asked for.
func sweepAlarms(t *testing.T, prefix string, outage bool) {
	slack := standin.NewSlack()
	defer slack.Close()
	repo, token, home := gittest.New(t), gittest.Token(), t.TempDir()
	repo.Commit("Deploy", leak(token))
	settings := read(t, prefix, "share/secrev/secrev.env") + "TARGETS=" + repo.Dir + "\nSLACK_WEBHOOK_URL=" + slack.WebhookURL + "\n"
	gittest.Check(t, os.WriteFile(home+"/secrev.env", []byte(settings), 0o600))
	sh := in(t, home, "HOME="+home, "SECREV_DATA_DIR="+home+"/data", "SECREV_SCANNERS=secrets")
	timer := strings.Fields(regexp.MustCompile(`(?m)^ExecStart=(.*)`).FindStringSubmatch(read(t, prefix, "lib/systemd/system/secrevd-sweep.service"))[1])
	timer[0] = prefix + "/bin/" + timer[0]

	if outage {
		slack.SetDown(true)
		holds(t, sh.exits(3, timer...), "1 alarm not delivered")
		slack.SetDown(false)
	}
	holds(t, sh.run(timer...), "BLOCK repositories=1 current=1 ")
	holds(t, sh.exits(1, timer[0], "sweep"), "BLOCK repositories=1 current=1 ")
	messages := slack.Messages()
	if len(messages) != 1 {
		t.Fatalf("want one alarm, got %d", len(messages))
	}
	holds(t, messages[0].Text, "GitHub personal access token", "deploy.sh")
	gittest.Same(t, "the secret is in the alarm", strings.Contains(messages[0].Text, token), false)
}
