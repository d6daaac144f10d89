// Package deps finds known flaws in the packages that lockfiles name. Package
// lockfile reads the files, and the advisories come from the OSV API or from a
// local copy.
package deps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/deps/local"
	"secrev/scan/deps/lockfile"
	"secrev/scan/osv"
)

// Config says where advisories come from.
type Config struct {
	// URL is SECREV_OSV_URL, and Dir SECREV_OSV_DIR. With Dir, the network is not used.
	URL, Dir string
	// CacheDir, unless empty, keeps the API's records.
	CacheDir string
}

// A Scanner matches packages with advisories. It is safe for concurrent use.
type Scanner struct {
	// lookup returns one answer for each query. Unless fresh is set, a recent one will do.
	lookup func(ctx context.Context, queries []osv.Query, fresh bool) []answer
}

// New checks the settings. It reads no advisory and uses no network.
func New(c Config) (*Scanner, error) {
	if c.Dir != "" {
		if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("SECREV_OSV_DIR: %s is not a folder; name the one that holds ECOSYSTEM/all.zip, or unset it to use the API", c.Dir)
		}
		return &Scanner{fromCopy(local.Open(c.Dir))}, nil
	}
	address := strings.TrimRight(cmp.Or(c.URL, osv.DefaultURL), "/")
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("SECREV_OSV_URL is not the root of an API; it looks like " + osv.DefaultURL)
	}
	if mirror.InTheClear(u) {
		return nil, errors.New("SECREV_OSV_URL: plain http is only for loopback, since a forged answer would look clean; use https")
	}
	api := &api{client: osv.Client{URL: strings.TrimSuffix(address, "/v1"), CacheDir: c.CacheDir}}
	return &Scanner{api.lookup}, nil
}

const name = "deps"

// Name implements scan.Scanner.
func (*Scanner) Name() string { return name }

// Version covers the reading of files, and not the advisories: Match follows those.
func (*Scanner) Version() string { return version() }

// Reads implements scan.Scanner.
func (*Scanner) Reads(kinds scan.Kinds) bool { return kinds&(scan.Lockfile|scan.Manifest) != 0 }

// Affected implements scan.Contextual.
func (*Scanner) Affected(ctx context.Context, tree *mirror.View, changed []string) ([]string, error) {
	return lockfile.NewReader(ctx, tree, nil).Affected(changed)
}
