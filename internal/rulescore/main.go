// Command rulescore scores the output of `secrev scan --format json` against an
// OWASP Benchmark's expected results, and prints a Markdown table by category.
package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: rulescore EXPECTED.csv SCAN.json")
	}
	expected, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	scan, err := os.Open(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	table, err := score(expected, scan)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(table)
}

// A flaw is a CWE in a test case, which is one file and has that file's name.
type flaw struct{ test, cwe string }

type report struct {
	Verdict  string
	Counts   struct{ Gaps int }
	Findings []struct {
		CWE      []string
		Blocking bool
		Note     string
		Places   []struct{ Path string }
	}
}

// A tally counts test cases, and those that were found at all or blocked.
type tally struct{ cases, found, blocked int }

type category struct {
	cwe          string
	flawed, safe tally
}

// score counts a case as found when its file has a finding with the case's own CWE.
// Cases that share a line share a finding, and count as blocked if any of them is.
func score(expected, scan io.Reader) (string, error) {
	var r report
	if err := json.NewDecoder(scan).Decode(&r); err != nil {
		return "", fmt.Errorf("the scan: %w", err)
	} else if r.Verdict == "" {
		return "", errors.New("the scan has no verdict, so it is not secrev's JSON")
	}
	blocks, notes := map[flaw]bool{}, map[flaw]string{}
	for _, f := range r.Findings {
		for _, place := range f.Places {
			for _, cwe := range f.CWE {
				at := flaw{strings.TrimSuffix(path.Base(place.Path), path.Ext(place.Path)), cwe}
				blocks[at], notes[at] = blocks[at] || f.Blocking, cmp.Or(notes[at], f.Note)
			}
		}
	}

	reader := csv.NewReader(expected)
	reader.Comment, reader.FieldsPerRecord = '#', 4
	rows, err := reader.ReadAll()
	if err != nil {
		return "", fmt.Errorf("the expected results: %w", err)
	} else if len(rows) == 0 {
		return "", errors.New("the expected results hold no case")
	}
	categories, lowered := map[string]*category{}, map[string]int{}
	for _, row := range rows {
		at := flaw{row[0], "CWE-" + row[3]}
		flawed, err := strconv.ParseBool(row[2])
		if err != nil {
			return "", fmt.Errorf("the expected result of %s: %w", at.test, err)
		}
		c := cmp.Or(categories[row[1]], &category{cwe: row[3]})
		categories[row[1]] = c
		t := &c.safe
		if flawed {
			t = &c.flawed
		}
		t.cases++
		blocked, found := blocks[at]
		if found {
			t.found++
		}
		if blocked {
			t.blocked++
		} else if notes[at] != "" {
			lowered[notes[at]]++
		}
	}

	out := table(categories)
	for _, note := range slices.Sorted(maps.Keys(lowered)) {
		out += fmt.Sprintf("\nCases that the gate lowered from blocking as %q: %d.\n", note, lowered[note])
	}
	if r.Counts.Gaps > 0 {
		out += fmt.Sprintf("\nGaps in the scan, whose cases count as not found: %d.\n", r.Counts.Gaps)
	}
	return out, nil
}

func table(categories map[string]*category) string {
	var out strings.Builder
	out.WriteString("| Category | CWE | Flawed | Safe | TPR, all | FPR, all | TPR, blocking | FPR, blocking |\n|---|--:|--:|--:|--:|--:|--:|--:|\n")
	row := func(name string, c *category) {
		fmt.Fprintf(&out, "| %s | %s | %d | %d | %s | %s | %s | %s |\n", name, c.cwe, c.flawed.cases, c.safe.cases,
			rate(c.flawed.found, c.flawed.cases), rate(c.safe.found, c.safe.cases),
			rate(c.flawed.blocked, c.flawed.cases), rate(c.safe.blocked, c.safe.cases))
	}
	var all category
	for _, name := range slices.Sorted(maps.Keys(categories)) {
		c := categories[name]
		row(name, c)
		all.flawed.add(c.flawed)
		all.safe.add(c.safe)
	}
	row("All cases", &all)
	return out.String()
}

func (t *tally) add(other tally) {
	t.cases += other.cases
	t.found += other.found
	t.blocked += other.blocked
}

func rate(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", float64(part)/float64(whole))
}
