package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v5"
	gh "github.com/google/go-github/v62/github"
)

type appClient struct {
	api    *api
	signer func(http.RoundTripper) http.RoundTripper
	tokens tokenCache
}

// NewApp returns a client that acts as the GitHub App with this id and private
// key. apiURL is the API's root, used as given.
func NewApp(apiURL string, appID int64, pem []byte) (Client, error) {
	a, err := newAPI(apiURL)
	if err != nil {
		return nil, err
	}
	if appID <= 0 {
		return nil, errors.New("the App id is not a positive number; it is on the App's settings page")
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM(pem)
	if err != nil {
		return nil, errors.New("the App's private key is not an RSA key in PEM form; generate one on the App's settings page")
	}
	c := &appClient{api: a, signer: func(next http.RoundTripper) http.RoundTripper {
		return ghinstallation.NewAppsTransportFromPrivateKey(next, appID, key)
	}}
	c.tokens.mint = c.mint
	return c, nil
}

func (c *appClient) Installations(ctx context.Context) ([]Installation, error) {
	var all []Installation
	err := pages(ctx, c.api, request{path: "app/installations", signer: c.signer}, "", func(page []*gh.Installation) bool {
		for _, in := range page {
			if !slices.ContainsFunc(all, func(seen Installation) bool { return seen.ID == in.GetID() }) {
				all = append(all, Installation{
					ID: in.GetID(), Account: in.GetAccount().GetLogin(),
					Suspended: !in.GetSuspendedAt().IsZero(), Selected: in.GetRepositorySelection() == "selected",
				})
			}
		}
		return true
	})
	if err != nil {
		return nil, fmt.Errorf("listing installations: %w", err)
	}
	return all, nil
}

func (c *appClient) Repos(ctx context.Context, installation int64) ([]Repo, error) {
	repos, err := c.list(ctx, scope{installation: installation})
	if err != nil {
		return nil, fmt.Errorf("listing installation %d: %w", installation, err)
	}
	return repos, nil
}

func (c *appClient) Repo(ctx context.Context, installation, id int64) (Repo, error) {
	// A cached token can predate the repository's return to the installation,
	// so only a fresh one shows that the repository is gone.
	for range 2 {
		repos, err := c.list(ctx, scope{installation: installation, repo: id})
		if err != nil {
			return Repo{}, fmt.Errorf("looking up repository %d: %w", id, err)
		}
		if i := slices.IndexFunc(repos, func(r Repo) bool { return r.ID == id }); i >= 0 {
			return repos[i], nil
		}
		c.Forget(installation, id)
	}
	return Repo{}, fmt.Errorf("looking up repository %d: %w", id, ErrGone)
}

func (c *appClient) Token(ctx context.Context, installation, id int64) (string, error) {
	token, err := c.tokens.get(ctx, scope{installation: installation, repo: id})
	if err != nil {
		return "", fmt.Errorf("getting a token for repository %d: %w", id, err)
	}
	return token, nil
}

func (c *appClient) ListingToken(ctx context.Context, installation int64, ids []int64) (string, error) {
	if len(ids) == 1 {
		return c.Token(ctx, installation, ids[0])
	}
	several, _ := json.Marshal(ids) // They are numbers.
	token, err := c.tokens.get(ctx, scope{installation: installation, several: string(several)})
	if err != nil {
		return "", fmt.Errorf("getting a token to list refs: %w", err)
	}
	return token, nil
}

// as returns a request that uses the token of a scope.
func (c *appClient) as(s scope, path string) request {
	return request{
		path: path, installation: s.installation,
		token:   func(ctx context.Context) (string, error) { return c.tokens.get(ctx, s) },
		refused: func(token string) { c.tokens.drop(s, token) },
	}
}

func (c *appClient) Forget(installation, id int64) {
	c.tokens.drop(scope{installation: installation, repo: id}, "")
}

// list gives all that a token of scope s sees, stopping early at s.repo.
func (c *appClient) list(ctx context.Context, s scope) ([]Repo, error) {
	var list repoList
	total := -1
	err := pages(ctx, c.api, c.as(s, "installation/repositories"), "", func(page gh.ListRepositories) bool {
		// The highest count holds: a removal between pages hides another entry.
		if page.TotalCount != nil {
			total = max(total, *page.TotalCount)
		}
		list.add(s.installation, page.Repositories)
		return !list.seen[s.repo]
	})
	switch {
	case err != nil:
		return nil, err
	case list.seen[s.repo]:
	case total < 0:
		return nil, &failure{message: "the list has no total_count"}
	case len(list.repos) < total:
		return nil, fmt.Errorf("got %d of %d repositories; the list may have changed meanwhile, so try again", len(list.repos), total)
	}
	return list.repos, nil
}

// mint asks for the least token that serves s, and says how long it lives.
func (c *appClient) mint(ctx context.Context, s scope) (string, time.Duration, error) {
	read := new("read")
	want := &gh.InstallationTokenOptions{Permissions: &gh.InstallationPermissions{Metadata: read}}
	if s.repo != 0 {
		want.RepositoryIDs, want.Permissions.Contents = []int64{s.repo}, read
	} else if s.several != "" {
		want.Permissions.Contents = read
		if err := json.Unmarshal([]byte(s.several), &want.RepositoryIDs); err != nil || len(want.RepositoryIDs) == 0 {
			return "", 0, errors.New("a token that reads contents must name its repositories")
		}
	}
	var got gh.InstallationToken
	header, err := c.api.do(ctx, request{
		method: http.MethodPost, path: fmt.Sprintf("app/installations/%d/access_tokens", s.installation),
		body: want, installation: s.installation, signer: c.signer,
	}, &got)
	switch {
	case failed(err, http.StatusNotFound, "integration"):
		return "", 0, fmt.Errorf("%w; check GITHUB_APP_ID", err)
	case failed(err, http.StatusUnprocessableEntity, "permission"):
		return "", 0, fmt.Errorf("%w; grant the App read access to contents and metadata", err)
	case failed(err, http.StatusNotFound, ""), failed(err, http.StatusUnprocessableEntity, "") && len(want.RepositoryIDs) > 0:
		return "", 0, ErrGone
	case err != nil:
		return "", 0, err
	case got.GetToken() == "":
		return "", 0, &failure{message: "no token in the answer"}
	}
	return got.GetToken(), max(timeLeft(got.GetExpiresAt().Time, header), time.Second) - time.Second, nil
}
