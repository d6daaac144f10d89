package deps

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/osv"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type files = gittest.Files

var (
	check = gittest.Check
	same  = gittest.Same
)

func start(t *testing.T, records ...osv.Record) (*standin.OSV, *Scanner) {
	server := standin.NewOSV()
	t.Cleanup(server.Close)
	server.Add(records...)
	s, err := New(Config{URL: server.URL, CacheDir: t.TempDir()})
	check(t, err)
	return server, s
}

func high(id, ecosystem, name string) osv.Record {
	return standin.Advisory(id, ecosystem, name, "2.0.0", standin.CVSSHigh)
}

// A run is a result, with the outcomes by path.
type run struct {
	decide.Result
	outcomes map[string]scan.Outcome
}

func judge(t *testing.T, s *Scanner, snapshot *mirror.Snapshot) (r run) {
	t.Helper()
	r.outcomes = map[string]scan.Outcome{}
	gate := scan.Gate{Scanners: []scan.Scanner{s}, Saw: func(_ string, o scan.Outcome) { r.outcomes[o.Item.Path] = o }}
	var err error
	r.Result, err = gate.Run(t.Context(), snapshot, decide.Policy{})
	check(t, err)
	return r
}

func scanFiles(t *testing.T, s *Scanner, content files) run {
	t.Helper()
	folder := gittest.Folder(t)
	folder.Write(content)
	snapshot, err := mirror.Folder(t.Context(), folder.Dir)
	check(t, err)
	return judge(t, s, snapshot)
}

func scanLastCommit(t *testing.T, s *Scanner, r *gittest.Repo) run {
	t.Helper()
	repo, err := mirror.Open(t.Context(), r.Dir)
	check(t, err)
	defer repo.Close()
	snapshot, err := repo.Range(t.Context(), "HEAD~..HEAD")
	check(t, err)
	return judge(t, s, snapshot)
}

// inventory has a line for each file: its bucket, then its packages by name, as
// NAME@VERSION or NAME@SOURCE, with "!" for direct, "~" for transitive, "(dev)" and "=ALIAS".
func (r run) inventory() string {
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(r.outcomes)) {
		var packages []string
		for _, p := range r.outcomes[path].Packages {
			packages = append(packages, p.Name+"@"+p.Version+strings.TrimSuffix(p.Source, "registry")+map[string]string{"direct": "!", "transitive": "~"}[p.Scope]+
				map[bool]string{true: "(dev)"}[p.Development]+strings.TrimSuffix("="+p.Alias, "="))
		}
		slices.Sort(packages)
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", path, r.outcomes[path].Bucket, strings.Join(packages, " "))))
	}
	return strings.Join(lines, "\n")
}

// summary gives the verdict, and each finding's class, rule and first place.
func (r run) summary() string {
	parts := []string{string(r.Verdict)}
	for _, f := range r.Findings {
		class := map[decide.Counts]string{{Blocking: 1}: "blocking", {Gaps: 1}: "gap", {Listed: 1}: "listed", {Preexisting: 1}: "preexisting"}[decide.Count([]decide.Finding{f})]
		parts = append(parts, fmt.Sprintf("%s:%s@%s", class, f.Rule, f.First()))
	}
	return strings.Join(parts, " ")
}

func (r run) text(t *testing.T) string {
	var out strings.Builder
	check(t, r.WriteText(&out))
	return out.String()
}

func wantIn(t *testing.T, text, words string) {
	t.Helper()
	if !strings.Contains(text, words) {
		t.Errorf("want %q in:\n%s", words, text)
	}
}
