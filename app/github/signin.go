package github

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"
)

// ErrSignedOut says that a user's token has expired or was revoked.
var ErrSignedOut = errors.New("GitHub no longer accepts the user's token")

// SignIn signs people in through the App, and asks what they can read.
type SignIn struct {
	ServerURL, APIURL      string
	ClientID, ClientSecret string
}

// A User is a person, with the ids of the repositories that both they and the
// App can read, in rising order.
type User struct {
	ID    int64
	Login string
	Repos []int64
}

func (s SignIn) config(callback string) *oauth2.Config {
	return &oauth2.Config{ClientID: s.ClientID, ClientSecret: s.ClientSecret, RedirectURL: callback, Endpoint: oauth2.Endpoint{
		AuthURL: s.ServerURL + "/login/oauth/authorize", TokenURL: s.ServerURL + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
	}}
}

// URL is where a browser is sent. verifier is PKCE's, and only its hash is in the URL.
func (s SignIn) URL(callback, state, verifier string) string {
	return s.config(callback).AuthCodeURL(state, oauth2.S256ChallengeOption(verifier))
}

// Exchange trades the code that a browser brought back for the user's token.
func (s SignIn) Exchange(ctx context.Context, callback, code, verifier string) (string, error) {
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := s.config(callback).Exchange(context.WithValue(ctx, oauth2.HTTPClient, client), code, oauth2.VerifierOption(verifier))
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return token.AccessToken, nil
	case !refused:
		return "", &failure{message: (&fence{secrets: []string{s.ClientSecret, code}}).describe(err)}
	case refusal.ErrorCode == "incorrect_client_credentials":
		return "", errors.New("GitHub refused the App's client id or secret; check GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET")
	case refusal.ErrorCode == "bad_verification_code":
		return "", errors.New("the code from GitHub is used or too old")
	}
	// The library's own message can quote the body.
	return "", fmt.Errorf("status %d from GitHub: %.100q", refusal.Response.StatusCode, refusal.ErrorCode)
}

// User asks who has a token, and what they can read.
func (s SignIn) User(ctx context.Context, token string) (User, error) {
	// Each user has a rate limit of their own, and so an api.
	a, err := newAPI(s.APIURL)
	if err != nil {
		return User{}, err
	}
	get := func(path string) request {
		return request{method: http.MethodGet, path: path, token: func(context.Context) (string, error) { return token, nil }}
	}
	var self gh.User
	var repos []int64
	if _, err = a.do(ctx, get("user"), &self); err == nil {
		repos, err = readable(ctx, a, get)
	}
	switch {
	case failed(err, http.StatusUnauthorized, ""):
		return User{}, ErrSignedOut
	case err != nil:
		return User{}, err
	case self.GetID() <= 0 || !ValidAccount(self.GetLogin()):
		return User{}, &failure{message: "the answer names no user"}
	}
	return User{self.GetID(), self.GetLogin(), repos}, nil
}

// readable lists what a user was granted. A repository that is merely public is not among it.
func readable(ctx context.Context, a *api, get func(path string) request) ([]int64, error) {
	var installations []*gh.Installation
	err := pages(ctx, a, get("user/installations"), "", func(page struct{ Installations []*gh.Installation }) bool {
		installations = append(installations, page.Installations...)
		return true
	})
	if err != nil {
		return nil, err
	}
	ids := map[int64]bool{}
	for _, in := range installations {
		err := pages(ctx, a, get(fmt.Sprintf("user/installations/%d/repositories", in.GetID())), "", func(page struct{ Repositories []struct{ ID int64 } }) bool {
			for _, repo := range page.Repositories {
				if repo.ID > 0 { // Below 0, it would pass for a target.
					ids[repo.ID] = true
				}
			}
			return true
		})
		// One organisation that shuts them out does not hide the others.
		if err != nil && !errors.Is(err, ErrSuspended) && !failed(err, http.StatusForbidden, "") && !failed(err, http.StatusNotFound, "") {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(ids)), nil
}
