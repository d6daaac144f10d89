package local

import (
	"github.com/google/osv-scalibr/semantic"

	"secrev/scan/osv"
)

// OrderOf returns an ecosystem's own order of versions, for one goroutine. A
// version that breaks its rules is compared as well as it can be.
func OrderOf(ecosystem string) osv.Order {
	parsed := map[string]semantic.Version{}
	parse := func(version string) semantic.Version {
		if _, seen := parsed[version]; !seen {
			parsed[version] = nil
			if v, err := semantic.Parse(version, ecosystem); err == nil {
				parsed[version] = v
			}
		}
		return parsed[version]
	}
	return func(a, b string) int {
		if v, w := parse(a), parse(b); v != nil && w != nil {
			if c, err := v.Compare(w); err == nil {
				return c
			}
		}
		return osv.Order(nil).Compare(a, b)
	}
}
