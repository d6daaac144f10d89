package lockfile

import (
	"cmp"
	"slices"
	"strings"

	"secrev/scan/osv"
)

var (
	pep508    = pattern(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*(\S+)\s*|\(?((?:\s*(?:===?|[~!<>]=|[<>])\s*[\w.*+!-]+\s*,?)*)\)?\s*)(;.*)?$`)
	pythonPin = pattern(`(?:^|,)\s*===?\s*v?(\d[\w.+!-]*)\s*(?:,|$)`)
	vcsScheme = pattern(`^(git|hg|svn|bzr)[+:]|^https?://([^/]*@)?(codeload\.)?(github|gitlab)\.com/`)
)

// requirement reads a line of PEP 508.
func requirement(line string) (w want, valid bool) {
	parts := pep508().FindStringSubmatch(strings.TrimSpace(line))
	if parts == nil {
		return w, false
	}
	w = want{Name: parts[1], Version: pinOf(parts[3]), optional: parts[4] != "" || comesWithPip(parts[1])}
	if parts[2] != "" {
		w.Source, w.Version = addressed(parts[2])
	}
	return w, true
}

func pinOf(specifiers string) string {
	if pin := pythonPin().FindStringSubmatch(specifiers); pin != nil {
		return pin[1]
	}
	return ""
}

var wheelName = pattern(`/([\w.]+)-(\d[\w.+!]*)-[^/]*\.whl([#?]|$)`)

// addressed gives the source of a URL or path, and the version that a wheel's name states.
func addressed(address string) (source, version string) {
	remote := strings.HasPrefix(address, "http")
	switch wheel := wheelName().FindStringSubmatch(address); {
	case remote && wheel != nil:
		return "", wheel[2]
	case vcsScheme().MatchString(address):
		return git, ""
	case remote:
		return unpinned, ""
	}
	return workspace, ""
}

// comesWithPip reports whether lockfiles may leave a package out for that reason.
func comesWithPip(name string) bool {
	return slices.Contains([]string{"pip", "setuptools", "wheel", "distribute"}, strings.ToLower(name))
}

// tabledWant reads a dependency of Poetry's or Pipenv's, in whose syntax a bare version is a pin.
func tabledWant(name string, value any) want {
	fields := fieldsOf(value)
	spec := textOf(fields["version"])
	w := want{Name: name, Source: sourceOf(fields), Version: cmp.Or(pinOf(spec), pinOf("=="+spec)), optional: comesWithPip(name)}
	if address := cmp.Or(textOf(fields["url"]), textOf(fields["file"])); address != "" {
		w.Source, w.Version = addressed(address)
	}
	for key := range fields {
		w.optional = w.optional || strings.HasPrefix(key, "python") || strings.Contains(key, "platform") || key == "markers" || key == "os_name" || key == "optional"
	}
	_, byPlatform := value.([]any)
	w.optional = w.optional || byPlatform
	return w
}

func pyproject(_ *Reader, f file) (*manifest, error) {
	var doc struct {
		Project struct {
			Name                  string
			Dependencies, Dynamic []string
			Extras                map[string][]string `toml:"optional-dependencies"`
		}
		Groups map[string][]any `toml:"dependency-groups"`
		Tool   struct {
			Poetry struct {
				Dependencies map[string]any
				Development  map[string]any `toml:"dev-dependencies"`
				Group        map[string]struct{ Dependencies map[string]any }
			}
			Uv struct {
				Development []string `toml:"dev-dependencies"`
				Sources     map[string]any
			}
		}
	}
	if err := f.decodeTOML(&doc); err != nil {
		return nil, err
	}
	m := &manifest{name: normal(osv.PyPI, doc.Project.Name)}
	add := func(w want, group string) {
		if source := doc.Tool.Uv.Sources[w.Name]; fieldsOf(source)["workspace"] == true {
			w.Source = workspace
		} else {
			w.Source = cmp.Or(sourceOf(fieldsOf(source)), w.Source)
		}
		if name := normal(osv.PyPI, w.Name); name != m.name && name != "python" {
			w.Development, w.Line = forDevelopment(group), f.lineOf(name)
			m.wants = append(m.wants, w)
		}
	}
	addLines := func(group string, optional bool, lines ...string) {
		for _, line := range lines {
			if w, valid := requirement(line); valid {
				w.optional = w.optional || optional
				add(w, group)
			} else if line != "" {
				m.unknown = []string{"one of its dependencies is not a valid requirement"}
			}
		}
	}
	addTable := func(group string, entries map[string]any) {
		for name, value := range entries {
			add(tabledWant(name, value), group)
		}
	}
	addLines("", false, doc.Project.Dependencies...)
	addLines("dev", false, doc.Tool.Uv.Development...)
	for extra, lines := range doc.Project.Extras {
		addLines(extra, true, lines...)
	}
	for group, lines := range doc.Groups {
		for _, line := range lines {
			addLines(group, true, textOf(line)) // Older package managers ignore this table.
		}
	}
	addTable("", doc.Tool.Poetry.Dependencies)
	addTable("dev", doc.Tool.Poetry.Development)
	for group, g := range doc.Tool.Poetry.Group {
		addTable(group, g.Dependencies)
	}
	if slices.Contains(doc.Project.Dynamic, "dependencies") && len(doc.Tool.Poetry.Dependencies) == 0 {
		m.unknown = append(m.unknown, "its dependencies are computed when it is built")
	}
	return m, nil
}

func pipfile(_ *Reader, f file) (*manifest, error) {
	var doc struct {
		Packages    map[string]any
		Development map[string]any `toml:"dev-packages"`
	}
	err := f.decodeTOML(&doc)
	m := &manifest{}
	for i, entries := range []map[string]any{doc.Development, doc.Packages} {
		for name, value := range entries {
			w := tabledWant(name, value)
			w.Development, w.Line = i == 0, f.lineOf(normal(osv.PyPI, name))
			w.optional = w.optional || w.Source != "" || fieldsOf(value)["file"] != nil // Pipenv may file it under another name.
			m.wants = append(m.wants, w)
		}
	}
	return m, err
}
