package scanrec

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/licensecheck"
	"github.com/pelletier/go-toml/v2"

	"secrev/scan/deep/shown"
	"secrev/scan/deps/lockfile"
	"secrev/scan/osv"
)

var licenceFile = regexp.MustCompile(`(?i)^(un)?(licen[cs]e|copying)([-._].*)?$`)

// A release is one version of a package.
type release struct{ ecosystem, name, version string }

// statements has what files say of the licence of each release. Two may disagree.
type statements map[release][]string

func (s statements) add(ecosystem, name, version, licence string) {
	if licence != "" {
		key := releaseOf(ecosystem, name, version)
		s[key] = append(s[key], licence)
	}
}

func releaseOf(ecosystem, name, version string) release {
	return release{ecosystem, osv.Name{Ecosystem: ecosystem, Name: name}.Normal().Name, strings.TrimPrefix(version, "v")}
}

func (l *Licences) gather(ctx context.Context, in Input, now inventory) Check {
	l.Own, l.Stated = []Statement{}, map[string][]string{}
	tidy := func(licence string) string { return fmt.Sprintf("%.120s", in.Tree.Redact(licence)) }
	stated := statements{}
	for _, f := range in.Tree.Files() {
		if strings.Contains(f.Name, "/") {
			stated.vendored(f)
		} else if licence := own(f); licence != "" {
			l.Own = append(l.Own, Statement{f.Name, tidy(licence)})
		}
	}
	all := map[release]string{}
	for file, o := range now.files {
		if base := path.Base(file); base == "package-lock.json" || base == "npm-shrinkwrap.json" || base == "composer.lock" {
			// It may be too large for the tree. If it cannot be read, its outcome says so.
			data, _ := now.view.Read(ctx, o.Item, lockfile.MaxSize)
			stated.locked(data)
		}
		for _, p := range o.Packages {
			if p.Source == "workspace" {
				continue
			}
			all[releaseOf(p.Ecosystem, p.Name, p.Version)] = p.Name + "@" + version(p)
			if p.Ecosystem == osv.Go {
				stated.add(osv.Go, p.Name, p.Version, vendoredModule(in.Tree, path.Join(path.Dir(file), "vendor", p.Name)))
			}
		}
	}
	l.Packages = len(all)
	for key, label := range all {
		if said := slices.Compact(slices.Sorted(slices.Values(stated[key]))); len(said) == 0 {
			l.Unknown++
		} else {
			licence := tidy(strings.Join(said, "; "))
			l.Stated[licence] = append(l.Stated[licence], in.Tree.Redact(label))
		}
	}
	for _, labels := range l.Stated {
		slices.Sort(labels)
	}
	if len(l.Own)+len(now.files)+now.excluded == 0 {
		return Check{Name: "licences", Status: NotInRepo, Detail: "it has no licence file, manifest or lockfile"}
	}
	return Check{Name: "licences", Status: Ran, Detail: fmt.Sprintf("own=%d packages=%d stated=%d unknown=%d files=%d not-fully-read=%d%s",
		len(l.Own), l.Packages, l.Packages-l.Unknown, l.Unknown, len(now.files), now.unread(), left(now.excluded))}
}

// own returns what a file at the root says of the repository's licence.
func own(f *shown.File) string {
	if licenceFile.MatchString(f.Name) {
		return cmp.Or(recognise(f.Text), "not recognised")
	}
	return stating(manifestOf(f).License)
}

// recognise returns the SPDX ids of the licences whose text a file holds.
func recognise(text string) string {
	var ids []string
	for _, match := range licensecheck.Scan([]byte(text)).Match {
		ids = append(ids, match.ID)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(ids))), ", ")
}

func vendoredModule(tree *shown.Tree, folder string) string {
	for _, name := range []string{"LICENSE", "LICENSE.txt", "LICENSE.md", "LICENCE", "COPYING", "License"} {
		if f := tree.At(path.Join(folder, name)); f != nil {
			return recognise(f.Text)
		}
	}
	return ""
}

// A manifest is what npm, Composer, Cargo and Python all say of a package.
type manifest struct {
	Name, Version string
	License       any
}

// manifestOf returns as much as can be read of a manifest, and of any other file nothing.
func manifestOf(f *shown.File) (m manifest) {
	switch path.Base(f.Name) {
	case "package.json", "composer.json":
		_ = json.Unmarshal([]byte(f.Text), &m)
	case "Cargo.toml", "pyproject.toml":
		type table struct{ Name, Version, License any }
		var t struct {
			Package, Project table
			Workspace        struct{ Package table }
			Tool             struct{ Poetry table }
		}
		_ = toml.Unmarshal([]byte(f.Text), &t)
		for _, table := range []table{t.Package, t.Project, t.Workspace.Package, t.Tool.Poetry} {
			if stating(table.License) != "" {
				return manifest{stating(table.Name), stating(table.Version), table.License}
			}
		}
	}
	return m
}

// stating reads the forms that a licence field takes.
func stating(field any) string {
	switch field := field.(type) {
	case string:
		return strings.TrimSpace(field)
	case map[string]any:
		return cmp.Or(stating(field["type"]), stating(field["text"]))
	case []any:
		var choices []string
		for _, choice := range field {
			if text := stating(choice); text != "" {
				choices = append(choices, text)
			}
		}
		return strings.Join(choices, " OR ")
	}
	return ""
}

var metadataField = regexp.MustCompile(`(?m)^(Name|Version|License|License-Expression): *(\S.*?)\r?$`)

// vendored notes what the manifest of a package that the repository carries says.
func (s statements) vendored(f *shown.File) {
	switch base := path.Base(f.Name); {
	case base == "package.json", base == "Cargo.toml":
		m := manifestOf(f)
		s.add(map[string]string{"package.json": osv.Npm, "Cargo.toml": osv.Crates}[base], m.Name, m.Version, stating(m.License))
	case strings.HasSuffix(f.Name, ".dist-info/METADATA"):
		head, _, _ := strings.Cut(f.Text, "\n\n")
		fields := map[string]string{}
		for _, m := range metadataField.FindAllStringSubmatch(head, -1) {
			if m[2] != "UNKNOWN" {
				fields[m[1]] = m[2]
			}
		}
		s.add(osv.PyPI, fields["Name"], fields["Version"], cmp.Or(fields["License-Expression"], fields["License"]))
	}
}

// locked notes what a lockfile of npm or Composer says. The others state no licences.
func (s statements) locked(data []byte) {
	var npm struct{ Packages map[string]manifest }
	var composer struct {
		Packages    []manifest
		Development []manifest `json:"packages-dev"`
	}
	// Each takes what has its shape.
	_, _ = json.Unmarshal(data, &npm), json.Unmarshal(data, &composer)
	const installed = "node_modules/"
	for place, m := range npm.Packages {
		if at := strings.LastIndex(place, installed); at >= 0 {
			s.add(osv.Npm, cmp.Or(m.Name, place[at+len(installed):]), m.Version, stating(m.License))
		}
	}
	for _, m := range slices.Concat(composer.Packages, composer.Development) {
		s.add(osv.Packagist, m.Name, m.Version, stating(m.License))
	}
}
