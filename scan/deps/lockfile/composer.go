package lockfile

import (
	"errors"
	"path"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

func composerJSON(_ *Reader, f file) (*manifest, error) {
	var doc struct {
		Require, Replace, Provide table
		Development               table `json:"require-dev"`
	}
	if err := f.decodeJSON(&doc); err != nil {
		return nil, err
	}
	m, lineOf := &manifest{}, f.keyLines()
	for section, specs := range map[string]table{"require": doc.Require, "require-dev": doc.Development} {
		for name, spec := range specs {
			// A name with no vendor is PHP itself, or an extension.
			if !strings.Contains(name, "/") || doc.Replace[name]+doc.Provide[name] != "" {
				continue
			}
			w := want{Name: strings.ToLower(name), Development: section != "require", Line: lineOf(section, name)}
			if exactSemver().MatchString(spec) {
				w.Version = strings.TrimLeft(spec, "= ")
			}
			m.wants = append(m.wants, w)
		}
	}
	return m, nil
}

func composerLock(_ *Reader, f file) (*lock, error) {
	type entry struct {
		Name, Version             string
		Dist                      table
		Require, Replace, Provide table
	}
	var doc struct {
		Packages    []entry
		Development []entry `json:"packages-dev"`
	}
	if err := f.decodeJSON(&doc); err != nil {
		return nil, err
	}
	if doc.Packages == nil {
		return nil, errors.New("it has no list of packages")
	}
	l := newLock(osv.Packagist, path.Join(f.dir(), "composer.json"))
	l.flagged, l.lean = true, doc.Development == nil
	entries := slices.Concat(doc.Packages, doc.Development)
	for i, e := range entries {
		p := scan.Package{Name: strings.ToLower(e.Name), Version: e.Version, Development: i >= len(doc.Packages)}
		if e.Dist["type"] == "path" {
			p.Source = workspace
		} else if strings.HasPrefix(e.Version, "dev-") || strings.HasSuffix(e.Version, "-dev") {
			p.Source = git
		}
		l.add(p)
		for _, others := range []table{e.Replace, e.Provide} {
			for name := range others {
				l.excused[strings.ToLower(name)] = true
			}
		}
	}
	for i, e := range entries {
		for name := range e.Require {
			l.nodes[i].needs = append(l.nodes[i].needs, l.named(name)...)
		}
	}
	return l, nil
}
