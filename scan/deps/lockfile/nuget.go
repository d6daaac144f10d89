package lockfile

import (
	"errors"
	"path"

	"secrev/scan"
	"secrev/scan/osv"
)

func nugetLock(r *Reader, f file) (*lock, error) {
	var doc struct {
		Dependencies map[string]map[string]struct {
			Type, Resolved string
			Dependencies   table
		}
	}
	if err := f.decodeJSON(&doc); err != nil {
		return nil, err
	}
	if doc.Dependencies == nil {
		return nil, errors.New("it has no list of packages")
	}
	l, lineOf := newLock(osv.NuGet), f.keyLines()
	projects := r.list(func(name string) bool { return isProject(name) && path.Dir(name) == f.dir() })
	var project string
	if len(projects) == 1 { // Of several, it is not known which one wrote it.
		project, l.manifests[projects[0]] = projects[0], true
	}
	needs := map[*node]table{}
	for framework, entries := range doc.Dependencies {
		for name, e := range entries {
			n := l.add(scan.Package{Name: name, Version: e.Resolved, Scope: transitive, Line: lineOf("dependencies", framework, name)})
			if needs[n] = e.Dependencies; e.Type == "Project" {
				n.Source, n.Scope = workspace, ""
			} else if e.Type == "Direct" {
				l.addRoots(project, []*node{n}, false)
			}
		}
	}
	for n, names := range needs {
		for name := range names {
			n.needs = append(n.needs, l.named(name)...)
		}
	}
	return l, nil
}

// packagesConfig reads NuGet's older format, which lists every package that is installed.
func packagesConfig(_ *Reader, f file) (reading, error) {
	packages, err := f.decodeXML("packages")
	var got reading
	for _, p := range packages.all("package") {
		got.packages = append(got.packages, scan.Package{Name: p.get("id"), Version: p.get("version"), Development: p.get("developmentDependency") == "true", Line: p.line})
	}
	return got, err
}
