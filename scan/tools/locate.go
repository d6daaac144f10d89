package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// searchPath is PATH without its relative entries, which in a hook lie in the
// scanned repository.
func searchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// locate returns the path of a program, or "" if it is not installed. It looks
// in only, if that is set.
func locate(name, only string) string {
	if only != "" {
		return lookIn(name, only)
	}
	// npm puts a project's own programs on the PATH of its scripts, and so of hooks.
	dirs := slices.DeleteFunc(searchPath(), func(dir string) bool { return filepath.Base(filepath.Dir(dir)) == "node_modules" })
	if found := lookIn(name, dirs...); found != "" {
		return found
	}
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return ""
	}
	return lookIn(name, filepath.Join(filepath.Dir(self), "..", ".tools", "scanners", "bin"))
}

func lookIn(name string, dirs ...string) string {
	for _, dir := range dirs {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && filepath.Base(dir) == "shims" {
			return behindShim(path)
		} else if err == nil {
			return path
		}
	}
	return ""
}

// behindShim returns the program that a shim of pyenv, nodenv, asdf or mise
// stands for: that of the global version, or else the last installed. The shim
// itself needs the user's HOME, and stays the same across upgrades.
func behindShim(shim string) string {
	root, name := filepath.Dir(filepath.Dir(shim)), filepath.Base(shim)
	global, _ := os.ReadFile(filepath.Join(root, "version"))
	for version := range strings.FieldsSeq(string(global)) {
		if path := lookIn(name, filepath.Join(root, "versions", version, "bin")); path != "" {
			return path
		}
	}
	newest, when := shim, time.Time{}
	for _, pattern := range []string{"versions/*/bin", "installs/*/*/bin", "installs/*/*"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern, name))
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && !info.IsDir() && info.ModTime().After(when) {
				newest, when = path, info.ModTime()
			}
		}
	}
	return newest
}

// stamp changes when a program is upgraded: installers write its file anew, or
// link to another.
func stamp(program string) string {
	target, err := filepath.EvalSymlinks(program)
	if program == "" || err != nil {
		return ""
	}
	paths := []string{target}
	if strings.Contains(target, "node_modules") {
		paths = append(paths, filepath.Dir(target)) // npm may give every file one fixed time.
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			target += fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
		}
	}
	return target
}
