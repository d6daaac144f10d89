// Package hooks installs, checks and removes the companion's git hooks.
//
// Each installation is a folder in the user's data folder, never in a
// repository: core.hooksPath needs an absolute path, and if that pointed into a
// repository that was then moved, git would run no hook at all and say nothing.
package hooks

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"secrev/mirror"
)

// Gated lists the hooks at which secrev scans.
var Gated = []string{"pre-commit", "pre-merge-commit", "pre-push"}

// passedOn lists git's other hooks. core.hooksPath hides those of every name,
// so a folder that it points to must forward them all.
var passedOn = strings.Fields(`applypatch-msg pre-applypatch post-applypatch prepare-commit-msg commit-msg post-commit
	pre-rebase post-checkout post-merge pre-auto-gc post-rewrite reference-transaction post-index-change
	sendemail-validate fsmonitor-watchman p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit
	pre-receive update proc-receive post-receive post-update push-to-checkout`)

// The git settings that an installation uses.
const (
	hooksPathKey = "core.hooksPath"
	// includeKey is a section of our own, which git adds at the end of a
	// repository's config. So it still wins after husky sets core.hooksPath again.
	includeKey = "includeIf.gitdir:**.path"
)

func configName(event string) string { return "secrev-" + event }

// An Installation is one set of hooks, for one repository or for all.
type Installation struct {
	// Dir holds the folder hooks, its pins and this record.
	Dir string `json:"-"`
	// Repo is the repository's git folder, or empty for all repositories.
	Repo string `json:"repo,omitempty"`
	// Config is set if git's config hooks run it, and not core.hooksPath.
	Config bool   `json:"config"`
	Binary string `json:"binary"`
	// Adopted is set if the global installation made it, for a husky repository.
	Adopted bool `json:"adopted,omitempty"`
	// Created lists the files and folders that it made outside Dir.
	Created []string `json:"created,omitempty"`
	// SetAside lists what this run moved out of the hooks folder, which it did not write.
	SetAside []string `json:"-"`
}

const (
	recordFile = "installation.json"
	globalName = "global"
)

// userDir returns the folder that an environment variable names, or its default in HOME.
func userDir(variable string, fallback ...string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(append([]string{home}, fallback...)...), err
}

// dirFor returns where the global installation, or a new one for a repository,
// goes. A repository's path does not name it: another may have moved from there.
func dirFor(repo string) (string, error) {
	data, err := userDir("XDG_DATA_HOME", ".local", "share")
	name := globalName
	if repo != "" {
		name = "repo-" + strings.ToLower(rand.Text()[:12])
	}
	return filepath.Join(data, "secrev", "hooks", name), err
}

// ownerOf returns the installation folder of a path that is a hooks folder of ours.
func ownerOf(hooksDir string) (string, bool) {
	dir := filepath.Dir(filepath.Clean(hooksDir))
	return dir, filepath.Base(hooksDir) == "hooks" && strings.HasSuffix(filepath.ToSlash(filepath.Dir(dir)), "/secrev/hooks")
}

func (in *Installation) hooksDir() string { return filepath.Join(in.Dir, "hooks") }

// names returns the hooks that it must have. They come from this program, and
// from no file that could be edited to agree with a missing hook.
func (in *Installation) names() []string {
	if in.Config {
		return Gated
	}
	return slices.Concat(Gated, passedOn)
}

func (in *Installation) settings() mirror.Settings {
	if in.Repo == "" {
		return mirror.GlobalSettings()
	}
	return mirror.SettingsAt(in.Repo)
}

// Command returns the command that makes this installation again.
func (in *Installation) Command() string {
	if in.Repo == "" {
		return "secrev install --global"
	}
	return "secrev install"
}

// load reads the record in dir. With an error it still returns the folder.
func load(dir string) (*Installation, error) {
	in := &Installation{Dir: dir}
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err == nil {
		if err = json.Unmarshal(data, in); err != nil {
			err = fmt.Errorf("%s: %w", filepath.Join(dir, recordFile), err)
		}
	}
	return in, err
}

// wiring returns the settings that an installation for this scope has made, and
// the folder that they point to, or "". So it finds that of a repository that moved.
func (in *Installation) wiring(ctx context.Context) (settings []mirror.Setting, dir string, err error) {
	keys := []string{map[bool]string{true: hooksPathKey, false: includeKey}[in.Repo == ""]}
	for _, event := range Gated {
		key := "hook." + configName(event)
		keys = append(keys, key+".command", key+".event", key+".enabled")
	}
	for _, key := range keys {
		values, err := in.settings().Own(ctx, key)
		if err != nil {
			return nil, "", err
		}
		for _, v := range values {
			folder := filepath.Dir(unquote(v.Value))
			switch key {
			case hooksPathKey:
				folder = v.Value
			case includeKey:
				folder = filepath.Join(folder, "hooks")
			}
			owner, ours := ownerOf(folder)
			if ours {
				dir = owner
			}
			if ours || key != keys[0] {
				settings = append(settings, v)
			}
		}
	}
	return settings, dir, nil
}

// current returns the installation for a repository's git folder, or the global
// one, as far as it exists: a damaged record must not stop its repair or removal.
func current(ctx context.Context, repo string) (in *Installation, exists bool, err error) {
	in = &Installation{Repo: repo}
	_, found, err := in.wiring(ctx)
	if err != nil {
		return nil, false, err
	}
	usual, err := dirFor(repo)
	if err != nil {
		return nil, false, err
	}
	in, err = load(cmp.Or(found, usual))
	// A copy of a repository points to the original's folder, which stays the original's.
	if _, statErr := os.Stat(in.Repo); in.Repo != repo && statErr == nil && repo != "" {
		in = &Installation{Dir: usual}
	}
	in.Repo = repo
	return in, found != "" || !errors.Is(err, fs.ErrNotExist), nil
}
