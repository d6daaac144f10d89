package tools

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A lockedPython is an entry of poetry.lock, uv.lock or pylock.toml.
type lockedPython struct {
	Name, Version, Category string
	Groups                  []string
	Source, VCS, Directory  map[string]any
	// uv gives each need as a table with a name. Poetry's have another shape.
	Dependencies any
	Extras       map[string]any `toml:"optional-dependencies"`
	Dev          map[string]any `toml:"dev-dependencies"`
}

func (p lockedPython) source() string {
	has := func(key string) bool { return p.Source[key] != nil || p.Source["type"] == key }
	switch {
	case has("git") || p.VCS != nil:
		return fromGit
	case slices.ContainsFunc([]string{"editable", "virtual", "directory", "path", "file"}, has) || p.Directory != nil:
		return fromWorkspace
	}
	return fromRegistry
}

func readPythonLock(f *file) (found inventory, err error) {
	if path.Base(f.item.Path) == "Pipfile.lock" {
		return readPipenv(f)
	}
	var lock struct {
		Package, Packages []lockedPython
		// Each format has one of these. Poetry's comes last, and so shows that the file is whole.
		Metadata    map[string]any
		Version     int
		LockVersion string `toml:"lock-version"`
	}
	if toml.Unmarshal(f.text, &lock) != nil || lock.Metadata == nil && lock.Version == 0 && lock.LockVersion == "" {
		return found, errors.New("it is damaged or cut short")
	}
	entries, lines := slices.Concat(lock.Package, lock.Packages), firstLines(f.text, `name = "`)
	development := onlyForDevelopment(entries)
	for _, entry := range entries {
		p := pythonPackage(entry.Name, entry.Version, entry.source(), lines[entry.Name])
		p.Development = development[entry.Name] || entry.Category == "dev" ||
			len(entry.Groups) > 0 && !slices.ContainsFunc(entry.Groups, func(group string) bool { return !developmentName().MatchString(group) })
		found.packages = append(found.packages, p)
	}
	return found, nil
}

// onlyForDevelopment follows uv's graph from the project's own packages.
func onlyForDevelopment(entries []lockedPython) map[string]bool {
	needs, roots := map[string][]string{}, map[bool][]string{}
	for _, entry := range entries {
		for _, groups := range []map[string]any{{"": entry.Dependencies}, entry.Extras, entry.Dev} {
			for group, listed := range groups {
				tables, _ := listed.([]any)
				for _, table := range tables {
					fields, _ := table.(map[string]any)
					name, _ := fields["name"].(string)
					if development := developmentName().MatchString(group); entry.source() == fromWorkspace {
						roots[development] = append(roots[development], name)
					} else {
						needs[entry.Name] = append(needs[entry.Name], name)
					}
				}
			}
		}
	}
	only := map[string]bool{}
	for _, development := range []bool{false, true} {
		for pending := roots[development]; len(pending) > 0; pending = pending[1:] {
			if _, reached := only[pending[0]]; !reached {
				only[pending[0]], pending = development, append(pending, needs[pending[0]]...)
			}
		}
	}
	return only
}

func readPipenv(f *file) (found inventory, err error) {
	var lock map[string]json.RawMessage
	if json.Unmarshal(f.text, &lock) != nil || lock["default"] == nil {
		return found, errors.New("it is damaged or cut short")
	}
	delete(lock, "_meta")
	lines := firstLines(f.text, `"`)
	for _, category := range slices.Sorted(maps.Keys(lock)) {
		var entries map[string]struct{ Version, Git, Path, File string }
		if json.Unmarshal(lock[category], &entries) != nil {
			return found, errors.New("one of its categories is no list of packages")
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			entry, source := entries[name], fromRegistry
			if entry.Git != "" {
				source = fromGit
			} else if entry.Version == "" && entry.Path+entry.File != "" {
				source = fromWorkspace
			}
			p := pythonPackage(name, strings.TrimLeft(entry.Version, "="), source, lines[name])
			p.Development = developmentName().MatchString(category)
			found.packages = append(found.packages, p)
		}
	}
	return found, nil
}

// firstLines maps each quoted word that follows start, at the start of a line, to the first such line.
func firstLines(text []byte, start string) map[string]int {
	lines, number := map[string]int{}, 0
	for line := range strings.Lines(string(text)) {
		number++
		if rest, found := strings.CutPrefix(strings.TrimSpace(line), start); found {
			if word, _, _ := strings.Cut(rest, `"`); lines[word] == 0 {
				lines[word] = number
			}
		}
	}
	return lines
}
