// Package env gives both programs their settings: from the environment, then
// from ~/secrev.env.
package env

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"secrev/decide"
)

// Lookup returns a setting's value, or "" if it is not set.
type Lookup func(name string) string

// Load reads ~/secrev.env, if there is one.
func Load() (Lookup, error) {
	var saved map[string]string
	if _, err := os.UserHomeDir(); err == nil {
		if saved, err = readFile(File()); err != nil {
			return nil, err
		}
	}
	return func(name string) string {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return value
		}
		return saved[name]
	}, nil
}

// File returns the path of the file of settings.
func File() string { return Path("~/secrev.env") }

// Path returns a path as a person wrote it, with a leading ~ expanded.
func Path(value string) string {
	if home, err := os.UserHomeDir(); err == nil && (value == "~" || strings.HasPrefix(value, "~/")) {
		return filepath.Join(home, value[1:])
	}
	return value
}

func readFile(name string) (map[string]string, error) {
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
		return nil, fmt.Errorf("%s holds credentials and is open to other users; run: chmod 600 %s", name, name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	values, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return values, nil
}

// parse reads NAME=value lines. It expands nothing, since secrets hold dollar
// signs, and its errors quote nothing, since a line may hold one.
func parse(data []byte) (map[string]string, error) {
	assignment := regexp.MustCompile(`^(?:export\s+)?(\w+)\s*=(?:\s*"([^"]*)"|\s*'([^']*)'|()|\s*([^\s"'“”„‘’].*?))(?:\s+#.*)?$`)
	text, err := decide.Text(data)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(text))
	for i, line := range strings.Split(plain, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		match := assignment.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("line %d is not NAME=value on one line, or has an unclosed or curly quote", i+1)
		}
		values[match[1]] = strings.Join(match[2:], "")
	}
	return values, nil
}
