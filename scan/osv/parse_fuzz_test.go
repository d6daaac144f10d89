package osv_test

import (
	"strings"
	"testing"

	"secrev/decide"
	"secrev/scan/osv"
)

// A vector scores from 0 to 10, and one that cannot be read is taken as high.
func FuzzCVSS(f *testing.F) {
	f.Add("CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H")
	f.Add("CVSS:3.0/AV:L/AC:H/PR:H/UI:R/S:C/C:L/I:N/A:N/E:P/")
	f.Add("CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N/E:U/MSI:S")
	f.Add("AV:N/AC:L/Au:N/C:P/I:P/A:P")
	f.Fuzz(func(t *testing.T, vector string) {
		score := osv.Score{Vector: vector}
		n := score.Number()
		severity, _ := osv.Rate(osv.Name{}, osv.Record{Severity: []osv.Score{score}})
		if known := n >= 0 && n <= 10; !known && n != -1 || severity.Serious() != (!known || n >= 7) || (severity == decide.Critical) != (n >= 9) {
			t.Errorf("it scores %v, and is %s", n, severity)
		}
	})
}

// Versions have one order, and a range holds just those from its start to before its fix.
func FuzzRange(f *testing.F) {
	f.Add("1.0.0-rc.1", "v1.0", "1.0.post1")
	f.Add("1.9", "1.10+build", "2.00a")
	name := osv.Name{Ecosystem: osv.Npm, Name: "a"}
	f.Fuzz(func(t *testing.T, start, version, fixed string) {
		var order osv.Order
		if order.Compare(start, version) != -order.Compare(version, start) {
			t.Error("the order depends on the side")
		}
		inside := order.Compare(start, version) <= 0 && order.Compare(version, fixed) < 0
		if inside && order.Compare(start, fixed) >= 0 {
			t.Error("the order has a ring")
		}
		if strings.Trim(start, "0") == "" || fixed == "" || order.Compare(start, fixed) >= 0 {
			return
		}
		record := osv.Record{Affected: []osv.Affected{{Package: name, Ranges: []osv.Range{{Type: "ECOSYSTEM", Events: []osv.Event{{Fixed: fixed}, {Introduced: start}}}}}}}
		if record.Affects(osv.Query{Package: name, Version: version}, nil) != inside {
			t.Errorf("want affected to be %v", inside)
		}
	})
}
