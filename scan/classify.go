package scan

import (
	"path"
	"strings"

	"secrev/mirror"
)

// Kinds is the set of things that a file is. It gives each scanner its expected
// items, and so is decided here and not by any scanner.
type Kinds uint8

// A file may have none of these kinds; secrets reads it all the same.
const (
	Source Kinds = 1 << iota
	Lockfile
	Infrastructure
)

func (k Kinds) names() []string {
	var names []string
	for i, name := range []string{"source", "lockfile", "infrastructure"} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Classify returns the kinds of an item, from its path.
func Classify(item mirror.Item) Kinds {
	if item.Kind != mirror.File {
		return 0
	}
	name := strings.ToLower(path.Base(item.Path))
	extension := path.Ext(name)
	yaml := extension == ".yml" || extension == ".yaml"
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "poetry.lock", "uv.lock", "pipfile.lock",
		"go.mod", "cargo.lock", "gemfile.lock", "composer.lock", "pom.xml", "gradle.lockfile", "packages.lock.json":
		return Lockfile
	case "dockerfile", "containerfile", "chart.yaml", "kustomization.yaml", "serverless.yml":
		return Infrastructure
	}
	switch extension {
	case ".c", ".cc", ".cpp", ".h", ".hpp", ".cs", ".dart", ".ex", ".exs", ".go", ".groovy", ".java", ".js", ".jsx", ".cjs", ".mjs",
		".kt", ".lua", ".m", ".php", ".pl", ".ps1", ".py", ".rb", ".rs", ".scala", ".sh", ".bash", ".sql", ".swift", ".ts", ".tsx", ".vue":
		return Source
	case ".tf", ".tfvars", ".hcl", ".bicep", ".dockerfile":
		return Infrastructure
	}
	switch {
	case extension == ".txt" && strings.HasPrefix(name, "requirements"):
		return Lockfile
	case strings.HasPrefix(name, "dockerfile."),
		yaml && (strings.HasPrefix(name, "compose.") || strings.HasPrefix(name, "docker-compose") || path.Dir(item.Path) == ".github/workflows"):
		return Infrastructure
	}
	return 0
}
