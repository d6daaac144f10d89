package app

import (
	"context"
	"errors"

	"secrev/app/budget"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/deep"
)

// A PathReview is a review of the files in a folder that git does not ignore.
type PathReview struct {
	*deep.Review
	folder folder
	store  *store.Store
}

// NewPathReview lists the files, and makes no call yet. Close it afterwards.
func NewPathReview(ctx context.Context, gate scan.Gate, t watch.Tier2, home Home, path string) (_ *PathReview, err error) {
	if !t.On() {
		return nil, watch.ErrNoModel
	}
	r := &PathReview{}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.Close())
		}
	}()
	if r.folder, err = openFolder(ctx, gate, home, path); err != nil {
		return nil, err
	}
	if r.store, err = home.OpenLedger(ctx); err != nil {
		return nil, err
	}
	r.Review = &deep.Review{Models: t.Models, Account: t.Account(r.store, pathTarget(r.folder.root), budget.ByHand)}
	r.folder.gate.Review = r.Review
	return r, nil
}

// Run puts the files through tier 1, and then the models.
func (r *PathReview) Run(ctx context.Context) (decide.Result, error) {
	return r.folder.gate.Run(ctx, r.folder.snapshot, r.folder.policy)
}

// Price says what Run would cost.
func (r *PathReview) Price(ctx context.Context) (deep.Estimate, error) {
	return r.Estimate(ctx, r.folder.snapshot, r.folder.policy)
}

// Close ends its use of git and the store.
func (r *PathReview) Close() error {
	if r.folder.repo != nil {
		r.folder.repo.Close()
	}
	if r.store != nil {
		return r.store.Close()
	}
	return nil
}
