package mirror

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Settings is the user's git configuration as one repository sees it, or as it
// is outside any. Nothing is overridden, so it tells which hooks git will run.
type Settings struct {
	git git
	// scope is the option that names the file that Set and Append write.
	scope string
}

// GlobalSettings returns the settings outside any repository.
func GlobalSettings() Settings {
	return Settings{git{"", append(withoutHookVariables(os.Environ()), "LC_ALL=C", "GIT_DIR="+os.DevNull)}, "--global"}
}

// SettingsAt returns the settings of the repository that holds dir.
func SettingsAt(dir string) Settings {
	return Settings{git{dir, append(withoutHookVariables(os.Environ()), "LC_ALL=C")}, "--local"}
}

// ask returns a command's output. Exit codes in quiet mean that there is nothing to say.
func (s Settings) ask(ctx context.Context, quiet []int, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.git.dir, s.git.env, &stderr
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && slices.Contains(quiet, exit.ExitCode()) {
		return "", nil
	} else if err != nil {
		return "", gitError(args[0], stderr.String(), err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Get returns the value in force, or "".
func (s Settings) Get(ctx context.Context, key string) (string, error) {
	return s.ask(ctx, []int{1}, "config", "--get", key)
}

// Paths returns every value of a key that holds paths, the one in force last.
func (s Settings) Paths(ctx context.Context, key string) ([]string, error) {
	out, err := s.ask(ctx, []int{1}, "config", "--path", "--null", "--get-all", key)
	return output{stdout: out}.records("\x00"), err
}

// Origin returns the file that sets the value in force.
func (s Settings) Origin(ctx context.Context, key string) (string, error) {
	out, err := s.ask(ctx, []int{1}, "config", "--show-origin", "--null", "--get", key)
	origin, _, _ := strings.Cut(out, "\x00")
	return strings.TrimPrefix(origin, "file:"), err
}

// A Setting is one value, as it is written in one file.
type Setting struct{ File, Key, Value string }

// Own returns a key's values in the repository's files, or in the user's. A
// user can have two, and git may since have turned to writing the other.
func (s Settings) Own(ctx context.Context, key string) ([]Setting, error) {
	out, err := s.ask(ctx, []int{1}, "config", "--show-scope", "--show-origin", "--null", "--get-all", key)
	var own []Setting
	for entry := range slices.Chunk(output{stdout: out}.records("\x00"), 3) {
		if len(entry) == 3 && "--"+entry[0] == s.scope {
			own = append(own, Setting{strings.TrimPrefix(entry[1], "file:"), key, entry[2]})
		}
	}
	return own, err
}

// Set writes a key's only value.
func (s Settings) Set(ctx context.Context, key, value string) error {
	_, err := s.ask(ctx, nil, "config", s.scope, "--replace-all", key, value)
	return err
}

// Append writes a value in a new section at the end of the file, where it
// outranks the file's other values and includes, and replaces none.
func (s Settings) Append(ctx context.Context, key, value string) error {
	const unused = "secrev-new"
	section, name, _ := strings.Cut(key, ".")
	err := s.Set(ctx, unused+"."+name, value)
	if err == nil {
		_, err = s.ask(ctx, nil, "config", s.scope, "--rename-section", unused, section)
	}
	return err
}

// Unset takes away a value that Own returned.
func (s Settings) Unset(ctx context.Context, v Setting) error {
	const notSet = 5
	_, err := s.ask(ctx, []int{notSet}, "config", "--file="+v.File, "--fixed-value", "--unset-all", v.Key, v.Value)
	return err
}

// WriteSetting puts one value in a config file of our own.
func WriteSetting(ctx context.Context, file, key, value string) error {
	s := GlobalSettings()
	s.scope = "--file=" + file
	return s.Set(ctx, key, value)
}

// CommonDir returns the git folder that all of the repository's work trees share.
func (s Settings) CommonDir(ctx context.Context) (string, error) {
	dir, err := s.ask(ctx, nil, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return "", fmt.Errorf("%s is %w", s.git.dir, ErrNotRepository)
	}
	return filepath.Clean(dir), err
}

// ConfigHooks returns the names of the enabled hooks that the configuration
// gives an event. A git before 2.54 has none.
func (s Settings) ConfigHooks(ctx context.Context, event string) []string {
	out, _ := s.ask(ctx, nil, "hook", "list", event) // It fails if there are none, or git is too old.
	return slices.DeleteFunc(strings.Split(out, "\n"), func(line string) bool { return line == "" || strings.ContainsAny(line, " \t") })
}

// A Git is one git program.
type Git struct {
	Path, Version string
	// ConfigHooks says whether it runs the hooks that its configuration names.
	ConfigHooks bool
}

// Gits returns the git on PATH, and then each other one on PATH or where
// systems keep theirs, which a desktop client may run instead.
func Gits(ctx context.Context) ([]Git, error) {
	first, err := exec.LookPath("git")
	if err != nil {
		return nil, errNoGit
	}
	candidates := []string{first}
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/local/bin", "/usr/bin") {
		if path, err := exec.LookPath(filepath.Join(dir, "git")); err == nil && filepath.IsAbs(path) {
			candidates = append(candidates, path)
		}
	}
	var gits []Git
	seen := map[string]bool{}
	for _, path := range candidates {
		target, _ := filepath.EvalSymlinks(path) // LookPath has just found it.
		if seen[target] {
			continue
		}
		seen[target] = true
		out, err := exec.CommandContext(ctx, path, "version").Output()
		g := Git{Path: path, Version: strings.TrimSpace(strings.TrimPrefix(string(out), "git version "))}
		var major, minor int
		if _, scanErr := fmt.Sscanf(g.Version, "%d.%d", &major, &minor); err == nil && scanErr == nil {
			g.ConfigHooks = major > 2 || major == 2 && minor >= 54
			gits = append(gits, g)
		} else if path == first {
			return nil, fmt.Errorf("%s does not say its version", path)
		}
	}
	return gits, nil
}
