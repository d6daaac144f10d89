package canary

import (
	"slices"
	"sync"

	"secrev/decide"
	"secrev/scan"
)

// sightings keeps what each scanner said itself. In a result, findings are
// merged, and one scanner's severity, CWE or place would cover for another's.
type sightings struct {
	mu sync.Mutex
	by map[string][]decide.Finding
}

// add is a scan.Gate's Saw. Its text is not redacted, and must reach no report.
func (s *sightings) add(scanner string, o scan.Outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.by == nil {
		s.by = map[string][]decide.Finding{}
	}
	s.by[scanner] = append(s.by[scanner], o.Findings...)
}

// own returns those of a scanner's findings that reached the result. One is
// Blocking if it blocks there, and would without any other scanner.
func (s *sightings) own(scanner scan.Scanner, result decide.Result) []decide.Finding {
	merged := findingsBy(scanner.Name(), result)
	if scan.ReadsHistory(scanner) {
		return merged // The gate shows no outcome of such a scanner.
	}
	var own []decide.Finding
	for _, f := range s.by[scanner.Name()] {
		if i := slices.IndexFunc(merged, func(m decide.Finding) bool { return m.ID == f.ID }); i >= 0 {
			f.Blocking = merged[i].Blocking && f.Severity.Serious()
			own = append(own, f)
		}
	}
	return own
}

// findingsBy returns the findings and gaps that name a scanner.
func findingsBy(scanner string, result decide.Result) []decide.Finding {
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f decide.Finding) bool { return !slices.Contains(f.Scanners, scanner) })
}
