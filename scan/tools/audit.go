package tools

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/deps/lockfile"
	"secrev/scan/osv"
)

// pip-audit and npm never see a repository's file, which could choose their
// server or have them run code. They are given a list of names and versions
// that we write from it.

// audit completes an adapter whose files package lockfile reads. askable tells
// the names and versions that the program takes.
func audit(a adapter, ecosystem string, askable func(scan.Package) bool) adapter {
	a.limit, a.network = lockfile.MaxSize, true
	a.loader = func(ctx context.Context, tree *mirror.View) func(mirror.Item) *file {
		reader := lockfile.NewReader(ctx, tree, nil)
		reader.Askable = askable
		return func(item mirror.Item) *file { return inventoryOf(reader.Read(item)) }
	}
	a.affected = func(ctx context.Context, tree *mirror.View, changed []string) ([]string, error) {
		// A lockfile affects only manifests, which are not audited.
		return lockfile.NewReader(ctx, tree, nil).Affected(slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
			return !lockfile.Concerns(ecosystem, name) || scan.Classify(mirror.Item{Path: name, Kind: mirror.File})&(scan.NpmLock|scan.PythonLock) != 0
		}))
	}
	return a
}

// inventoryOf returns a file with the packages that can be asked about, and none of its text.
func inventoryOf(reading scan.Outcome) *file {
	f := &file{item: reading.Item, name: "list", within: reading.Within, digest: fmt.Sprint(reading), reading: reading}
	f.packages = slices.DeleteFunc(reading.Packages, func(p scan.Package) bool { return p.Version == "" })
	if len(f.packages) == 0 {
		markAudited(f)
	}
	return f
}

// markAudited is for a file whose every package the program has accounted for.
func markAudited(f *file) { f.mark(f.reading.Bucket, f.reading.Detail) }

func reportAdvisories(f *file, p scan.Package, records []osv.Record) {
	f.findings = append(f.findings, osv.Findings("", p, records, nil)...)
}

// fixedIn makes the record of a flaw of which a program gives little more than the fixes.
func fixedIn(id string, p scan.Package, fixes ...string) osv.Record {
	affected := osv.Affected{Package: osv.QueryFor(p).Package}
	for _, fix := range fixes {
		affected.Ranges = append(affected.Ranges, osv.Range{Type: "ECOSYSTEM", Events: []osv.Event{{Introduced: "0"}, {Fixed: fix}}})
	}
	return osv.Record{ID: id, Affected: []osv.Affected{affected}}
}

// serverOf checks the setting that names a server, which may be empty.
func serverOf(s *settings, name string) (string, error) {
	address := strings.TrimRight(s.get(name), "/")
	u, err := url.Parse(address)
	switch {
	case address == "":
	case err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || u.RawQuery != "" || u.Fragment != "" || u.User != nil:
		return "", errors.New(name + " must be an https address, with no password or query")
	case mirror.InTheClear(u):
		return "", errors.New(name + ": plain http is only for loopback, since a forged answer would look clean; use https")
	}
	return address, nil
}

func audits(s *settings) ([]adapter, error) {
	advisories, err := serverOf(s, "SECREV_OSV_URL")
	registry, failure := serverOf(s, "SECREV_NPM_REGISTRY")
	return []adapter{pipAudit(advisories), npmAudit(registry)}, errors.Join(err, failure)
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
