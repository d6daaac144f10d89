package tools

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

// An npmEntry is a folder that npm would make.
type npmEntry struct {
	Name, Version string
	// Resolved is false for a bundled package, in some old files.
	Resolved  any
	Link, Dev bool
}

// A nestedEntry is one of lockfileVersion 1.
type nestedEntry struct {
	npmEntry
	Dependencies map[string]nestedEntry
}

func readNpmLock(f *file) (found inventory, err error) {
	var lock struct {
		LockfileVersion int
		Packages        map[string]npmEntry
		Dependencies    map[string]nestedEntry
	}
	if json.Unmarshal(f.text, &lock) != nil || lock.Packages == nil && lock.Dependencies == nil && lock.LockfileVersion != 1 {
		return found, errors.New("it is damaged or cut short")
	}
	if len(lock.Packages) == 0 {
		lock.Packages = map[string]npmEntry{}
		flatten(lock.Packages, "", lock.Dependencies)
	}
	lines := firstLines(f.text, `"`)
	for _, folder := range slices.Sorted(maps.Keys(lock.Packages)) {
		entry, at := lock.Packages[folder], strings.LastIndex("/"+folder, "/node_modules/")
		resolved, _ := entry.Resolved.(string)
		if at < 0 || entry.Version+resolved == "" {
			continue // The project itself, or an optional package that npm skipped.
		}
		installedAs := folder[at+len("node_modules/"):]
		p := scan.Package{
			Ecosystem: osv.Npm, Name: cmp.Or(entry.Name, installedAs), Version: entry.Version, Source: fromRegistry,
			Development: entry.Dev, Line: cmp.Or(lines[folder], lines[installedAs]),
		}
		if p.Name != installedAs {
			p.Alias = installedAs
		}
		switch origin := cmp.Or(resolved, entry.Version); {
		case entry.Link || strings.HasPrefix(origin, "file:"):
			p.Source = fromWorkspace
		case strings.HasPrefix(origin, "git"):
			p.Source = fromGit
		}
		found.packages = append(found.packages, p)
	}
	return found, nil
}

func flatten(into map[string]npmEntry, parent string, entries map[string]nestedEntry) {
	for name, entry := range entries {
		if actual, aliased := strings.CutPrefix(entry.Version, "npm:"); aliased && strings.LastIndex(actual, "@") > 0 {
			at := strings.LastIndex(actual, "@")
			entry.Name, entry.Version = actual[:at], actual[at+1:]
		}
		folder := path.Join(parent, "node_modules", name)
		into[folder] = entry.npmEntry
		flatten(into, folder, entry.Dependencies)
	}
}
