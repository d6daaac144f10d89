package hooks

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"secrev/mirror"
)

// An Event says what git will run for one gated hook.
type Event struct {
	Name string
	// Runs lists the config hooks and scripts, in git's order.
	Runs []string
	// Gated says whether one of them is secrev's.
	Gated bool
}

// An Inspection says what protects one place.
type Inspection struct {
	// Repo is the repository's git folder, or empty outside any.
	Repo   string
	Events []Event
	// Installations are those that git runs here or, if none, that it was meant to.
	Installations []*Installation
	Integrity     Integrity
}

// Inspect asks git what it will run in path, and checks those hooks. Outside a
// repository it tells what a new one would get.
func Inspect(ctx context.Context, path string) (Inspection, error) {
	var in Inspection
	s := mirror.GlobalSettings()
	repo, err := repoOf(ctx, path)
	if err == nil && repo != "" {
		in.Repo, s = repo, mirror.SettingsAt(path)
	} else if err != nil && !errors.Is(err, mirror.ErrNotRepository) {
		return in, err
	}
	folders, err := s.Paths(ctx, hooksPathKey)
	if err != nil {
		return in, err
	}
	var dirs []string
	for _, name := range Gated {
		event, running, err := in.event(ctx, s, name, folders)
		if err != nil {
			return in, err
		}
		in.Events, dirs = append(in.Events, event), append(dirs, running...)
	}
	for _, scope := range []string{in.Repo, ""} {
		if meant, exists, err := current(ctx, scope); err != nil {
			return in, err
		} else if exists && len(dirs) == 0 {
			dirs = []string{meant.Dir}
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		in.check(dir)
	}
	if len(dirs) == 0 {
		in.Integrity.Expected = len(Gated)
	}
	for _, event := range in.Events {
		if len(dirs) == 0 {
			in.Integrity.add(Missing, event.Name, "secrev is not installed here")
		} else if !event.Gated {
			in.Integrity.add(Shadowed, event.Name, in.shadow(ctx, s, folders))
		}
	}
	if in.Integrity.Checked == 0 {
		in.Integrity.add(Unchecked, "all", "not one hook was checked, which proves nothing")
	}
	return in, nil
}

func (in *Inspection) check(dir string) {
	installation, err := load(dir)
	if errors.Is(err, fs.ErrNotExist) {
		in.Integrity.add(Missing, recordFile, "it is gone from "+dir)
	} else if err != nil {
		in.Integrity.add(Unparsed, recordFile, err.Error())
	}
	if err != nil && filepath.Base(dir) != globalName {
		installation.Repo = in.Repo
	}
	in.Installations = append(in.Installations, installation)
	installation.verify(&in.Integrity)
}

// event returns what runs for a hook, and the folders of our installations among that.
func (in *Inspection) event(ctx context.Context, s mirror.Settings, name string, folders []string) (Event, []string, error) {
	event := Event{Name: name}
	var dirs []string
	for _, hook := range s.ConfigHooks(ctx, name) {
		command, err := s.Get(ctx, "hook."+hook+".command")
		if err != nil {
			return event, nil, err
		}
		event.Runs = append(event.Runs, command)
		script := unquote(command)
		if dir, ours := ownerOf(filepath.Dir(script)); ours && command == Quote(script) && filepath.Base(script) == name {
			dirs = append(dirs, dir)
		}
	}
	folder := in.folder(folders)
	if dir, ours := ownerOf(folder); ours {
		dirs, event.Runs = append(dirs, dir), append(event.Runs, filepath.Join(folder, name))
		folder = in.folder(slices.DeleteFunc(slices.Clone(folders), func(f string) bool {
			_, ours := ownerOf(f)
			return ours
		}))
	}
	if script := filepath.Join(folder, name); folder != "" && runnable(script) {
		event.Runs = append(event.Runs, script)
		if len(dirs) > 0 && name != "pre-push" && len(event.Runs) > 1 && filepath.Dir(event.Runs[len(event.Runs)-2]) == in.folder(folders) {
			slices.Reverse(event.Runs[len(event.Runs)-2:]) // See commitLast.
		}
	}
	event.Gated = len(dirs) > 0
	return event, dirs, nil
}

// folder returns the hooks folder that the last of these core.hooksPath values
// names, or the repository's own.
func (in *Inspection) folder(values []string) string {
	if len(values) == 0 || values[len(values)-1] == "" {
		return map[bool]string{true: filepath.Join(in.Repo, "hooks")}[in.Repo != ""]
	}
	folder := filepath.Clean(values[len(values)-1])
	if !filepath.IsAbs(folder) && filepath.Base(in.Repo) == ".git" {
		return filepath.Join(filepath.Dir(in.Repo), folder)
	}
	return folder
}

// shadow says why git does not run the installation that was meant.
func (in *Inspection) shadow(ctx context.Context, s mirror.Settings, folders []string) string {
	if in.Installations[0].Config {
		if gits, err := mirror.Gits(ctx); err == nil && !gits[0].ConfigHooks {
			return "git " + gits[0].Version + " does not run config hooks"
		}
		return "its config hook is disabled, changed or unset"
	}
	if len(folders) == 0 {
		return "core.hooksPath no longer points to it"
	}
	origin, _ := s.Origin(ctx, hooksPathKey) // The value alone will do.
	return "core.hooksPath is " + folders[len(folders)-1] + ", set in " + cmp.Or(origin, "git's settings")
}

// Remedy returns the command that mends what Integrity found.
func (in *Inspection) Remedy() string {
	switch {
	case len(in.Installations) == 0:
		return "secrev install --global"
	case in.Repo != "" && slices.ContainsFunc(in.Events, func(e Event) bool { return !e.Gated }):
		return "secrev install"
	}
	return in.Installations[0].Command()
}
