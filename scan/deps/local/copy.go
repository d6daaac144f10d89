// Package local answers queries from a copy of OSV's bulk export. It keeps in
// memory only where each record lies.
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"secrev/scan/osv"
)

const (
	// maxAge bounds the newest record in the whole copy. Dates in records survive
	// copying, and OSV as a whole changes hourly, however quiet one ecosystem is.
	maxAge = 7 * 24 * time.Hour
	// maxNeglect bounds an ecosystem that has neither a newer record nor a newer
	// file: its download broke while the others went on.
	maxNeglect = 30 * 24 * time.Hour
)

// A Copy is a folder of advisories. It is safe for concurrent use.
type Copy struct {
	dir string

	mu      sync.Mutex
	indexes map[source]*index
}

// Open reads nothing. Each lookup reads again the files that have changed.
func Open(dir string) *Copy { return &Copy{dir: dir, indexes: map[source]*index{}} }

// Lookup returns the records that affect each query. failures says, by
// ecosystem, why the copy cannot answer for it.
func (c *Copy) Lookup(ctx context.Context, queries []osv.Query) (records [][]osv.Record, failures map[string]error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	records, failures = make([][]osv.Record, len(queries)), map[string]error{}
	asked := map[string]map[osv.Name][]int{}
	for i, q := range queries {
		if asked[q.Package.Ecosystem] == nil {
			asked[q.Package.Ecosystem] = map[osv.Name][]int{}
		}
		asked[q.Package.Ecosystem][q.Package] = append(asked[q.Package.Ecosystem][q.Package], i)
	}
	for ecosystem, names := range asked {
		indexes, err := c.trusted(ctx, ecosystem)
		for name, places := range names {
			if err != nil {
				break
			}
			var all []osv.Record
			all, err = recordsOf(ctx, indexes, name)
			order := OrderOf(ecosystem)
			for _, i := range places {
				records[i] = slices.DeleteFunc(slices.Clone(all), func(r osv.Record) bool { return !r.Affects(queries[i], order) })
			}
		}
		if err != nil {
			failures[ecosystem] = fmt.Errorf("SECREV_OSV_DIR: %w", err)
		}
	}
	return records, failures
}

// recordsOf returns the newest form of each record that names a package.
func recordsOf(ctx context.Context, indexes []*index, name osv.Name) ([]osv.Record, error) {
	var records []osv.Record
	seen := map[string]int{}
	for _, x := range indexes {
		for _, at := range x.find(name) {
			r, err := at.read()
			if err != nil {
				return nil, err
			}
			if i, twice := seen[r.ID]; !twice {
				seen[r.ID], records = len(records), append(records, r)
			} else if r.Modified.After(records[i].Modified) {
				records[i] = r
			}
		}
	}
	return records, ctx.Err()
}

// trusted returns the indexes of an ecosystem, if their silence can be believed.
func (c *Copy) trusted(ctx context.Context, ecosystem string) ([]*index, error) {
	indexes, err := c.load(ctx, ecosystem)
	if err != nil {
		return nil, err
	}
	var held bool
	var newest, written time.Time
	for _, x := range indexes {
		if modified, has := x.newest[ecosystem]; has {
			held, newest, written = true, later(newest, modified), later(written, x.written)
		}
	}
	switch {
	case !held:
		return nil, fmt.Errorf("the copy has no record for %s; download %[1]s/all.zip into it", ecosystem)
	case time.Since(newest) < maxAge:
		return indexes, nil
	}
	if overall := c.newest(ctx); time.Since(overall) > maxAge {
		return nil, fmt.Errorf("the copy is too old: its newest record is of %s, and the limit is %.0f days; download it again, with a busy ecosystem such as npm in it",
			overall.Format(time.DateOnly), maxAge.Hours()/24)
	}
	if last := later(newest, written); time.Since(last) > maxNeglect {
		return nil, fmt.Errorf("the copy of %s is too old: it last changed on %s; download %[1]s/all.zip again", ecosystem, last.Format(time.DateOnly))
	}
	return indexes, nil
}

// newest returns the date of the copy's newest record, or of one that is new
// enough. A part that cannot be read vouches for nothing.
func (c *Copy) newest(ctx context.Context) (newest time.Time) {
	entries, _ := os.ReadDir(c.dir)
	folders := []string{""}
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(c.dir, entry.Name())); err == nil && info.IsDir() {
			folders = append(folders, entry.Name())
		}
	}
	for _, folder := range folders {
		indexes, _ := c.load(ctx, folder)
		for _, x := range indexes {
			for _, modified := range x.newest {
				newest = later(newest, modified)
			}
		}
		if time.Since(newest) < maxAge {
			break
		}
	}
	return newest
}

// load returns the current indexes of an ecosystem's zip, or else of the whole
// export's, and of the loose records in its folder and at the top.
func (c *Copy) load(ctx context.Context, ecosystem string) ([]*index, error) {
	folder := filepath.Join(c.dir, ecosystem)
	archive := filepath.Join(folder, "all.zip")
	if _, err := os.Stat(archive); errors.Is(err, os.ErrNotExist) {
		archive = filepath.Join(c.dir, "all.zip")
	}
	var indexes []*index
	for _, s := range []source{{archive, true}, {folder, false}, {c.dir, false}} {
		x, err := s.index(ctx, c.indexes[s])
		if err != nil {
			return nil, err
		}
		c.indexes[s], indexes = x, append(indexes, x)
	}
	return indexes, nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
