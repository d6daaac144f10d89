package watch

import (
	"context"
	"errors"
	"slices"
	"time"

	"secrev/app/github"
	"secrev/app/store"
	"secrev/decide"
	"secrev/mirror"
)

// heirlooms are the ids of the findings that a fork's upstream has too.
// They are nil for any other repository, and when the upstream cannot be read:
// then nothing new counts as inherited.
type heirlooms map[string]bool

// upstream brings the branches of a fork's upstream into its mirror, and
// returns their tips, or nil.
func (w *Watcher) upstream(ctx context.Context, fork store.Repo) []string {
	client := w.github.Load()
	if !fork.Fork || client == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	parent, err := (*client).Upstream(ctx, fork.Installation, fork.ID)
	// The fork's own token reads what is public. A private upstream must be ours.
	key := fork
	if err == nil && parent.Private {
		err = w.Store.Do(ctx, func(tx *store.Tx) { key, _ = tx.Repo(parent.ID) })
	}
	var token string
	if err == nil && key.State != store.Active {
		err = github.ErrGone
	} else if err == nil {
		token, err = (*client).Token(ctx, key.Installation, key.ID)
	}
	var tips []string
	if err == nil {
		tips, err = w.mirror(fork.ID).FetchUpstream(ctx, withToken(parent.CloneURL, token))
	}
	if err != nil && !errors.Is(err, github.ErrGone) {
		w.Log.Warn("cannot read a fork's upstream, so nothing new counts as inherited", "repo", fork.Name, "error", err)
	}
	return tips
}

func anyBlocks(result decide.Result) bool { return decide.Count(result.Findings).Blocking > 0 }

// inheritedHistory returns those of a result's findings that only the upstream's commits bring.
func (w *Watcher) inheritedHistory(ctx context.Context, v *visit, result decide.Result, known, want []string, policy decide.Policy) heirlooms {
	if !anyBlocks(result) {
		return nil
	}
	theirs := w.upstream(ctx, v.repo)
	if theirs == nil {
		return nil
	}
	own, err := w.read(ctx, v, distinct(known, theirs), want, policy)
	if err != nil || slices.ContainsFunc(own.Findings, blamesMirror) {
		return nil
	}
	inherited := heirlooms{}
	for _, f := range result.Findings {
		inherited[f.ID] = f.Kind != decide.Gap
	}
	for _, f := range own.Findings {
		inherited[f.ID] = inherited[f.ID] && f.Preexisting
	}
	return inherited
}

// inherit marks what a look has from the upstream: all that the fork's own
// changes since their common commit neither bring nor could have brought.
func (l looker) inherit(ctx context.Context, seen *look) error {
	if !anyBlocks(*seen.result) && len(seen.packages) == 0 {
		return nil
	}
	base := l.repo.MergeBase(ctx, seen.commit, l.upstream()...)
	if base == "" {
		return nil
	}
	own, err := l.compare(ctx, store.DefaultRef, base, seen.commit)
	if err != nil {
		return err
	}
	old := map[string]bool{}
	for _, f := range own.result.Findings {
		old[f.ID] = f.Preexisting
	}
	seen.inherited, seen.own = heirlooms{}, &own
	for _, f := range seen.result.Findings {
		touched := slices.ContainsFunc(f.Places, func(at decide.Place) bool {
			return slices.ContainsFunc(f.Scanners, func(scanner string) bool { return own.speaksFor(scanner, at.Path) })
		})
		seen.inherited[f.ID] = f.Kind != decide.Gap && (old[f.ID] || !touched)
	}
	return nil
}

// claim marks a finding as inherited if it is, and reports whether it is. In a rescan
// that could not see the upstream, what was inherited stays so.
func (h heirlooms) claim(tx *store.Tx, f store.Finding, rescan bool) bool {
	is := h[f.ID] && f.Told != store.Alarmed || rescan && h == nil && f.Told == store.Inherited
	if is {
		tx.SetTold(f.Repo, f.ID, store.Inherited)
	}
	return is
}

func withToken(url, token string) mirror.Remote {
	return mirror.Remote{URL: url, User: "x-access-token", Password: token}
}
