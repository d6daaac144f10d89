package tools

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"secrev/scan"
)

func TestVersionCoversAllOfTheSource(t *testing.T) {
	names, err := filepath.Glob("*.go")
	check(t, err)
	var embedded []string
	entries, err := source.ReadDir(".")
	check(t, err)
	for _, entry := range entries {
		embedded = append(embedded, entry.Name())
	}
	same(t, "embedded", embedded, slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }))
}

func TestVersionFollowsTheProgramAndTheRules(t *testing.T) {
	root, settings := t.TempDir(), withRules(t, "rules: []")
	settings["SECREV_TOOLS_DIR"] = filepath.Join(root, "shims")
	scanner := newTool(t, "semgrep", settings)
	var versions []string
	for _, step := range [][2]string{
		{filepath.Join(root, "shims/semgrep"), "#!/bin/sh"},
		{filepath.Join(root, "versions/3.11/bin/semgrep"), "installed"},
		{filepath.Join(root, "versions/3.11/bin/semgrep"), "and upgraded"},
		{filepath.Join(settings["SECREV_SEMGREP_RULES"], "more/new.yml"), "rules: []"},
	} {
		writeProgram(t, step[0], step[1])
		if version := scanner.Version(); slices.Contains(versions, version) || version != scanner.Version() {
			t.Errorf("after %s the version is old, or does not hold still", step)
		}
		versions = append(versions, scanner.Version())
	}
	writeProgram(t, filepath.Join(root, "versions/3.12/bin/semgrep"), "newer")
	writeProgram(t, filepath.Join(root, "version"), "3.11\n")
	same(t, "the global version's", scanner.locate(), filepath.Join(root, "versions/3.11/bin/semgrep"))
}

func TestNoProgramOfTheRepositoryIsFound(t *testing.T) {
	repository, installed := t.TempDir(), t.TempDir()
	for _, dir := range []string{repository, repository + "/bin", repository + "/node_modules/.bin", installed} {
		writeProgram(t, filepath.Join(dir, "semgrep"), "#!/bin/sh")
	}
	t.Chdir(repository)
	t.Setenv("PATH", ":.:bin:"+repository+"/node_modules/.bin")
	same(t, "found", locate("semgrep", ""), "")
	t.Setenv("PATH", os.Getenv("PATH")+":"+installed)
	same(t, "found", locate("semgrep", ""), filepath.Join(installed, "semgrep"))
	same(t, "found outside SECREV_TOOLS_DIR", locate("semgrep", t.TempDir()), "")
}

func TestInstallationHasTheCodeAndNoMore(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	venv := home + "/.local/share/pipx/venvs/x"
	writeProgram(t, home+"/.pyenv/versions/3/bin/python3", "")
	writeProgram(t, venv+"/pyvenv.cfg", "")
	writeProgram(t, venv+"/bin/x", "#!"+venv+"/bin/python -E\n")
	check(t, os.Symlink(home+"/.pyenv/versions/3/bin/python3", venv+"/bin/python"))
	check(t, os.MkdirAll(home+"/.local/bin", 0o700))
	check(t, os.Symlink(venv+"/bin/x", home+"/.local/bin/x"))
	paths := installation(home + "/.local/bin/x")
	for path, want := range map[string]bool{
		venv + "/lib/x.py": true, venv + "/pyvenv.cfg": true, home + "/.pyenv/versions/3/lib/os.py": true,
		home + "/.local/share/keyrings/login": false, home + "/.local/state/secrev": false, home + "/secrev.env": false,
	} {
		same(t, path, slices.ContainsFunc(paths, func(allowed string) bool { return strings.HasPrefix(path+"/", allowed+"/") }), want)
	}
}

func TestWrongSettingsAreRefused(t *testing.T) {
	for _, wrong := range [][2]string{
		{"SECREV_TOOL_TIMEOUT", "5"}, {"SECREV_TOOL_TIMEOUT", "-1s"}, {"SECREV_TOOL_MEMORY", "lots"}, {"SECREV_TOOL_MEMORY", "4096"},
		{"SECREV_TOOL_SANDBOX", "off"}, {"SECREV_TOOLS_DIR", "bin"}, {"SECREV_TOOL_READ", "."}, {"SECREV_SEMGREP_RULES", "p/secrets,rules"},
		{"SECREV_OSV_URL", "http://osv.invalid"}, {"SECREV_NPM_REGISTRY", "https://me:word@npm.invalid"},
	} {
		_, err := New(func(name string) string { return env{wrong[0]: wrong[1]}[name] }, Options{Audits: true})
		if err == nil || !strings.HasPrefix(err.Error(), wrong[0]) {
			t.Errorf("%s gave: %v", wrong, err)
		}
	}
	same(t, "sizes", []int64{parseSize("512M"), parseSize("2GiB")}, []int64{512 << 20, 2 << 30})
}

func TestAProgramSaysItsRelease(t *testing.T) {
	t.Parallel()
	// checkov and cfn-lint take seconds to start, and answer as pip-audit does.
	for _, name := range []string{"semgrep", "gitleaks", "zizmor", "pip-audit", "npm-audit"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			release, err := scan.Tool(newTool(t, name, nil)).Release(t.Context())
			check(t, err)
			same(t, "parts of "+release, len(strings.Split(release, ".")), 3)
		})
	}
}
