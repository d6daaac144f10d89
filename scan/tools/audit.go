package tools

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"secrev/decide"
	"secrev/scan"
	"secrev/scan/osv"
)

// pip-audit and npm never see a repository's file, which could choose their
// server or have them run code. They are given a list of names and versions
// that we write from it.

const auditLimit = 32 << 20

// The values of scan.Package's Source.
const (
	fromRegistry  = "registry"
	fromWorkspace = "workspace"
	fromGit       = "git"
	unpinned      = "unpinned"
)

// An inventory is what a lockfile names, and what it leaves unknown.
type inventory struct {
	packages []scan.Package
	unknown  []string
}

// takeInventory returns a prepare that reads a file's packages and counts them.
// It keeps those that can be asked about, and none of the text. What is unknown
// waits in the file's detail, for markAudited.
func takeInventory(read func(f *file) (inventory, error), askable func(scan.Package) bool) func(*file) {
	return func(f *file) {
		if f.bucket != "" {
			return
		}
		found, err := read(f)
		if f.text, f.name, f.ends = nil, "list", nil; err != nil {
			f.mark(decide.Unparsed, err.Error())
			return
		}
		f.within = map[string]int{}
		var open []string
		for _, p := range distinct(found.packages) {
			// A name that is a secret must not be sent anywhere.
			if p.Source == fromRegistry && (!askable(p) || scan.Redact(p.Name+" "+p.Version) != p.Name+" "+p.Version) {
				p.Source = unpinned
			}
			if f.within["packages"]++; p.Source == fromRegistry {
				f.packages = append(f.packages, p)
			} else if f.within[p.Source]++; p.Source == unpinned {
				open = append(open, shorten(scan.Redact(p.Name), 60))
			}
		}
		if len(open) > 3 {
			open = append(open[:3], fmt.Sprintf("%d more", len(open)-3))
		}
		if len(open) > 0 {
			found.unknown = append(found.unknown, "no exact version, so not checked: "+strings.Join(open, ", "))
		}
		if f.detail = strings.Join(slices.Compact(found.unknown), "; "); len(f.packages) == 0 {
			markAudited(f)
		}
	}
}

// distinct leaves the first of each version, which is for development only if all are.
func distinct(packages []scan.Package) (kept []scan.Package) {
	slices.SortStableFunc(packages, func(a, b scan.Package) int { return a.Line - b.Line })
	index := map[[3]string]int{}
	for _, p := range packages {
		key := [3]string{p.Name, p.Version, p.Source}
		if i, seen := index[key]; seen {
			kept[i].Development = kept[i].Development && p.Development
		} else {
			index[key], kept = len(kept), append(kept, p)
		}
	}
	return kept
}

// markAudited is for a file whose every package the program has accounted for.
func markAudited(f *file) {
	if f.detail == "" {
		f.mark(decide.Checked, "")
	} else {
		f.mark(decide.Partial, f.detail)
	}
}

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
	case u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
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
