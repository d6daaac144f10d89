package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"secrev/app/alarm"
	"secrev/app/budget"
	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/audit"
)

// ErrChanged refuses to go on with an audit whose finished steps describe other code.
const ErrChanged AuditRefusal = "the files, or the policy's exclusions, have changed since this audit began; start a new one"

// An Auditor runs audits on a store's ledger, and keeps their steps there.
type Auditor struct {
	Store   *store.Store
	Tier2   Tier2
	DataDir string
	// Private lists the folders that no command may see, besides DataDir and what the settings name.
	Private []string
	// Saved, if set, is given each artifact, new or from an earlier run, from any goroutine.
	Saved func(audit.Artifact) error
	// Began, if set, is called once a stage's start is in the store.
	Began func()
}

// Run takes an audit on from where it is. End must follow, unless it is to run again.
func (r Auditor) Run(ctx context.Context, a store.Audit, subject audit.Subject) (audit.Record, error) {
	if !r.Tier2.On() {
		return audit.Record{}, ErrNoModel
	}
	digest, err := subject.Digest(ctx)
	if err != nil {
		return audit.Record{}, err
	} else if a.Digest != "" && a.Digest != digest {
		return audit.Record{}, ErrChanged
	}
	account := r.Tier2.Account(r.Store, a.Target(), budget.Audit)
	account.Cap = a.Cap
	private := slices.Concat([]string{r.DataDir}, r.Tier2.Audit.Private, r.Private)
	return audit.Audit{
		Subject: subject, Models: r.Tier2.Models, Scope: a.Scope, Approver: a.Approver, Account: account, Journal: journal{r, a.ID, digest},
		StepLimit: r.Tier2.Audit.StepLimit, Sensitive: r.Tier2.Audit.Sensitive, Private: private,
	}.Run(ctx)
}

// EndAudit records what Run returned, and returns the audit as it now is. Of all
// the calls for one run of an audit, only the first reports that it has ended it.
func EndAudit(tx *store.Tx, id int64, record audit.Record, failure error) (a store.Audit, ended bool) {
	if failure == nil {
		ended = tx.FinishAudit(id, record.Request)
	} else {
		ended = tx.StopAudit(id, decide.Printable(scan.Redact(strings.ReplaceAll(failure.Error(), "\n", "; "))))
	}
	a, _ = tx.Audit(id)
	return a, ended
}

// A journal is an audit.Journal in the store.
type journal struct {
	Auditor
	id     int64
	digest string
}

func (j journal) Begin(ctx context.Context, stage int) error {
	err := j.Store.Do(ctx, func(tx *store.Tx) { tx.SetAuditStage(j.id, stage, j.digest) })
	if err == nil && j.Began != nil {
		j.Began()
	}
	return err
}

func (j journal) Load(ctx context.Context, step audit.Step) (a audit.Artifact, found bool, err error) {
	if err = j.Store.Do(ctx, func(tx *store.Tx) { a, found = tx.Artifact(j.id, step) }); err == nil && found && j.Saved != nil {
		err = j.Saved(a)
	}
	return a, found, err
}

func (j journal) Save(ctx context.Context, a audit.Artifact) error {
	err := j.Store.Do(ctx, func(tx *store.Tx) { tx.PutArtifact(j.id, a) })
	if err == nil && j.Saved != nil {
		err = j.Saved(a)
	}
	return err
}

// audit runs an audit for the App. A failure stops it, and is told; it is not
// tried again, since that could spend money. A shutdown only interrupts it.
func (w *Watcher) audit(ctx context.Context, id int64) (queue.Next, error) {
	var a store.Audit
	var repo store.Repo
	var policy decide.Policy
	if err := w.Store.Do(ctx, func(tx *store.Tx) {
		a, _ = tx.Audit(id)
		repo, _ = tx.Repo(a.Repo)
		policy = policyOf(tx, leadKey(w.Gate, a.Repo))
	}); err != nil || !a.InApp || a.State != store.AuditQueued && a.State != store.AuditRunning {
		return queue.Next{}, err
	}
	var record audit.Record
	failure := errUnwatched
	if repo.State == store.Active {
		failure = w.withLooker(ctx, repo, store.Mark{Refs: map[string]string{store.DefaultRef: a.Commit}}, policy, func(l looker) error {
			subject, err := mirrored(ctx, l.repo, a, policy, w.Gate, l.gate.CacheDir)
			if err == nil {
				record, err = w.auditor().Run(ctx, a, subject)
			}
			return err
		})
	}
	if ctx.Err() != nil {
		return queue.Next{}, ctx.Err()
	} else if failure != nil && w.Night.Redact != nil {
		failure = errors.New(w.Night.Redact(failure.Error()))
	}
	return queue.Next{}, w.Store.Do(ctx, func(tx *store.Tx) {
		if a, ended := EndAudit(tx, id, record, failure); ended && (failure != nil || a.Questions > 0) {
			w.Courier.Post(tx, alarm.Audit(a, record, w.Tier2.Audit.PublicURL))
		}
	})
}

// auditor keeps commands from the targets on this machine, whose files are not redacted.
func (w *Watcher) auditor() Auditor {
	r := Auditor{Store: w.Store, Tier2: w.Tier2, DataDir: w.DataDir}
	for _, target := range w.Targets {
		if target.Local() {
			r.Private = append(r.Private, target.URL)
		}
	}
	return r
}

// mirrored returns an audit's commit in a mirror.
func mirrored(ctx context.Context, repo *mirror.Repo, a store.Audit, policy decide.Policy, gate scan.Gate, cache string) (audit.Subject, error) {
	snapshot, err := repo.Tree(ctx, a.Commit)
	if err == nil && len(snapshot.Holes) > 0 {
		err = errors.New(cmp.Or(snapshot.Holes[0].Detail, "a part of the tree is missing"))
	}
	if err != nil {
		return audit.Subject{}, fmt.Errorf("%w: %w", errMirror, err)
	}
	gate.CacheDir = cache
	return audit.Subject{Name: a.Name + " at " + decide.Short(a.Commit), Snapshot: snapshot, Repo: repo, Policy: policy, Gate: gate}, nil
}

// OpenMirrored returns an audit's commit from this machine's mirror, for a command,
// which cannot fetch. Close the subject's Repo afterwards.
func (r Auditor) OpenMirrored(ctx context.Context, gate scan.Gate, a store.Audit) (audit.Subject, error) {
	var policy decide.Policy
	if err := r.Store.Do(ctx, func(tx *store.Tx) { policy = policyOf(tx, leadKey(gate, a.Repo)) }); err != nil {
		return audit.Subject{}, err
	}
	w := &Watcher{DataDir: r.DataDir, Gate: gate}
	repo := w.mirror(a.Repo).Open()
	subject, err := mirrored(ctx, repo, a, policy, gate, w.gate(track{}, a.Repo).CacheDir)
	if err != nil {
		repo.Close()
		return subject, fmt.Errorf("this machine's mirror of %s lacks %s; add --in-app, and the App will fetch it", a.Name, decide.Short(a.Commit))
	}
	return subject, nil
}
