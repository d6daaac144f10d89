package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	gremlinsPackage = "decide"
	leastPercent    = 90
)

// The first four states are gremlins' own.
const (
	killed     = "KILLED"
	lived      = "LIVED"
	notCovered = "NOT COVERED"
	timedOut   = "TIMED OUT"
	unbuilt    = "DOES NOT COMPILE"
	killedLate = "KILLED WHEN RUN"
)

// A mutant is one entry of gremlins' report.
type mutant struct {
	Type, Status string
	Line, Column int
}

const arithmetic = "ARITHMETIC_BASE"

// swaps has gremlins' default mutators, as pairs of operators, the longer first.
var swaps = map[string][]string{
	arithmetic:              {"+", "-", "-", "+", "*", "/", "/", "*", "%", "*"},
	"CONDITIONALS_BOUNDARY": {">=", ">", "<=", "<", ">", ">=", "<", "<="},
	"CONDITIONALS_NEGATION": {"==", "!=", "!=", "==", ">=", "<", "<=", ">", ">", "<=", "<", ">="},
	"INCREMENT_DECREMENT":   {"++", "--", "--", "++"},
	"INVERT_NEGATIVES":      {"-", "+"},
}

// scoreGremlins fails unless the tests killed enough of the mutants that compile.
// A time-out is no kill.
func scoreGremlins(w io.Writer, root, report string) error {
	var parsed struct {
		Files []struct {
			Name      string `json:"file_name"`
			Mutations []mutant
		}
	}
	data, err := os.ReadFile(report)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &parsed); err != nil {
		return fmt.Errorf("%s: %w", report, err)
	}
	reported, settled, total := map[string]int{}, map[string]int{}, 0
	for _, file := range parsed.Files {
		name := path.Join(gremlinsPackage, file.Name)
		for _, m := range file.Mutations {
			status, err := m.settle(root, name)
			if err != nil {
				return fmt.Errorf("%s:%d:%d: %w", name, m.Line, m.Column, err)
			}
			reported[m.Status]++
			settled[status]++
			if total++; status != killed && status != killedLate && status != unbuilt {
				fmt.Fprintf(w, "%s %s at %s:%d:%d\n", status, m.Type, name, m.Line, m.Column)
			}
		}
	}
	dead, viable := settled[killed]+settled[killedLate], total-settled[unbuilt]
	fmt.Fprintf(w, "gremlins says: mutants=%d killed=%d lived=%d not_covered=%d timed_out=%d\n",
		total, reported[killed], reported[lived], reported[notCovered], reported[timedOut])
	fmt.Fprintf(w, "of those: do_not_compile=%d not_covered_but_killed_when_run=%d\n", settled[unbuilt], settled[killedLate])
	fmt.Fprintf(w, "killed %d of %d that compile (%.1f%%); timed_out=%d\n", dead, viable, 100*float64(dead)/float64(max(viable, 1)), settled[timedOut])
	if viable == 0 || 100*dead < leastPercent*viable {
		return fmt.Errorf("fewer than %d%% of the mutants were killed", leastPercent)
	}
	return nil
}

// settle checks the two things that gremlins gets wrong. It takes a build error,
// such as a string minus a string, for a kill. And it never runs a mutant in the
// condition of a case, since Go's coverage counts only the statements after it.
func (m mutant) settle(root, file string) (string, error) {
	doubtful := m.Status == killed && m.Type == arithmetic
	if !doubtful && m.Status != notCovered {
		return m.Status, nil
	}
	o, err := m.apply(root, file)
	if err != nil {
		return "", err
	}
	if _, builds, err := goWith(root, o, "build", "./"+gremlinsPackage); err != nil || !builds {
		return unbuilt, err
	} else if doubtful {
		return killed, nil
	}
	r, err := goTest(root, o, gremlinsPackage, "-failfast")
	switch {
	case r.timedOut():
		return timedOut, err
	case slices.Contains(slices.Collect(maps.Values(r.ended)), "fail"):
		return killedLate, err
	}
	return notCovered, err
}

func (m mutant) apply(root, file string) (overlay, error) {
	data, err := os.ReadFile(filepath.Join(root, file))
	if err != nil {
		return nil, err
	}
	lines := strings.SplitAfter(string(data), "\n")
	if i, at := m.Line-1, m.Column-1; i >= 0 && i < len(lines) && at >= 0 && at < len(lines[i]) {
		for pair := range slices.Chunk(swaps[m.Type], 2) {
			if rest, found := strings.CutPrefix(lines[i][at:], pair[0]); found {
				lines[i] = lines[i][:at] + pair[1] + rest
				return overlay{file: strings.Join(lines, "")}, nil
			}
		}
	}
	return nil, fmt.Errorf("there is no operator for %s; is the report of other code?", m.Type)
}
