package standin

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"hash/crc32"
	"io"
	"net/http"
	"strings"

	"secrev/decide"
	"secrev/scan"
	"secrev/scan/osv"
)

// serveAudit answers npm's map of names to versions. As the registry does, it
// knows only GitHub's advisories, and gives no aliases.
func (o *OSV) serveAudit(r *http.Request) (int, any) {
	var body io.Reader = r.Body
	var err error
	if r.Header.Get("Content-Encoding") == "gzip" {
		body, err = gzip.NewReader(body)
	}
	var asked map[string][]string
	if err != nil || json.NewDecoder(body).Decode(&asked) != nil {
		return http.StatusBadRequest, object{"error": "Invalid request payload JSON format"}
	}
	answer := map[string][]object{}
	for name, versions := range asked {
		told := map[string]bool{}
		for _, version := range versions {
			p := scan.Package{Ecosystem: osv.Npm, Name: name, Version: version}
			for _, record := range o.matching(osv.QueryFor(p)) {
				if strings.HasPrefix(record.ID, "GHSA-") && !told[record.ID] {
					told[record.ID] = true
					answer[name] = append(answer[name], npmAdvisory(p, record))
				}
			}
		}
	}
	return http.StatusOK, answer
}

func npmAdvisory(p scan.Package, r osv.Record) object {
	cvss := object{"score": 0, "vectorString": nil}
	for _, s := range r.Severity {
		if s.Type == "CVSS_V3" {
			cvss = object{"score": s.Number(), "vectorString": s.Vector}
		}
	}
	severity, _ := osv.Rate(osv.QueryFor(p).Package, r)
	if severity == decide.Medium {
		severity = "moderate"
	}
	return object{
		"id": crc32.ChecksumIEEE([]byte(r.ID+p.Name)) >> 8, "url": "https://github.com/advisories/" + r.ID, "title": r.Summary,
		"severity": severity, "vulnerable_versions": npmRange(p.Name, r), "cwe": append([]string{}, r.Database.CWE...), "cvss": cvss,
	}
}

// npmRange needs each range's events in order.
func npmRange(name string, r osv.Record) string {
	var spans []string
	for _, a := range r.Affected {
		if a.Package != (osv.Name{Ecosystem: osv.Npm, Name: name}) {
			continue
		}
		spans = append(spans, a.Versions...)
		for _, history := range a.Ranges {
			for _, e := range history.Events {
				switch {
				case e.Introduced != "":
					spans = append(spans, ">="+e.Introduced)
				case e.Fixed != "":
					spans[len(spans)-1] += " <" + e.Fixed
				case e.LastAffected != "":
					spans[len(spans)-1] += " <=" + e.LastAffected
				}
			}
		}
	}
	return cmp.Or(strings.ReplaceAll(strings.Join(spans, " || "), ">=0 <", "<"), "*")
}
