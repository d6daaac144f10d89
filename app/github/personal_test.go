package github

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestPersonalTokenListsAnOrganisationOrAUser(t *testing.T) {
	g := startGitHub(t)
	token := g.PersonalToken("self")
	g.PersonalToken("other")
	g.SetMaxPage(2)
	newRepos(g, "acme", 3)
	newRepos(g, "self", 1)
	newRepos(g, "other", 2)[1].MakePublic()

	for account, want := range map[string]string{"acme": "acme/r0 acme/r1 acme/r2", "SELF": "self/r0", "other": "other/r1", "nobody": ""} {
		c, err := NewToken(g.APIURL, token, account)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := c.Installations(t.Context()); err != nil || !slices.Equal(got, []Installation{{Account: account}}) {
			t.Errorf("%s: Installations = %v, %v", account, got, err)
		}
		repos, err := c.Repos(t.Context(), 0)
		if names(repos) != want || (err != nil) != (want == "") {
			t.Errorf("%s: Repos = %s, %v; want %s", account, names(repos), err, want)
		}
		if err != nil && (errors.Is(err, ErrGone) || !strings.Contains(err.Error(), "SECREV_ORG")) {
			t.Errorf("%s: a mistyped name gives %v", account, err)
		}
	}
}

func TestPersonalTokenFollowsARepositoryByID(t *testing.T) {
	g := startGitHub(t)
	token, repos := g.PersonalToken("self"), newRepos(g, "acme", 3)
	c, err := NewToken(g.APIURL, token, "acme")
	if err != nil {
		t.Fatal(err)
	}
	repos[0].Rename("api")
	repos[1].Transfer("beta")
	repos[2].Delete()
	if got, err := c.Repo(t.Context(), 0, repos[0].ID); err != nil || got.FullName != "acme/api" {
		t.Errorf("renamed: %+v, %v", got, err)
	}
	for _, r := range repos[1:] {
		if _, err := c.Repo(t.Context(), 0, r.ID); !errors.Is(err, ErrGone) {
			t.Errorf("%s: %v", r.FullName(), err)
		}
	}
	if got, err := c.Token(t.Context(), 0, repos[0].ID); err != nil || got != token {
		t.Errorf("git does not get the token: %v", err)
	}
}
