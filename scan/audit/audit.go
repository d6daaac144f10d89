package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/audit/sandbox"
	"secrev/scan/audit/scanrec"
	"secrev/scan/deep"
	"secrev/scan/deep/shown"
)

// A Subject is the code under audit.
type Subject struct {
	Name string
	// Snapshot is a whole tree or folder. Repo is nil for a plain folder.
	Snapshot *mirror.Snapshot
	Repo     *mirror.Repo
	Policy   decide.Policy
	Gate     scan.Gate
}

func (s Subject) tip(ctx context.Context) (mirror.Comparison, []mirror.Item, error) {
	tips, err := s.Snapshot.Comparisons(ctx)
	if err != nil {
		return mirror.Comparison{}, nil, err
	} else if len(tips) != 1 {
		return mirror.Comparison{}, nil, errors.New("there is no file to audit")
	}
	items, err := tips[0].Tree.Files(ctx)
	return tips[0], items, err
}

// Digest changes with any file, and with what the policy hides. Steps may be
// carried from one run to the next only while it stays the same.
func (s Subject) Digest(ctx context.Context) (string, error) {
	tip, items, err := s.tip(ctx)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	for _, item := range items {
		file := sha256.New()
		if item.Object == "" {
			// A file that cannot be read is named as such later; here it only differs.
			if content, err := tip.Tree.Open(ctx, item); err == nil {
				_, err = io.Copy(file, content)
				fmt.Fprint(file, errors.Join(err, content.Close()) == nil)
			}
		}
		fmt.Fprintf(sum, "%q %s %x %t\n", item.Path, item.Object, file.Sum(nil), s.Policy.Excludes(item.Path))
	}
	return hex.EncodeToString(sum.Sum(nil)), ctx.Err()
}

// An Audit is one run of the pipeline. The detector does the threat model, the
// lanes and triage, and the verifier both sides in court.
type Audit struct {
	Subject
	deep.Models
	Scope, Approver string
	// Account must be this audit's alone.
	Account   deep.Account
	Journal   Journal
	StepLimit time.Duration
	Sensitive Sensitive
	// Private lists the paths on this machine that no command may see.
	Private []string
}

// A job is an Audit under way. Each step writes only its own artifact.
type job struct {
	Audit
	caller *deep.Caller
	tree   *shown.Tree
	files  int
	// box is nil if no sandbox can be had, and noBox then says why.
	box   *sandbox.Box
	noBox error

	adr         adr
	secrec      lane
	findings    lane
	scanrec     scanRecord
	register    register
	prosecution side[Prosecution]
	defence     side[Defence]
	record      Record
}

// Run does the steps that the journal lacks. When one fails, those beside it
// still finish, since their calls are paid for, and no later stage begins.
func (a Audit) Run(ctx context.Context) (_ Record, err error) {
	tip, items, err := a.tip(ctx)
	if err != nil {
		return Record{}, err
	}
	j := &job{Audit: a, caller: &deep.Caller{Account: a.Account}, files: len(items)}
	if j.tree, err = shown.Load(ctx, tip, a.Policy); err != nil {
		return Record{}, err
	} else if len(j.tree.Files()) == 0 {
		return Record{}, errors.New("there is no file to audit, or the policy excludes them all")
	}
	j.Scope, j.Name = j.tree.Redact(j.Scope), j.tree.Redact(j.Name)
	if j.box, j.noBox = sandbox.New(ctx, sandbox.Options{Tree: j.tree, View: tip.Tree, Private: a.Private}); j.noBox == nil {
		defer func() { err = errors.Join(err, j.box.Close()) }()
	} else if !errors.Is(j.noBox, sandbox.ErrUnavailable) {
		return Record{}, j.noBox
	}
	steps := j.steps()
	for i, stage := range Stages {
		if err := j.Journal.Begin(ctx, i+1); err != nil {
			return Record{}, err
		}
		failures := make([]error, len(stage.Steps))
		var running sync.WaitGroup
		for k, step := range stage.Steps {
			running.Go(func() {
				if err := steps[step](ctx, step); err != nil {
					failures[k] = fmt.Errorf("the %s step failed: %w", step, err)
				}
			})
		}
		if running.Wait(); errors.Join(failures...) != nil {
			return Record{}, errors.Join(failures...)
		}
	}
	return j.record, nil
}

func (j *job) steps() map[Step]func(context.Context, Step) error {
	return map[Step]func(context.Context, Step) error{
		ThreatModel: once(j, &j.adr, j.modelThreats),
		Reviewer:    once(j, &j.secrec, j.review),
		Tester:      once(j, &j.findings, j.test),
		Scanners:    once(j, &j.scanrec, j.scan),
		Triage:      once(j, &j.register, j.triage),
		Prosecutor:  once(j, &j.prosecution, j.prosecute),
		Defender:    once(j, &j.defence, j.defend),
		Final:       once(j, &j.record, j.conclude),
	}
}

// once returns a step that is made only if the journal lacks it. Later steps
// always read it back from its JSON, so a resumed audit asks the same questions.
func once[T interface{ Markdown() string }](j *job, into *T, produce func(context.Context) (T, error)) func(context.Context, Step) error {
	return func(ctx context.Context, step Step) error {
		saved, found, err := j.Journal.Load(ctx, step)
		if err != nil {
			return err
		}
		if !found {
			limited, cancel := context.WithTimeoutCause(ctx, j.StepLimit, fmt.Errorf("it reached its limit of %s (SECREV_AUDIT_STEP_LIMIT)", j.StepLimit))
			defer cancel()
			made, err := produce(limited)
			// What was made while time ran out may have been cut short unnoticed.
			if err := cmp.Or(context.Cause(limited), err); err != nil {
				return err
			}
			saved = Artifact{Step: step, Markdown: made.Markdown()}
			if saved.JSON, err = json.MarshalIndent(made, "", "  "); err != nil {
				return err
			}
			if err := j.Journal.Save(context.WithoutCancel(ctx), saved); err != nil {
				return err
			}
		}
		return json.Unmarshal(saved.JSON, into)
	}
}

// A scanRecord is the lane that has no model.
type scanRecord struct{ scanrec.Record }

func (r scanRecord) Markdown() string { return defuse(r.Record.Markdown()) }

func (j *job) scan(ctx context.Context) (scanRecord, error) {
	r, err := scanrec.Run(ctx, scanrec.Input{Gate: j.Gate, Snapshot: j.Snapshot, Tree: j.tree, Policy: j.Policy, Repo: j.Repo, Box: j.box, NoBox: j.noBox})
	return scanRecord{r}, err
}
