package deps

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"path"
	"strings"
	"testing/fstest"

	cpb "github.com/google/osv-scalibr/binary/proto/config_go_proto"
	"github.com/google/osv-scalibr/extractor/filesystem"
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
	"github.com/google/osv-scalibr/log"

	"secrev/scan"
)

type newExtractor func(*cpb.PluginConfig) (filesystem.Extractor, error)

// extractorFor returns osv-scalibr's reader of a lockfile, or nil.
func extractorFor(name string, size int) newExtractor {
	switch {
	case strings.HasPrefix(name, "pylock."):
		return pylock.New
	case strings.HasSuffix(name, "gradle.lockfile"):
		return gradlelockfile.New
	// npm's reads the file again for each package: minutes, for a large one.
	case (name == "package-lock.json" || name == "npm-shrinkwrap.json") && size <= 1<<20:
		return packagelockjson.New
	}
	return map[string]newExtractor{
		"yarn.lock": yarnlock.New, "pnpm-lock.yaml": pnpmlock.New, "poetry.lock": poetrylock.New, "uv.lock": uvlock.New,
		"Pipfile.lock": pipfilelock.New, "Cargo.lock": cargolock.New, "Gemfile.lock": gemfilelock.New, "gems.locked": gemfilelock.New,
		"composer.lock": composerlock.New, "packages.lock.json": packageslockjson.New,
	}[name]
}

// extract is the App's lockfile.Extractor. osv-scalibr is too large for the companion.
func extract(ctx context.Context, file string, text []byte) ([]scan.Package, error) {
	name := path.Base(file)
	create := extractorFor(name, len(text))
	if create == nil {
		return nil, nil
	}
	e, err := create(&cpb.PluginConfig{})
	if err != nil {
		return nil, err
	}
	// It is given this file alone, so that no neighbour can make it skip the file.
	alone := fstest.MapFS{name: {Data: text}}
	info, _ := alone.Stat(name) // It is there.
	found, err := e.Extract(ctx, &filesystem.ScanInput{FS: alone, Path: name, Info: info, Reader: bytes.NewReader(text)})
	packages := make([]scan.Package, len(found.Packages))
	for i, p := range found.Packages {
		packages[i] = scan.Package{Name: p.Name, Version: p.Version}
		if at := p.Location.Descriptor; at != nil && at.File != nil {
			packages[i].Line = at.File.LineNumber
		}
	}
	if errors.As(err, new(*json.UnmarshalTypeError)) {
		err = nil // We have read it, and know of more forms that a field takes.
	}
	return packages, err
}

// The extractors log the text of lockfiles, which is not redacted.
func init() { log.SetLogger(silence{}) }

type silence struct{}

func (silence) Errorf(string, ...any) {}
func (silence) Warnf(string, ...any)  {}
func (silence) Infof(string, ...any)  {}
func (silence) Debugf(string, ...any) {}
func (silence) Error(...any)          {}
func (silence) Warn(...any)           {}
func (silence) Info(...any)           {}
func (silence) Debug(...any)          {}
