// Package decide turns what scanners report into a verdict. It is the only
// place that gives one, and it uses no I/O, clock or model: the same input
// gives the same result, in any order, on a laptop and in the App.
package decide

import (
	"cmp"
	"slices"
	"strconv"
)

// Severity says how bad a finding is if it is real. Critical and high block.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// rank is 0 for the worst severity. One that we do not know ranks above
// critical, so that a scanner's typo cannot turn into a PASS.
func (s Severity) rank() int {
	return slices.Index([]Severity{Critical, High, Medium, Low}, s) + 1
}

// Serious reports whether a finding of this severity can block.
func (s Severity) Serious() bool { return s.rank() <= High.rank() }

// Evidence says what a finding rests on.
type Evidence string

// Oracle is a scanner's rule, or a reproduction that we ran. Model is a model's judgment.
const (
	Oracle Evidence = "oracle"
	Model  Evidence = "model"
)

// Status is the state of the proof behind a model's finding.
type Status string

// Only a confirmed finding blocks.
const (
	Confirmed Status = "confirmed"
	Undecided Status = "undecided"
	Rebutted  Status = "rebutted"
)

// Kind is the class of a finding, and the prefix of its id.
type Kind string

// A Gap is something that should have been examined and was not. An OptOut is
// a skip marker or an exclusion that a repository gave itself.
const (
	Secret         Kind = "secret"
	Code           Kind = "code"
	Dependency     Kind = "dep"
	Infrastructure Kind = "infra"
	Gap            Kind = "gap"
	OptOut         Kind = "optout"
)

// A Place is one occurrence of a finding. All of its text is redacted.
type Place struct {
	// Path is relative to the root, with forward slashes. It is empty for a
	// commit or tag message.
	Path string `json:"path"`
	// Line counts from 1; it is 0 when the whole item is meant.
	Line int `json:"line"`
	// Within names the archive member that holds the line ("a.tar!etc/b.ini"
	// when nested), or says "commit message" or "tag message".
	Within string `json:"within,omitempty"`
	// Commit is the oldest scanned commit that has it here.
	Commit  string `json:"commit,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
	// Preexisting is set when the change only kept or moved this occurrence.
	Preexisting bool `json:"preexisting,omitempty"`
}

// String gives the place as path:line, with what it lies within.
func (p Place) String() string {
	s := p.Path
	if s != "" && p.Within != "" {
		s += "!"
	}
	s += p.Within
	if p.Line > 0 {
		s += ":" + strconv.Itoa(p.Line)
	}
	return s
}

// A Finding is one flaw, secret or gap. Scanners report one Finding for each
// occurrence; Decide merges those that share an id.
type Finding struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Scanners lists all that saw it. Rule and Title are the first one's.
	Scanners []string `json:"scanners"`
	Rule     string   `json:"rule"`
	// Title says in a few words what was found.
	Title    string   `json:"title"`
	Severity Severity `json:"severity"`
	CWE      []string `json:"cwe"`
	Evidence Evidence `json:"evidence"`
	Status   Status   `json:"status,omitempty"`
	// Note says why a finding is rated as it is, such as "in a test folder".
	Note string `json:"note,omitempty"`
	// Advice is the next step: for a secret, where to revoke it.
	Advice string `json:"advice,omitempty"`
	// Places has the introduced ones first.
	Places []Place `json:"places"`

	// Decide sets the fields below, whatever a scanner put in them.

	// Copies is the most places that it holds at one time.
	Copies      int          `json:"copies"`
	Preexisting bool         `json:"preexisting"`
	Suppression *Suppression `json:"suppression,omitempty"`
	Blocking    bool         `json:"blocking"`
}

// First returns the finding's first place, or the zero Place.
func (f Finding) First() Place {
	if len(f.Places) == 0 {
		return Place{}
	}
	return f.Places[0]
}

// OpenGap reports whether f is a gap that nobody has suppressed.
func (f Finding) OpenGap() bool { return f.Kind == Gap && f.Suppression == nil }

// canBlock reports whether f blocks when it is introduced and not suppressed.
func (f Finding) canBlock() bool {
	return f.Kind != Gap && f.Severity.Serious() && (f.Evidence != Model || f.Status == Confirmed)
}

// Compare orders findings for a reader: what blocks, then open gaps, then
// oracle above model, then by severity and place.
func Compare(a, b Finding) int {
	return cmp.Or(
		TrueFirst(a.Blocking, b.Blocking),
		TrueFirst(a.OpenGap(), b.OpenGap()),
		TrueFirst(a.Evidence != Model, b.Evidence != Model),
		cmp.Compare(a.Severity.rank(), b.Severity.rank()),
		comparePlaces(a.First(), b.First()),
		cmp.Compare(a.ID, b.ID),
	)
}

func comparePlaces(a, b Place) int {
	return cmp.Or(
		TrueFirst(!a.Preexisting, !b.Preexisting),
		TrueFirst(a.Path != "", b.Path != ""),
		cmp.Compare(a.Path, b.Path),
		cmp.Compare(a.Within, b.Within),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Commit, b.Commit),
		cmp.Compare(a.Excerpt, b.Excerpt),
	)
}

// TrueFirst compares two conditions for sorting, so that one that holds comes first.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
