package osv

import (
	"fmt"
	"slices"
	"strings"

	cvss20 "github.com/pandatix/go-cvss/20"
	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"secrev/decide"
)

// Number returns the base score, or -1 for a vector that cannot be read.
func (s Score) Number() float64 {
	vector := strings.TrimRight(s.Vector, "/ ")
	if v, err := cvss31.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	if v, err := cvss30.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	if v, err := cvss40.ParseVector(vector); err == nil {
		return v.Score()
	}
	if v, err := cvss20.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	return -1
}

// ratings has the worst first, each with its lowest score and the databases' words for it.
var ratings = []struct {
	severity decide.Severity
	from     float64
	words    []string
}{
	{decide.Critical, 9, []string{"critical"}},
	{decide.High, 7, []string{"high", "important"}},
	{decide.Medium, 4, []string{"medium", "moderate"}},
	{decide.Low, 0, []string{"low", "info", "negligible"}},
}

// A view is what the records of one flaw say of one package.
type view struct {
	ids      []string // with their aliases
	scores   []Score
	specific []Specific
}

func viewOf(name Name, records []Record) view {
	var v view
	for _, r := range records {
		v.ids, v.scores, v.specific = slices.Concat(v.ids, r.names()), append(v.scores, r.Severity...), append(v.specific, r.Database)
		for _, a := range r.about(name) {
			v.scores, v.specific = append(v.scores, a.Severity...), append(v.specific, a.Database)
		}
	}
	slices.Sort(v.ids)
	v.ids = slices.Compact(v.ids)
	return v
}

func (v view) cwe() []string {
	all := []string{}
	for _, s := range v.specific {
		all = append(all, s.CWE...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// malicious knows the marks of OpenSSF, GitHub and RustSec.
func (v view) malicious() bool {
	return slices.ContainsFunc(v.ids, func(id string) bool { return strings.HasPrefix(id, "MAL-") }) ||
		slices.ContainsFunc(v.specific, func(s Specific) bool {
			return slices.Contains(s.CWE, "CWE-506") || slices.Contains(s.Categories, "malicious")
		})
}

// rate gives the worst rating, and what it rests on. A flaw that nobody has
// rated is high: Go's database rates none, and silence must not pass for low.
func (v view) rate() (decide.Severity, string) {
	score := -1.0
	for _, s := range v.scores {
		score = max(score, s.Number())
	}
	for _, r := range ratings {
		if score >= r.from {
			return r.severity, fmt.Sprintf("CVSS %.1f", score)
		}
	}
	for _, r := range ratings {
		if slices.ContainsFunc(v.specific, func(s Specific) bool { return slices.Contains(r.words, strings.ToLower(s.Severity)) }) {
			return r.severity, "rated " + string(r.severity) + " by its database"
		}
	}
	for _, s := range v.specific {
		if s.Informational != "" {
			return decide.Low, "informational: " + s.Informational
		}
	}
	return decide.High, "not rated, so taken as high"
}

// Rate returns the severity that one flaw's records give it in a package,
// whatever the use of that, and says what it rests on.
func Rate(name Name, records ...Record) (decide.Severity, string) {
	return viewOf(name, records).rate()
}
