// Package secrets finds credentials in files and messages, and redacts them
// from text. docs/secrets.md says what it reads and what blocks.
package secrets

//go:generate go test ./internal/match -run TestTableIsFresh -update
//go:generate go test . -run TestVersionIsFresh -update

import (
	"context"
	"fmt"
	"io"
	"strings"

	"secrev/decide"
	"secrev/scan/secrets/internal/unpack"
)

// Version changes whenever a result could: it is a digest of the catalogue and
// of this package's source.
func Version() string { return version }

// A Result is what Scan saw in one item. It holds no secret's value.
type Result struct {
	// Findings has one entry, with one place, for each occurrence.
	Findings []decide.Finding
	// Bucket is Checked, Opaque, Unparsed, Oversize or Failed.
	Bucket decide.Bucket
	// Detail is the reason for any bucket but Checked.
	Detail string
}

// Scan is Series.Scan for an item on its own.
func Scan(ctx context.Context, path string, r io.Reader, size int64) Result {
	return new(Series).Scan(ctx, path, r, size)
}

// A Series scans items one after another, for one goroutine. A result does not
// depend on earlier items, but comes sooner the more an item is like the last
// one, if that had the same name. The zero value is ready.
type Series struct {
	searcher searcher
	trails   [maxTrails]trail
	// name is the last item's, without its folder.
	name string
}

// Scan reads one item of size bytes. path is relative to the root, with
// forward slashes, or empty for a commit or tag message. What was found before
// a gap is still returned.
func (s *Series) Scan(ctx context.Context, path string, r io.Reader, size int64) (result Result) {
	it := &item{ctx: ctx, path: path, searcher: &s.searcher, trails: s.trails[:]}
	// Another file is seldom worth comparing, and may have no second version to
	// repay the memory for more than its start.
	if name := path[strings.LastIndexByte(path, '/')+1:]; name != s.name {
		s.name, it.trails, s.trails[0].text = name, it.trails[:1], s.trails[0].text[:0]
	}
	it.walker = unpack.NewWalker(path, size, it.open)
	defer func() {
		if p := recover(); p != nil {
			// Only the type is shown: the value may quote what was being read.
			it.walker.Stop(decide.Failed, fmt.Sprintf("the scanner crashed (%T)", p))
			*s = Series{}
		}
		result = it.result()
	}()
	if it.alive() {
		it.walker.Walk(r, size)
	}
	return result
}
