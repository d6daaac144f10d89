package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/audit"
	"secrev/scan/model"
)

// An AuditRequest is what secrevd audit was given.
type AuditRequest struct {
	// Target is a path, or else the name of a watched repository.
	Target, Scope, Approver, By string
	// Out is the folder for the artifacts, if not the data folder's. Cap is nil unless it was given.
	Out string
	Cap *model.Money
	// Resume goes on with the target's last audit. InApp leaves the work to the App.
	Resume, InApp bool
}

// A CommandAudit is an audit that a command has started or taken up again.
type CommandAudit struct {
	store.Audit
	// Dir gets the artifacts.
	Dir     string
	auditor watch.Auditor
	subject audit.Subject
	lock    *flock.Flock
}

// OpenAudit records the audit, and makes no call yet. Close it afterwards.
func OpenAudit(ctx context.Context, gate scan.Gate, t watch.Tier2, home Home, r AuditRequest) (_ *CommandAudit, err error) {
	c := &CommandAudit{auditor: watch.Auditor{Tier2: t, DataDir: home.DataDir}}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Close())
		}
	}()
	if !r.Resume {
		if c.Audit, err = t.NewAudit(r.Scope, r.Approver, r.By); err != nil {
			return nil, err
		}
	}
	_, missing := os.Stat(r.Target)
	isPath := missing == nil && !r.InApp
	if isPath {
		if err := c.openFolder(ctx, gate, home, r); err != nil {
			return nil, err
		}
	}
	if c.auditor.Store, err = home.OpenLedger(ctx); err != nil {
		return nil, err
	}
	if err := c.change(ctx, func(tx *store.Tx) error { return c.find(tx, gate, r, isPath) }); err != nil {
		return nil, err
	}
	if !isPath && !r.InApp {
		if c.subject, err = c.auditor.OpenMirrored(ctx, gate, c.Audit); err != nil {
			return nil, err
		}
	}
	if c.InApp = r.InApp; r.Cap != nil {
		c.Cap = *r.Cap
	}
	if r.Resume {
		err = c.take()
	}
	if err != nil {
		return nil, err
	}
	if err := c.change(ctx, func(tx *store.Tx) error { return c.queue(tx, home, r.Resume) }); err != nil || r.InApp {
		return c, err
	}
	c.Dir = cmp.Or(r.Out, filepath.Join(home.DataDir, "audits", strconv.FormatInt(c.ID, 10)))
	if !r.Resume {
		err = c.take()
	}
	return c, err
}

// change runs a step in a transaction, and returns the store's error or else the step's.
func (c *CommandAudit) change(ctx context.Context, step func(*store.Tx) error) (refusal error) {
	err := c.auditor.Store.Do(ctx, func(tx *store.Tx) { refusal = step(tx) })
	return cmp.Or(err, refusal)
}

func (c *CommandAudit) openFolder(ctx context.Context, gate scan.Gate, home Home, r AuditRequest) error {
	f, err := openFolder(ctx, gate, home, r.Target)
	if c.subject.Repo = f.repo; err != nil {
		return err
	}
	for name, dir := range map[string]string{"--out": r.Out, "SECREV_DATA_DIR": home.DataDir} {
		if _, inside := f.holds(dir); inside {
			return fmt.Errorf("%s: it is inside %s, which an audit never changes; choose a folder outside it", name, f.root)
		}
	}
	for _, file := range c.auditor.Tier2.Audit.Private {
		if name, inside := f.holds(file); inside {
			f.exclude(name, "it holds secrev's own credentials")
		}
	}
	if err := f.narrow(r.Target); err != nil {
		return err
	}
	path := realPath(r.Target)
	c.Name, c.Folder = decide.Printable(scan.Redact(path)), pathTarget(path)
	c.subject = audit.Subject{Name: c.Name, Snapshot: f.snapshot, Repo: f.repo, Policy: f.policy, Gate: f.gate}
	c.auditor.Private = append(c.auditor.Private, f.root)
	return nil
}

// find gives a new audit its repository, or looks up the one to resume.
func (c *CommandAudit) find(tx *store.Tx, gate scan.Gate, r AuditRequest, isPath bool) error {
	var repo int64
	if !isPath {
		repos := tx.Repos()
		i := slices.IndexFunc(repos, func(each store.Repo) bool {
			return each.State == store.Active && strings.EqualFold(each.Name, r.Target)
		})
		if i < 0 {
			return fmt.Errorf("%s is no folder here, and no repository that secrevd status lists", r.Target)
		}
		repo = repos[i].ID
		if err := watch.AimAudit(tx, gate, &c.Audit, repo); err != nil {
			return err
		}
	}
	if !r.Resume {
		return nil
	}
	for _, earlier := range tx.Audits(repo) {
		asked, err := c.auditor.Tier2.NewAudit(cmp.Or(r.Scope, earlier.Scope), cmp.Or(r.Approver, earlier.Approver), r.By)
		switch {
		case err != nil:
			return err
		case earlier.Folder != c.Folder || earlier.Scope != asked.Scope:
			continue
		case r.InApp && earlier.State == store.AuditDone:
			return fmt.Errorf("audit %d is complete; secrevd audits %[1]d shows it", earlier.ID)
		case earlier.InApp && earlier.EndedAt.IsZero():
			return fmt.Errorf("the App is still at work on audit %d; secrevd audits %[1]d shows how far it is", earlier.ID)
		}
		c.Audit = earlier
		c.Approver = asked.Approver
		return nil
	}
	return fmt.Errorf("there is no audit of %s to resume, or none with that scope; secrevd audits lists them", r.Target)
}

func (c *CommandAudit) queue(tx *store.Tx, home Home, resume bool) error {
	if c.InApp && !home.Serving(tx) {
		return errors.New("--in-app: secrevd serve is not running; start it, or leave the flag out")
	}
	if resume {
		tx.RequeueAudit(c.Audit)
	} else {
		c.ID = tx.AddAudit(c.Audit)
	}
	if c.InApp {
		watch.OweAudit(tx, c.ID)
	}
	return nil
}

// take keeps a second command from paying for the same calls.
func (c *CommandAudit) take() error {
	dir := filepath.Join(c.auditor.DataDir, "audits")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	c.lock = flock.New(filepath.Join(dir, fmt.Sprint(c.ID, ".lock")))
	free, err := c.lock.TryLock()
	if err == nil && !free {
		return fmt.Errorf("another command is running audit %d", c.ID)
	}
	return err
}

// Run does what is left of the audit. It gives progress the audit at each stage,
// and now and then between, one call at a time.
func (c *CommandAudit) Run(ctx context.Context, progress func(store.Audit)) (record audit.Record, failure error) {
	var mu sync.Mutex
	auditor, id := c.auditor, c.ID
	auditor.Saved = func(a audit.Artifact) error { return WriteArtifact(c.Dir, a) }
	auditor.Began = func() {
		mu.Lock()
		defer mu.Unlock()
		var now store.Audit
		if auditor.Store.Read(ctx, func(tx *store.Tx) { now, _ = tx.Audit(id) }) == nil && now.Stage > 0 {
			progress(now)
		}
	}
	var ticking sync.WaitGroup
	ended := make(chan struct{})
	ticking.Go(func() {
		for {
			select {
			case <-time.After(10 * time.Second):
				auditor.Began()
			case <-ended:
				return
			}
		}
	})
	// A folder that cannot be made should cost nothing.
	if failure = os.MkdirAll(c.Dir, 0o700); failure == nil {
		record, failure = auditor.Run(ctx, c.Audit, c.subject)
	}
	close(ended)
	ticking.Wait()
	err := auditor.Store.Do(context.WithoutCancel(ctx), func(tx *store.Tx) { c.Audit, _ = watch.EndAudit(tx, id, record, failure) })
	return record, errors.Join(failure, err)
}

// WriteArtifact writes an artifact's Markdown and JSON in a folder.
func WriteArtifact(dir string, a audit.Artifact) error {
	stage := slices.IndexFunc(audit.Stages, func(s audit.Stage) bool { return slices.Contains(s.Steps, a.Step) })
	name := filepath.Join(dir, fmt.Sprint(stage+1, "-", a.Step))
	return cmp.Or(os.MkdirAll(dir, 0o700), os.WriteFile(name+".md", []byte(a.Markdown), 0o600), os.WriteFile(name+".json", append(slices.Clip(a.JSON), '\n'), 0o600))
}

// Close ends its use of git and the store.
func (c *CommandAudit) Close() (err error) {
	if c.subject.Repo != nil {
		c.subject.Repo.Close()
	}
	if c.lock != nil {
		err = c.lock.Close()
	}
	if c.auditor.Store != nil {
		err = errors.Join(err, c.auditor.Store.Close())
	}
	return err
}
