package lockfile

import (
	"path"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

// A format is one kind of file. It has a lock, a manifest or a whole function.
type format struct {
	ecosystem string
	reach     reach
	// partners are a manifest's lockfiles, or a lockfile's manifests, by name.
	partners []string

	lock func(*Reader, file) (*lock, error)

	manifest func(*Reader, file) (*manifest, error)
	// advice says how to get a lockfile.
	advice string

	// whole reads a file that stands alone. It is never shown to an Extractor.
	whole func(*Reader, file) (reading, error)
}

// A reach says where the files lie that a result depends on.
type reach int

const (
	beside   reach = iota // its partners, in its folder
	nested                // its partners, above and below it: a workspace
	anywhere              // whatever it includes
)

func formatOf(name string) format {
	lockfile := func(ecosystem string, where reach, parse func(*Reader, file) (*lock, error), manifests ...string) format {
		return format{ecosystem: ecosystem, reach: where, lock: parse, partners: manifests}
	}
	described := func(ecosystem string, where reach, parse func(*Reader, file) (*manifest, error), advice string, locks ...string) format {
		return format{ecosystem: ecosystem, reach: where, manifest: parse, advice: advice, partners: locks}
	}
	switch base := path.Base(name); {
	case kindsOf(name)&scan.NpmLock != 0:
		return lockfile(osv.Npm, nested, npmLock, "package.json")
	case base == "yarn.lock":
		return lockfile(osv.Npm, nested, yarnLock, "package.json")
	case base == "pnpm-lock.yaml":
		return lockfile(osv.Npm, nested, pnpmLock, "package.json")
	case base == "package.json":
		return described(osv.Npm, nested, packageJSON, "commit that of npm, yarn or pnpm", "npm-shrinkwrap.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock")
	case base == "poetry.lock":
		return lockfile(osv.PyPI, beside, poetryLock, "pyproject.toml")
	case base == "uv.lock":
		return lockfile(osv.PyPI, nested, uvLock, "pyproject.toml")
	case strings.HasPrefix(base, "pylock.") && path.Ext(base) == ".toml":
		return lockfile(osv.PyPI, beside, pyLock, "pyproject.toml")
	case base == "pyproject.toml":
		return described(osv.PyPI, nested, pyproject, "commit uv.lock, poetry.lock or pylock.toml", "uv.lock", "poetry.lock", "pylock.toml")
	case base == "Pipfile.lock":
		return lockfile(osv.PyPI, beside, pipenvLock, "Pipfile")
	case base == "Pipfile":
		return described(osv.PyPI, beside, pipfile, "commit Pipfile.lock", "Pipfile.lock")
	case kindsOf(name)&scan.Requirements != 0, path.Ext(base) == ".in":
		return format{ecosystem: osv.PyPI, reach: anywhere, whole: requirements}
	case base == "go.mod":
		return format{ecosystem: osv.Go, whole: goMod}
	case base == "Cargo.lock":
		return lockfile(osv.Crates, nested, cargoLock, "Cargo.toml")
	case base == "Cargo.toml":
		return described(osv.Crates, nested, cargoToml, "commit Cargo.lock", "Cargo.lock")
	case base == "Gemfile.lock", base == "gems.locked":
		return lockfile(osv.RubyGems, beside, bundlerLock, gemfileOf[base])
	case base == "Gemfile":
		return described(osv.RubyGems, beside, gemfile, "commit Gemfile.lock", "Gemfile.lock")
	case base == "gems.rb":
		return described(osv.RubyGems, beside, gemfile, "commit gems.locked", "gems.locked")
	case base == "composer.lock":
		return lockfile(osv.Packagist, beside, composerLock, "composer.json")
	case base == "composer.json":
		return described(osv.Packagist, beside, composerJSON, "commit composer.lock", "composer.lock")
	case base == "pom.xml":
		return format{ecosystem: osv.Maven, reach: anywhere, whole: mavenPom}
	case strings.HasSuffix(base, "gradle.lockfile"):
		return lockfile(osv.Maven, beside, gradleLock, gradleScripts...)
	case slices.Contains(gradleScripts, base):
		return described(osv.Maven, beside, gradleScript, "turn on dependency locking, and commit gradle.lockfile", "gradle.lockfile")
	case base == "packages.lock.json":
		return lockfile(osv.NuGet, anywhere, nugetLock)
	case base == "packages.config":
		return format{ecosystem: osv.NuGet, whole: packagesConfig}
	case isProject(base):
		return described(osv.NuGet, anywhere, msbuildProject, "set RestorePackagesWithLockFile, and commit packages.lock.json", "packages.lock.json")
	case strings.HasPrefix(base, "Directory."):
		return format{ecosystem: osv.NuGet, reach: anywhere, whole: msbuildShared}
	}
	return format{}
}

func (f format) read(r *Reader, name string) (reading, error) {
	switch {
	case f.lock != nil:
		return r.readLock(name)
	case f.manifest != nil:
		return r.readManifest(name)
	case f.whole != nil:
		return remember(r, map[string]parsed[reading]{}, name, f.whole)
	}
	return reading{unknown: []string{"secrev does not read this package manager's files, so none of its packages is checked"}}, nil
}
