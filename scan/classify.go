package scan

import (
	"path"
	"strings"

	"secrev/mirror"
)

// Kinds is the set of things that a file is. It gives each scanner its expected
// items, and so is decided here and not by any scanner.
type Kinds uint32

// Every regular file is a File, and may be more. A link or message has no kind.
const (
	File Kinds = 1 << iota

	Python
	JavaScript // and TypeScript
	Go
	Java
	CSharp
	Template // HTML with a template language in it
	OtherSource

	Requirements // pip's requirements files
	PythonLock   // poetry, uv, Pipenv and pylock
	NpmLock
	OtherLock
	Manifest // names dependencies, and leaves their versions to a lockfile

	Terraform
	CloudFormation
	Kubernetes
	Dockerfile
	Azure    // ARM templates and Bicep
	Workflow // GitHub Actions workflows and actions
	OtherInfrastructure

	Source         = Python | JavaScript | Go | Java | CSharp | OtherSource
	Lockfile       = Requirements | PythonLock | NpmLock | OtherLock
	Infrastructure = Terraform | CloudFormation | Kubernetes | Dockerfile | Azure | Workflow | OtherInfrastructure
)

// classes are the kinds under which unclaimed files are counted.
var classes = map[string]Kinds{"source": Source, "lockfile": Lockfile, "infrastructure": Infrastructure}

// Classify returns the kinds that an item has by its path. Identify adds those
// that only its content shows.
func Classify(item mirror.Item) Kinds {
	if item.Kind != mirror.File {
		return 0
	}
	if kinds := dependencyKinds(item.Path); kinds != 0 {
		return File | kinds
	}
	return File | codeKinds(item.Path)
}

func codeKinds(file string) Kinds {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	switch extension {
	case ".py", ".pyw", ".wsgi":
		return Python
	case ".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts":
		return JavaScript
	case ".go":
		return Go
	case ".java":
		return Java
	case ".cs":
		return CSharp
	case ".html", ".htm", ".jinja", ".jinja2", ".j2", ".ejs", ".hbs", ".handlebars", ".mustache", ".pug", ".njk", ".tmpl", ".gohtml":
		return Template
	case ".vue", ".jsp", ".cshtml", ".razor":
		return Template | OtherSource
	case ".c", ".cc", ".cpp", ".h", ".hpp", ".dart", ".ex", ".exs", ".groovy", ".kt", ".lua", ".m", ".php", ".pl", ".ps1", ".rb", ".rs",
		".scala", ".sh", ".bash", ".sql", ".svelte", ".swift":
		return OtherSource
	case ".tf", ".tfvars":
		return Terraform
	case ".bicep":
		return Azure
	case ".hcl":
		if name != ".terraform.lock.hcl" {
			return OtherInfrastructure
		}
	case ".json":
		if strings.HasSuffix(name, ".tf.json") || strings.HasSuffix(name, ".tfvars.json") {
			return Terraform
		}
	case ".yml", ".yaml":
		switch stem := strings.TrimSuffix(name, extension); {
		case path.Dir(file) == ".github/workflows":
			return Workflow
		case stem == "chart", stem == "kustomization", stem == "serverless", stem == "compose",
			strings.HasPrefix(stem, "compose."), strings.HasPrefix(stem, "docker-compose"):
			return OtherInfrastructure
		}
	case ".dockerfile", ".containerfile":
		return Dockerfile
	case "":
		if name == "dockerfile" || name == "containerfile" {
			return Dockerfile
		}
	}
	return 0
}
