package lockfile

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func isProject(name string) bool {
	return slices.Contains([]string{".csproj", ".fsproj", ".vbproj"}, path.Ext(name))
}

// A build is what MSBuild would gather for one file. No condition is evaluated:
// every item counts, and a property that conditions give several values has none.
type build struct {
	properties map[string]string
	items      []buildItem
	seen       map[string]bool
}

type buildItem struct {
	*element
	file        string
	conditional bool
}

var (
	buildProperty = pattern(`\$\([\w.-]+\)`)
	fileAbove     = pattern(`(?:GetPathOfFileAbove\(|GetDirectoryNameOfFileAbove\([^,]*,)\s*'?([\w.-]+)`)
)

func (r *Reader) buildOf(f file) (*build, error) {
	project, err := f.decodeXML("Project")
	if err != nil {
		return nil, err
	}
	b := &build{properties: map[string]string{}, seen: map[string]bool{f.path: true}}
	b.load(r, r.nearest(f.dir(), "Directory.Build.props"))
	b.load(r, r.nearest(f.dir(), "Directory.Packages.props"))
	b.gather(r, f.path, project, false)
	b.load(r, r.nearest(f.dir(), "Directory.Build.targets"))
	return b, nil
}

func (r *Reader) nearest(dir, base string) string {
	for _, above := range upwards(dir) {
		if name := path.Join(above, base); r.has(name) {
			return name
		}
	}
	return ""
}

// load passes over what cannot be read: the versions in it then stay unknown.
func (b *build) load(r *Reader, name string) {
	if name == "" || b.seen[name] {
		return
	}
	b.seen[name] = true
	if f, err := r.open(name); err == nil {
		project, _ := f.decodeXML("Project")
		b.gather(r, name, project, false)
	}
}

func (b *build) gather(r *Reader, name string, parent *element, conditional bool) {
	for _, e := range parent.all("*") {
		conditional := conditional || e.get("Condition") != "" || e.name == "Otherwise"
		switch key := strings.ToLower(e.name); {
		case parent.name == "PropertyGroup":
			value := b.value(e.text)
			if old, set := b.properties[key]; set && conditional && old != value {
				value = "$?"
			}
			b.properties[key] = value
		case parent.name == "ItemGroup":
			b.items = append(b.items, buildItem{e, name, conditional})
		case key == "import" && fileAbove().MatchString(e.get("Project")):
			b.load(r, r.nearest(path.Dir(path.Dir(name)), fileAbove().FindStringSubmatch(e.get("Project"))[1]))
		case key == "import":
			target := b.value(strings.ReplaceAll(e.get("Project"), "$(MSBuildThisFileDirectory)", "./"))
			b.load(r, path.Join(path.Dir(name), strings.ReplaceAll(target, `\`, "/")))
		default:
			b.gather(r, name, e, conditional)
		}
	}
}

func (b *build) value(text string) string {
	return expand(text, buildProperty(), func(name string) (string, bool) {
		value, known := b.properties[strings.ToLower(name)]
		return value, known
	})
}

// wants returns the items of some kinds that belong to a file: its own, and
// those of imports that have no outcome of their own. A bare version is a lower
// bound, but NuGet installs the lowest that it may.
func (b *build) wants(name string, kinds ...string) []want {
	var wants []want
	for _, item := range b.items {
		if !slices.Contains(kinds, strings.ToLower(item.name)) || item.file != name && ours(item.file) {
			continue
		}
		spec := cmp.Or(item.get("VersionOverride"), item.get("Version"))
		for id := range strings.SplitSeq(b.value(cmp.Or(item.get("Include"), item.get("Update"))), ";") {
			w := want{Name: strings.TrimSpace(id), Version: mavenPin(b.value(spec)), optional: item.conditional || item.get("Include") == ""}
			if w.Name == "" || spec == "" && item.get("Include") == "" {
				continue
			}
			if item.file == name {
				w.Line = item.line
			}
			w.optional = w.optional || strings.Contains(id, "$")
			w.elsewhere = spec == "" && slices.ContainsFunc(b.items, func(other buildItem) bool {
				return other.get("Version") != "" && strings.EqualFold(cmp.Or(other.get("Include"), other.get("Update")), w.Name)
			})
			wants = append(wants, w)
		}
	}
	return wants
}

func msbuildProject(r *Reader, f file) (*manifest, error) {
	b, err := r.buildOf(f)
	if err != nil {
		return nil, err
	}
	m := &manifest{wants: b.wants(f.path, "packagereference")}
	tests := strings.EqualFold(b.properties["istestproject"], "true") && strings.Contains(string(f.text), "IsTestProject") ||
		slices.ContainsFunc(m.wants, func(w want) bool { return strings.EqualFold(w.Name, "Microsoft.NET.Test.Sdk") && !w.optional })
	for i := range m.wants {
		m.wants[i].Development = tests
	}
	return m, nil
}

// msbuildShared reads Directory.Packages.props and its like, which pin versions for the projects below them.
func msbuildShared(r *Reader, f file) (reading, error) {
	b, err := r.buildOf(f)
	if err != nil {
		return reading{}, err
	}
	got := reading{directOnly: true}
	for _, w := range b.wants(f.path, "packagereference", "packageversion", "globalpackagereference") {
		if !w.elsewhere {
			got.packages = append(got.packages, w.Package)
		}
	}
	return got, nil
}
