package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func toolsDir() string {
	dir, _ := filepath.Abs("../../.tools/hooks") // It fails only with no current folder.
	return dir
}

// tool returns a folder of programs that make hook-tools installs. Without it
// the test is skipped, except in CI.
func tool(t *testing.T, dir string) string {
	dir = filepath.Join(toolsDir(), dir)
	if _, err := os.Stat(dir); err != nil && os.Getenv("CI") != "" {
		t.Fatalf("%s is missing; run make hook-tools", dir)
	} else if err != nil {
		t.Skip("the hook managers and a git with config hooks are not installed; run make hook-tools")
	}
	return dir
}

// The transcripts in hooks and managers hold for either mechanism.
func TestHooks(t *testing.T)           { transcripts(t, "testdata/hooks") }
func TestHooksPath(t *testing.T)       { transcripts(t, "testdata/hookspath") }
func TestHooksWithNewGit(t *testing.T) { transcripts(t, "testdata/hooks", tool(t, "git/bin")) }
func TestConfigHooks(t *testing.T)     { transcripts(t, "testdata/confighooks", tool(t, "git/bin")) }

func TestManagers(t *testing.T) {
	transcripts(t, "testdata/managers", tool(t, "bin"))
}

func TestManagersWithNewGit(t *testing.T) {
	transcripts(t, "testdata/managers", tool(t, "git/bin"), tool(t, "bin"))
}

// script FILE LINE... writes an executable shell script.
func script(ts *testscript.TestScript, _ bool, args []string) {
	// Another test's fork could hold a file that we wrote open, and make it busy.
	ts.Check(ts.Exec("sh", "-c", `mkdir -p "${0%/*}" && printf '%s\n' "$@" >"$0" && chmod 700 "$0"`, ts.MkAbs(args[0]), "#!/bin/sh", strings.Join(args[1:], "\n")))
}

// as-printed runs the suppress command in the last output, exactly as it stands.
func asPrinted(ts *testscript.TestScript, _ bool, _ []string) {
	command := regexp.MustCompile(`(?m)^.* suppress \S+ --why .*$`).FindString(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if command == "" {
		ts.Fatalf("no suppress command was printed")
	}
	ts.Check(ts.Exec("/bin/sh", "-c", command))
}

// commits N adds that many clean commits, past the hooks.
func commits(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-ec", `i=0; while [ $((i += 1)) -le $0 ]; do
		echo $i >>counter; git -c core.hooksPath=/dev/null add counter; git -c core.hooksPath=/dev/null commit -qnm Count
	done`, args[0]))
}

// fingerprint NAME PATH... writes to $WORK/NAME a listing of all that is under the paths, but caches.
func fingerprint(ts *testscript.TestScript, _ bool, args []string) {
	var list strings.Builder
	for _, root := range args[1:] {
		ts.Check(filepath.WalkDir(ts.MkAbs(root), func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			} else if entry.Name() == ".cache" {
				return filepath.SkipDir
			}
			info, err := entry.Info()
			if err == nil {
				data, _ := os.ReadFile(path) // A folder has none.
				fmt.Fprintf(&list, "%s %s %.4x\n", path, info.Mode(), sha256.Sum256(data))
			}
			return err
		}))
	}
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), args[0]), []byte(list.String()), 0o600))
}
