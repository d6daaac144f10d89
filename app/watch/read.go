package watch

import (
	"context"
	"path/filepath"
	"slices"

	"secrev/decide"
	"secrev/scan"
)

// read puts what want reaches, and known does not, through the gate with the history
// track. Whatever of want no ref points to is fetched on its own and pinned.
//
// A mirror is only a cache, so a gap that it may be to blame for counts only
// once a new mirror gives it too.
func (w *Watcher) read(ctx context.Context, v *visit, known, want []string, policy decide.Policy) (decide.Result, error) {
	gate := w.gate(w.tracks.history, v.repo.ID)
	current := *v
	for rebuilt := false; ; {
		builds, loose := v.mirror.Builds(), without(want, tips(current.refs))
		result, err := readOnce(ctx, v, gate, known, without(want, loose), loose, policy)
		switch {
		case err != nil || !slices.ContainsFunc(result.Findings, blamesMirror):
			return result, err
		case v.mirror.Builds() != builds:
			// Another job replaced the mirror under this one.
		case rebuilt:
			return result, nil
		default:
			if err := v.mirror.Rebuild(ctx, v.remote); err != nil {
				return result, err
			}
			rebuilt = true
		}
		// The new mirror has today's refs, which may no longer be those wanted.
		if err := w.fetch(ctx, &current); err != nil {
			return result, err
		}
	}
}

// gate returns the gate of one track, with a repository's cache.
func (w *Watcher) gate(t track, repo int64) scan.Gate {
	gate := w.Gate.Part(t.scanners...)
	gate.CacheDir = filepath.Join(w.DataDir, cacheName(repo))
	return gate
}

func readOnce(ctx context.Context, v *visit, gate scan.Gate, known, reachable, loose []string, policy decide.Policy) (decide.Result, error) {
	held, lost, err := v.mirror.Pin(ctx, v.remote, loose)
	if err != nil {
		return decide.Result{}, err
	}
	repo := v.mirror.Open()
	defer repo.Close()
	snapshot, err := repo.Between(ctx, known, slices.Concat(reachable, held))
	if err != nil {
		return decide.Result{}, err
	}
	snapshot.Holes = append(snapshot.Holes, lost...)
	v.pinned = distinct(v.pinned, held)
	return gate.Run(ctx, snapshot, policy)
}

func blamesMirror(f decide.Finding) bool {
	return f.OpenGap() && slices.Contains([]string{string(decide.Failed), decide.RuleDamaged, decide.RuleShallow}, f.Rule)
}

// policyAt returns the policy of a commit, or none if commit is empty.
func (v *visit) policyAt(ctx context.Context, commit string) (decide.Policy, error) {
	if commit == "" {
		return decide.Policy{}, nil
	}
	repo := v.mirror.Open()
	defer repo.Close()
	return scan.PolicyAt(ctx, repo, commit)
}

// leave lets go of what the visit pinned. Call it once the results are stored.
func (w *Watcher) leave(ctx context.Context, v *visit) {
	if err := v.mirror.Unpin(ctx, v.pinned); err != nil {
		w.Log.Warn("cannot unpin scanned commits", "repo", v.repo.Name, "error", err)
	}
}
