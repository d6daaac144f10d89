package standin

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// A gitClient is a bare repository that reaches the stand-in over HTTP.
type gitClient struct {
	*testing.T
	g   *GitHub
	dir string
}

func newGitClient(t *testing.T, g *GitHub) gitClient {
	c := gitClient{t, g, t.TempDir()}
	g.git(c.dir, "init", "--quiet", "--bare")
	return c
}

func (c gitClient) run(token string, args ...string) (string, error) {
	cmd := c.g.command(c.Context(), c.dir, args...)
	if token != "" {
		cmd.Env = append(cmd.Env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader",
			"GIT_CONFIG_VALUE_0=Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// want expects success, or with a refusal a failure that shows it.
func (c gitClient) want(refusal, token string, args ...string) {
	c.Helper()
	if out, err := c.run(token, args...); (err != nil) != (refusal != "") || !strings.Contains(out, refusal) {
		c.Errorf("git %v: %v\n%s\nwant refusal %q", args, err, out, refusal)
	}
}

func TestGitNeedsATokenForThatRepository(t *testing.T) {
	g := start(t)
	r, other := g.NewRepo("acme/api"), g.NewRepo("acme/other")
	in, _ := g.Install("acme")
	tip := r.Commit("first", Files{"a/b.txt": "text"})
	r.Push()
	c, token, url := newGitClient(t, g), mintToken(t, in, only(r)), r.CloneURL()

	c.want("could not read Username", "", "ls-remote", url)
	c.want("could not read Username", token+"x", "ls-remote", url)
	c.want("not found", token, "ls-remote", other.CloneURL())
	c.want("403", mintToken(t, in, fmt.Sprintf(`{"repository_ids":[%d],"permissions":{"metadata":"read"}}`, r.ID)), "ls-remote", url)
	c.want("", token, "fetch", url, "main:main")
	c.want("", "", "cat-file", "-e", tip+":a/b.txt")
	if last := g.Requests()[len(g.Requests())-1]; !last.Git || last.Status != 200 || !slices.Equal(last.RepositoryIDs, []int64{r.ID}) {
		t.Errorf("logged %+v", last)
	}
	r.Rename("renamed")
	c.want("", token, "-c", "protocol.version=0", "ls-remote", "--exit-code", url, "main")
	g.SetGitDown(true)
	c.want("503", token, "ls-remote", url)
	g.SetGitDown(false)
	r.MakePublic()
	c.want("", "", "ls-remote", url)
	if v := g.Violations(); len(v) > 0 {
		t.Errorf("violations: %q", v)
	}

	c.want("403", token, "push", url, "main:new")
	c.want("", mintToken(t, in, ""), "ls-remote", url)
	if v := g.Violations(); len(v) < 2 || !strings.Contains(v[0], "attempt to push") || !strings.Contains(v[1], "not read-only for one repository") {
		t.Errorf("violations: %q", v)
	}
}

func TestAForcedAwayCommitLastsUntilCollected(t *testing.T) {
	g := start(t)
	r, token := g.NewRepo("acme/api"), g.PersonalToken("self")
	r.Commit("first", nil)
	lost := r.Commit("second", Files{"a": "text"})
	r.Push()
	r.Git("reset", "--hard", "HEAD~")
	r.ForcePush()
	newGitClient(t, g).want("", token, "fetch", r.CloneURL(), lost)
	r.Collect()
	newGitClient(t, g).want("not our ref", token, "fetch", r.CloneURL(), lost)
}

func TestAHeldFetchStopsInsideThePack(t *testing.T) {
	g := start(t)
	r, token := g.NewRepo("acme/api"), g.PersonalToken("self")
	tip := r.Commit("first", Files{"a": randomHex(200_000)})
	r.Push()
	hold, held, done := r.HoldNextFetch(), newGitClient(t, g), make(chan error, 1)
	held.want("", token, "ls-remote", r.CloneURL())
	go func() {
		_, err := held.run(token, "fetch", r.CloneURL(), "main:main")
		done <- err
	}()
	select {
	case <-hold.Reached:
	case err := <-done:
		t.Fatalf("the fetch was not held: %v", err)
	case <-time.After(time.Minute):
		t.Fatal("the hold was not reached")
	}
	newGitClient(t, g).want("", token, "fetch", r.CloneURL(), "main:main")
	if len(done) > 0 {
		t.Fatal("the held fetch has ended")
	}
	hold.Release()
	if err := <-done; err != nil {
		t.Error(err)
	}
	held.want("", "", "cat-file", "-e", tip+":a")
}
