package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/tooltest"
	"secrev/scan/tools"
)

func TestMain(m *testing.M) {
	tools.Main()
	testscript.Main(m, map[string]func(){"secrev": main})
}

func TestScripts(t *testing.T) { transcripts(t, "testdata") }

func TestWithRealScanners(t *testing.T) {
	tooltest.Program(t, "semgrep")
	transcripts(t, "testdata/scanners")
}

// transcripts runs those in a folder, with the given programs first on PATH. Each
// starts in an environment of its own, with a made-up $TOKEN whose finding is
// $ID, and a second, $OTHER, whose finding is $OTHER_ID.
func transcripts(t *testing.T, dir string, programs ...string) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			home, token, other := filepath.Join(env.WorkDir, "home"), gittest.Token(), gittest.Token()
			env.Vars = append(env.Vars, gittest.Env(home)...)
			env.Vars = append(env.Vars, "TOKEN="+token, "ID="+decide.SecretID(token), "OTHER="+other, "OTHER_ID="+decide.SecretID(other),
				"ESC=\x1b", "NEWLINE=\n", "HOOKS="+filepath.Join(home, ".local/share/secrev/hooks/global/hooks"), "TOOLS="+toolsDir(),
				// No scanner of this machine's is found, unless a transcript says where.
				"SECREV_TOOLS_DIR="+filepath.Join(home, "scanners"), "SCANNERS="+tooltest.Dir,
				// The race detector otherwise sleeps for a second at each exit.
				"GORACE=atexit_sleep_ms=0",
				"PATH="+strings.Join(append(slices.Clone(programs), os.Getenv("PATH")), string(os.PathListSeparator)))
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "write": write, "script": script, "as-printed": asPrinted, "commits": commits, "fingerprint": fingerprint,
		},
	})
}

// exits CODE ARG... runs secrev, which must end with that code and never print the token.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("secrev", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), ts.Getenv("TOKEN")[4:]) {
		ts.Fatalf("the token is in the output")
	}
}

// write FILE LINE... writes a file of mode 600.
func write(ts *testscript.TestScript, _ bool, args []string) {
	name := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o700))
	ts.Check(os.WriteFile(name, []byte(strings.Join(args[1:], "\n")+"\n"), 0o600))
}
