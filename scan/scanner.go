package scan

import (
	"context"

	"secrev/decide"
	"secrev/mirror"
)

// A Scanner reports on items. It never says what there is to examine, and
// never gives a verdict.
type Scanner interface {
	Name() string
	// Version changes whenever the same content could give another result.
	Version() string
	// Reads reports whether items of these kinds are expected of it.
	Reads(Kinds) bool
	// Scan returns one outcome for each item. After an error, the items that
	// have none count as failed.
	Scan(ctx context.Context, job Job) ([]Outcome, error)
}

// A Tool is a scanner that runs an outside program.
type Tool interface {
	Scanner
	// Install is empty if the program is there, and else the command that installs it.
	Install() string
	// Release asks the program for its version.
	Release(ctx context.Context) (string, error)
	// Basis is empty if the program's own report names each file that it read,
	// and else says what a count of checked files rests on.
	Basis() string
}

// A Contextual scanner's result for one file depends on other files.
type Contextual interface {
	// Affected returns the paths in tree whose result can change when these
	// paths are added, changed or deleted. It may name paths that tree lacks.
	// It is called for every change, so it should do no work for paths that
	// are nothing to it.
	Affected(ctx context.Context, tree *mirror.View, changed []string) ([]string, error)
}

// ReadsHistory reports whether a scanner reads every commit and message. All
// others compare a tip with its base.
func ReadsHistory(s Scanner) bool {
	_, is := s.(interface{ everyCommit() })
	return is
}

// A Job is what a scanner is given.
type Job struct {
	Snapshot *mirror.Snapshot
	Items    []mirror.Item
	// Tree holds the items, which are then regular files, and Kinds has the
	// kinds of each by path. Both are nil for a scanner that reads history.
	Tree  *mirror.View
	Kinds map[string]Kinds
	// Cache is this scanner's, at its version. It may be nil.
	Cache *Cache
	// Done is called, from any goroutine, after each item.
	Done func()
}

// An Outcome is what became of one item.
type Outcome struct {
	Item   mirror.Item   `json:"-"`
	Bucket decide.Bucket `json:"bucket"`
	// Detail is the reason for a gap or a partial reading.
	Detail string `json:"detail,omitempty"`
	Cached bool   `json:"-"`
	// Findings has one finding, with one place, for each occurrence. The gate
	// fills in the place's path and commit.
	Findings []decide.Finding `json:"findings,omitempty"`
	// Within counts what the item holds, for the denominator: packages=412.
	Within map[string]int `json:"within,omitempty"`
	// Packages is the inventory of a lockfile. It is never cached.
	Packages []Package `json:"-"`
}

// A Package is a dependency that a file names.
type Package struct {
	// Ecosystem and Name are as OSV spells them. Version is empty unless Source is "registry".
	Ecosystem, Name, Version string
	// Source is "registry", or says why no advisory can be matched: "unpinned", "workspace" or "git".
	Source string
	// Scope is "direct", "transitive", or empty if the files do not say.
	Scope string
	// Development is set if only development needs it.
	Development bool
	// Alias is the name under which it is installed, if that is another.
	Alias string
	Line  int
}
