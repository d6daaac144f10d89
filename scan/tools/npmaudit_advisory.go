package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"secrev/scan"
	"secrev/scan/osv"
)

type npmAdvisory struct {
	Source                      json.RawMessage
	Title, URL, Severity, Range string
	CWE                         []string
	CVSS                        struct{ VectorString string }
}

var (
	githubAdvisory = pattern(`GHSA(-\w{4}){3}`)
	npmBound       = pattern(`(<=|>=|<|>|=|\^|~)?\s*v?(\d[\w.+-]*)`)
)

// record turns the advisory into OSV's form. fixable says that the registry has a version without the package's flaws.
func (a npmAdvisory) record(p scan.Package, fixable bool) osv.Record {
	r := fixedIn(cmp.Or(githubAdvisory().FindString(a.URL), "NPM-"+strings.Trim(string(a.Source), `"`)), p)
	r.Summary, r.Database = a.Title, osv.Specific{Severity: a.Severity, CWE: a.CWE}
	if a.CVSS.VectorString != "" {
		r.Severity = []osv.Score{{Type: "CVSS_V3", Vector: a.CVSS.VectorString}}
	}
	for span := range strings.SplitSeq(a.Range, "||") {
		events := []osv.Event{{Introduced: "0"}}
		for _, bound := range npmBound().FindAllStringSubmatch(span, -1) {
			sign, version := bound[1], bound[2]
			exact := (sign == "" || sign == "=") && npmVersion().MatchString(version) && !strings.Contains(span, " - ")
			if exact || sign == ">" || sign == ">=" {
				events[0].Introduced = version
			}
			switch last := exact || sign == "<="; {
			case sign == "<":
				events = append(events, osv.Event{Fixed: version})
			case last && fixable: // Many a fixed flaw is given by its last flawed version.
				events = append(events, osv.Event{Fixed: after(version)})
			case last:
				events = append(events, osv.Event{LastAffected: version})
			}
		}
		r.Affected[0].Ranges = append(r.Affected[0].Ranges, osv.Range{Type: "SEMVER", Events: events})
	}
	return r
}

// after returns the lowest release above a version.
func after(version string) string {
	if release, _, early := strings.Cut(version, "-"); early {
		return release
	}
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // A part that it lacks is 0.
	return fmt.Sprintf("%d.%d.%d", major, minor, patch+1)
}
