package scan

import (
	"path"
	"slices"
	"strings"
)

// dependencyKinds tells lockfiles and manifests by the names that their package
// managers insist on, or that custom gives them. Those of a package that is
// itself installed decide nothing, and have no kind.
func dependencyKinds(file string) Kinds {
	kinds := dependencyKindsByName(file)
	if kinds == 0 {
		return 0
	}
	folders := strings.Split(path.Dir(file), "/")
	if slices.Contains(folders, "node_modules") || slices.Contains(folders, "site-packages") || kinds == Manifest && slices.Contains(folders, "vendor") {
		return 0
	}
	return kinds
}

func dependencyKindsByName(file string) Kinds {
	name := path.Base(file)
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json":
		return NpmLock
	case "poetry.lock", "uv.lock", "Pipfile.lock":
		return PythonLock
	case "requirements.lock", "requirements-dev.lock":
		return Requirements
	case "yarn.lock", "pnpm-lock.yaml", "go.mod", "Cargo.lock", "Gemfile.lock", "gems.locked", "composer.lock", "pom.xml",
		"gradle.lockfile", "buildscript-gradle.lockfile", "settings-gradle.lockfile", "packages.lock.json", "packages.config":
		return OtherLock
	case "bun.lock", "bun.lockb", "deno.lock", "pdm.lock", "pixi.lock", "conda-lock.yml", "paket.lock", "pubspec.lock", "mix.lock",
		"Podfile.lock", "Package.resolved", "conan.lock", "renv.lock":
		return OtherLock // Nothing reads these, and a scan says so.
	case "package.json", "pyproject.toml", "Pipfile", "Cargo.toml", "Gemfile", "gems.rb", "composer.json", "build.gradle", "build.gradle.kts",
		"Directory.Packages.props", "Directory.Build.props", "Directory.Build.targets":
		return Manifest
	}
	switch extension := path.Ext(name); {
	case extension == ".csproj", extension == ".fsproj", extension == ".vbproj", extension == ".in" && isPips(file):
		return Manifest
	case extension == ".toml" && strings.HasPrefix(name, "pylock."):
		return PythonLock
	case (extension == ".txt" || extension == ".pip") && isPips(file):
		return Requirements
	}
	return 0
}

// isPips takes requirements-dev, test_requirements, constraints and requirements/base, whatever the extension.
func isPips(file string) bool {
	stem := strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if strings.Contains(stem, "requirements") || strings.HasPrefix(stem, "constraints") || strings.HasSuffix(stem, "constraints") {
		return true
	}
	return path.Base(path.Dir(file)) == "requirements" && !slices.Contains([]string{"readme", "license", "notice", "manifest", "cmakelists"}, stem)
}
