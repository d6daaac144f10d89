package osv_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"secrev/internal/gittest"
	"secrev/internal/standin"
	"secrev/scan"
	"secrev/scan/osv"
)

var (
	check = gittest.Check
	same  = gittest.Same
)

func TestIDsNeverChange(t *testing.T) {
	for _, name := range []string{"zope-interface", "Zope.Interface", "zope__interface"} {
		same(t, name, osv.ID(osv.PyPI, name, "GHSA-2222-3333-4444"), "dep-642e9bfb0a9634fb")
	}
	same(t, "npm", osv.ID(osv.Npm, "JSONStream", "GHSA-2222-3333-4444"), "dep-a53699985cea3410")
	same(t, "NuGet", osv.ID(osv.NuGet, "Some.Library", "CVE-2020-1"), "dep-6e6ff2f8b3d4c4cd")
}

func flaw(id, fixed, vector string, aliases ...string) osv.Record {
	return standin.Advisory(id, osv.Npm, "left", fixed, vector, aliases...)
}

func with(r osv.Record, change func(*osv.Record)) osv.Record {
	change(&r)
	return r
}

func said(r osv.Record, s osv.Specific) osv.Record {
	r.Database = s
	return r
}

func TestFindings(t *testing.T) {
	const high, critical, low = standin.CVSSHigh, standin.CVSSCritical, standin.CVSSLow
	for name, c := range map[string]struct {
		development bool
		records     []osv.Record
		want        string
	}{
		"CVSS 3.1": {false, []osv.Record{flaw("A-1", "2.0.0", high)}, "A-1 high (CVSS 7.5) Upgrade left to 2.0.0"},
		"CVSS 3.0": {false, []osv.Record{flaw("A-1", "2.0.0", strings.Replace(low, "3.1", "3.0", 1))}, "A-1 low (CVSS 3.7) Upgrade left to 2.0.0"},
		"CVSS 2":   {false, []osv.Record{flaw("A-1", "2.0.0", "AV:N/AC:L/Au:N/C:P/I:N/A:N")}, "A-1 medium (CVSS 5.0) Upgrade left to 2.0.0"},
		"CVSS 4": {false, []osv.Record{flaw("A-1", "2.0.0", "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N")},
			"A-1 critical (CVSS 9.3) Upgrade left to 2.0.0"},
		"a word": {false, []osv.Record{said(flaw("A-1", "2.0.0", "nonsense"), osv.Specific{Severity: "MODERATE"})},
			"A-1 medium (rated medium by its database) Upgrade left to 2.0.0"},
		"no rating": {false, []osv.Record{flaw("A-1", "2.0.0", "")}, "A-1 high (not rated, so taken as high) Upgrade left to 2.0.0"},
		"unmaintained": {false, []osv.Record{said(flaw("A-1", "", ""), osv.Specific{Informational: "unmaintained"})},
			"A-1 low (informational: unmaintained; no fix) No version fixes it"},
		"development":          {true, []osv.Record{flaw("A-1", "2.0.0", high)}, "A-1 medium (development only; CVSS 7.5; lowered from high) Upgrade left to 2.0.0"},
		"no fix":               {false, []osv.Record{flaw("A-1", "", high)}, "A-1 medium (CVSS 7.5; no fix; lowered from high) No version fixes it"},
		"critical all the way": {true, []osv.Record{flaw("A-1", "", critical)}, "A-1 critical (development only; CVSS 9.8; no fix) No version fixes it"},
		"malicious":            {true, []osv.Record{flaw("MAL-1", "", "")}, "malicious-package critical (development only; known as MAL-1) Remove left 1.0.0, and"},
		"GitHub's malware": {false, []osv.Record{said(flaw("GHSA-1", "", low), osv.Specific{CWE: []string{"CWE-506"}})},
			"malicious-package critical (known as GHSA-1) Remove left 1.0.0, and"},
		"withdrawn": {false, []osv.Record{with(flaw("A-1", "2.0.0", high), func(r *osv.Record) { r.Withdrawn = time.Now() })}, ""},
		"a chain of aliases": {false, []osv.Record{flaw("A-1", "1.5.0", low, "CVE-1"), flaw("GHSA-1", "", "", "CVE-2"), flaw("B-1", "1.10.0", high, "CVE-1", "CVE-2")},
			"GHSA-1 high (CVSS 7.5; known as A-1, B-1, CVE-1, CVE-2) Upgrade left to 1.10.0"},
		"GitHub's id as an alias": {false, []osv.Record{flaw("A-1", "2.0.0", high, "GHSA-1")}, "GHSA-1 high (CVSS 7.5; known as A-1) Upgrade left to 2.0.0"},
		"the fix of this branch": {false, []osv.Record{with(flaw("A-1", "0.9.1", high), func(r *osv.Record) {
			r.Affected[0].Ranges[0].Events = append(r.Affected[0].Ranges[0].Events,
				osv.Event{Introduced: "2.0.0"}, osv.Event{Fixed: "2.0.3"}, osv.Event{Introduced: "1.0.0"}, osv.Event{Fixed: "1.0.7"})
		})}, "A-1 high (CVSS 7.5) Upgrade left to 1.0.7"},
	} {
		p := scan.Package{Ecosystem: osv.Npm, Name: "left", Version: "1.0.0", Development: c.development, Line: 7}
		for range 2 {
			var got []string
			for _, f := range osv.Findings("deps", p, c.records, nil) {
				got = append(got, fmt.Sprintf("%s %s (%s) %s", f.Rule, f.Severity, f.Note, strings.Join(strings.Fields(f.Advice)[:4], " ")))
				same(t, name, fmt.Sprint(f.First().Line, f.First().Excerpt), "7left 1.0.0")
				if f.Rule != osv.RuleMalicious {
					same(t, name, f.ID, osv.ID(osv.Npm, "left", f.Rule))
				}
			}
			same(t, name, strings.Join(got, "\n"), c.want)
			slices.Reverse(c.records)
		}
	}
}

func TestAffects(t *testing.T) {
	r := flaw("A-1", "", "")
	r.Affected[0].Versions = []string{"9.0"}
	r.Affected[0].Ranges = []osv.Range{
		{Type: "SEMVER", Events: []osv.Event{{LastAffected: "3.1.0"}, {Fixed: "1.10.0"}, {Introduced: "3.0.0"}, {Introduced: "1.2.0"}}},
		{Type: "SEMVER", Events: []osv.Event{{Introduced: "5.0.0"}, {Limit: "6.0.0"}}},
		{Type: "GIT", Events: []osv.Event{{Introduced: "0"}}},
	}
	for version, want := range map[string]bool{
		"1.1.9": false, "1.2.0-rc.1": false, "1.2.0": true, "1.9.0": true, "1.10.0-beta": true, "1.10.0": false, "2.0.0": false,
		"3.0.0": true, "3.1.0": true, "3.1.1": false, "5.5.0": true, "6.0.0": false, "9.0.0": true,
	} {
		same(t, version, r.Affects(osv.Query{Package: r.Affected[0].Package, Version: version}, nil), want)
	}
	same(t, "another package", r.Affects(osv.Query{Package: osv.Name{Ecosystem: osv.PyPI, Name: "left"}, Version: "1.2.0"}, nil), false)
}
