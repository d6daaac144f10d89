package tools

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// settings are the operator's choices, checked.
type settings struct {
	get func(name string) string
	// dir, if set, is the only place where programs are looked for.
	dir               string
	timeout           time.Duration
	memory            int64
	needSandbox       bool
	readable, private []string
	// ruleFolders are absolute, and registryRules are names such as p/secrets.
	ruleFolders, registryRules []string
}

func readSettings(get func(string) string, o Options) (s *settings, err error) {
	s = &settings{get: get}
	if s.timeout, err = time.ParseDuration(cmp.Or(get("SECREV_TOOL_TIMEOUT"), "5m")); err != nil || s.timeout <= 0 {
		return nil, fmt.Errorf("SECREV_TOOL_TIMEOUT: %q is no length of time; write it like 90s or 5m", get("SECREV_TOOL_TIMEOUT"))
	}
	if s.memory = parseSize(cmp.Or(get("SECREV_TOOL_MEMORY"), "4G")); s.memory == 0 {
		return nil, fmt.Errorf("SECREV_TOOL_MEMORY: %q is no size; write it like 512M or 4G", get("SECREV_TOOL_MEMORY"))
	}
	sandbox := cmp.Or(get("SECREV_TOOL_SANDBOX"), "auto")
	if s.needSandbox = sandbox == "required"; !s.needSandbox && sandbox != "auto" {
		return nil, fmt.Errorf("SECREV_TOOL_SANDBOX: %q is neither auto nor required", sandbox)
	}
	for _, path := range o.Private {
		if absolute, err := filepath.Abs(path); err == nil && path != "" {
			s.private = append(s.private, absolute)
		}
	}
	if dir := get("SECREV_TOOLS_DIR"); dir != "" {
		if s.dir, err = absolute("SECREV_TOOLS_DIR", dir); err != nil {
			return nil, err
		}
	}
	for _, entry := range list(get("SECREV_TOOL_READ")) {
		if entry, err = absolute("SECREV_TOOL_READ", entry); err != nil {
			return nil, err
		}
		s.readable = append(s.readable, entry)
	}
	for _, entry := range list(get("SECREV_SEMGREP_RULES")) {
		if strings.HasPrefix(entry, "p/") || strings.HasPrefix(entry, "r/") {
			s.registryRules = append(s.registryRules, entry)
			continue
		}
		if entry, err = absolute("SECREV_SEMGREP_RULES", entry); err != nil {
			return nil, fmt.Errorf("%w, or a registry name such as p/security-audit", err)
		}
		s.ruleFolders = append(s.ruleFolders, entry)
	}
	return s, nil
}

func list(text string) (entries []string) {
	for entry := range strings.SplitSeq(text, ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// absolute refuses a relative path, which in a hook would lie in the scanned repository.
func absolute(name, path string) (string, error) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:])
	}
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("%s: %q is relative; give an absolute path", name, path)
	}
	return filepath.Clean(path), nil
}

// parseSize reads 512M, 4G or 4GiB. It returns 0 for anything else.
func parseSize(text string) int64 {
	text = strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I")
	for suffix, shift := range map[string]int{"M": 20, "G": 30} {
		if digits, found := strings.CutSuffix(text, suffix); found {
			if n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 24); err == nil {
				return int64(n) << shift
			}
		}
	}
	return 0
}
