package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"secrev/mirror"
)

// Options say what to install.
type Options struct {
	// Path is in the repository, or is empty for all repositories.
	Path string
	// Config asks for git's config hooks, which shadow nothing.
	Config bool
	// Adopted marks an installation that the global one makes, and later removes.
	Adopted bool
}

// repoOf returns the git folder of the repository that holds path, or "" for no path.
func repoOf(ctx context.Context, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s does not exist", path)
	}
	return mirror.SettingsAt(path).CommonDir(ctx)
}

// Install makes or mends an installation. Run twice, it changes nothing.
func Install(ctx context.Context, o Options) (*Installation, error) {
	repo, err := repoOf(ctx, o.Path)
	if err != nil {
		return nil, err
	}
	in, existed, err := current(ctx, repo)
	if err != nil {
		return nil, err
	}
	if in.Binary, _, err = Binary(); err != nil {
		return nil, err
	}
	in.Config, in.Adopted = o.Config, o.Adopted && (in.Adopted || !existed)
	if home, err := os.UserHomeDir(); err == nil && repo == "" {
		in.willCreate(filepath.Join(home, ".gitconfig"))
	}
	steps := []func() error{in.writeHooks, in.save, func() error { return in.wire(ctx) }}
	if repo == "" {
		steps = append(steps, in.installSkill, func() error { return in.tellHusky(!in.Config) }, in.save,
			func() error { return in.tendAdopted(ctx, !in.Config) })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return in, nil
}

// Binary returns the path by which hooks should run this program: the one on
// PATH if that is this program, since a package manager's link outlasts upgrades.
func Binary() (path string, onPath bool, err error) {
	self, err := os.Executable()
	if found, lookErr := exec.LookPath("secrev"); err == nil && lookErr == nil && sameFile(self, found) {
		return found, true, nil
	}
	return self, false, err
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// writeHooks leaves the hooks folder holding exactly our scripts. What else is
// there may be somebody's work or evidence, so it is set aside, not deleted.
func (in *Installation) writeHooks() error {
	if err := in.mkdir(filepath.Dir(in.Dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(in.hooksDir(), 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(in.hooksDir())
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if file := filepath.Join(in.hooksDir(), entry.Name()); isOurs(file) {
			if !slices.Contains(in.names(), entry.Name()) {
				err = errors.Join(err, os.Remove(file))
			}
		} else {
			err = errors.Join(err, in.setAside(file))
		}
	}
	for _, name := range in.names() {
		err = errors.Join(err, WriteFile(filepath.Join(in.hooksDir(), name), []byte(in.script(name)), 0o700))
	}
	return errors.Join(err, WriteFile(filepath.Join(in.Dir, pinsFile), in.pins(), 0o600))
}

func (in *Installation) save() error {
	data, err := json.MarshalIndent(in, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(filepath.Join(in.Dir, recordFile), append(data, '\n'), 0o600)
}

// wire makes git's settings run this installation, by its one mechanism.
func (in *Installation) wire(ctx context.Context) error {
	s := in.settings()
	hooksDir := filepath.ToSlash(in.hooksDir())
	if now, err := s.Get(ctx, hooksPathKey); err != nil || now == hooksDir && in.Repo == "" && !in.Config {
		return err
	}
	if err := in.unwire(ctx); err != nil {
		return err
	}
	switch {
	case in.Config:
		for _, event := range Gated {
			key := "hook." + configName(event)
			if err := cmp.Or(s.Set(ctx, key+".command", Quote(hooksDir+"/"+event)), s.Set(ctx, key+".event", event)); err != nil {
				return err
			}
		}
		return nil
	case in.Repo == "":
		return s.Append(ctx, hooksPathKey, hooksDir)
	}
	file := filepath.Join(in.Dir, "gitconfig")
	if err := mirror.WriteSetting(ctx, file, hooksPathKey, hooksDir); err != nil {
		return err
	}
	return s.Set(ctx, includeKey, filepath.ToSlash(file))
}

// unwire takes our settings, of either mechanism, out of git's.
func (in *Installation) unwire(ctx context.Context) error {
	settings, _, err := in.wiring(ctx)
	for _, setting := range settings {
		err = cmp.Or(err, in.settings().Unset(ctx, setting))
	}
	return err
}

// Uninstall puts back what was there, and returns the installation, or nil if
// there was none. The global one takes with it those that it adopted.
func Uninstall(ctx context.Context, path string) (*Installation, error) {
	repo, err := repoOf(ctx, path)
	if err != nil {
		return nil, err
	}
	in, exists, err := current(ctx, repo)
	if err != nil || !exists {
		return nil, err
	}
	if err := in.unwire(ctx); err != nil {
		return nil, err
	}
	if repo == "" {
		if err := errors.Join(in.tendAdopted(ctx, false), in.tellHusky(false), in.removeSkill()); err != nil {
			return nil, err
		}
	}
	return in, in.remove()
}

// tendAdopted brings the installations that the global one made up to date with
// it, or removes them.
func (in *Installation) tendAdopted(ctx context.Context, keep bool) error {
	entries, _ := os.ReadDir(filepath.Dir(in.Dir)) // It may be gone already.
	var err error
	for _, entry := range entries {
		other, loadErr := load(filepath.Join(filepath.Dir(in.Dir), entry.Name()))
		switch {
		case loadErr != nil || !other.Adopted:
		case keep:
			other.Binary = in.Binary
			err = errors.Join(err, other.writeHooks(), other.save())
		default:
			// Its repository may have gone, and another may be at that path. If it
			// has moved, git ignores an include whose file is missing.
			if _, dir, _ := other.wiring(ctx); dir == other.Dir {
				err = errors.Join(err, other.unwire(ctx))
			}
			err = errors.Join(err, other.remove())
		}
		in.SetAside = append(in.SetAside, other.SetAside...)
	}
	return err
}
