package lockfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing/fstest"

	cpb "github.com/google/osv-scalibr/binary/proto/config_go_proto"
	"github.com/google/osv-scalibr/extractor/filesystem"
	"github.com/google/osv-scalibr/log"

	"secrev/scan"
)

type extractor func(*cpb.PluginConfig) (filesystem.Extractor, error)

// complete runs osv-scalibr's extractor, which lists packages and their lines
// but not their graph, aliases or sources. A package that either reader finds is kept.
func (l *lock) complete(ctx context.Context, newExtractor extractor, f file) error {
	// npm's extractor reads the file again for each package: minutes, for a large one.
	if kindsOf(f.path)&scan.NpmLock != 0 && len(f.text) > 1<<20 {
		return nil
	}
	e, err := newExtractor(&cpb.PluginConfig{})
	if err != nil {
		return err
	}
	// It is given this file alone, so that no neighbour can make it skip the file.
	alone := fstest.MapFS{f.name(): {Data: f.text}}
	info, _ := alone.Stat(f.name()) // It is there.
	found, err := e.Extract(ctx, &filesystem.ScanInput{FS: alone, Path: f.name(), Info: info, Reader: bytes.NewReader(f.text)})
	for _, p := range found.Packages {
		line := 0
		if at := p.Location.Descriptor; at != nil && at.File != nil {
			line = at.File.LineNumber
		}
		nodes := l.named(p.Name)
		for _, n := range nodes {
			if n.Version == p.Version {
				n.Line = cmp.Or(n.Line, line)
			}
		}
		known := slices.ContainsFunc(nodes, func(n *node) bool { return n.Version == p.Version || n.Source != "" })
		if !known && p.Version != "" && !l.excused[normal(l.ecosystem, p.Name)] {
			l.add(scan.Package{Name: p.Name, Version: p.Version, Line: line})
		}
	}
	if errors.As(err, new(*json.UnmarshalTypeError)) {
		return nil // We have read it, and know of more forms that a field takes.
	}
	return err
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
