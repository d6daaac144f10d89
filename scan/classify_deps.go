package scan

import (
	"path"
	"strings"
)

// dependencyKinds tells lockfiles and manifests by the names that their package managers insist on.
func dependencyKinds(file string) Kinds {
	name := path.Base(file)
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json":
		return NpmLock
	case "poetry.lock", "uv.lock", "Pipfile.lock":
		return PythonLock
	case "yarn.lock", "pnpm-lock.yaml", "go.mod", "Cargo.lock", "Gemfile.lock", "composer.lock", "pom.xml", "gradle.lockfile", "packages.lock.json":
		return OtherLock
	}
	if path.Ext(name) == ".txt" && strings.HasPrefix(name, "requirements") {
		return Requirements
	}
	return 0
}
