// Package scanrec is the lane of an audit that has no model: tier 1, the
// lockfile diff, licences and the repository's own type check.
package scanrec

import (
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/audit/sandbox"
	"secrev/scan/deep/shown"
)

// Input is what the lane examines.
type Input struct {
	// Gate is run without its Review.
	Gate scan.Gate
	// Snapshot is a whole tree or folder, and Tree what was loaded from it under Policy.
	Snapshot *mirror.Snapshot
	Tree     *shown.Tree
	Policy   decide.Policy
	// Repo is nil for a plain folder, which has no previous revision.
	Repo *mirror.Repo
	// Box runs the type checks. If it is nil, NoBox says why.
	Box   *sandbox.Box
	NoBox error
}

// A Status says what became of a check.
type Status string

// Only a check that ran says anything about the code.
const (
	Ran         Status = "ran"
	NotInRepo   Status = "not available in this repo"
	CouldNotRun Status = "could not run"
)

// A Check is one line of the record.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Detail gives the result with its denominator, or the reason that there is none.
	Detail string `json:"detail"`
	// Run is nil unless a command ran. Its output is only the tail.
	Run *sandbox.Run `json:"run,omitempty"`
}

// A Record is the lane's SCANREC. All of its text is redacted, and it comes back whole from JSON.
type Record struct {
	// Checks has tier 1, the lockfile diff, licences, and then each type check.
	Checks []Check `json:"checks"`

	// Verdict, Coverage and Findings are tier 1's, with its gaps and suppressed findings.
	Verdict  decide.Verdict    `json:"verdict"`
	Coverage []decide.Coverage `json:"coverage"`
	Findings []decide.Finding  `json:"findings"`
	// Rules lists the id of every rule that fired, in order. A gap is none.
	Rules []string `json:"rules"`

	Lockfiles Lockfiles `json:"lockfiles"`
	Licences  Licences  `json:"licences"`
}

// Lockfiles is the difference in packages since the previous revision.
type Lockfiles struct {
	// Previous is the commit compared with.
	Previous string   `json:"previous"`
	Changes  []Change `json:"changes"`
	// Unread gives each lockfile that could not be read, or only in part, with the reason.
	Unread []string `json:"unread"`
}

// A Change is one package whose versions in a lockfile differ.
type Change struct {
	// Kind is "added", "removed" or "changed".
	Kind      string   `json:"kind"`
	File      string   `json:"file"`
	Ecosystem string   `json:"ecosystem"`
	Name      string   `json:"name"`
	From      []string `json:"from,omitempty"`
	To        []string `json:"to,omitempty"`
}

// Licences is what the repository's files state. No registry is asked.
type Licences struct {
	// Own has the licence files and manifests at the root.
	Own []Statement `json:"own"`
	// Packages counts the distinct packages in lockfiles, and Unknown those for which no file states a licence.
	Packages int `json:"packages"`
	Unknown  int `json:"unknown"`
	// Stated lists the others by licence, each as name@version.
	Stated map[string][]string `json:"stated"`
}

// A Statement is the licence that one file gives.
type Statement struct {
	File    string `json:"file"`
	Licence string `json:"licence"`
}
