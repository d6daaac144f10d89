package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"secrev/decide"
	"secrev/internal/gittest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"secrev": main}) }

// TestScripts runs the transcripts in testdata. Each starts in an environment
// of its own, with a made-up $TOKEN whose finding is $ID.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			home, token := filepath.Join(env.WorkDir, "home"), gittest.Token()
			env.Vars = append(env.Vars, gittest.Env(home)...)
			// The race detector otherwise sleeps for a second at each exit.
			env.Vars = append(env.Vars, "TOKEN="+token, "ID="+decide.SecretID(token), "ESC=\x1b", "NEWLINE=\n", "GORACE=atexit_sleep_ms=0")
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "write": write},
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
