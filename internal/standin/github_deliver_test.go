package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	gh "github.com/google/go-github/v62/github"
)

// wantPayload checks that go-github can parse d, and the values at dotted paths.
// A wanted value such as "any string" checks only the type.
func wantPayload(t *testing.T, d Delivery, event string, want object) {
	t.Helper()
	var root any
	if _, err := gh.ParseWebHook(d.Event, d.Body); err != nil || d.Event != event || json.Unmarshal(d.Body, &root) != nil {
		t.Fatalf("got event %q, want %q: %v", d.Event, event, err)
	}
	for path, value := range want {
		got := root
		for step := range strings.SplitSeq(path, ".") {
			if i, err := strconv.Atoi(step); err == nil {
				got = got.([]any)[i]
			} else {
				got = got.(object)[step]
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(value) && fmt.Sprintf("any %T", got) != value {
			t.Errorf("%s: %s = %v, want %v", event, path, got, value)
		}
	}
}

func TestPushesGiveGitHubsDeliveries(t *testing.T) {
	g := start(t)
	r := g.NewRepo("acme/api")
	first := r.Commit("first", Files{"old": "1", "kept": "1"})
	if ds := r.Push(); len(ds) > 0 {
		t.Errorf("%d deliveries with no installation", len(ds))
	}
	in, _ := g.Install("acme")
	r.Git("rm", "old")
	second := r.Commit("second\n\nbody", Files{"new": "2", "kept": "2"})
	third := r.Commit("third", nil)
	wantPayload(t, r.Push()[0], "push", object{
		"ref": "refs/heads/main", "before": first, "after": third, "forced": false, "created": false,
		"commits.0.message": "second\n\nbody", "commits.0.added": "[new]", "commits.0.removed": "[old]", "commits.0.modified": "[kept]",
		"commits.1.id": third, "head_commit.id": third, "head_commit.committer.username": nil,
		"repository.id": r.ID, "repository.pushed_at": "any float64", "installation.id": in.ID, "pusher.name": Pusher,
	})
	wantPayload(t, r.ForcePush(second + ":main")[0], "push", object{"before": third, "after": second, "forced": true, "commits": "[]"})
	wantPayload(t, r.Push("HEAD:refs/heads/topic")[0], "push", object{"created": true, "before": noCommit, "commits.0.id": third})
	wantPayload(t, r.DeleteRef("topic")[0], "push", object{"deleted": true, "after": noCommit, "head_commit": nil, "commits": "[]"})

	r.Git("tag", "--annotate", "--message", "release", "v1")
	wantPayload(t, r.Push("v1")[0], "push", object{"ref": "refs/tags/v1", "after": r.Git("rev-parse", "v1"), "head_commit.id": third})
	if ds := r.Push("HEAD:refs/tags/a", "HEAD:refs/tags/b", "HEAD:refs/tags/c", "HEAD:refs/tags/d"); len(ds) > 0 {
		t.Errorf("%d deliveries for four tags", len(ds))
	}
	r.Push("HEAD:refs/heads/trunk")
	wantPayload(t, r.SetDefaultBranch("trunk"), "repository", object{"action": "edited", "changes.default_branch.from": "main", "repository.default_branch": "trunk"})
}

func TestChangesGiveGitHubsDeliveries(t *testing.T) {
	g := start(t)
	a, b := g.NewRepo("acme/a"), g.NewRepo("acme/b")
	in, created := g.Install("acme", a)
	wantPayload(t, created, "installation", object{
		"action": "created", "installation.created_at": "any float64", "repositories.0.id": a.ID, "repositories.0.clone_url": nil,
	})
	if d := b.MakePublic(); d.Event != "" {
		t.Errorf("a %s event from outside the installation", d.Event)
	}
	wantPayload(t, in.Add(b), "installation_repositories", object{"action": "added", "repositories_added.0.id": b.ID, "repositories_removed": "[]"})
	wantPayload(t, in.Remove(b), "installation_repositories", object{"action": "removed", "repositories_removed.0.id": b.ID})
	wantPayload(t, a.Rename("c"), "repository", object{
		"action": "renamed", "changes.repository.name.from": "a", "repository.full_name": "acme/c", "repository.pushed_at": "any string",
	})
	wantPayload(t, a.MakePublic(), "repository", object{"action": "publicized", "repository.private": false})
	wantPayload(t, a.Archive(), "repository", object{"action": "archived", "repository.archived": true})
	wantPayload(t, in.Suspend(), "installation", object{"action": "suspend", "installation.suspended_at": "any string", "installation.created_at": "any string"})
	wantPayload(t, in.Unsuspend(), "installation", object{"action": "unsuspend", "installation.suspended_at": nil})
	next, _ := g.Install("beta")
	wantPayload(t, a.Transfer("beta"), "repository", object{"action": "transferred", "changes.owner.from.organization.login": "acme", "installation.id": next.ID})
	wantPayload(t, in.Uninstall(), "installation", object{"action": "deleted", "repositories": "[]"})
	wantPayload(t, g.Ping(), "ping", object{"hook.app_id": g.App().ID, "installation": nil})
}

func TestDeliveriesVerifyWithTheSettingsInEnv(t *testing.T) {
	g := start(t)
	env := map[string]string{}
	for _, setting := range g.Env(t.TempDir()) {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	if key, err := os.ReadFile(env["GITHUB_PRIVATE_KEY_FILE"]); err != nil || string(key) != g.App().PEM || env["GITHUB_APP_ID"] != fmt.Sprint(g.App().ID) {
		t.Errorf("the settings are not the App's: %v", err)
	}
	good, unwelcome := g.Ping(), g.Ping()
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusAccepted
		if _, err := gh.ValidatePayload(r, []byte(env["GITHUB_WEBHOOK_SECRET"])); err != nil || gh.DeliveryID(r) != good.ID || gh.WebHookType(r) != "ping" {
			status = http.StatusBadRequest
		}
		w.WriteHeader(status)
	}))
	defer hook.Close()
	g.SetHook(hook.URL)
	if got := fmt.Sprint(g.Deliver(good, Delivery{}), g.Deliver(unwelcome, good), g.Deliver(Delivery{})); got != "202 400 0" {
		t.Errorf("statuses %s, want 202 400 0", got)
	}
}
