package canary_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/canarytest"
	"secrev/internal/standin"
	"secrev/internal/tooltest"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/canary"
	"secrev/scan/deps"
	"secrev/scan/tools"
)

// newOSV starts a stand-in with no records.
func newOSV(t *testing.T) *standin.OSV {
	server := standin.NewOSV()
	t.Cleanup(server.Close)
	return server
}

func newDeps(t *testing.T, server *standin.OSV) scan.Scanner {
	t.Helper()
	scanner, err := deps.New(deps.Config{URL: server.URL})
	check(t, err)
	return scanner
}

// newTools returns every tool, looked for in dir, with server for advisories.
func newTools(t *testing.T, dir string, server *standin.OSV) []scan.Scanner {
	t.Helper()
	settings := map[string]string{"SECREV_TOOLS_DIR": dir, "SECREV_OSV_URL": server.URL, "SECREV_NPM_REGISTRY": server.URL}
	scanners, err := tools.New(func(name string) string { return settings[name] }, tools.Options{Audits: true})
	check(t, err)
	return scanners
}

func realTools(t *testing.T, server *standin.OSV) []scan.Scanner {
	t.Helper()
	for _, program := range []string{"semgrep", "gitleaks", "checkov", "cfn-lint", "zizmor", "pip-audit", "npm"} {
		tooltest.Program(t, program)
	}
	return newTools(t, tooltest.Dir, server)
}

// A recorded tool runs its program once, and from then on says the same of each path.
type recorded struct {
	scan.Tool
	outcomes map[string]scan.Outcome
}

func (r *recorded) Scan(ctx context.Context, job scan.Job) (outcomes []scan.Outcome, err error) {
	if r.outcomes == nil {
		r.outcomes = map[string]scan.Outcome{}
		outcomes, err = r.Tool.Scan(ctx, job)
		for _, o := range outcomes {
			r.outcomes[o.Item.Path] = o
		}
		return outcomes, err
	}
	for _, item := range job.Items {
		if o, said := r.outcomes[item.Path]; said {
			o.Item = item
			outcomes = append(outcomes, o)
		}
	}
	return outcomes, nil
}

func TestEveryRealScanner(t *testing.T) {
	server := newOSV(t)
	canarytest.AddAdvisories(server)
	all := []scan.Scanner{scan.Secrets{}, newDeps(t, server)}
	for _, tool := range realTools(t, server) {
		all = append(all, &recorded{Tool: tool.(scan.Tool)})
	}

	r := run(t, gateOf(all...))
	same(t, "faults", r.Faults, none)
	same(t, "verdict", r.Verdict, decide.Block)
	for i, name := range scan.Names(all) {
		n := len(plantedFor(t, name))
		same(t, "score", r.Scores[i], canary.Score{Scanner: name, Planted: n, Found: n})
	}
	for _, c := range r.Coverage {
		same(t, c.Scanner+" checked", c.Count(decide.Checked), c.Expected)
	}

	t.Run("the key has all that blocks, and names no other scanner", func(t *testing.T) {
		corpus := unpack(t)
		result, err := gateOf(all...).Run(t.Context(), corpus.History, decide.Policy{})
		check(t, err)
		for _, f := range result.Findings {
			planted := func(e canary.Entry) bool { return len(e.Blocks)+len(e.Lists) > 0 && e.Matches(f) }
			if f.Blocking && !slices.ContainsFunc(corpus.Key, planted) {
				t.Errorf("%v blocks on %s at %s, which is planted for no scanner", f.Scanners, f.Rule, f.First())
			}
		}
		for _, e := range corpus.Key {
			_, err := scan.Select(all, strings.Join(slices.Concat(e.Blocks, e.Lists), ","))
			check(t, err)
		}
	})
	for i, scanner := range all {
		name := scanner.Name()
		t.Run(name+" alone", func(t *testing.T) { same(t, "faults", run(t, gateOf(scanner)).Faults, none) })
		t.Run(name+" finds nothing", func(t *testing.T) {
			scanners := slices.Clone(all)
			scanners[i] = edited(scanner, blind)
			same(t, "faults", run(t, gateOf(scanners...)).Faults, faultsFor(name, "missed", plantedFor(t, name)...))
		})
	}
	t.Run("the corpus as it is stored sets off none", func(t *testing.T) {
		folder, err := mirror.Folder(t.Context(), ".")
		check(t, err)
		result, err := gateOf(append(realTools(t, server), all[:2]...)...).Run(t.Context(), folder, decide.Policy{})
		check(t, err)
		same(t, "verdict", result.Verdict, decide.Pass)
		for _, f := range result.Findings {
			t.Errorf("%v reports %s at %s", f.Scanners, f.Rule, f.First())
		}
	})
}
