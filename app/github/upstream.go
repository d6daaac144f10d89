package github

import (
	"context"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v62/github"
)

func (c *appClient) Upstream(ctx context.Context, installation, id int64) (Repo, error) {
	return c.api.upstream(ctx, c.as(scope{installation: installation, repo: id}, fmt.Sprint("repositories/", id)))
}

func (c *personalClient) Upstream(ctx context.Context, _, id int64) (Repo, error) {
	return c.api.upstream(ctx, c.get(fmt.Sprint("repositories/", id)))
}

func (a *api) upstream(ctx context.Context, r request) (Repo, error) {
	var fork gh.Repository
	r.method = http.MethodGet
	if _, err := a.do(ctx, r, &fork); err != nil {
		return Repo{}, fmt.Errorf("looking up a fork's upstream: %w", err)
	}
	if fork.Parent == nil {
		return Repo{}, ErrGone
	}
	return repoOf(0, fork.Parent), nil
}
