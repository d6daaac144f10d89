package lockfile

import (
	"path"
	"slices"
	"strings"

	"github.com/google/osv-scalibr/extractor/filesystem/language/dotnet/packageslockjson"
	"github.com/google/osv-scalibr/extractor/filesystem/language/java/gradlelockfile"
	"github.com/google/osv-scalibr/extractor/filesystem/language/javascript/packagelockjson"
	"github.com/google/osv-scalibr/extractor/filesystem/language/javascript/pnpmlock"
	"github.com/google/osv-scalibr/extractor/filesystem/language/javascript/yarnlock"
	"github.com/google/osv-scalibr/extractor/filesystem/language/php/composerlock"
	"github.com/google/osv-scalibr/extractor/filesystem/language/python/pipfilelock"
	"github.com/google/osv-scalibr/extractor/filesystem/language/python/poetrylock"
	"github.com/google/osv-scalibr/extractor/filesystem/language/python/pylock"
	"github.com/google/osv-scalibr/extractor/filesystem/language/python/uvlock"
	"github.com/google/osv-scalibr/extractor/filesystem/language/ruby/gemfilelock"
	"github.com/google/osv-scalibr/extractor/filesystem/language/rust/cargolock"

	"secrev/scan"
	"secrev/scan/osv"
)

// A format is one kind of file. It has a lock, a manifest or a whole function.
type format struct {
	ecosystem string
	reach     reach
	// partners are a manifest's lockfiles, or a lockfile's manifests, by name.
	partners []string

	lock      func(*Reader, file) (*lock, error)
	extractor extractor

	manifest func(*Reader, file) (*manifest, error)
	// advice says how to get a lockfile.
	advice string

	// whole reads a file that stands alone. osv-scalibr has extractors for these
	// too, but they pass off a lower bound as the installed version.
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
	lockfile := func(ecosystem string, where reach, parse func(*Reader, file) (*lock, error), e extractor, manifests ...string) format {
		return format{ecosystem: ecosystem, reach: where, lock: parse, extractor: e, partners: manifests}
	}
	described := func(ecosystem string, where reach, parse func(*Reader, file) (*manifest, error), advice string, locks ...string) format {
		return format{ecosystem: ecosystem, reach: where, manifest: parse, advice: advice, partners: locks}
	}
	switch base := path.Base(name); {
	case kindsOf(name)&scan.NpmLock != 0:
		return lockfile(osv.Npm, nested, npmLock, packagelockjson.New, "package.json")
	case base == "yarn.lock":
		return lockfile(osv.Npm, nested, yarnLock, yarnlock.New, "package.json")
	case base == "pnpm-lock.yaml":
		return lockfile(osv.Npm, nested, pnpmLock, pnpmlock.New, "package.json")
	case base == "package.json":
		return described(osv.Npm, nested, packageJSON, "commit that of npm, yarn or pnpm", "npm-shrinkwrap.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock")
	case base == "poetry.lock":
		return lockfile(osv.PyPI, beside, poetryLock, poetrylock.New, "pyproject.toml")
	case base == "uv.lock":
		return lockfile(osv.PyPI, nested, uvLock, uvlock.New, "pyproject.toml")
	case strings.HasPrefix(base, "pylock.") && path.Ext(base) == ".toml":
		return lockfile(osv.PyPI, beside, pyLock, pylock.New, "pyproject.toml")
	case base == "pyproject.toml":
		return described(osv.PyPI, nested, pyproject, "commit uv.lock, poetry.lock or pylock.toml", "uv.lock", "poetry.lock", "pylock.toml")
	case base == "Pipfile.lock":
		return lockfile(osv.PyPI, beside, pipenvLock, pipfilelock.New, "Pipfile")
	case base == "Pipfile":
		return described(osv.PyPI, beside, pipfile, "commit Pipfile.lock", "Pipfile.lock")
	case kindsOf(name)&scan.Requirements != 0, path.Ext(base) == ".in":
		return format{ecosystem: osv.PyPI, reach: anywhere, whole: requirements}
	case base == "go.mod":
		return format{ecosystem: osv.Go, whole: goMod}
	case base == "Cargo.lock":
		return lockfile(osv.Crates, nested, cargoLock, cargolock.New, "Cargo.toml")
	case base == "Cargo.toml":
		return described(osv.Crates, nested, cargoToml, "commit Cargo.lock", "Cargo.lock")
	case base == "Gemfile.lock", base == "gems.locked":
		return lockfile(osv.RubyGems, beside, bundlerLock, gemfilelock.New, gemfileOf[base])
	case base == "Gemfile":
		return described(osv.RubyGems, beside, gemfile, "commit Gemfile.lock", "Gemfile.lock")
	case base == "gems.rb":
		return described(osv.RubyGems, beside, gemfile, "commit gems.locked", "gems.locked")
	case base == "composer.lock":
		return lockfile(osv.Packagist, beside, composerLock, composerlock.New, "composer.json")
	case base == "composer.json":
		return described(osv.Packagist, beside, composerJSON, "commit composer.lock", "composer.lock")
	case base == "pom.xml":
		return format{ecosystem: osv.Maven, reach: anywhere, whole: mavenPom}
	case strings.HasSuffix(base, "gradle.lockfile"):
		return lockfile(osv.Maven, beside, gradleLock, gradlelockfile.New, gradleScripts...)
	case slices.Contains(gradleScripts, base):
		return described(osv.Maven, beside, gradleScript, "turn on dependency locking, and commit gradle.lockfile", "gradle.lockfile")
	case base == "packages.lock.json":
		return lockfile(osv.NuGet, anywhere, nugetLock, packageslockjson.New)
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
