package board

import (
	"context"
	"errors"

	"secrev/app/store"
	"secrev/app/watch"
)

// A Pick names one finding in one repository.
type Pick struct {
	Repo int64  `json:"repo_id"`
	ID   string `json:"id"`
}

// may refuses what the viewer may not do in a repository, and does not say whether a hidden one exists.
func (v *View) may(repo int64) error {
	switch {
	case !v.Viewer.Admin:
		return ErrForbidden
	case !v.Viewer.MayAct(repo):
		return ErrNotFound
	}
	return nil
}

// Suppress accepts findings, each in its own repository, until the end of the day expires, if that is set.
func (v *View) Suppress(ctx context.Context, picks []Pick, why, expires string) error {
	return v.change(ctx, picks, func(s watch.Selection, tx *store.Tx) error { return s.Suppress(tx, why, expires) })
}

// Resolve records that secrets were rotated.
func (v *View) Resolve(ctx context.Context, picks []Pick, why string) error {
	return v.change(ctx, picks, func(s watch.Selection, tx *store.Tx) error { return s.Resolve(tx, why) })
}

// Lift takes back the suppression or rotation of findings.
func (v *View) Lift(ctx context.Context, picks []Pick) error {
	return v.change(ctx, picks, watch.Selection.Lift)
}

// change acts on all the picks, or on none.
func (v *View) change(ctx context.Context, picks []Pick, act func(watch.Selection, *store.Tx) error) error {
	if !v.Viewer.Admin {
		return ErrForbidden
	}
	selection := watch.Selection{May: v.Viewer.MayAct}
	for _, p := range picks {
		selection.Picks = append(selection.Picks, watch.Pick(p))
	}
	var refused error
	err := v.board.Store.Do(ctx, func(tx *store.Tx) {
		tx.By = v.Viewer.Name
		refused = act(selection, tx)
	})
	if err == nil && refused != nil {
		return Refusal(refused.Error())
	}
	return err
}

// Rescan has a repository read again.
func (v *View) Rescan(ctx context.Context, repo int64) error {
	if err := v.may(repo); err != nil {
		return err
	}
	return refusal(v.board.Watcher.Rescan(ctx, repo, v.Viewer.Name))
}

// StartAudit queues an audit of a repository, and returns its id.
func (v *View) StartAudit(ctx context.Context, repo int64, scope, approver string) (int64, error) {
	if err := v.may(repo); err != nil {
		return 0, err
	}
	id, err := v.board.Watcher.StartAudit(ctx, repo, scope, approver, v.Viewer.Name)
	return id, refusal(err)
}

// Decide answers an audit's question about one finding.
func (v *View) Decide(ctx context.Context, audit int64, finding string, confirm bool, why string) error {
	if !v.Viewer.Admin {
		return ErrForbidden
	}
	if _, err := v.Hearing(ctx, audit); err != nil {
		return err
	}
	return refusal(watch.Decide(ctx, v.board.Store, audit, finding, confirm, why, v.Viewer.Name))
}

// refusal tells the watcher's refusals from its failures.
func refusal(err error) error {
	if _, refused := errors.AsType[watch.AuditRefusal](err); refused || errors.Is(err, watch.ErrNotScanned) {
		return Refusal(err.Error())
	}
	return err
}
