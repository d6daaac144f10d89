package tools

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/osv"
)

func readPython(f *file) (inventory, error) {
	if f.kinds&scan.PythonLock != 0 {
		return readPythonLock(f)
	}
	return readRequirements(f)
}

func pythonPackage(name, version, source string, line int) scan.Package {
	return scan.Package{Ecosystem: osv.PyPI, Name: osv.Name{Ecosystem: osv.PyPI, Name: name}.Normal().Name, Version: version, Source: source, Line: line}
}

var (
	pipComment     = pattern(`(^|\s)#.*`)
	pipInclude     = pattern(`^(?:-[rc]|--requirement|--constraint)[\s=]*["']?([^"']+)["']?$`)
	pipAddress     = pattern(`^(-e|--editable)|^[./~$]|^[\w+]+://|^file:|^[\w.-]+(\[.*\])?\s*@|^[^\s;]+(\.whl|\.zip|\.tar\.gz|/\S*)(\s*;|$)`)
	pipRequirement = pattern(`^(\w[\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?\s*((?:[<>=!~]=?=?\s*[^\s,;)]+\s*,?\s*)*)\)?\s*(?:;.*|--\w.*)?$`)
	pipPin         = pattern(`(?:^|[,\s])===?\s*([^\s,]+)`)
	pipWords       = pattern(`(?i)requirements?|constraints?`)
	// developmentName matches the name of a group or file that says in every word that it is not production's.
	developmentName = pattern(`(?i)^[-_. ]*((dev|devel|develop|development|tests?|testing|lint|linting|linters?|docs?|documentation|typing|types|mypy|` +
		`coverage|ci|pre|commit|style|format|benchmarks?)([-_. ]+|$))+$`)
)

// forDevelopment goes by a file's name or folder: requirements-dev.txt, docs/requirements.txt.
func forDevelopment(name string) bool {
	stem := pipWords().ReplaceAllString(strings.TrimSuffix(path.Base(name), path.Ext(name)), "")
	return developmentName().MatchString(stem) || stem == "" && slices.Contains([]string{"doc", "docs", "test", "tests"}, path.Base(path.Dir(name)))
}

// readRequirements takes each line whatever its marker says, since the marker is about another machine.
func readRequirements(f *file) (found inventory, err error) {
	name, development := f.item.Path, forDevelopment(f.item.Path)
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(f.text)), "\n")
	for i := 0; i < len(lines); i++ {
		number, line := i+1, lines[i]
		for strings.HasSuffix(line, `\`) && i+1 < len(lines) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			i++
			line = line[:len(line)-1] + lines[i]
		}
		line = strings.TrimSpace(pipComment().ReplaceAllString(line, ""))
		var p scan.Package
		if m := pipInclude().FindStringSubmatch(line); m != nil {
			// A file of pip's by its name is audited on its own.
			other := path.Join(path.Dir(name), m[1])
			if strings.Contains(m[1], "://") || path.IsAbs(m[1]) || strings.HasPrefix(other, "../") ||
				scan.Classify(mirror.Item{Path: other, Kind: mirror.File})&scan.Requirements == 0 {
				found.unknown = append(found.unknown, fmt.Sprintf("line %d includes a file that is not audited", number))
			} else if forDevelopment(other) && !development {
				found.unknown = append(found.unknown, fmt.Sprintf("line %d includes a file that is rated as development's", number))
			}
			continue
		} else if pipAddress().MatchString(line) {
			if p = pythonPackage(fmt.Sprint("line-", number), "", fromWorkspace, number); strings.Contains(line, "git+") {
				p.Source = fromGit
			} else if strings.Contains(line, "://") && !strings.Contains(line, "file://") {
				p.Source = unpinned
			}
		} else if line == "" || line[0] == '-' {
			continue
		} else if m := pipRequirement().FindStringSubmatch(line); m == nil {
			err = fmt.Errorf("line %d is not a requirement", number)
			break
		} else if pin := pipPin().FindStringSubmatch(m[2]); pin != nil {
			p = pythonPackage(m[1], pin[1], fromRegistry, number)
		} else {
			p = pythonPackage(m[1], "", unpinned, number)
		}
		p.Development = development
		found.packages = append(found.packages, p)
	}
	// system-requirements.txt may be prose, or a list for another package manager.
	if err != nil && path.Base(name) != "requirements.txt" && !strings.Contains(string(f.text), "==") {
		return inventory{unknown: []string{"it does not look like a file of pip's"}}, nil
	}
	return found, err
}
