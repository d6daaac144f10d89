package lockfile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

// A pipList is a requirements file with what it includes.
type pipList struct {
	wants []want
	// constraints gives, by name, the versions that -c files pin.
	constraints     map[string][]string
	faults, unknown []string
	seen            map[string]bool
	// manifest is set for an .in file.
	manifest bool
}

var (
	pipComment = pattern(`(^|\s)#.*`)
	pipInclude = pattern(`^(?:-([rc])\s*|--(r)equirement[\s=]+|--(c)onstraint[\s=]+)["']?([^"']+)["']?$`)
	pipEditing = pattern(`^(-e\s*|--editable[\s=]+)`)
	pipOptions = pattern(`\s--?[a-zA-Z].*`)
	pipAddress = pattern(`^([\w+]+:\S|[./~$]|[\w.-]+[/\\]|\S+\.(whl|zip|tar\.gz)(\s|$))`)
	pipEgg     = pattern(`[#&]egg=([\w.-]+)`)
)

// An inclusion says how a file came to be read.
type inclusion struct {
	// line is that of the outermost -r or -c, or 0 for the file itself.
	line int
	// constraint is set under -c; elsewhere if the file has its own outcome.
	constraint, elsewhere bool
}

func (r *Reader) pipListOf(f file) *pipList {
	list := &pipList{constraints: map[string][]string{}, seen: map[string]bool{f.path: true}, manifest: path.Ext(f.path) == ".in"}
	list.read(r, f, inclusion{}, forPipDevelopment(f.path))
	return list
}

func (list *pipList) read(r *Reader, f file, how inclusion, development bool) {
	lines := f.lines()
	for i := 0; i < len(lines); i++ {
		number, line := i+1, pipComment().ReplaceAllString(lines[i], "")
		for ; strings.HasSuffix(line, `\`); line += pipComment().ReplaceAllString(lines[i], "") {
			if line, i = line[:len(line)-1], i+1; i == len(lines) || i == len(lines)-1 && lines[i] == "" {
				list.faults = append(list.faults, f.name()+" is cut short: its last line is continued")
				break
			}
		}
		line = strings.TrimSpace(line)
		inner := inclusion{cmp.Or(how.line, number), how.constraint, how.elsewhere}
		if parts := pipInclude().FindStringSubmatch(line); parts != nil {
			inner.constraint = inner.constraint || parts[1]+parts[3] == "c"
			list.include(r, f, parts[4], inner, development)
			continue
		}
		if line = pipEditing().ReplaceAllString(line, ""); line == "" || line[0] == '-' {
			continue
		}
		switch w, valid := pipWant(pipOptions().ReplaceAllString(line, "")); {
		case !valid:
			list.faults = append(list.faults, fmt.Sprintf("line %d of %s is not a requirement", number, f.name()))
		case !how.constraint:
			w.Line, w.Development, w.elsewhere = inner.line, development, how.elsewhere
			list.wants = append(list.wants, w)
		case w.Version != "":
			list.constraints[normal(osv.PyPI, w.Name)] = append(list.constraints[normal(osv.PyPI, w.Name)], w.Version)
		}
	}
}

func (list *pipList) include(r *Reader, from file, target string, how inclusion, development bool) {
	if strings.Contains(target, "://") || strings.Contains(target, "$") || path.IsAbs(target) {
		list.unknown = append(list.unknown, "it includes a file from outside the repository")
		return
	}
	name := path.Join(from.dir(), strings.ReplaceAll(target, `\`, "/"))
	visit := name + map[bool]string{true: " -c"}[how.constraint]
	if list.seen[visit] {
		return
	}
	list.seen[visit] = true
	f, err := r.open(name)
	// Only a file of the same sort is sure to be read as pip reads it. One that is
	// named for development, and that production includes, is production's too.
	if kindsOf(name)&scan.Requirements != 0 || list.manifest && ours(name) && path.Ext(name) == ".in" {
		how.elsewhere = development || !forPipDevelopment(name)
	}
	switch {
	case err != nil && !r.has(name): // It may be in a submodule, or be generated.
		list.unknown = append(list.unknown, "it includes "+name+", which is not in the repository")
	case err != nil:
		list.faults = append(list.faults, fmt.Sprintf("it includes %s: %v", name, err))
	default:
		if includable[path.Ext(name)] == "" {
			list.unknown = append(list.unknown, "a change to "+name+" alone starts no scan; end its name with .txt")
		}
		list.read(r, f, how, development)
	}
}

// pipWant also takes an address with no name. It keeps none of the address but its last part.
func pipWant(line string) (want, bool) {
	if !pipAddress().MatchString(line) {
		return requirement(line)
	}
	address := strings.Fields(line)[0]
	w := want{Name: "unnamed", optional: true}
	w.Source, w.Version = addressed(address)
	if named := cmp.Or(pipEgg().FindString(address), wheelName().FindString(address)); named != "" {
		w.Name = append(pipEgg().FindStringSubmatch(address), wheelName().FindStringSubmatch(address)...)[1]
	} else if last := lastPart().FindStringSubmatch(address); last != nil {
		w.Name = last[1]
	}
	return w, true
}

var (
	lastPart = pattern(`^(?:[\w+]+://[^/]*)?[^?#@]*/(\w[\w-]*)[^/]*$`)
	pipWords = pattern(`(?i)requirements?|constraints?`)
)

// forPipDevelopment goes by a file's name or folder: requirements-dev.txt, docs/requirements.txt.
func forPipDevelopment(name string) bool {
	stem := pipWords().ReplaceAllString(strings.TrimSuffix(path.Base(name), path.Ext(name)), "")
	folder := path.Base(path.Dir(name))
	// A folder named dev may be a deployment.
	return forDevelopment(stem) || stem == "" && slices.Contains([]string{"doc", "docs", "test", "tests"}, folder)
}

// requirements reads a file of pip's. X.in is the manifest of X.txt.
func requirements(r *Reader, f file) (reading, error) {
	list := r.pipListOf(f)
	got := reading{faults: list.faults, unknown: list.unknown}
	stem := strings.TrimSuffix(f.path, path.Ext(f.path))
	var partner *pipList
	isManifest := list.manifest
	if other, err := r.open(stem + map[bool]string{true: ".txt", false: ".in"}[isManifest]); err == nil {
		partner = r.pipListOf(other)
	}
	for _, w := range list.wants {
		locked, named := partner.find(w.Name)
		if w.elsewhere || isManifest && partner != nil && (w.optional || named && (w.Version == "" || sameVersion(w.Version, locked.Version))) {
			continue
		}
		if isManifest || named {
			w.Scope = direct
		} else if partner != nil {
			w.Scope = transitive
		}
		versions := list.constraints[normal(osv.PyPI, w.Name)]
		if w.Version != "" || len(versions) == 0 {
			versions = []string{w.Version}
		}
		for _, w.Version = range versions {
			// A constraint that is no pin installs nothing.
			if w.Version != "" || !strings.Contains(f.name(), "constraints") {
				got.packages = append(got.packages, w.Package)
			}
		}
	}
	if isManifest && partner == nil && len(got.packages) > 0 {
		got.unknown = append(got.unknown, "no "+path.Base(stem)+".txt beside it, so what its packages need is not known")
	}
	if lacking := list.lacks(partner); !isManifest && len(lacking) > 0 {
		got.faults = append(got.faults, fmt.Sprintf("it is cut short or out of date: %s.in needs %s, which it lacks; compile it again", path.Base(stem), some(lacking)))
	}
	// system-requirements.txt may be prose, or a list for another package manager.
	if len(list.faults) > 0 && f.name() != "requirements.txt" && !strings.Contains(string(f.text), "==") && !strings.Contains(string(f.text), "-r ") {
		return reading{unknown: []string{"it does not look like a file of pip's: " + list.faults[0]}}, nil
	}
	return got, nil
}

func (list *pipList) find(name string) (want, bool) {
	if list != nil {
		name = normal(osv.PyPI, name)
		for _, w := range list.wants {
			if normal(osv.PyPI, w.Name) == name {
				return w, true
			}
		}
	}
	return want{}, false
}

// lacks returns what a manifest, if there is one, needs in vain.
func (list *pipList) lacks(manifest *pipList) []string {
	if manifest == nil {
		return nil
	}
	var names []string
	for _, w := range manifest.wants {
		if _, found := list.find(w.Name); !found && !w.optional && w.Source == "" {
			names = append(names, w.Name)
		}
	}
	return names
}
