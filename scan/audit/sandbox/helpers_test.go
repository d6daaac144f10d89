package sandbox_test

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/tooltest"
	"secrev/mirror"
	"secrev/scan/audit/sandbox"
	"secrev/scan/deep/shown"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type files = gittest.Files

func load(t *testing.T, snapshot *mirror.Snapshot, policy decide.Policy) sandbox.Options {
	t.Helper()
	tips, err := snapshot.Comparisons(t.Context())
	gittest.Check(t, err)
	tree, err := shown.Load(t.Context(), tips[0], policy)
	gittest.Check(t, err)
	return sandbox.Options{Tree: tree, View: tips[0].Tree}
}

func folder(t *testing.T, content files) sandbox.Options {
	t.Helper()
	dir := gittest.Folder(t)
	dir.Write(content)
	snapshot, err := mirror.Folder(t.Context(), dir.Dir)
	gittest.Check(t, err)
	return load(t, snapshot, decide.Policy{})
}

func open(t *testing.T, o sandbox.Options) *sandbox.Box {
	t.Helper()
	box, err := sandbox.New(t.Context(), o)
	if errors.Is(err, sandbox.ErrUnavailable) {
		tooltest.Need(t, err)
	}
	gittest.Check(t, err)
	t.Cleanup(func() { gittest.Check(t, box.Close()) })
	return box
}

func limited(t *testing.T, l sandbox.Limits) *sandbox.Box {
	t.Helper()
	o := folder(t, files{"a.txt": "a\n"})
	o.Limits = l
	return open(t, o)
}

func run(t *testing.T, box *sandbox.Box, command string, without ...string) sandbox.Run {
	t.Helper()
	r, err := box.Run(t.Context(), command, without...)
	gittest.Check(t, err)
	return r
}

func prints(t *testing.T, box *sandbox.Box, command, want string) {
	t.Helper()
	gittest.Same(t, command, run(t, box, command).Output, want)
}

func holds(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%.2000s", want, text)
	}
}

// outside runs a command with no sandbox, as a control.
func outside(t *testing.T, command string) string {
	t.Helper()
	out, err := exec.Command("bash", "-c", command).CombinedOutput()
	gittest.Check(t, err)
	return string(out)
}
