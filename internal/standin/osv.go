package standin

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"secrev/scan/osv"
)

// OSV is a stand-in for the OSV API, and for npm's advisory endpoint with the same records.
type OSV struct {
	// URL is the root of the API, and serves as an npm registry for audits.
	URL string

	server *httptest.Server

	mu       sync.Mutex
	records  map[string]osv.Record
	byName   map[osv.Name][]string
	clock    time.Time
	pageSize int
	down     bool
	requests OSVRequests
}

// OSVRequests counts requests, answered or not.
type OSVRequests struct {
	Batches, Singles, Records, Audits int
	// Queries counts the queries in the batches that were answered.
	Queries int
}

// NewOSV starts a stand-in that has no records.
func NewOSV() *OSV {
	o := &OSV{records: map[string]osv.Record{}, byName: map[osv.Name][]string{}, pageSize: 1000}
	mux := http.NewServeMux()
	handle := func(pattern string, count *int, serve func(*http.Request) (int, any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			defer o.lock()()
			*count++
			status, body := osvError(http.StatusServiceUnavailable, "The service is currently unavailable.")
			if !o.down {
				status, body = serve(r)
			}
			writeJSON(w, status, body)
		})
	}
	handle("POST /v1/querybatch", &o.requests.Batches, o.serveBatch)
	handle("POST /v1/query", &o.requests.Singles, o.serveQuery)
	handle("GET /v1/vulns/{id}", &o.requests.Records, o.serveRecord)
	handle("POST /-/npm/v1/security/advisories/bulk", &o.requests.Audits, o.serveAudit)
	o.server = httptest.NewServer(mux)
	o.URL = o.server.URL
	return o
}

// Close stops the server.
func (o *OSV) Close() { o.server.Close() }

// Env gives the setting for the API, as NAME=value.
func (o *OSV) Env() []string { return []string{"SECREV_OSV_URL=" + o.URL} }

// CVSS vectors of each severity.
const (
	CVSSCritical = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H" // 9.8
	CVSSHigh     = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N" // 7.5
	CVSSMedium   = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N" // 5.3
	CVSSLow      = "CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N" // 3.7
)

// Advisory makes up a record of a flaw in every version below fixed, or in all
// if that is empty. vector is of CVSS 3, or empty.
func Advisory(id, ecosystem, name, fixed, vector string, aliases ...string) osv.Record {
	events := []osv.Event{{Introduced: "0"}}
	if fixed != "" {
		events = append(events, osv.Event{Fixed: fixed})
	}
	r := osv.Record{ID: id, Modified: time.Now().UTC(), Aliases: aliases, Summary: "A made-up flaw", Affected: []osv.Affected{{
		Package: osv.Name{Ecosystem: ecosystem, Name: name}, Ranges: []osv.Range{{Type: "ECOSYSTEM", Events: events}},
	}}}
	if vector != "" {
		r.Severity = []osv.Score{{Type: "CVSS_V3", Vector: vector}}
	}
	return r
}

// Add publishes records, in place of those with the same id, as modified now.
func (o *OSV) Add(records ...osv.Record) {
	defer o.lock()()
	for _, r := range records {
		r.Modified = o.tick()
		o.records[r.ID] = r
		for _, a := range r.Affected {
			o.byName[a.Package.Normal()] = append(o.byName[a.Package.Normal()], r.ID)
		}
	}
}

// Withdraw takes a record out of queries. It is still served by its id.
func (o *OSV) Withdraw(id string) {
	defer o.lock()()
	r := o.records[id]
	r.Modified = o.tick()
	r.Withdrawn = r.Modified
	o.records[id] = r
}

// SetDown makes every request fail with a 503, or stop doing so.
func (o *OSV) SetDown(down bool) { defer o.lock()(); o.down = down }

// SetPageSize sets the most records in one page of a query's answer. A batch holds three times that.
func (o *OSV) SetPageSize(n int) { defer o.lock()(); o.pageSize = n }

// Requests gives the counts so far.
func (o *OSV) Requests() OSVRequests { defer o.lock()(); return o.requests }

func (o *OSV) lock() (unlock func()) {
	o.mu.Lock()
	return o.mu.Unlock
}

// tick returns the time, later at each call in the digits that a batch's answer keeps.
func (o *OSV) tick() time.Time {
	o.clock = o.clock.Add(time.Microsecond)
	if now := time.Now().UTC(); now.After(o.clock) {
		o.clock = now
	}
	return o.clock
}

// matching returns the records in force for a query, by id. With no version
// that is all of the package's. Only PyPI's names may be spelt another way.
func (o *OSV) matching(q osv.Query) []osv.Record {
	found := map[string]osv.Record{}
	for _, id := range o.byName[q.Package.Normal()] {
		r := o.records[id]
		spelt := q.Package.Ecosystem == osv.PyPI || slices.ContainsFunc(r.Affected, func(a osv.Affected) bool { return a.Package == q.Package })
		if spelt && r.Withdrawn.IsZero() && (q.Version == "" || r.Affects(q, nil)) {
			found[id] = r
		}
	}
	var records []osv.Record
	for _, id := range slices.Sorted(maps.Keys(found)) {
		records = append(records, found[id])
	}
	return records
}
