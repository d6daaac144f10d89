package lockfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"secrev/scan"
)

// A lineage is a project and then its parents, as far as they are in the repository.
type lineage []*element

var mavenProperty = pattern(`\$\{[^${}]+\}`)

// mavenPin returns the one version that a requirement of Maven's, Gradle's or NuGet's asks for, or "".
func mavenPin(spec string) string {
	if strings.HasPrefix(spec, "[") && strings.HasSuffix(spec, "]") {
		spec = strings.TrimSpace(spec[1 : len(spec)-1])
	}
	if !versionShape().MatchString(spec) || spec == "LATEST" || spec == "RELEASE" || strings.HasPrefix(spec, "latest.") {
		return ""
	}
	return spec
}

// lineageOf also returns a parent that is not named pom.xml, and so has no outcome of its own.
func (r *Reader) lineageOf(f file) (poms lineage, odd string, err error) {
	project, err := f.decodeXML("project")
	poms = lineage{project}
	for parent := project.child("parent"); parent != nil && len(poms) < 20; parent = poms[len(poms)-1].child("parent") {
		name := path.Join(f.dir(), cmp.Or(parent.get("relativePath"), ".."))
		if path.Ext(name) != ".xml" {
			name = path.Join(name, "pom.xml")
		}
		var above *element
		if f, _ = r.open(name); f.path != "" {
			above, _ = f.decodeXML("project") // A broken one is a gap of its own.
		}
		// Maven takes a parent of another version from the registry.
		version := cmp.Or(above.get("version"), above.child("parent").get("version"))
		if above == nil || above.get("artifactId") != parent.get("artifactId") || version != cmp.Or(parent.get("version"), version) && !strings.Contains(version, "$") {
			break
		}
		if poms = append(poms, above); !ours(name) {
			odd = name
		}
	}
	return poms, odd, err
}

func (poms lineage) property(name string) (string, bool) {
	switch field, own := strings.CutPrefix(strings.Replace(name, "pom.", "project.", 1), "project."); {
	case own && strings.HasPrefix(field, "parent."):
		return poms[0].child("parent").get(field[len("parent."):]), true
	case own && slices.Contains([]string{"groupId", "artifactId", "version"}, field):
		return cmp.Or(poms[0].get(field), poms[0].child("parent").get(field)), true
	}
	for _, pom := range poms {
		for _, e := range pom.all("properties", "*") {
			if e.name == name {
				return e.text, true
			}
		}
	}
	return "", false
}

func (poms lineage) value(text string) string { return expand(text, mavenProperty(), poms.property) }

func (poms lineage) nameOf(dependency *element) string {
	return poms.value(dependency.get("groupId") + ":" + dependency.get("artifactId"))
}

func (poms lineage) resolve(dependency *element) scan.Package {
	name, version, scope := poms.nameOf(dependency), dependency.get("version"), dependency.get("scope")
	for _, pom := range poms {
		for _, managed := range pom.all("dependencyManagement", "dependencies", "dependency") {
			if (version == "" || scope == "") && poms.nameOf(managed) == name && managed.get("classifier") == dependency.get("classifier") {
				version, scope = cmp.Or(version, managed.get("version")), cmp.Or(scope, managed.get("scope"))
			}
		}
	}
	p := scan.Package{Name: name, Version: mavenPin(poms.value(version)), Scope: direct, Development: scope == "test", Line: dependency.line}
	group := poms.value("${project.groupId}")
	if (strings.HasPrefix(name, group+":") || strings.HasPrefix(name, group+".")) && poms.value(version) == poms.value("${project.version}") {
		p.Source = workspace
	}
	return p
}

func dependenciesOf(pom *element) []*element {
	return append(pom.all("dependencies", "dependency"), pom.all("profiles", "profile", "dependencies", "dependency")...)
}

func mavenPom(r *Reader, f file) (reading, error) {
	poms, odd, err := r.lineageOf(f)
	if err != nil {
		return reading{}, err
	}
	got := reading{directOnly: true}
	for _, dependency := range dependenciesOf(poms[0]) {
		got.packages = append(got.packages, poms.resolve(dependency))
	}
	// A parent reports its own dependencies, but this project may give them other versions.
	for i := 1; i < len(poms); i++ {
		for _, dependency := range dependenciesOf(poms[i]) {
			p := poms.resolve(dependency)
			if (odd != "" || p.Version != poms[1:].resolve(dependency).Version) && !slices.ContainsFunc(got.packages, func(own scan.Package) bool { return own.Name == p.Name }) {
				p.Line = poms[0].child("parent").line
				got.packages = append(got.packages, p)
			}
		}
	}
	if slices.ContainsFunc(got.packages, func(p scan.Package) bool { return p.Version == "" && p.Source == "" }) {
		got.unknown = []string{"some versions are ranges, or come from a parent or BOM that is not read"}
	}
	if odd != "" {
		got.unknown = append(got.unknown, "a change to "+odd+" alone starts no scan; name it pom.xml")
	}
	return got, nil
}
