package mirror_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"secrev/internal/gittest"
	"secrev/internal/standin"
	"secrev/mirror"
)

func hosted(t *testing.T) (*standin.GitHub, *standin.Repo, mirror.Remote) {
	g := standin.NewGitHub(t.TempDir(), t.Fatalf)
	t.Cleanup(g.Close)
	r := g.NewRepo("acme/api")
	return g, r, mirror.Remote{URL: r.CloneURL(), User: "x-access-token", Password: g.PersonalToken("self")}
}

func TestPinTellsForcedAwayFromLostFromAnOutage(t *testing.T) {
	t.Parallel()
	g, r, remote := hosted(t)
	m := mirror.NewTestMirror(t)
	gittest.Same(t, "refs of an empty repository", len(mirror.Fetched(t, m, remote)), 0)
	base := r.Commit("base", nil)
	forceAway := func(name string) string {
		id := r.Commit(name, standin.Files{name: "1"})
		r.Push()
		r.Git("reset", "--hard", base)
		r.ForcePush()
		return id
	}
	collected := forceAway("collected")
	r.Collect()
	forced := forceAway("forced")
	mirror.Fetched(t, m, remote)

	g.SetGitDown(true)
	_, lost, err := m.Pin(t.Context(), remote, []string{forced})
	mirror.WantError(t, err, "503")
	gittest.Same(t, "lost in an outage", lost, []mirror.Hole{})
	_, err = m.Fetch(t.Context(), remote)
	mirror.WantError(t, err, "503")
	mirror.WantItems(t, mirror.Since(t, m, nil, base), "commit base")
	g.SetGitDown(false)

	held, lost, err := m.Pin(t.Context(), remote, []string{collected, forced, base})
	gittest.Check(t, err)
	gittest.Same(t, "held", held, []string{forced, base})
	mirror.WantHoles(t, &mirror.Snapshot{Holes: lost}, mirror.Hole{Kind: mirror.Lost, Commit: collected})
	gittest.Same(t, "refs", mirror.Fetched(t, m, remote), map[string]string{"refs/heads/main": base})
	mirror.WantItems(t, mirror.Since(t, m, []string{base}, forced), "forced=1", "commit forced")

	pins := func() int {
		refs, _, err := mirror.Refs(m.Open(), t.Context(), mirror.PinPrefix)
		gittest.Check(t, err)
		return len(refs)
	}
	gittest.Same(t, "pins", pins(), 2)
	gittest.Check(t, m.Unpin(t.Context(), held))
	gittest.Same(t, "pins after Unpin", pins(), 0)
	_, _, err = m.Pin(t.Context(), remote, []string{"--all"})
	mirror.WantError(t, err, "not an object id")
	gittest.Same(t, "violations", g.Violations(), []string{})
}

func TestTheCredentialIsInNoArgumentFileOrError(t *testing.T) {
	_, r, remote := hosted(t)
	tip := r.Commit("one", nil)
	r.Push()
	program, err := exec.LookPath("git")
	gittest.Check(t, err)
	dir := t.TempDir()
	gittest.Check(t, os.WriteFile(filepath.Join(dir, "git"), fmt.Appendf(nil, "#!/bin/sh\necho \"$@\" >>'%s/arguments'\nexec '%s' \"$@\"\n", dir, program), 0o700))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	m := mirror.New(filepath.Join(dir, "mirror"))
	gittest.Same(t, "tip", mirror.Fetched(t, m, remote)["refs/heads/main"], tip)
	gittest.Same(t, "files with the URL", gittest.Holding(t, dir, remote.URL), []string{filepath.Join(dir, "arguments")})

	basic := base64.StdEncoding.EncodeToString([]byte(remote.User + ":" + remote.Password))
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "refused "+basic+" and "+remote.Password, http.StatusForbidden)
	}))
	defer echo.Close()
	remote.URL = echo.URL + "/acme/api.git"
	_, err = m.Fetch(t.Context(), remote)
	mirror.WantError(t, err, "refused [REDACTED] and [REDACTED]")
	for _, secret := range []string{remote.Password, basic} {
		gittest.Same(t, "files with the credential", gittest.Holding(t, dir, secret), []string{})
	}
}
