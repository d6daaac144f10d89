package providers

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// roles are what the test binary plays when it is run under another name.
var roles = map[string]func(){"claude": playClaude, "straggler": playStraggler, "owner": playOwner}

// A claudeScript is read from HOME. With Report set, the fake leaves a process
// behind that connects to that address, and waits until the test has seen it.
type claudeScript struct {
	Stdout, Stderr, Report string
	Code                   int
	Hang                   bool
}

// A claudeRun is what the fake was given, and is left in HOME.
type claudeRun struct {
	Args, Env          []string
	Dir, System, Stdin string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeJSON(path string, value any) {
	must(0, os.WriteFile(path, must(json.Marshal(value)), 0o600))
}

func readJSON[T any](path string) (value T) {
	must(0, json.Unmarshal(must(os.ReadFile(path)), &value))
	return value
}

func inHome(name string) string { return filepath.Join(os.Getenv("HOME"), name) }

// playClaude refuses an unknown flag, and any way of running that would load tools or settings.
func playClaude() {
	flags := flag.NewFlagSet("claude", flag.ExitOnError)
	required := map[string]string{
		"output-format": "json", "tools": "", "disallowedTools": "mcp__*", "permission-mode": "dontAsk", "setting-sources": "", "settings": `{"disableAllHooks":true}`,
	}
	for name := range required {
		flags.String(name, "default", "")
	}
	for _, name := range []string{"print", "strict-mcp-config", "disable-slash-commands", "no-session-persistence"} {
		flags.Bool(name, false, "")
		required[name] = "true"
	}
	id, system, schema := flags.String("model", "", ""), flags.String("system-prompt-file", "", ""), flags.String("json-schema", "", "")
	turns, budget := flags.Int("max-turns", 0, ""), flags.Float64("max-budget-usd", 0, "")
	must(0, flags.Parse(os.Args[1:]))
	for name, want := range required {
		if got := flags.Lookup(name).Value.String(); got != want {
			panic(fmt.Sprintf("--%s is %q", name, got))
		}
	}
	if *id == "" || !json.Valid([]byte(*schema)) || *turns < 1 || *budget <= 0 || flags.NArg() > 0 || len(must(os.ReadDir("."))) > 0 {
		panic("no model, schema or limit; or a prompt in the arguments; or a folder that is not empty")
	}
	writeJSON(inHome("run"), claudeRun{os.Args, os.Environ(), must(os.Getwd()), string(must(os.ReadFile(*system))), string(must(io.ReadAll(os.Stdin)))})

	script := readJSON[claudeScript](inHome("script"))
	if script.Report != "" {
		straggler := exec.Command(inHome("straggler"), script.Report)
		seen := must(straggler.StdoutPipe())
		must(0, straggler.Start())
		must(seen.Read(make([]byte, 1)))
		if script.Hang {
			_ = straggler.Wait()
		}
	}
	fmt.Print(script.Stdout)
	fmt.Fprint(os.Stderr, script.Stderr)
	os.Exit(script.Code)
}

// playStraggler lives until it is killed, or the test hangs up.
func playStraggler() { _, _ = io.Copy(os.Stdout, must(net.Dial("tcp", os.Args[1]))) }

// playOwner is secrevd in the middle of a request.
func playOwner() {
	_, _ = must(New(claudeModel, os.Getenv)).Send(context.Background(), question("x"))
}

const claudeModel = "claude-code/claude-sonnet-5"

// A fakeClaude is a folder that is both HOME and the whole of PATH.
type fakeClaude struct{ home, token string }

func newFakeClaude(t *testing.T, script claudeScript) fakeClaude {
	f := fakeClaude{t.TempDir(), madeUp()}
	for role := range roles {
		must(0, os.Symlink(must(os.Executable()), filepath.Join(f.home, role)))
	}
	script.Stdout = strings.ReplaceAll(script.Stdout, "$TOKEN", f.token)
	writeJSON(filepath.Join(f.home, "script"), script)
	return f
}

func (f fakeClaude) setting(name string) string {
	return over(unset, "PATH", f.home, "HOME", f.home, tokenSetting, f.token)(name)
}

func (f fakeClaude) run() claudeRun { return readJSON[claudeRun](filepath.Join(f.home, "run")) }
