package tools

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/tooltest"
	"secrev/mirror"
	"secrev/scan"
)

func TestMain(m *testing.M) {
	Main()
	gittest.Main(m)
}

type files = gittest.Files

var (
	check = gittest.Check
	same  = gittest.Same
)

// env is a test's settings.
type env map[string]string

// nowhere is a loopback address where nothing listens. It stands for every server that a test does not start.
const nowhere = "http://127.0.0.1:1"

// newTool returns a scanner on the program that make tools installs, unless the
// settings name another folder. Without that program the test is skipped.
func newTool(t *testing.T, name string, settings env) *tool {
	t.Helper()
	// On a busy machine checkov can need more than its default time for Bicep.
	all := env{"SECREV_TOOLS_DIR": tooltest.Dir, "SECREV_OSV_URL": nowhere, "SECREV_NPM_REGISTRY": nowhere, "SECREV_TOOL_TIMEOUT": "20m"}
	maps.Copy(all, settings)
	scanners, err := New(func(name string) string { return all[name] }, Options{Audits: true})
	check(t, err)
	chosen, err := scan.Select(scanners, name)
	check(t, err)
	found := chosen[0].(*tool)
	if all["SECREV_TOOLS_DIR"] == tooltest.Dir {
		tooltest.Program(t, programOf(found))
	}
	return found
}

func programOf(t *tool) string {
	if t.program != "" {
		return t.program
	}
	return t.name
}

func gateOf(scanners ...scan.Scanner) scan.Gate { return scan.Gate{Scanners: scanners} }

// judge runs a gate on a repository: on its files if revisions is empty, and else on that range.
func judge(t *testing.T, g scan.Gate, r *gittest.Repo, revisions string) decide.Result {
	t.Helper()
	var snapshot *mirror.Snapshot
	var err error
	if revisions == "" {
		snapshot, err = mirror.Folder(t.Context(), r.Dir)
	} else {
		repo, failure := mirror.Open(t.Context(), r.Dir)
		check(t, failure)
		t.Cleanup(repo.Close)
		snapshot, err = repo.Range(t.Context(), revisions)
	}
	check(t, err)
	result, err := g.Run(t.Context(), snapshot, decide.Policy{})
	check(t, err)
	return result
}

// judgeFiles runs scanners on a new folder with these files.
func judgeFiles(t *testing.T, content files, scanners ...scan.Scanner) decide.Result {
	t.Helper()
	r := gittest.Folder(t)
	r.Write(content)
	return judge(t, gateOf(scanners...), r, "")
}

// counts gives the verdict and the counts that are not zero: "BLOCK expected=2 checked=2".
func counts(r decide.Result) string {
	parts := []string{string(r.Verdict)}
	for _, c := range r.Coverage {
		for count := range strings.FieldsSeq(c.String()) {
			if strings.Contains(count, "=") && !strings.HasSuffix(count, "=0") {
				parts = append(parts, count)
			}
		}
	}
	return strings.Join(parts, " ")
}

// summary adds each finding to counts: "blocking:RULE@a.py:3". Its class is
// blocking, gap, listed or preexisting.
func summary(r decide.Result) string {
	parts := []string{counts(r)}
	for _, f := range r.Findings {
		class := map[decide.Counts]string{
			{Blocking: 1}: "blocking", {Gaps: 1}: "gap", {Listed: 1}: "listed", {Preexisting: 1}: "preexisting",
		}[decide.Count([]decide.Finding{f})]
		var places []string
		for _, p := range f.Places {
			places = append(places, p.String())
		}
		parts = append(parts, class+":"+f.Rule+"@"+strings.Join(places, ","))
	}
	return strings.Join(parts, " ")
}

// printed is all that a result shows, as text and as JSON.
func printed(t *testing.T, r decide.Result) string {
	t.Helper()
	var out strings.Builder
	check(t, r.WriteText(&out))
	check(t, r.WriteJSON(&out))
	return out.String()
}

// wrap returns a copy of settings in which a shell script stands for a tool's
// program. The script has the real program in $REAL, and runs confined.
func wrap(t *testing.T, name string, settings env, script string) env {
	t.Helper()
	program := programOf(newTool(t, name, settings))
	actual, dir := tooltest.Program(t, program), t.TempDir()
	path := environment(actual, "", "", false)
	text := fmt.Sprintf("#!/bin/sh\nexport '%s'\nREAL='%s'\n%s\n", path[len(path)-1], actual, script)
	writeProgram(t, filepath.Join(dir, program), text)
	wrapped := env{"SECREV_TOOLS_DIR": dir, "SECREV_TOOL_READ": strings.Join(installation(actual), ",")}
	maps.Copy(wrapped, settings)
	return wrapped
}

func writeProgram(t *testing.T, name, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(name), 0o700))
	check(t, os.WriteFile(name, []byte(text), 0o700))
}

// faults describes a tool to testFaults.
type faults struct {
	tool     string
	settings env
	// files has two that the tool reads and finds nothing to block in, and any
	// context. The copy of one of the two, which is at the path left, has
	// "left-out" in its name or text.
	files files
	left  string
	// leaveOut, if set, is a script that runs $REAL without that file. By default
	// it is deleted from the copy and from the arguments.
	leaveOut string
}

const deleteLeftOut = `
for gone in $(grep -rl left-out .; find . -type f -path '*left-out*'); do
	rm -f "$gone"
	for arg; do shift; case "$arg" in "${gone#./}" | *[/=]"${gone#./}") ;; *) set -- "$@" "$arg" ;; esac; done
done
exec "$REAL" "$@"`

// testFaults holds that each way for a program to go wrong gives its own bucket
// and reason, is not cached, and is no PASS.
func testFaults(t *testing.T, f faults) {
	t.Helper()
	if f.leaveOut == "" {
		f.leaveOut = deleteLeftOut
	}
	const failed = "INCOMPLETE expected=2 failed=2"
	for name, c := range map[string]struct{ script, counts, gap, reason string }{
		"crashes":        {`"$REAL" "$@" & kill -SEGV $$`, failed, "failed@", "crashed (signal: segmentation fault"},
		"exits":          {`echo "no luck in $PWD/0" >&2; exit 70`, failed, "failed@", "ended with exit code 70: no luck in 0"},
		"times out":      {`sleep 60; exec "$REAL" "$@"`, failed, "failed@", "timed out after 200ms"},
		"prints garbage": {`echo '<html>'`, failed, "failed@", "printed something that is not its report"},
		"prints a shell": {`echo '{}'`, failed, "failed@", "printed something that is not its report"},
		"prints nothing": {`exit 0`, failed, "failed@", "printed no report"},
		"leaves one out": {f.leaveOut, "INCOMPLETE expected=2 checked=1 missing=1", "missing@" + f.left, "leaves it out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			settings := wrap(t, f.tool, f.settings, c.script)
			if name == "times out" {
				settings["SECREV_TOOL_TIMEOUT"] = "200ms"
			}
			r, g := gittest.Folder(t), gateOf(newTool(t, f.tool, settings))
			r.Write(f.files)
			g.CacheDir = t.TempDir()
			result := judge(t, g, r, "")
			for i := range result.Coverage {
				result.Coverage[i].Within = nil
			}
			same(t, "counts", counts(result), c.counts)
			if got := summary(result); !strings.Contains(got, " gap:"+c.gap) {
				t.Errorf("no gap %s in: %s", c.gap, got)
			}
			if out := printed(t, result); !strings.Contains(out, c.reason) || strings.Contains(out, workspacePrefix) {
				text, _, _ := strings.Cut(out, "\n{")
				t.Errorf("want %q and no temporary path in:\n%s", c.reason, text)
			}
			if kept, _ := os.ReadDir(g.CacheDir); c.counts == failed && len(kept) > 0 {
				t.Errorf("a failure was cached: %v", kept)
			}
		})
	}
}
