package lockfile

import (
	"errors"
	"maps"
	"path"
	"slices"

	"secrev/scan"
	"secrev/scan/osv"
)

func poetryLock(_ *Reader, f file) (*lock, error) {
	var doc struct {
		Package []struct {
			Name, Version, Category string
			Groups                  []string
			Dependencies            map[string]any
			Source                  struct{ Type string }
		}
		Metadata map[string]any
	}
	if err := f.decodeTOML(&doc); err != nil {
		return nil, err
	}
	l := newLock(osv.PyPI, path.Join(f.dir(), "pyproject.toml"))
	if doc.Metadata == nil {
		l.faults = []string{"it is cut short: the [metadata] table at its end is missing"}
	}
	lineOf := f.entryLines()
	for _, p := range doc.Package {
		l.flagged = l.flagged || len(p.Groups) > 0
		l.add(scan.Package{
			Name: p.Name, Version: p.Version, Line: lineOf(p.Name), Source: map[string]string{"git": git, "directory": workspace, "file": workspace}[p.Source.Type],
			Development: p.Category == "dev" || len(p.Groups) > 0 && !slices.ContainsFunc(p.Groups, func(group string) bool { return !forDevelopment(group) }),
		})
	}
	for i, p := range doc.Package {
		for name := range p.Dependencies {
			l.nodes[i].needs = append(l.nodes[i].needs, l.named(name)...)
		}
	}
	return l, nil
}

type uvNeeds []struct{ Name, Version string }

func uvLock(_ *Reader, f file) (*lock, error) {
	var doc struct {
		Version  int
		Manifest struct{ Members, Overrides, Excludes []any }
		Package  []struct {
			Name, Version string
			Source        map[string]any
			Dependencies  uvNeeds
			Extras        map[string]uvNeeds `toml:"optional-dependencies"`
			Groups        map[string]uvNeeds `toml:"dev-dependencies"`
		}
	}
	if err := f.decodeTOML(&doc); err != nil {
		return nil, err
	}
	if doc.Version == 0 {
		return nil, errors.New("it has no version of its format")
	}
	l := newLock(osv.PyPI, path.Join(f.dir(), "pyproject.toml"))
	for _, override := range doc.Manifest.Overrides {
		name := textOf(fieldsOf(override)["name"])
		l.overridden, l.excused[name] = append(l.overridden, name), true
	}
	for _, name := range doc.Manifest.Excludes {
		l.excused[textOf(name)] = true
	}
	lineOf := f.entryLines()
	for _, p := range doc.Package {
		l.add(scan.Package{Name: p.Name, Version: p.Version, Source: sourceOf(p.Source), Line: lineOf(p.Name)})
	}
	for _, name := range doc.Manifest.Members {
		l.needed(textOf(name), "")
	}
	for i, p := range doc.Package {
		var manifest string
		if folder := textOf(p.Source["editable"]) + textOf(p.Source["virtual"]) + textOf(p.Source["directory"]); folder != "" {
			manifest = path.Join(f.dir(), folder, "pyproject.toml")
			l.manifests[manifest] = within(f.dir(), manifest)
		}
		for _, groups := range []map[string]uvNeeds{{"": p.Dependencies}, p.Extras, p.Groups} {
			for group, needs := range groups {
				for _, need := range needs {
					if found := l.needed(need.Name, need.Version); manifest != "" {
						l.addRoots(manifest, found, forDevelopment(group))
					} else {
						l.nodes[i].needs = append(l.nodes[i].needs, found...)
					}
				}
			}
		}
	}
	return l, nil
}

func pyLock(_ *Reader, f file) (*lock, error) {
	var doc struct {
		Version  string `toml:"lock-version"`
		Packages []map[string]any
	}
	if err := f.decodeTOML(&doc); err != nil {
		return nil, err
	}
	if doc.Version == "" {
		return nil, errors.New("it has no lock-version")
	}
	l := newLock(osv.PyPI)
	// It need not have a graph, so a tool's need may be production's too. One with another name is for a part of the project.
	l.flagged, l.lean, l.manifests[path.Join(f.dir(), "pyproject.toml")] = true, true, f.name() == "pylock.toml"
	lineOf := f.entryLines()
	for _, p := range doc.Packages {
		l.add(scan.Package{Name: textOf(p["name"]), Version: textOf(p["version"]), Source: sourceOf(p), Line: lineOf(textOf(p["name"]))})
	}
	return l, nil
}

func pipenvLock(_ *Reader, f file) (*lock, error) {
	var doc map[string]map[string]any
	if err := f.decodeJSON(&doc); err != nil {
		return nil, err
	}
	if doc["default"] == nil {
		return nil, errors.New(`it has no "default" packages`)
	}
	delete(doc, "_meta")
	l, lineOf := newLock(osv.PyPI, path.Join(f.dir(), "Pipfile")), f.keyLines()
	l.flagged = true
	for _, category := range slices.Sorted(maps.Keys(doc)) {
		for name, value := range doc[category] {
			p := tabledWant(name, value).Package
			p.Development, p.Line = forDevelopment(category), lineOf(category, name)
			l.add(p)
		}
	}
	return l, nil
}
