package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

var accountName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$`)

// ValidAccount reports whether name can be an organisation's or user's login.
func ValidAccount(name string) bool { return accountName.MatchString(name) }

type personalClient struct {
	api            *api
	token, account string
}

// NewToken returns a client that sees the repositories of org through a
// personal token, as one installation with ID 0. If there is no such
// organisation, org names a user. The token cannot be narrowed: git gets it as
// it is.
func NewToken(apiURL, token, org string) (Client, error) {
	a, err := newAPI(apiURL)
	switch {
	case err != nil:
		return nil, err
	case token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("the token is empty or has white space or other stray characters in it; check GH_TOKEN")
	case !ValidAccount(org):
		return nil, errors.New("the organisation is not a GitHub login; set SECREV_ORG to the NAME in github.com/NAME")
	}
	return &personalClient{api: a, token: token, account: org}, nil
}

func (c *personalClient) Installations(context.Context) ([]Installation, error) {
	return []Installation{{Account: c.account}}, nil
}

func (c *personalClient) Repos(ctx context.Context, installation int64) ([]Repo, error) {
	if installation != 0 {
		return nil, ErrGone
	}
	repos, err := c.list(ctx, "orgs/"+c.account+"/repos", "type=all")
	if failed(err, http.StatusNotFound, "") {
		repos, err = c.listUser(ctx)
	}
	if failed(err, http.StatusNotFound, "") {
		err = errors.New("no such organisation or user; check SECREV_ORG")
	}
	if err != nil {
		return nil, fmt.Errorf("listing the repositories of %s: %w", c.account, err)
	}
	return repos, nil
}

// listUser uses /user/repos for the token's owner, because /users/NAME/repos
// leaves out private repositories whoever asks.
func (c *personalClient) listUser(ctx context.Context) ([]Repo, error) {
	var self gh.User
	if _, err := c.api.do(ctx, c.get("user"), &self); err != nil {
		return nil, err
	}
	if strings.EqualFold(self.GetLogin(), c.account) {
		return c.list(ctx, "user/repos", "affiliation=owner")
	}
	return c.list(ctx, "users/"+c.account+"/repos", "type=owner")
}

// list asks for the oldest first, so that a new repository shifts no page.
func (c *personalClient) list(ctx context.Context, path, query string) ([]Repo, error) {
	var list repoList
	err := pages(ctx, c.api, c.get(path), query+"&sort=created&direction=asc", func(page []*gh.Repository) bool {
		list.add(0, page)
		return true
	})
	return list.repos, err
}

func (c *personalClient) Repo(ctx context.Context, _, id int64) (Repo, error) {
	var r gh.Repository
	_, err := c.api.do(ctx, c.get(fmt.Sprintf("repositories/%d", id)), &r)
	owner, _, _ := strings.Cut(r.GetFullName(), "/")
	switch {
	case failed(err, http.StatusNotFound, ""):
		err = ErrGone
	case err != nil:
	case r.GetID() != id:
		err = &failure{message: "the answer is not about that repository"}
	case !strings.EqualFold(owner, c.account):
		err = ErrGone
	default:
		return repoOf(0, &r), nil
	}
	return Repo{}, fmt.Errorf("looking up repository %d: %w", id, err)
}

func (c *personalClient) Token(context.Context, int64, int64) (string, error) { return c.token, nil }

func (c *personalClient) ListingToken(context.Context, int64, []int64) (string, error) {
	return c.token, nil
}

// Forget does nothing: there is no other token to be had.
func (c *personalClient) Forget(int64, int64) {}

func (c *personalClient) get(path string) request {
	return request{method: http.MethodGet, path: path, token: func(context.Context) (string, error) { return c.token, nil }}
}
