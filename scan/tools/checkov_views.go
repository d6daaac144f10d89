package tools

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan"
)

// A view is a folder that checkov reads by itself: one file, or one Terraform
// root with its modules. With a folder for each root, the report shows whose
// arguments led to a finding.
type view struct {
	// sheets holds its files by their names in it.
	sheets map[string]*sheet
	// root is the Terraform module that is applied, with varFile if that is set.
	root, varFile string
	// excuse says why nothing in it can block.
	excuse string
}

// A sheet is a file as checkov is given it.
type sheet struct {
	*file
	view      *view
	framework string
	given     []byte
	// resources, if we parsed the file, must each be in the report.
	resources map[string]resource
	// witness is set if the report must have some resource whose address holds it.
	witness *string
}

// Every HCL and Bicep file ends in one more resource, so that the report names a file that has none.
const (
	hclWitness   = "\nresource \"secrev_witness\" \"w%d\" {\n}\n"
	bicepWitness = "\nresource secrev_witness 'Secrev/witness@2020-01-01' = {\n  name: 'witness'\n}\n"
)

var (
	inlineSkip    = pattern(`\b(checkov|bridgecrew|cortex)(:skip=|\.io/skip|["']?\s*:)`)
	bicepResource = pattern(`(?m)^[^/\n]*\bresource\s+\w+\s+'|\*/\s*resource\s`)
)

// viewsOf returns the views that the wanted files of a batch are in. A file that is in none has its bucket.
func viewsOf(files []*file) (views []*view) {
	modules, texts := map[string]*file{}, map[string][]byte{}
	for _, f := range files {
		if f.kinds&scan.Terraform != 0 {
			modules[f.item.Path], texts[f.item.Path] = f, f.text
		} else if v := viewOfFile(f); v != nil {
			views = append(views, v)
		}
	}
	g := newModuleGraph(texts)
	for _, root := range g.roots {
		for _, varFile := range append([]string{""}, g.varFiles[root]...) {
			names := g.loaded(root)
			if varFile != "" {
				names = append(names, varFile)
			}
			wanted := func(name string) bool { return !modules[name].context }
			// A var file's findings are told from those that the root has without it.
			if slices.ContainsFunc(names, wanted) || varFile == "" && slices.ContainsFunc(g.varFiles[root], wanted) {
				v := &view{sheets: map[string]*sheet{}, root: root, varFile: varFile, excuse: excuseOf(root)}
				for _, name := range names {
					v.addTerraform(modules[name])
				}
				views = append(views, v)
			}
		}
	}
	for name, f := range modules {
		if isVariables(name) && g.ownerOf(name) == "" {
			f.mark(decide.Partial, "there is no module beside or above it to apply it to")
		}
	}
	return views
}

func viewOfFile(f *file) *view {
	v := &view{excuse: f.excuse()}
	s, name := &sheet{file: f, view: v, given: f.text, witness: new("")}, "template.yaml"
	switch {
	case f.kinds&scan.Dockerfile != 0:
		s.framework, name = "dockerfile", "Dockerfile"
	case f.kinds&scan.Azure != 0 && strings.EqualFold(path.Ext(f.name), ".bicep"):
		s.framework, name, s.given, s.witness = "bicep", "main.bicep", append(slices.Clip(f.text), bicepWitness...), new("secrev_witness")
		if !bicepResource().Match(f.text) { // The parser takes seconds to start, and lacks the syntax of types and imports.
			f.mark(decide.Opaque, "it declares no resource")
			return nil
		}
	case f.kinds&scan.Azure != 0:
		s.framework, name, s.given = "arm", "template.json", withoutComments(f.text)
		if lacks(s.given, "resources") {
			s.witness = nil
		}
	default:
		if s.framework, s.witness = "cloudformation", nil; f.kinds&scan.Kubernetes != 0 {
			s.framework = "kubernetes"
		}
		var err error
		if s.given, s.resources, err = rewriteDocuments(f); err != nil {
			f.markUnparsed(err.Error(), v.excuse)
			return nil
		}
	}
	v.sheets = map[string]*sheet{name: s}
	return v
}

func (v *view) addTerraform(f *file) {
	from := f.item.Path
	s, extension := &sheet{file: f, view: v, framework: "terraform", given: f.text}, strings.ToLower(path.Ext(from))
	name := strings.TrimSuffix(f.name, path.Ext(f.name)) + extension
	switch {
	case from == v.varFile: // The last of the automatic files wins.
		if name = path.Join(copyOfModule(v.root), "~.auto.tfvars"); extension == ".json" {
			name += extension
		}
	case isVariables(from):
	case extension == ".json":
		if s.framework = "terraform_json"; !lacks(f.text, "resource") {
			s.witness = new("")
		}
	default:
		s.given = moduleSource().ReplaceAllFunc(f.text, func(text []byte) []byte {
			match := moduleSource().FindSubmatch(text)
			if dir, followed := callee(from, string(match[2])); followed {
				return fmt.Appendf(nil, `%s./%s%s"`, match[1], strings.Repeat("../", strings.Count(name, "/")), copyOfModule(dir))
			}
			return fmt.Appendf(nil, `%s./~absent"`, match[1])
		})
		s.given, s.witness = fmt.Appendf(slices.Clip(s.given), hclWitness, len(v.sheets)), new("secrev_witness")
	}
	v.sheets[name] = s
}

func copyOfModule(dir string) string {
	if dir == "." {
		return dir
	}
	return safePath(dir)
}

// lacks reports whether text is a JSON object with nothing under a key.
func lacks(text []byte, key string) bool {
	var object map[string]any
	if json.Unmarshal(text, &object) != nil {
		return false
	}
	for name, value := range object {
		if strings.EqualFold(name, key) && !slices.Contains([]string{"[]", "map[]"}, fmt.Sprint(value)) {
			return false
		}
	}
	return true
}

var stringOrComment = pattern(`(?s)"(\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/|\t`)

// withoutComments blanks the comments and tabs that ARM allows in JSON, and keeps its lines.
func withoutComments(text []byte) []byte {
	return stringOrComment().ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return []byte(" " + strings.Repeat("\n", strings.Count(string(match), "\n")))
	})
}
