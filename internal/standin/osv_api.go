package standin

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"secrev/scan/osv"
)

var osvEcosystems = []string{osv.Npm, osv.PyPI, osv.Go, osv.Crates, osv.RubyGems, osv.Packagist, osv.Maven, osv.NuGet, "GitHub Actions", "Hex", "Pub"}

type osvQuery struct {
	osv.Query
	PageToken string `json:"page_token"`
}

func osvError(status int, message string) (int, any) {
	codes := map[int]int{http.StatusBadRequest: 3, http.StatusNotFound: 5, http.StatusServiceUnavailable: 14}
	return status, object{"code": codes[status], "message": message}
}

func readStrictly(r *http.Request, into any) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// page returns at most room records of a query's answer, with the token of the rest, or why the query is bad.
func (o *OSV) page(q osvQuery, room int) (records []osv.Record, next, fault string) {
	from, err := strconv.Atoi(strings.TrimPrefix(q.PageToken, "page-"))
	switch {
	case q.Package.Name == "":
		return nil, "", "Invalid query."
	case !slices.Contains(osvEcosystems, q.Package.Ecosystem):
		return nil, "", "Invalid ecosystem."
	case q.PageToken != "" && (err != nil || from < 0):
		return nil, "", "Invalid page token."
	}
	records = o.matching(q.Query)
	if records = records[min(from, len(records)):]; len(records) > room {
		return records[:room], "page-" + strconv.Itoa(from+room), ""
	}
	return records, "", ""
}

// osvResult leaves out what is empty, as the API does.
func osvResult(vulns []any, next string) object {
	result := object{}
	if len(vulns) > 0 {
		result["vulns"] = vulns
	}
	if next != "" {
		result["next_page_token"] = next
	}
	return result
}

func (o *OSV) serveBatch(r *http.Request) (int, any) {
	var batch struct{ Queries []osvQuery }
	if err := readStrictly(r, &batch); err != nil {
		return osvError(http.StatusBadRequest, err.Error())
	}
	if len(batch.Queries) > 1000 {
		return osvError(http.StatusBadRequest, "Too many queries.")
	}
	results, room := []object{}, 3*o.pageSize
	for _, q := range batch.Queries {
		records, next, fault := o.page(q, min(room, o.pageSize))
		if fault != "" {
			return osvError(http.StatusBadRequest, fault)
		}
		var refs []any
		for _, record := range records {
			refs = append(refs, osv.Ref{ID: record.ID, Modified: record.Modified.Truncate(time.Microsecond)})
		}
		results, room = append(results, osvResult(refs, next)), room-len(records)
	}
	o.requests.Queries += len(batch.Queries)
	return http.StatusOK, object{"results": results}
}

func (o *OSV) serveQuery(r *http.Request) (int, any) {
	var q osvQuery
	if err := readStrictly(r, &q); err != nil {
		return osvError(http.StatusBadRequest, err.Error())
	}
	records, next, fault := o.page(q, o.pageSize)
	if fault != "" {
		return osvError(http.StatusBadRequest, fault)
	}
	var whole []any
	for _, record := range records {
		whole = append(whole, wholeRecord(record))
	}
	return http.StatusOK, osvResult(whole, next)
}

func (o *OSV) serveRecord(r *http.Request) (int, any) {
	record, known := o.records[r.PathValue("id")]
	if !known {
		return osvError(http.StatusNotFound, "Bug not found.")
	}
	return http.StatusOK, wholeRecord(record)
}

// wholeRecord adds the fields that every real record has and that we do not read.
func wholeRecord(r osv.Record) any {
	return struct {
		osv.Record
		Schema    string    `json:"schema_version"`
		Details   string    `json:"details"`
		Published time.Time `json:"published"`
	}{r, "1.7.5", r.Summary, r.Modified.Truncate(time.Second)}
}
