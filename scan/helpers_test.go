package scan

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/mirror"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type files = gittest.Files

var (
	check = gittest.Check
	same  = gittest.Same
)

func open(t *testing.T, r *gittest.Repo) *mirror.Repo {
	t.Helper()
	repo, err := mirror.Open(t.Context(), r.Dir)
	check(t, err)
	t.Cleanup(repo.Close)
	return repo
}

// snapshot takes a scope: "folder", "files", "staged", "history" or a range.
func snapshot(t *testing.T, r *gittest.Repo, scope string) (s *mirror.Snapshot) {
	t.Helper()
	var err error
	switch scope {
	case "folder":
		s, err = mirror.Folder(t.Context(), r.Dir)
	case "files":
		s, err = open(t, r).Files(t.Context(), r.Dir)
	case "staged":
		s, err = open(t, r).Staged(t.Context())
	case "history":
		s, err = open(t, r).History(t.Context())
	default:
		s, err = open(t, r).Range(t.Context(), scope)
	}
	check(t, err)
	return s
}

const lastCommit = "HEAD~..HEAD"

// run judges a scope under the policy file on the repository's disk.
func run(t *testing.T, g Gate, r *gittest.Repo, scope string) decide.Result {
	t.Helper()
	if g.Scanners == nil {
		g.Scanners = []Scanner{Secrets{}}
	}
	result, err := g.Run(t.Context(), snapshot(t, r, scope), LocalPolicy([]string{r.Path(decide.PolicyFile)}))
	check(t, err)
	return result
}

// summary gives the verdict, the counts that are not zero, and each finding's
// class, rule and places. A preexisting place is in brackets.
func summary(r decide.Result) string {
	parts := []string{string(r.Verdict)}
	for _, c := range r.Coverage {
		for _, count := range strings.Fields(c.String())[2:] {
			if !strings.HasSuffix(count, "=0") {
				parts = append(parts, count)
			}
		}
	}
	for _, f := range r.Findings {
		class := map[decide.Counts]string{
			{Blocking: 1}: "blocking", {Gaps: 1}: "gap", {Listed: 1}: "listed", {Suppressed: 1}: "suppressed", {Preexisting: 1}: "preexisting",
		}[decide.Count([]decide.Finding{f})]
		var places []string
		for _, p := range f.Places {
			places = append(places, fmt.Sprintf(map[bool]string{false: "%s", true: "(%s)"}[p.Preexisting], p))
		}
		parts = append(parts, class+":"+f.Rule+"@"+strings.Join(places, ","))
	}
	return strings.Join(parts, " ")
}

// A story builds a repository around one token, and says what a scan of it gives.
type story struct {
	scope, want string
	build       func(r *gittest.Repo, token string)
}

func tell(t *testing.T, g Gate, stories map[string]story) {
	t.Parallel()
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, token := gittest.New(t), gittest.Token()
			s.build(r, token)
			result := run(t, g, r, s.scope)
			same(t, s.scope, strings.ReplaceAll(summary(result), r.Dir+"/", ""), s.want)
			wantHidden(t, result, token)
		})
	}
}

func wantHidden(t *testing.T, result decide.Result, token string) {
	t.Helper()
	var out strings.Builder
	check(t, result.WriteText(&out))
	check(t, result.WriteJSON(&out))
	if strings.Contains(out.String(), token[4:]) {
		t.Errorf("the token is in the output:\n%s", &out)
	}
}

func excluding(glob string) files {
	return files{decide.PolicyFile: fmt.Sprintf(`{"exclude":[{"path":%q,"justification":"made up"}]}`, glob)}
}

// A fake scanner does what Secrets does, and then edits the answer.
type fake struct {
	Secrets
	name, version string
	reads         Kinds
	edit          func([]Outcome) ([]Outcome, error)
}

func (f fake) Name() string       { return f.name }
func (f fake) Version() string    { return f.version }
func (f fake) Reads(k Kinds) bool { return f.reads == 0 || k&f.reads != 0 }

func (f fake) Scan(ctx context.Context, job Job) ([]Outcome, error) {
	outcomes, err := f.Secrets.Scan(ctx, job)
	if f.edit == nil {
		return outcomes, err
	}
	return f.edit(outcomes)
}
