// Package tools runs outside scanners on a private copy of the files that they
// should read. docs/scanners.md is its manual.
//
// The runner does all that tools have in common: finding the program, the
// cache, the copy, batches, confinement and redaction. An adapter says how to
// start one program and how to read its report.
package tools

import (
	"context"

	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/tools/confine"
)

// An adapter describes one program. Making one must cost nothing: it starts no
// process and reads no rules.
type adapter struct {
	// name is the scanner's. program is the executable's, if that differs.
	name, program string
	// install is the command that installs it, and basis is scan.Tool's Basis.
	install, basis string
	reads          scan.Kinds
	// limit is the size in bytes past which a file is oversize, and at which a batch is full.
	limit int64
	// batch is the most files in one run, though a unit is never split.
	batch int
	// network opens TCP to it, and keeps its results for a day at most.
	network bool
	// readable lists absolute paths that it may read, besides its installation and copy.
	readable []string
	// env is added to its environment, also when it is asked for its version.
	env []string
	// version, if set, covers all that decides a result except the program and
	// this package's Go source. It is called for every hook and job.
	version func() string

	// units, if set, sorts a job's items into units; by default each is alone.
	// An item that it leaves out is missing.
	units func(ctx context.Context, job scan.Job) ([]unit, error)
	// affected, if set, is scan.Contextual's Affected.
	affected func(ctx context.Context, tree *mirror.View, changed []string) ([]string, error)
	// loader, if set, returns what reads one job's files in place of load. It gives each a digest.
	loader func(ctx context.Context, tree *mirror.View) func(mirror.Item) *file
	// prepare, if set, sees each file before it is copied, context included, and
	// may change its name and text. A file that it leaves with a bucket is not
	// copied. It may depend only on the file's path, kinds and text.
	prepare func(f *file)
	// run starts the program on a batch with b.exec, and gives a bucket to each
	// file that the report accounts for: the others are missing. An error fails
	// the batch, whatever was marked, and the runner may try its halves. run is
	// called from several goroutines.
	run func(ctx context.Context, b *batch) error
}

// A unit is files that are copied into one folder, with their relative paths:
// a Terraform module, or one file alone. Each item's cache key
// covers the whole unit.
type unit struct {
	// items are the job's, and each is in one unit.
	items []mirror.Item
	// context are other files of job.Tree. What a tool says of them is dropped.
	// If one cannot be read, the items get its bucket.
	context []mirror.Item
}

// Options are what differs between the two binaries.
type Options struct {
	// Audits adds pip-audit and npm-audit.
	Audits bool
	// Private lists files and folders that no tool may read.
	Private []string
}

// New returns a scan.Tool for each program, installed or not. It starts no
// process and reads no rules. An error is a wrong setting.
func New(setting func(name string) string, o Options) ([]scan.Scanner, error) {
	s, err := readSettings(setting, o)
	if err != nil {
		return nil, err
	}
	adapters := []adapter{
		semgrep(s),
		checkov(), cfnLint(), zizmor(),
		gitleaks(),
	}
	if o.Audits {
		more, err := audits(s)
		if err != nil {
			return nil, err
		}
		adapters = append(adapters, more...)
	}
	scanners := make([]scan.Scanner, len(adapters))
	for i, a := range adapters {
		scanners[i] = &tool{a, s}
	}
	return scanners, nil
}

// Main must be called first by every main and TestMain that runs a tool. It
// returns at once, unless this process was started to confine one.
func Main() { confine.Main() }

// Confinement says in one line what restricts a tool's files and network here.
func Confinement() string { return confine.Describe() }

// Sandboxed reports whether this system restricts the files that a tool can read.
func Sandboxed() bool { return confine.Sandboxed() }
