package lockfile

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

// An npmEntry is a folder that npm would make.
type npmEntry struct {
	npmNeeds
	Name, Version                   string
	Resolved                        loose
	Link, Dev, Optional, Extraneous bool
	line                            int
}

// An oldNpmEntry is of lockfileVersion 1, which nests them.
type oldNpmEntry struct {
	Version       string
	Resolved      loose
	Dev, Optional bool
	Requires      table
	Dependencies  map[string]oldNpmEntry
}

const modules = "node_modules/"

func flatten(into map[string]npmEntry, old map[string]oldNpmEntry, folder string, keys []string, lineOf func(...string) int) {
	for name, e := range old {
		p, at, keys := npmPackage(name, e.Version), path.Join(folder, modules, name), slices.Concat(keys, []string{"dependencies", name})
		if p.Version == "" {
			e.Resolved = loose(e.Version)
		}
		into[at] = npmEntry{Dependencies: e.Requires, Name: p.Name, Version: cmp.Or(p.Version, e.Version), Resolved: e.Resolved, Dev: e.Dev, Optional: e.Optional, line: lineOf(keys...)}
		flatten(into, e.Dependencies, at, keys, lineOf)
	}
}

func npmLock(_ *Reader, f file) (*lock, error) {
	var doc struct {
		LockfileVersion int
		Packages        map[string]npmEntry
		Dependencies    map[string]oldNpmEntry
	}
	if err := f.decodeJSON(&doc); err != nil {
		return nil, err
	}
	if doc.Packages == nil && doc.Dependencies == nil && doc.LockfileVersion != 1 {
		return nil, errors.New("it has no list of packages")
	}
	lineOf := f.keyLines()
	if len(doc.Packages) == 0 {
		doc.Packages = map[string]npmEntry{}
		flatten(doc.Packages, doc.Dependencies, "", nil, lineOf)
	}
	l := newLock(osv.Npm, path.Join(f.dir(), "package.json"))
	l.flagged, l.lean = true, f.name() == "npm-shrinkwrap.json"
	installed, folders := map[string]*node{}, map[string]string{}
	for folder, e := range doc.Packages {
		i := strings.LastIndex("/"+folder, "/"+modules)
		if i < 0 {
			manifest := path.Join(f.dir(), folder, "package.json")
			folders[manifest], l.manifests[manifest] = folder, within(f.dir(), manifest)
			l.excused[cmp.Or(e.Name, path.Base(folder))] = folder != ""
			continue
		}
		as := folder[i+len(modules):]
		p := scan.Package{Name: cmp.Or(e.Name, as), Version: e.Version, Source: npmSource(string(e.Resolved)), Development: e.Dev, Line: cmp.Or(e.line, lineOf("packages", folder))}
		if p.Version = cmp.Or(fetchedVersion(p.Name, string(e.Resolved)), p.Version); p.Name != as {
			p.Alias = as
		}
		if e.Link {
			p.Source = workspace
		}
		if p.Version != "" || p.Source != "" || e.Resolved != "" { // npm leaves an empty entry for an optional package that it skipped.
			installed[folder] = l.add(p)
		}
	}
	// visible finds a package as Node.js does.
	visible := func(folder, name string) []*node {
		for _, dir := range upwards(path.Clean(folder)) {
			if n := installed[path.Join(dir, modules, name)]; n != nil {
				return []*node{n}
			}
		}
		return nil
	}
	for folder, e := range doc.Packages {
		for _, w := range e.wants(func(...string) int { return 0 }) {
			found := visible(folder, w.installedAs())
			if n := installed[folder]; n == nil {
				l.addRoots(path.Join(f.dir(), folder, "package.json"), found, w.Development)
			} else if len(found) > 0 && !w.Development && (!w.optional || !found[0].Development) {
				n.needs = append(n.needs, found...)
			} else if len(found) == 0 && !w.Development && !w.optional && !e.Optional && !e.Extraneous {
				l.unlisted = append(l.unlisted, w.Name)
			}
		}
	}
	l.resolve = func(manifest string, w want) []*node { return visible(folders[manifest], w.installedAs()) }
	return l, nil
}
