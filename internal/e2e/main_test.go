// Package e2e tests the built secrevd, on real git repositories, against the
// stand-in GitHub and Slack.
package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/canarytest"
	"secrev/internal/gittest"
	"secrev/internal/pgtest"
	"secrev/internal/rig"
	"secrev/internal/standin"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "secrev-e2e-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It is a temporary folder.
	binary = filepath.Join(dir, "secrevd")
	// secrevd is built as the tests were, race detector included.
	args := []string{"build", "-o", binary}
	info, _ := debug.ReadBuildInfo()
	for _, setting := range info.Settings {
		if setting.Key == "-race" || setting.Key == "-trimpath" {
			args = append(args, setting.Key)
		}
	}
	if out, err := exec.Command("go", append(args, "secrev/cmd/secrevd")...).CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	m.Run()
}

// A world is a rig that checks, when its test ends, what must hold in every test.
type world struct {
	*rig.Rig
	t       *testing.T
	secrets []string
	// read is how many of Slack's messages the test has looked at.
	read int
}

// gitShim stands before the real git. It notes each command line, and stalls
// the listing of commits, for a mirror whose folder has a file named hold.
const gitShim = `#!/bin/sh
printf '%%s\n' "$*" >>'%[1]s/git-arguments'
case "$*" in *'rev-list --parents'*)
	while [ -e hold ]; do : >held; sleep 0.05; done
esac
exec '%[2]s' "$@"
`

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Rig: rig.New(binary, t.TempDir(), t.Fatalf), t: t}
	if pgtest.Chosen() {
		w.Database = pgtest.Database(t)
	}
	git, err := exec.LookPath("git")
	w.Must(err)
	w.Must(os.Mkdir(filepath.Join(w.Dir, "bin"), 0o700))
	w.program("git", fmt.Sprintf(gitShim, w.Dir, git))
	canarytest.AddAdvisories(w.OSV)
	t.Cleanup(func() {
		w.Close()
		w.checkPromises()
	})
	return w
}

// program puts a script where secrevd looks for git and for scanners.
func (w *world) program(name, script string) {
	// Another test's fork could hold a file that we wrote open, and make it busy.
	install := exec.Command("sh", "-c", `cat >"$0" && chmod 700 "$0"`, filepath.Join(w.Dir, "bin", name))
	install.Stdin = strings.NewReader(script)
	w.Must(install.Run())
}

// installed returns a running, settled App that watches one clean repository.
func installed(t *testing.T) (*world, *standin.Repo) {
	w := newWorld(t)
	repo := w.repo("acme/api", nil)
	w.Start()
	w.install()
	w.silence()
	return w, repo
}

// repo makes a repository whose main has a README and files.
func (w *world) repo(name string, files standin.Files) *standin.Repo {
	repo := w.GitHub.NewRepo(name)
	repo.Commit("Start", standin.Files{"README.md": "# " + name + "\n"})
	if files != nil {
		repo.Commit("Add files", files)
	}
	repo.Push("main")
	return repo
}

func (w *world) install() *standin.Installation {
	installation, delivery := w.GitHub.Install("acme")
	w.Send(delivery)
	return installation
}

// A leak is a made-up token, a line that holds it, and its finding's id.
type leak struct{ token, line, id string }

func (w *world) leak() leak {
	token := gittest.Token()
	w.secrets = append(w.secrets, token[4:], base64.StdEncoding.EncodeToString([]byte(token)))
	return leak{token, "export GH_TOKEN=" + token + "\n", decide.SecretID(token)}
}

// push commits files to the current branch, pushes it and delivers the webhook.
func (w *world) push(repo *standin.Repo, files standin.Files) {
	repo.Commit("Change", files)
	w.Send(repo.Push(repo.Git("branch", "--show-current"))...)
}

// news waits until nothing is owed, and returns the messages not yet looked at.
func (w *world) news() []string {
	w.Settle()
	var texts []string
	for _, m := range w.Slack.Messages()[w.read:] {
		texts = append(texts, m.Text)
	}
	w.read += len(texts)
	return texts
}

func (w *world) silence() {
	w.t.Helper()
	if news := w.news(); len(news) > 0 {
		w.t.Fatalf("want silence, got:\n%s", strings.Join(news, "\n---\n"))
	}
}

// alarm returns the one new message, which must hold each phrase.
func (w *world) alarm(phrases ...string) string {
	w.t.Helper()
	news := w.news()
	if len(news) != 1 {
		w.t.Fatalf("want one message, got %d:\n%s\nlog:\n%s", len(news), strings.Join(news, "\n---\n"), w.Log())
	}
	w.holds(news[0], phrases...)
	return news[0]
}

// early returns the next message as soon as it comes, while other work is held up.
func (w *world) early(phrases ...string) string {
	w.t.Helper()
	w.Wait("a message", func() bool { return len(w.Slack.Messages()) > w.read })
	text := w.Slack.Messages()[w.read].Text
	w.read++
	w.holds(text, phrases...)
	return text
}

func (w *world) holds(text string, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			w.t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

func (w *world) lacks(text string, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			w.t.Errorf("want no %q in:\n%s", phrase, text)
		}
	}
}

// status checks one repository's verdict in secrevd status, and returns the output.
func (w *world) status(name string, verdict decide.Verdict, phrases ...string) string {
	w.t.Helper()
	out, _ := w.Run("status", "--findings")
	if !regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` +` + string(verdict) + ` `).MatchString(out) {
		w.t.Errorf("want %s to be %s in:\n%s", name, verdict, out)
	}
	w.holds(out, phrases...)
	return out
}

func (w *world) mirror(repo *standin.Repo) string {
	return filepath.Join(w.DataDir, "mirrors", fmt.Sprint(repo.ID)+".git")
}

// checkPromises holds every test to these: the App wrote nothing to GitHub and
// fetched only with narrowed read-only tokens; no secret, found or configured,
// is in a message, the log, a command line or a stored file other than a
// mirror's objects; and nobody else can read what is stored.
func (w *world) checkPromises() {
	for _, violation := range slices.Concat(w.GitHub.Violations(), w.Slack.Violations()) {
		w.t.Errorf("violation: %s", violation)
	}
	for _, request := range w.GitHub.Requests() {
		if request.Method != "GET" && !allowedPost.MatchString(request.Method+" "+request.Path) {
			w.t.Errorf("the App sent %s %s", request.Method, request.Path)
		}
	}
	arguments, _ := os.ReadFile(filepath.Join(w.Dir, "git-arguments")) // Absent if git never ran.
	places := map[string][]byte{"the log": []byte(w.Log()), "git's arguments": arguments}
	for i, m := range w.Slack.Messages() {
		places[fmt.Sprint("message ", i)] = m.Raw
	}
	_ = filepath.WalkDir(w.DataDir, func(path string, entry fs.DirEntry, _ error) error { // A test may have stored nothing.
		if entry == nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 && !strings.HasSuffix(path, "hold") {
			w.t.Errorf("%s has mode %s", path, info.Mode())
		}
		if !strings.Contains(path, "mirrors") && entry.Name() != "github-app.json" || entry.Name() == "config" {
			places[path], _ = os.ReadFile(path)
		}
		return nil
	})
	secrets := append(w.secrets, "ghs_", "eC1hY2Nlc3MtdG9rZW46", w.GitHub.App().WebhookSecret, w.Slack.Token, w.Slack.WebhookURL, "DATA RACE") //nolint:gocritic // A new list is meant.
	for place, data := range places {
		for _, secret := range secrets {
			if secret != "" && bytes.Contains(data, []byte(secret)) {
				w.t.Errorf("%s holds %q", place, secret)
			}
		}
	}
}

// allowedPost matches the only requests that are not GETs; none changes a repository.
var allowedPost = regexp.MustCompile(`^POST .*(/access_tokens|/git-upload-pack|/conversions|/settings/apps/new)$`)
