// Package osv reads advisories in the OSV format, asks the OSV API for them,
// and turns them into findings. Every scanner of dependencies reports through
// Findings, so that one advisory is one finding whoever saw it.
package osv

import (
	"encoding/json"
	"strings"
	"time"
)

// The ecosystems that we read, as OSV spells them.
const (
	Npm       = "npm"
	PyPI      = "PyPI"
	Go        = "Go"
	Crates    = "crates.io"
	RubyGems  = "RubyGems"
	Packagist = "Packagist"
	Maven     = "Maven"
	NuGet     = "NuGet"
)

// A Record is the part of an advisory that we use.
type Record struct {
	ID        string    `json:"id"`
	Modified  time.Time `json:"modified"`
	Withdrawn time.Time `json:"withdrawn,omitzero"`
	// Aliases are other ids of the same flaw.
	Aliases  []string   `json:"aliases,omitempty"`
	Summary  string     `json:"summary,omitempty"`
	Severity []Score    `json:"severity,omitempty"`
	Affected []Affected `json:"affected,omitempty"`
	Database Specific   `json:"database_specific,omitzero"`
}

// A Score is a CVSS vector. Type is CVSS_V2, CVSS_V3 or CVSS_V4.
type Score struct {
	Type   string `json:"type"`
	Vector string `json:"score"`
}

// Affected gives the versions of one package that have the flaw: those listed,
// and those in a range.
type Affected struct {
	Package  Name     `json:"package"`
	Severity []Score  `json:"severity,omitempty"`
	Ranges   []Range  `json:"ranges,omitempty"`
	Versions []string `json:"versions,omitempty"`
	Database Specific `json:"database_specific,omitzero"`
}

// A Name is a package in its ecosystem.
type Name struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
}

// A Range is a history of a flaw, in any order. Type is SEMVER, ECOSYSTEM or GIT.
type Range struct {
	Type   string  `json:"type"`
	Events []Event `json:"events"`
}

// An Event has one field set. Introduced is "0" for a flaw that was always there.
type Event struct {
	Introduced   string `json:"introduced,omitempty"`
	Fixed        string `json:"fixed,omitempty"`
	LastAffected string `json:"last_affected,omitempty"`
	Limit        string `json:"limit,omitempty"`
}

// Specific holds what some databases add to a record.
type Specific struct {
	// Severity is a word such as MODERATE.
	Severity string   `json:"severity,omitempty"`
	CWE      []string `json:"cwe_ids,omitempty"`
	// Informational ("unmaintained", "unsound") and Categories are RustSec's.
	Informational string   `json:"informational,omitempty"`
	Categories    []string `json:"categories,omitempty"`
}

// UnmarshalJSON leaves out a field of another type: each database has its own shape.
func (s *Specific) UnmarshalJSON(data []byte) error {
	type plain Specific
	_ = json.Unmarshal(data, (*plain)(s)) // It fills in every field that fits.
	return nil
}

// Normal returns the one spelling of a name that its registry takes in
// several. It drops the registry that may follow an ecosystem and a colon.
func (n Name) Normal() Name {
	n.Ecosystem, _, _ = strings.Cut(n.Ecosystem, ":")
	switch n.Ecosystem {
	case PyPI:
		n.Name = strings.Join(strings.FieldsFunc(strings.ToLower(n.Name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
	case NuGet, Packagist:
		n.Name = strings.ToLower(n.Name)
	}
	return n
}

// about returns what the record says of one package.
func (r Record) about(name Name) []Affected {
	var entries []Affected
	name = name.Normal()
	for _, a := range r.Affected {
		if a.Package.Normal() == name {
			entries = append(entries, a)
		}
	}
	return entries
}
