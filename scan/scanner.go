package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"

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

// A Job is what a scanner is given.
type Job struct {
	Snapshot *mirror.Snapshot
	Items    []mirror.Item
	// Cache is this scanner's, at its version. It may be nil.
	Cache *Cache
	// Done is called, from any goroutine, after each item.
	Done func()
}

// An Outcome is what became of one item.
type Outcome struct {
	Item   mirror.Item   `json:"-"`
	Bucket decide.Bucket `json:"bucket"`
	Detail string        `json:"detail,omitempty"`
	Cached bool          `json:"-"`
	// Findings has one finding, with one place, for each occurrence. The gate
	// fills in the place's path and commit.
	Findings []decide.Finding `json:"findings,omitempty"`
}

// BuiltIn returns the scanners that both programs carry.
func BuiltIn() []Scanner { return []Scanner{Secrets{}} }

// Select returns the scanners named in a list such as "secrets,semgrep", or
// all of them if it is empty.
func Select(all []Scanner, list string) ([]Scanner, error) {
	known := Names(all)
	names := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no scanner %q; choose from: %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s Scanner) bool {
		return len(names) > 0 && !slices.Contains(names, s.Name())
	}), nil
}

// Names returns the name of each scanner.
func Names(scanners []Scanner) []string {
	names := make([]string, len(scanners))
	for i, s := range scanners {
		names[i] = s.Name()
	}
	return names
}

// NewGate returns a gate with the scanners that SECREV_SCANNERS and
// SECREV_REQUIRE choose.
func NewGate(setting func(name string) string) (Gate, error) {
	scanners, err := Select(BuiltIn(), setting("SECREV_SCANNERS"))
	if err != nil {
		return Gate{}, fmt.Errorf("SECREV_SCANNERS: %w", err)
	}
	required, err := Select(BuiltIn(), setting("SECREV_REQUIRE"))
	if err != nil {
		return Gate{}, fmt.Errorf("SECREV_REQUIRE: %w", err)
	}
	return Gate{Scanners: scanners, Required: Names(required)}, nil
}
