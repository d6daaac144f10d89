package osv

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Records returns the records that refs name, by id. A cached one serves if it
// was fetched for the same Modified; a ref without one is always fetched.
func (c Client) Records(ctx context.Context, refs []Ref) (map[string]Record, error) {
	newest := map[string]Ref{}
	for _, ref := range refs {
		if old, seen := newest[ref.ID]; !seen || ref.Modified.After(old.Modified) {
			newest[ref.ID] = ref
		}
	}
	records := make(map[string]Record, len(newest))
	var mu sync.Mutex
	fetchers, ctx := errgroup.WithContext(ctx)
	fetchers.SetLimit(8)
	for _, ref := range newest {
		fetchers.Go(func() error {
			r, err := c.record(ctx, ref)
			mu.Lock()
			defer mu.Unlock()
			records[ref.ID] = r
			return err
		})
	}
	if err := fetchers.Wait(); err != nil {
		return nil, err
	}
	return records, nil
}

// A kept record is filed under the time that a query gave, which has fewer digits than its own.
type kept struct {
	For    time.Time
	Record Record
}

func (c Client) record(ctx context.Context, ref Ref) (Record, error) {
	cacheable := c.CacheDir != "" && !ref.Modified.IsZero()
	file := filepath.Join(c.CacheDir, fmt.Sprintf("%x.json", sha256.Sum256([]byte("1 "+c.URL+" "+ref.ID))))
	if cacheable {
		var k kept
		if data, err := os.ReadFile(file); err == nil && json.Unmarshal(data, &k) == nil && k.Record.ID == ref.ID && k.For.Equal(ref.Modified) {
			return k.Record, nil
		}
	}
	var r Record
	if err := c.call(ctx, "/v1/vulns/"+url.PathEscape(ref.ID), nil, &r); err != nil {
		return r, fmt.Errorf("%s: %w", ref.ID, err)
	}
	if r.ID != ref.ID {
		return r, fmt.Errorf("OSV was asked for %s and sent something else", ref.ID)
	}
	// A replica that lags may send the record as it was before.
	if cacheable && ref.Modified.Sub(r.Modified) < time.Second {
		keep(file, kept{ref.Modified, r})
	}
	return r, nil
}

// keep reports no errors: a cache only saves time.
func keep(file string, k kept) {
	_ = os.MkdirAll(filepath.Dir(file), 0o700)
	temporary, err := os.CreateTemp(filepath.Dir(file), "new-")
	if err != nil {
		return
	}
	if errors.Join(json.NewEncoder(temporary).Encode(k), temporary.Close()) != nil || os.Rename(temporary.Name(), file) != nil {
		_ = os.Remove(temporary.Name())
	}
}
