package github

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"secrev/internal/standin"
)

func startGitHub(t *testing.T) *standin.GitHub {
	t.Parallel()
	g := standin.NewGitHub(t.TempDir(), t.Fatalf)
	t.Cleanup(g.Close)
	return g
}

func startApp(t *testing.T) (*standin.GitHub, Client) {
	g := startGitHub(t)
	c, err := NewApp(g.APIURL, g.App().ID, []byte(g.App().PEM))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if v := g.Violations(); len(v) > 0 {
			t.Errorf("violations: %q", v)
		}
	})
	return g, c
}

func newRepos(g *standin.GitHub, owner string, n int) (repos []*standin.Repo) {
	for i := range n {
		repos = append(repos, g.NewRepo(fmt.Sprintf("%s/r%d", owner, i)))
	}
	return repos
}

func names(repos []Repo) string {
	var all []string
	for _, r := range repos {
		all = append(all, r.FullName)
	}
	return strings.Join(all, " ")
}

func mints(g *standin.GitHub) int {
	return len(slices.DeleteFunc(g.Requests(), func(r standin.Request) bool { return r.Method != http.MethodPost }))
}

func TestListsEveryPage(t *testing.T) {
	g, c := startApp(t)
	g.SetMaxPage(2)
	newRepos(g, "acme", 5)
	all, _ := g.Install("acme")
	some, _ := g.Install("beta", newRepos(g, "beta", 2)[1])
	paused, _ := g.Install("gamma")
	paused.Suspend()

	got, err := c.Installations(t.Context())
	want := []Installation{{all.ID, "acme", false, false}, {some.ID, "beta", false, true}, {paused.ID, "gamma", true, false}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("Installations = %v, %v; want %v", got, err, want)
	}
	for id, want := range map[int64]string{all.ID: "acme/r0 acme/r1 acme/r2 acme/r3 acme/r4", some.ID: "beta/r1"} {
		if repos, err := c.Repos(t.Context(), id); err != nil || names(repos) != want {
			t.Errorf("Repos(%d) = %s, %v; want %s", id, names(repos), err, want)
		}
	}
	for _, r := range g.Requests() {
		if r.Auth == "installation" && !maps.Equal(r.Permissions, map[string]string{"metadata": "read"}) {
			t.Errorf("listed with permissions %v", r.Permissions)
		}
	}
}

func TestRepoGivesCurrentFactsThroughANarrowToken(t *testing.T) {
	g, c := startApp(t)
	r := newRepos(g, "acme", 3)[1]
	in, _ := g.Install("acme")
	if got, err := c.Repo(t.Context(), in.ID, r.ID); err != nil || !got.Private || got.FullName != "acme/r1" {
		t.Fatalf("Repo = %+v, %v", got, err)
	}
	r.Commit("first", nil)
	r.Push("HEAD:refs/heads/trunk")
	r.SetDefaultBranch("trunk")
	r.Rename("api")
	r.MakePublic()
	r.Archive()

	got, err := c.Repo(t.Context(), in.ID, r.ID)
	want := Repo{r.ID, in.ID, "acme/api", "trunk", r.CloneURL(), g.URL + "/acme/api", false, true, false, got.PushedAt}
	if err != nil || got != want || time.Since(got.PushedAt) > time.Minute {
		t.Errorf("Repo = %+v, %v; want %+v", got, err, want)
	}
	log := g.Requests()
	last := log[len(log)-1]
	if !slices.Equal(last.RepositoryIDs, []int64{r.ID}) || !maps.Equal(last.Permissions, map[string]string{"contents": "read", "metadata": "read"}) {
		t.Errorf("the token's scope is %+v", last)
	}
}

func TestGoneAndSuspended(t *testing.T) {
	g, c := startApp(t)
	for name, tc := range map[string]struct {
		change func(*standin.Installation, *standin.Repo)
		want   error
	}{
		"removed":     {func(in *standin.Installation, r *standin.Repo) { in.Remove(r) }, ErrGone},
		"deleted":     {func(_ *standin.Installation, r *standin.Repo) { r.Delete() }, ErrGone},
		"transferred": {func(_ *standin.Installation, r *standin.Repo) { r.Transfer("other") }, ErrGone},
		"uninstalled": {func(in *standin.Installation, _ *standin.Repo) { in.Uninstall() }, ErrGone},
		"suspended":   {func(in *standin.Installation, _ *standin.Repo) { in.Suspend() }, ErrSuspended},
	} {
		r := g.NewRepo(name + "/api")
		in, _ := g.Install(name)
		if _, err := c.Token(t.Context(), in.ID, r.ID); err != nil {
			t.Fatal(err)
		}
		tc.change(in, r)
		if _, err := c.Repo(t.Context(), in.ID, r.ID); !errors.Is(err, tc.want) {
			t.Errorf("%s: Repo with a cached token: %v", name, err)
		}
		c.Forget(in.ID, r.ID)
		if _, err := c.Token(t.Context(), in.ID, r.ID); !errors.Is(err, tc.want) {
			t.Errorf("%s: Token: %v", name, err)
		}
	}
}

func TestAnOutageIsNotGone(t *testing.T) {
	g, c := startApp(t)
	r := g.NewRepo("acme/api")
	in, _ := g.Install("acme")
	g.SetAPIDown(true)
	if _, err := c.Repo(t.Context(), in.ID, r.ID); !failed(err, http.StatusServiceUnavailable, "") {
		t.Errorf("during the outage: %v", err)
	}
	g.SetAPIDown(false)
	if _, err := c.Repo(t.Context(), in.ID, r.ID); err != nil {
		t.Errorf("after it: %v", err)
	}
}

func TestTokensAreSharedUntilForgottenOrRefused(t *testing.T) {
	g, c := startApp(t)
	r := g.NewRepo("acme/api")
	in, _ := g.Install("acme")
	use := func() {
		if _, err := c.Repo(t.Context(), in.ID, r.ID); err != nil {
			t.Error(err)
		}
	}
	var wg sync.WaitGroup
	for range 10 {
		wg.Go(use)
	}
	wg.Wait()
	if mints(g) != 1 {
		t.Errorf("ten callers minted %d tokens", mints(g))
	}
	c.Forget(in.ID, r.ID)
	use()
	g.RevokeTokens()
	use()
	if mints(g) != 3 {
		t.Errorf("%d tokens after Forget and a 401, want 3", mints(g))
	}
}

func TestShortLivedTokensAreReplacedBeforeTheyExpire(t *testing.T) {
	g, c := startApp(t)
	g.SetTokenLifetime(2 * time.Second)
	in, _ := g.Install("acme")
	calls := 0
	for start := time.Now(); time.Since(start) < 3200*time.Millisecond; time.Sleep(100 * time.Millisecond) {
		calls++
		if _, err := c.Repos(t.Context(), in.ID); err != nil {
			t.Fatal(err)
		}
	}
	if slices.ContainsFunc(g.Requests(), func(r standin.Request) bool { return r.Status == http.StatusUnauthorized }) {
		t.Error("an expired token was used")
	}
	if n := mints(g); n < 2 || n >= calls {
		t.Errorf("%d tokens for %d calls", n, calls)
	}
}

func TestShortLimitsAreWaitedOutMidList(t *testing.T) {
	for name, limit := range map[string]func(*standin.GitHub){
		"primary": func(g *standin.GitHub) { g.SetRateLimit(2, time.Second) },
		"403": func(g *standin.GitHub) {
			g.SetSecondaryLimit(standin.SecondaryLimit{After: 2, RetryAfter: time.Second})
		},
		"429": func(g *standin.GitHub) {
			g.SetSecondaryLimit(standin.SecondaryLimit{After: 2, Status: 429, RetryAfter: time.Second})
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, c := startApp(t)
			newRepos(g, "acme", 3)
			in, _ := g.Install("acme")
			g.SetMaxPage(1)
			limit(g)
			if repos, err := c.Repos(t.Context(), in.ID); err != nil || len(repos) != 3 {
				t.Fatalf("Repos = %s, %v", names(repos), err)
			}
			if served := slices.DeleteFunc(g.Requests(), func(r standin.Request) bool { return r.Status != http.StatusOK }); len(served) != 3 {
				t.Errorf("%d pages served, want each of 3 once", len(served))
			}
		})
	}
}

func TestLongLimitsHoldOneInstallationWithoutARequest(t *testing.T) {
	for name, tc := range map[string]struct {
		limit *standin.SecondaryLimit
		wait  time.Duration
	}{
		"primary":        {nil, 10 * time.Minute},
		"retry-after":    {&standin.SecondaryLimit{After: 1, RetryAfter: 30 * time.Second}, 30 * time.Second},
		"403, no header": {&standin.SecondaryLimit{After: 1}, time.Minute},
		"429 on a mint":  {&standin.SecondaryLimit{Status: 429}, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			g, c := startApp(t)
			newRepos(g, "acme", 2)
			g.SetMaxPage(1)
			limited, _ := g.Install("acme")
			other, _ := g.Install("beta")
			if tc.limit == nil {
				g.SetRateLimit(1, tc.wait)
			} else {
				g.SetSecondaryLimit(*tc.limit)
			}
			var requests []int
			for range 2 {
				var limit *RateLimitError
				if _, err := c.Repos(t.Context(), limited.ID); !errors.As(err, &limit) || (time.Until(limit.Until)-tc.wait).Abs() > 5*time.Second {
					t.Fatalf("got %v, want a wait of %v", err, tc.wait)
				}
				requests = append(requests, len(g.Requests()))
			}
			if requests[0] != requests[1] {
				t.Error("a request went out while the limit held")
			}
			if _, err := c.Repos(t.Context(), other.ID); err != nil {
				t.Errorf("the other installation: %v", err)
			}
		})
	}
}
