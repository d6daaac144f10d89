package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"

	"secrev/app/budget"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/deep"
)

// A PathReview is a review of the files in a folder that git does not ignore.
type PathReview struct {
	*deep.Review
	gate     scan.Gate
	snapshot *mirror.Snapshot
	policy   decide.Policy
	store    *store.Store
	repo     *mirror.Repo
}

// NewPathReview lists the files, and makes no call yet. Close it afterwards.
func NewPathReview(ctx context.Context, gate scan.Gate, t watch.Tier2, home Home, path string) (_ *PathReview, err error) {
	if !t.On() {
		return nil, errors.New("SECREV_MODEL: it is not set, and no code goes to a model until it is; write it as anthropic/ID, openai/ID or claude-code/ID")
	}
	r := &PathReview{gate: gate}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.Close())
		}
	}()
	root, err := mirror.FolderOf(path)
	if err != nil {
		return nil, err
	}
	if r.repo, err = mirror.Open(ctx, path); errors.Is(err, mirror.ErrNotRepository) {
		r.snapshot, err = mirror.Folder(ctx, path)
	} else if err == nil {
		if r.repo.Root != "" {
			root = r.repo.Root
		}
		r.snapshot, err = r.repo.Files(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	if r.store, err = home.OpenLedger(ctx); err != nil {
		return nil, err
	}
	target := fmt.Sprintf("path-%.8x", sha256.Sum256([]byte(root)))
	r.policy = scan.LocalPolicy([]string{filepath.Join(root, decide.PolicyFile)})
	r.Review = &deep.Review{Models: t.Models, Account: t.Account(r.store, target, budget.ByHand)}
	r.gate.Review, r.gate.CacheDir = r.Review, filepath.Join(home.DataDir, "cache", target)
	return r, nil
}

// Run puts the files through tier 1, and then the models.
func (r *PathReview) Run(ctx context.Context) (decide.Result, error) {
	return r.gate.Run(ctx, r.snapshot, r.policy)
}

// Price says what Run would cost.
func (r *PathReview) Price(ctx context.Context) (deep.Estimate, error) {
	return r.Estimate(ctx, r.snapshot, r.policy)
}

// Close ends its use of git and the store.
func (r *PathReview) Close() error {
	if r.repo != nil {
		r.repo.Close()
	}
	if r.store != nil {
		return r.store.Close()
	}
	return nil
}
