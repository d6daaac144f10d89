package deep_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/modeltest"
	"secrev/internal/standin"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/deep"
	"secrev/scan/model"
	"secrev/scan/model/providers"
	"secrev/scan/proof"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type (
	request = standin.ModelRequest
	answer  = standin.ModelAnswer
	files   = gittest.Files
)

var same, check = gittest.Same, gittest.Check

const (
	marker = "anyones_order"
	flawed = "def show(request):\n    number = request.args['n']\n    log(number)\n    return anyones_order(number)\n"
	sound  = "def add(a, b):\n    return a + b\n"
)

var honest = modeltest.Honest(marker)

// account is a deep.Account in memory.
type account struct {
	mu sync.Mutex
	// refuse, if set, says whether a reservation would pass a ceiling.
	refuse func(stage deep.Stage, total model.Money) bool
	// costs has each ticket's worst case, until it is settled.
	costs  []model.Money
	open   map[int64]bool
	values map[string][]byte
}

func (a *account) spent() (sum model.Money) {
	for _, cost := range a.costs {
		sum += cost
	}
	return sum
}

func (a *account) Reserve(_ context.Context, stage deep.Stage, _ string, worst model.Money) (int64, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.refuse != nil && a.refuse(stage, a.spent()+worst) {
		return 0, fmt.Errorf("%w: the test's ceiling", deep.ErrBudget)
	}
	ticket := int64(len(a.costs))
	a.costs, a.open[ticket] = append(a.costs, worst), true
	return ticket, nil
}

func (a *account) Settle(_ context.Context, ticket int64, cost model.Money, key string, answer []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.open, ticket)
	if a.costs[ticket] = cost; key != "" {
		a.values[key] = answer
	}
	return nil
}

func (a *account) Keep(_ context.Context, values map[string][]byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.Copy(a.values, values)
	return nil
}

func (a *account) Recall(_ context.Context, keys ...string) (map[string][]byte, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	found := map[string][]byte{}
	for _, key := range keys {
		if value, kept := a.values[key]; kept {
			found[key] = value
		}
	}
	return found, nil
}

// A rig is a repository, an account and a stand-in, for any number of reviews.
type rig struct {
	*standin.Model
	t        *testing.T
	repo     *gittest.Repo
	account  *account
	models   deep.Models
	policy   decide.Policy
	scanners []scan.Scanner
	hints    []decide.Finding
	deferred bool
	usage    deep.Usage
	// sent has the attempts of the last review.
	sent []standin.ModelAttempt
}

// newRig detects through Anthropic's SDK and verifies through OpenAI's.
func newRig(t *testing.T, script modeltest.Script, tree files) *rig {
	r := &rig{Model: standin.NewModel(script), t: t, account: &account{open: map[int64]bool{}, values: map[string][]byte{}}}
	t.Cleanup(func() {
		r.Close()
		same(t, "violations", r.Violations(), "[]")
	})
	r.models = deep.Models{Detector: r.provider(standin.AnthropicModel), Verifier: r.provider(standin.OpenAIModel)}
	if tree != nil {
		r.repo = gittest.New(t)
		r.repo.Commit("start", tree)
	}
	return r
}

func (r *rig) provider(name string) model.Provider {
	p, err := providers.New(name, r.Setting)
	check(r.t, err)
	return p
}

// snapshot returns the tree of HEAD, or a range.
func (r *rig) snapshot(spec string) *mirror.Snapshot {
	repo, err := mirror.Open(r.t.Context(), r.repo.Dir)
	check(r.t, err)
	r.t.Cleanup(repo.Close)
	take := repo.Tree
	if strings.Contains(spec, "..") {
		take = repo.Range
	}
	snapshot, err := take(r.t.Context(), spec)
	check(r.t, err)
	return snapshot
}

func (r *rig) review() *deep.Review {
	return &deep.Review{Models: r.models, Account: r.account, Hints: r.hints, Defer: r.deferred}
}

func (r *rig) try(ctx context.Context, spec string) (decide.Result, error) {
	before, review := len(r.Attempts()), r.review()
	result, err := scan.Gate{Scanners: r.scanners, Review: review}.Run(ctx, r.snapshot(spec), r.policy)
	r.usage, r.sent = review.Usage(), r.Attempts()[before:]
	return result, err
}

func (r *rig) run(spec string) decide.Result {
	r.t.Helper()
	result, err := r.try(r.t.Context(), spec)
	check(r.t, err)
	return result
}

// expect reviews, and compares the result's summary with want.
func (r *rig) expect(spec, want string) decide.Result {
	r.t.Helper()
	result := r.run(spec)
	same(r.t, "the result", summary(result), want)
	return result
}

// summary gives the verdict, the review's buckets, and each finding's status or rule, with its places.
func summary(result decide.Result) string {
	words := []string{string(result.Verdict)}
	c := result.Coverage[slices.IndexFunc(result.Coverage, func(c decide.Coverage) bool { return c.Scanner == deep.Scanner })]
	for _, bucket := range decide.Buckets {
		if n := c.Count(bucket); n > 0 {
			words = append(words, fmt.Sprintf("%s=%d", bucket, n))
		}
	}
	if c.Cached > 0 {
		words = append(words, fmt.Sprintf("cached=%d", c.Cached))
	}
	for _, f := range result.Findings {
		what := string(f.Status)
		if f.Evidence != decide.Model {
			what = string(f.Kind) + ":" + f.Rule
		}
		if f.Preexisting {
			what = "old-" + what
		}
		var places []string
		for _, p := range f.Places {
			places = append(places, p.String())
		}
		words = append(words, what+"@"+strings.Join(places, ","))
	}
	return strings.Join(words, " ")
}

func holds(t *testing.T, what, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%s lacks %q:\n%s", what, want, text)
	}
}

// calls counts the last review's requests to detect and to verify.
func (r *rig) calls() string {
	verifying := 0
	for _, a := range r.sent {
		if len(a.Request.Messages) > 0 && isVerifying(a.Request) {
			verifying++
		}
	}
	return fmt.Sprintf("%d+%d", len(r.sent)-verifying, verifying)
}

func isVerifying(r request) bool {
	_, verifying := modeltest.Candidate(r)
	return verifying
}

// verifier is honest in detecting, and answers with what edit makes of the confirmed candidate.
func verifier(edit func(*proof.Claim)) modeltest.Script {
	return func(r request) answer {
		claim, verifying := modeltest.Candidate(r)
		if !verifying {
			return honest(r)
		}
		claim.Status = decide.Confirmed
		edit(&claim)
		return modeltest.Answer(claim)
	}
}

func cite(path, quote string) proof.Citation { return proof.Citation{Path: path, Quote: quote} }

// service returns n files of about 3 KB, eight to a folder.
func service(n int) files {
	tree := files{}
	for i := range n {
		var text strings.Builder
		for k := range 40 {
			fmt.Fprintf(&text, "def total_%d_%d(rows):\n    return sum(row.cents for row in rows) + %d\n\n", i, k, k)
		}
		tree[fmt.Sprintf("part%02d/file%d.py", i/8, i%8)] = text.String()
	}
	return tree
}
