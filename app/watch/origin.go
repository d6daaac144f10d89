package watch

import (
	"context"
	"maps"
	"slices"

	"secrev/mirror"
)

// An origin says how a commit arrived.
type origin struct {
	ref, pusher string
	// gone is set if no ref reaches it any longer.
	gone bool
}

// Each answer costs git processes, so an alarm about very many commits or refs
// names the origin of only some.
const mostOrigins = 20

// origins returns, by commit, the origin of the findings that need a person,
// those of a changed policy too.
func (a advance) origins(ctx context.Context) map[string]origin {
	if a.result == nil {
		return nil
	}
	repo := a.mirror.Open()
	defer repo.Close()
	moved := slices.DeleteFunc(slices.Sorted(maps.Keys(a.refs)), func(ref string) bool { return a.refs[ref] == a.base[ref] })
	origins := map[string]origin{}
	for _, f := range a.result.Findings {
		commit := f.First().Commit
		if _, done := origins[commit]; !done && needsPerson(f) && len(origins) < mostOrigins {
			origins[commit] = a.originOf(ctx, repo, commit, moved)
		}
	}
	if tip := a.refs[a.repo.DefaultBranch]; lifts(a.to.Policy, a.policy) || a.to.Policy.Broken != a.policy.Broken {
		origins[tip] = a.originOf(ctx, repo, tip, moved)
	}
	return origins
}

func (a advance) originOf(ctx context.Context, repo *mirror.Repo, commit string, moved []string) origin {
	o := origin{gone: len(moved) <= mostOrigins}
	for _, ref := range moved[:min(len(moved), mostOrigins)] {
		if repo.Reaches(ctx, a.refs[ref], commit) {
			o = origin{ref: ref}
			break
		}
	}
	for _, h := range a.hints[:min(len(a.hints), mostOrigins)] {
		if repo.Reaches(ctx, h.After, commit) && !repo.Reaches(ctx, h.Before, commit) {
			o.ref, o.pusher = h.Ref, h.Pusher
			break
		}
	}
	return o
}
