package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/mirror"
	"secrev/scan"
)

// lister is a tool whose program is a shell script that prints the name of each
// file that it has read. runs counts its starts.
func lister(t *testing.T, script string) (_ *tool, runs *atomic.Int64) {
	t.Helper()
	dir, runs := t.TempDir(), new(atomic.Int64)
	writeProgram(t, filepath.Join(dir, "lister"), "#!/bin/sh\n"+script+"\n")
	s, err := readSettings(func(name string) string { return env{"SECREV_TOOLS_DIR": dir}[name] }, Options{})
	check(t, err)
	return &tool{settings: s, adapter: adapter{
		name: "lister", install: "get lister", reads: scan.File, limit: 1 << 20, batch: 15,
		run: func(ctx context.Context, b *batch) error {
			runs.Add(1)
			out, err := b.exec(ctx, b.args()...)
			if err == nil && out.Code != 0 {
				err = b.exited(out)
			}
			for name := range strings.FieldsSeq(string(out.Stdout)) {
				b.file(name).mark(decide.Checked, "")
			}
			return err
		},
	}}, runs
}

const listAll = `echo "$@"`

func numbered(n int) files {
	content := files{}
	for i := range n {
		content[fmt.Sprintf("f%02d", i)] = fmt.Sprintln(i)
	}
	return content
}

func TestTheCacheCoversContentAndContext(t *testing.T) {
	t.Parallel()
	for _, revisions := range []string{"", "HEAD"} {
		scanner, runs := lister(t, listAll)
		scanner.reads = scan.Python
		scanner.units = func(ctx context.Context, job scan.Job) (units []unit, err error) {
			found, err := job.Tree.Lookup(ctx, "context")
			for _, item := range job.Items {
				if units = append(units, unit{items: []mirror.Item{item}}); item.Path == "a.py" {
					units[len(units)-1].context = []mirror.Item{found["context"]}
				}
			}
			return units, err
		}
		r, g := gittest.New(t), gateOf(scanner)
		g.CacheDir = t.TempDir()
		r.Commit("start", nil)
		if revisions != "" {
			revisions = r.ID("HEAD") + "..HEAD"
		}
		for i, step := range []struct {
			change files
			want   string
		}{
			{files{"a.py": "1", "b.py": "1", "context": "1"}, "PASS expected=2 checked=2 1"},
			{nil, "PASS expected=2 checked=2 cached=2 1"},
			{files{"b.py": "2"}, "PASS expected=2 checked=2 cached=1 2"},
			{files{"context": "2"}, "PASS expected=2 checked=2 cached=1 3"},
			{files{"context": strings.Repeat("x", 2<<20)}, "INCOMPLETE expected=2 checked=1 oversize=1 cached=1 gap:oversize@a.py 3"},
		} {
			r.Commit("step", step.change)
			same(t, fmt.Sprint(revisions, " step ", i), fmt.Sprint(summary(judge(t, g, r, revisions)), " ", runs.Load()), step.want)
		}
	}
}

func TestOneFileThatCrashesTheProgramCostsNoOther(t *testing.T) {
	t.Parallel()
	scanner, _ := lister(t, `grep -q poison "$@" && kill -ABRT $$; `+listAll)
	content := numbered(20)
	content["f05"] = "poison"
	same(t, "result", summary(judgeFiles(t, content, scanner)), "INCOMPLETE expected=20 checked=19 failed=1 gap:failed@f05")
}

func TestABrokenProgramIsOneGapAndIsSoonLeftAlone(t *testing.T) {
	t.Parallel()
	scanner, runs := lister(t, "exit 3")
	scanner.batch = 1
	result := judgeFiles(t, numbered(60), scanner)
	same(t, "result", []any{counts(result), len(result.Findings), runs.Load() < 20}, "[INCOMPLETE expected=60 failed=60 1 true]")
}

func TestAFileThatWasNotGivenIsUnexpectedEveryTime(t *testing.T) {
	t.Parallel()
	scanner, _ := lister(t, `echo "$@" "$PWD/9/other"`)
	r, g := gittest.Folder(t), gateOf(scanner)
	r.Write(numbered(1))
	g.CacheDir = t.TempDir()
	for range 2 {
		same(t, "result", summary(judge(t, g, r, "")), "INCOMPLETE expected=1 checked=1 unexpected=1 gap:unexpected@9/other")
	}
}

func TestABudgetKeepsWhatWasFinished(t *testing.T) {
	t.Parallel()
	scanner, _ := lister(t, `grep -q slow "$@" && sleep 60; `+listAll)
	r, g := gittest.Folder(t), gateOf(scanner)
	r.Write(files{"a": "quick", "b": "slow"})
	g.CacheDir, g.ToolBudget = t.TempDir(), time.Minute
	// The first run shows nothing but fills the cache, however busy the machine is.
	ctx, stop := context.WithCancel(t.Context())
	g.Progress = func(string, int, int) { stop() }
	snapshot, err := mirror.Folder(ctx, r.Dir)
	check(t, err)
	_, err = g.Run(ctx, snapshot, decide.Policy{})
	same(t, "it was stopped", errors.Is(err, context.Canceled), true)
	g.ToolBudget = time.Second
	same(t, "result", summary(judge(t, g, r, "")), "PASS expected=2 checked=1 deferred=1 cached=1")
}

func TestAnErrorShowsNoSecretOfTheFile(t *testing.T) {
	t.Parallel()
	scanner, _ := lister(t, `echo "$1: cannot read $(sed -n 2p "$1")" >&2; exit 2`)
	result := judgeFiles(t, files{"a b.pem": privateKey(t)}, scanner)
	same(t, "reason", result.Findings[0].Note, "lister ended with exit code 2: a b.pem: cannot read [REDACTED]")
}

func TestAnAbsentProgramIsUnavailable(t *testing.T) {
	t.Parallel()
	scanners, err := New(func(name string) string { return env{"SECREV_TOOLS_DIR": t.TempDir()}[name] }, Options{Audits: true})
	check(t, err)
	same(t, "names", slices.Sorted(slices.Values(scan.Names(scanners))), "[cfn-lint checkov gitleaks npm-audit pip-audit semgrep zizmor]")
	result := judgeFiles(t, files{"a.py": "1"}, scan.Secrets{}, scanners[0])
	same(t, "result", []any{summary(result), result.Coverage[1].Install}, "[PASS expected=1 checked=1 expected=1 unavailable=1 pipx install semgrep]")
}

func TestOnlyAWholePointerIsOpaque(t *testing.T) {
	t.Parallel()
	scanner, _ := lister(t, listAll)
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 1\n"
	same(t, "result", summary(judgeFiles(t, files{"a": pointer, "b": pointer + "code()"}, scanner)), "PASS expected=2 checked=1 opaque=1")
}

func TestCopiesAreRemovedAndLeftoversCleared(t *testing.T) {
	scanner, _ := lister(t, listAll)
	temporary, r := t.TempDir(), gittest.Folder(t)
	t.Setenv("TMPDIR", temporary)
	for _, name := range []string{workspacePrefix + "dead", workspacePrefix + "live", "other"} {
		writeProgram(t, filepath.Join(temporary, name, "lock"), "")
		check(t, os.Chtimes(filepath.Join(temporary, name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	live := lockOf(filepath.Join(temporary, workspacePrefix+"live"))
	check(t, live.Lock())
	defer func() { check(t, live.Close()) }()
	r.Write(numbered(1))
	same(t, "result", summary(judge(t, gateOf(scanner), r, "")), "PASS expected=1 checked=1")
	left, err := filepath.Glob(filepath.Join(temporary, "*"))
	check(t, err)
	same(t, "left", strings.ReplaceAll(fmt.Sprint(left), temporary+"/", ""), "[other secrev-tool-live]")
}

func TestAProgramIsToldNothingOfOurs(t *testing.T) {
	token := gittest.Token()
	t.Setenv("GH_TOKEN", token)
	t.Setenv("HTTPS_PROXY", "http://user:"+token+"@127.0.0.1:1")
	scanner, _ := lister(t, `env | grep -q `+token+` && exit 4; [ -z "$(ls -A "$HOME")" ] && [ "$(ls -A)" = 0 ] && `+listAll)
	scanner.network = true
	same(t, "result", summary(judgeFiles(t, numbered(1), scanner)), "PASS expected=1 checked=1")
}

func TestSafePaths(t *testing.T) {
	same(t, "an ordinary path", safePath("src/my-app/a_b.test.js"), "src/my-app/a_b.test.js")
	var seen []string
	for _, name := range []string{"../a.py", ".git/a.py", ".GIT/a.py", "a\n.py", "a?.py", "a*.py", "-a.py", `..\a.py`, "C:a.py", "nul.py", "é.py", strings.Repeat("a/", 300) + "a.py", strings.Repeat("a", 300) + ".py"} {
		safe := safePath(name)
		if !strings.HasSuffix(safe, ".py") || len(safe) > 400 || slices.Contains(seen, safe) || slices.ContainsFunc(strings.Split(safe, "/"), func(part string) bool { return !isPlain(part) }) {
			t.Errorf("%q became %q", name, safe)
		}
		seen = append(seen, safe)
	}
}

func TestAProgramCannotReadWhatIsPrivate(t *testing.T) {
	t.Parallel()
	if !Sandboxed() {
		t.Skip(Confinement())
	}
	r := gittest.Folder(t)
	r.Write(files{"open/rules": "x", "open/data/key": "x", "other": "x"})
	scanner, _ := lister(t, `for f in open/rules open/data/key other; do cat `+r.Dir+`/$f >/dev/null 2>&1 && printf '%s ' $f >&2; done; exit 1`)
	settings := env{"SECREV_TOOLS_DIR": scanner.settings.dir, "SECREV_TOOL_READ": r.Path("open")}
	var err error
	scanner.settings, err = readSettings(func(name string) string { return settings[name] }, Options{Private: []string{r.Path("open/data")}})
	check(t, err)
	same(t, "read", judgeFiles(t, numbered(1), scanner).Findings[0].Note, "lister ended with exit code 1: open/rules")
}
