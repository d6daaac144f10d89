package decide

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// A Suppression accepts one finding, named by its exact id, for a reason.
type Suppression struct {
	ID            string `json:"id"`
	Justification string `json:"justification"`
	// Expires is the last day on which it holds, as 2027-06-30.
	Expires string `json:"expires,omitempty"`
	// Places, unless 0, is the most places that the finding may hold.
	Places int `json:"places,omitempty"`
}

// An Exclusion leaves the paths that match a glob unread, for a reason.
type Exclusion struct {
	Path          string `json:"path"`
	Justification string `json:"justification"`
}

// A Policy is what a person decided not to hear about. The same type is read
// from a laptop's file, a repository's file and the App's store.
type Policy struct {
	Suppressions []Suppression `json:"suppressions"`
	Exclude      []Exclusion   `json:"exclude,omitempty"`

	// Source names the file in force, and Shadows those that it hides.
	Source  string   `json:"source,omitempty"`
	Shadows []string `json:"shadows,omitempty"`
	// Broken says why Source could not be used, which is a gap.
	Broken string `json:"broken,omitempty"`
	// Skip excludes everything: the repository holds SkipMarker.
	Skip bool `json:"skip,omitempty"`
}

// The files by which a repository speaks for itself, relative to its root.
const (
	PolicyFile = ".security-review/suppressions.json"
	SkipMarker = ".security-review-skip"
)

// Excludes reports whether an item is left unread. Only Skip reaches a commit
// or tag message, which has no path.
func (p Policy) Excludes(file string) bool {
	if p.Skip {
		return true
	}
	for _, e := range p.Exclude {
		if e.matches(file) {
			return true
		}
	}
	return false
}

// matches reports whether the glob, taken from the root, names file or a
// folder above it. One with wildcards names folders only if it ends in a
// slash, so that "docs/*" does not reach further than its writer can see.
func (e Exclusion) matches(file string) bool {
	if file == "" || e.flaw() != "" {
		return false
	}
	glob := strings.TrimPrefix(path.Clean("/"+e.Path), "/")
	named := strings.HasSuffix(e.Path, "/")
	if named || !strings.ContainsAny(glob, "*?[{") {
		for i, c := range file {
			if c == '/' && doublestar.MatchUnvalidated(glob, file[:i]) {
				return true
			}
		}
	}
	return !named && doublestar.MatchUnvalidated(glob, file)
}

// flaw says why the entry excludes nothing, or is empty.
func (e Exclusion) flaw() string {
	switch {
	case strings.TrimSpace(e.Justification) == "":
		return "has no justification"
	case e.Path == "" || !doublestar.ValidatePattern(e.Path):
		return "is not a valid glob"
	}
	return ""
}

// Flaw says why the entry suppresses nothing on the given day, or is empty.
func (s Suppression) Flaw(today time.Time) string {
	if strings.TrimSpace(s.Justification) == "" {
		return "has no justification"
	}
	if s.Places < 0 {
		return "has a negative number of places"
	}
	if s.Expires == "" {
		return ""
	}
	if _, err := time.Parse(time.DateOnly, s.Expires); err != nil {
		return "has an expiry that is not a date such as 2027-06-30"
	}
	if s.Expires < today.Format(time.DateOnly) {
		return "expired on " + s.Expires
	}
	return ""
}

// Check refuses an entry, given on a command line, that could have no effect.
// It does not quote the id, where people paste the secret itself by mistake.
func (s Suppression) Check(today time.Time) error {
	if !IsID(s.ID) {
		return fmt.Errorf("that is not a finding's id; ids look like %s", ID(Secret))
	}
	if flaw := s.Flaw(today); flaw != "" {
		return fmt.Errorf("the suppression %s; see --why and --expires", flaw)
	}
	return nil
}

// PlaceLimit returns the most places that any entry allows the finding with
// this id, or 0 if no entry sets a limit.
func (p Policy) PlaceLimit(id string) int {
	limit := 0
	for _, s := range p.Suppressions {
		if s.ID == id {
			limit = max(limit, s.Places)
		}
	}
	return limit
}

// OptOuts returns one finding for the skip marker and one for each exclusion
// in force, so that the App can tell a person when one is new.
func (p Policy) OptOuts() []Finding {
	var found []Finding
	add := func(rule, glob, title, note, file string) {
		found = append(found, Finding{
			ID: ID(OptOut, rule, glob), Kind: OptOut, Scanners: []string{Gate}, Rule: rule, Title: title,
			Severity: Medium, Evidence: Oracle, Note: note, Places: []Place{{Path: file}},
			Advice: "If that is not intended, take it out of the default branch: what it hid is then scanned.",
		})
	}
	if p.Skip {
		add("skip", "", "The repository skips all scans", "", SkipMarker)
	}
	for _, e := range p.Exclude {
		if e.flaw() == "" {
			add("exclude", e.Path, "Scans leave out "+e.Path, e.Justification, PolicyFile)
		}
	}
	return found
}

// Gate stands as the scanner of a finding that no scanner made.
const Gate = "gate"
