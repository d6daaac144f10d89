// Package github is the App's read-only view of GitHub: which repositories
// there are, and the tokens with which git may fetch them.
//
// Clients are safe for concurrent use. No error holds a credential, and no
// credential is sent anywhere but to the API's own scheme, host and port.
package github

import (
	"context"
	"errors"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// A Client lists repositories and hands out tokens for fetching them.
type Client interface {
	// Installations lists every installation, suspended ones included.
	Installations(ctx context.Context) ([]Installation, error)
	// Repos lists every repository of an installation. A list that is known
	// to be short is an error.
	Repos(ctx context.Context, installation int64) ([]Repo, error)
	// Repo gives the current facts about one repository.
	Repo(ctx context.Context, installation, id int64) (Repo, error)
	// Token gives the password of the git user x-access-token. An App's token
	// can read that one repository and do nothing else.
	Token(ctx context.Context, installation, id int64) (string, error)
	// ListingToken is Token for up to MaxListed repositories, to list their refs with.
	ListingToken(ctx context.Context, installation int64, ids []int64) (string, error)
	// Upstream gives the repository that a fork was made from, or ErrGone.
	Upstream(ctx context.Context, installation, id int64) (Repo, error)
	// Failed lists the webhooks since a time that we did not accept, oldest first.
	Failed(ctx context.Context, since time.Time) ([]Delivery, error)
	// Payload gives the body of one of those, or nil if GitHub no longer has it.
	Payload(ctx context.Context, id int64) ([]byte, error)
	// Forget drops the cached token, so that the next one is fresh.
	Forget(installation, id int64)
}

// MaxListed is the most repositories that GitHub narrows one token to.
const MaxListed = 500

// A Repo is a repository. Only its ID survives renames and transfers.
type Repo struct {
	ID, Installation                           int64
	FullName, DefaultBranch, CloneURL, HTMLURL string
	Private, Archived, Fork                    bool
	PushedAt                                   time.Time
}

// An Installation is the App's grant on one account. Selected says that the
// grant covers chosen repositories rather than all.
type Installation struct {
	ID                  int64
	Account             string
	Suspended, Selected bool
}

var (
	// ErrGone says that the installation is deleted, or that the repository
	// is not, or no longer, in it.
	ErrGone = errors.New("the installation or repository is gone")
	// ErrSuspended says that the installation is suspended.
	ErrSuspended = errors.New("the installation is suspended; only the side that suspended it can undo that")
)

// A RateLimitError says that GitHub wants no request before Until.
type RateLimitError struct{ Until time.Time }

func (e *RateLimitError) Error() string {
	return "rate limited by GitHub until " + e.Until.UTC().Format(time.RFC3339)
}

func repoOf(installation int64, r *gh.Repository) Repo {
	return Repo{
		ID: r.GetID(), Installation: installation,
		FullName: r.GetFullName(), DefaultBranch: r.GetDefaultBranch(),
		CloneURL: r.GetCloneURL(), HTMLURL: r.GetHTMLURL(),
		Private: r.GetPrivate(), Archived: r.GetArchived(), Fork: r.GetFork(),
		PushedAt: r.GetPushedAt().Time,
	}
}

// A repoList gathers pages, which overlap when the list changes meanwhile.
type repoList struct {
	repos []Repo
	seen  map[int64]bool
}

func (l *repoList) add(installation int64, page []*gh.Repository) {
	if l.seen == nil {
		l.seen = map[int64]bool{}
	}
	for _, r := range page {
		if id := r.GetID(); id != 0 && !l.seen[id] {
			l.seen[id] = true
			l.repos = append(l.repos, repoOf(installation, r))
		}
	}
}
