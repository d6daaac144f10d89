package audit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"secrev/app/budget"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/modeltest"
	"secrev/internal/pgtest"
	"secrev/internal/standin"
	"secrev/internal/tooltest"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/audit"
	"secrev/scan/deep"
	"secrev/scan/model"
	"secrev/scan/model/providers"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type (
	object  = modeltest.Object
	request = standin.ModelRequest
)

var same, check = gittest.Same, gittest.Check

// A rig is one audit of modeltest.Audited, on a real ledger, for any number of runs.
type rig struct {
	*standin.Model
	t      *testing.T
	roles  modeltest.Auditors
	dir    *gittest.Repo
	policy decide.Policy
	// scanners run besides that of secrets.
	scanners []scan.Scanner
	auditor  watch.Auditor
	id       int64
	cap      model.Money

	mu        sync.Mutex
	artifacts map[audit.Step]audit.Artifact
}

// newRig has honest roles but for those given. Its lanes use Anthropic's SDK, and its court OpenAI's.
func newRig(t *testing.T, roles modeltest.Auditors) *rig {
	t.Parallel()
	r := &rig{t: t, roles: modeltest.HonestAuditors(), dir: gittest.Folder(t), cap: 20 * model.USD, artifacts: map[audit.Step]audit.Artifact{}}
	maps.Copy(r.roles, roles)
	r.Model = standin.NewModel(r.roles.Script)
	r.dir.Write(modeltest.Audited())
	s, err := store.Create(t.Context(), pgtest.Where(t))
	check(t, err)
	t.Cleanup(func() {
		r.Close()
		same(t, "violations", r.Violations(), "[]")
		check(t, s.Close())
	})
	provider := func(name string) model.Provider {
		p, err := providers.New(name, r.Setting)
		check(t, err)
		return p
	}
	r.auditor = watch.Auditor{Store: s, DataDir: t.TempDir(), Tier2: watch.Tier2{
		Models: deep.Models{Detector: provider(standin.AnthropicModel), Verifier: provider(standin.OpenAIModel)},
		Limits: budget.Limits{Total: 120 * model.USD}, Audit: watch.AuditConfig{StepLimit: 30 * time.Minute},
	}, Saved: func(a audit.Artifact) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.artifacts[a.Step] = a
		return nil
	}}
	check(t, s.Do(t.Context(), func(tx *store.Tx) {
		r.id = tx.AddAudit(store.Audit{Scope: "who may read a document", Approver: "the approver"})
	}))
	return r
}

func (r *rig) stored() (a store.Audit) {
	check(r.t, r.auditor.Store.Do(r.t.Context(), func(tx *store.Tx) { a, _ = tx.Audit(r.id) }))
	return a
}

func (r *rig) try() (audit.Record, error) {
	snapshot, err := mirror.Folder(r.t.Context(), r.dir.Dir)
	check(r.t, err)
	a := r.stored()
	a.Cap = r.cap
	return r.auditor.Run(r.t.Context(), a, audit.Subject{Name: "documents", Snapshot: snapshot, Policy: r.policy, Gate: scan.Gate{Scanners: append(r.scanners, scan.Secrets{})}})
}

func (r *rig) run() audit.Record {
	r.t.Helper()
	record, err := r.try()
	check(r.t, err)
	return record
}

// sandboxed is run, for a test that needs commands.
func (r *rig) sandboxed() audit.Record {
	r.t.Helper()
	record := r.run()
	if record.NoSandbox != "" {
		tooltest.Need(r.t, errors.New(record.NoSandbox))
	}
	return record
}

// fails requires a run to stop for a reason, with just some steps finished.
func (r *rig) fails(reason string, finished ...audit.Step) {
	r.t.Helper()
	_, err := r.try()
	holds(r.t, fmt.Sprint(err), reason)
	var kept []audit.Step
	check(r.t, r.auditor.Store.Do(r.t.Context(), func(tx *store.Tx) {
		kept = nil
		for _, a := range tx.Artifacts(r.id) {
			kept = append(kept, a.Step)
		}
	}))
	same(r.t, "the finished steps", kept, finished)
}

// leak adds a secret, which is a scanner's finding.
func (r *rig) leak() string {
	token := gittest.Token()
	r.dir.Write(gittest.Files{"web/env.sh": "export GH_TOKEN=" + token + "\n"})
	return token
}

// summary gives each finding's evidence, status and place, in order.
func summary(r audit.Record) string {
	var rows []string
	for _, o := range r.Findings {
		rows = append(rows, fmt.Sprint(o.Evidence, " ", o.Status, " ", o.Lead().Place()))
	}
	return strings.Join(rows, ", ")
}

func holds(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

// runs returns a role that runs a command, and then plays another.
func runs(command string, then modeltest.Role) modeltest.Role {
	return func(r request) any {
		if len(r.Messages) > 1 {
			return then(r)
		}
		input, _ := json.Marshal(object{"command": command}) // A string always encodes.
		return standin.ModelAnswer{Calls: []model.Call{{Name: "read", Input: `{"path":"auth/can.sh"}`}, {Name: "run", Input: string(input)}}}
	}
}
