package osv

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// An Order compares two versions of one ecosystem. The nil Order is right for
// releases and the common kinds of pre-release, which is enough to name a fix.
type Order func(a, b string) int

// Compare is negative if a is the earlier.
func (o Order) Compare(a, b string) int {
	if o != nil {
		return o(a, b)
	}
	as, bs := versionParts(a), versionParts(b)
	for i := range max(len(as), len(bs)) {
		if c := compareParts(partAt(as, i), partAt(bs, i)); c != 0 {
			return c
		}
	}
	return 0
}

// versionParts returns the runs of digits and of letters.
func versionParts(version string) []string {
	version, _, _ = strings.Cut(strings.TrimPrefix(strings.ToLower(version), "v"), "+")
	var spaced strings.Builder
	var last rune
	for _, r := range version {
		if unicode.IsDigit(r) != unicode.IsDigit(last) {
			spaced.WriteByte('.')
		}
		last = r
		spaced.WriteRune(r)
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// partAt gives a number without its leading zeros, so that 0 equals a missing part.
func partAt(parts []string, i int) string {
	if i >= len(parts) {
		return ""
	}
	return strings.TrimLeft(parts[i], "0")
}

// compareParts puts a pre-release's word below 0, and a post-release's between 0 and 1.
func compareParts(a, b string) int {
	weight := func(part string) int {
		switch {
		case part == "":
			return 0
		case unicode.IsDigit(rune(part[0])):
			return 1 + len(part)
		case part == "post":
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(a, b))
}

// Affects reports whether the record says that this version has the flaw.
func (r Record) Affects(q Query, order Order) bool {
	return slices.ContainsFunc(r.about(q.Package), func(a Affected) bool {
		return slices.ContainsFunc(a.Ranges, func(r Range) bool { return r.holds(q.Version, order) }) ||
			slices.ContainsFunc(a.Versions, func(v string) bool { return v == q.Version || order.Compare(v, q.Version) == 0 })
	})
}

// holds goes by the latest event that the version has reached. Of events at one
// version, an introduction counts: one branch's fix can be where the next begins.
func (r Range) holds(version string, order Order) bool {
	if r.Type == "GIT" {
		return false
	}
	var start string
	limited, belowLimit := false, false
	for _, e := range r.Events {
		switch {
		case e.Limit != "":
			limited, belowLimit = true, belowLimit || e.Limit == "*" || order.Compare(version, e.Limit) < 0
		case e.Introduced == "0":
			start = cmp.Or(start, "0")
		case e.Introduced != "" && order.Compare(e.Introduced, version) <= 0 && (start == "" || start == "0" || order.Compare(e.Introduced, start) > 0):
			start = e.Introduced
		}
	}
	ends := func(e Event) bool {
		if e.Fixed != "" {
			return order.Compare(e.Fixed, version) <= 0 && (start == "0" || order.Compare(e.Fixed, start) > 0)
		}
		return e.LastAffected != "" && order.Compare(e.LastAffected, version) < 0 && (start == "0" || order.Compare(e.LastAffected, start) >= 0)
	}
	return start != "" && limited == belowLimit && !slices.ContainsFunc(r.Events, ends)
}

// fix returns the lowest later version that a record names as a fix and that
// none calls affected. If they contradict every fix, it is the highest one named.
func fix(q Query, records []Record, order Order) string {
	var fixes []string
	for _, r := range records {
		for _, a := range r.about(q.Package) {
			for _, history := range a.Ranges {
				for _, e := range history.Events {
					if history.Type != "GIT" && e.Fixed != "" && order.Compare(e.Fixed, q.Version) > 0 {
						fixes = append(fixes, e.Fixed)
					}
				}
			}
		}
	}
	slices.SortFunc(fixes, func(a, b string) int { return cmp.Or(order.Compare(a, b), cmp.Compare(a, b)) })
	for i, version := range fixes {
		if i == len(fixes)-1 || !slices.ContainsFunc(records, func(r Record) bool { return r.Affects(Query{q.Package, version}, order) }) {
			return version
		}
	}
	return ""
}
