package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A mutation breaks one guarantee, and names the test that must notice.
type mutation struct {
	name, guarantee string
	// old occurs once in file, and new takes its place.
	file, old, new string
	// test, which may be a subtest, is in pkg. Its failure must hold says, so
	// that it cannot count by failing for another reason.
	pkg, test, says string
}

// breakEach applies each mutation, or those named, and fails unless all are killed.
func breakEach(w io.Writer, root string, table []mutation, names []string) error {
	chosen, err := choose(table, names)
	if err != nil {
		return err
	}
	overlays := make([]overlay, len(chosen))
	for i, m := range chosen {
		if overlays[i], err = m.apply(root); err != nil {
			return err
		}
	}
	if err := passUnmutated(w, root, chosen); err != nil {
		return err
	}
	var alive []string
	for i, m := range chosen {
		began := time.Now()
		r, err := goTest(root, overlays[i], m.pkg, "-run", only(m.test))
		if err != nil {
			return err
		}
		if why := m.survived(r); why != "" {
			alive = append(alive, m.name)
			fmt.Fprintf(w, "ALIVE  %-22s %s %s %s; nothing shows that %s\n%s", m.name, m.pkg, m.test, why, m.guarantee, r.output)
		} else {
			fmt.Fprintf(w, "killed %-22s by %s %s (%s)\n", m.name, m.pkg, m.test, time.Since(began).Round(time.Second))
		}
	}
	fmt.Fprintf(w, "mutations=%d killed=%d alive=%d\n", len(chosen), len(chosen)-len(alive), len(alive))
	if len(alive) > 0 {
		return errors.New("not killed: " + strings.Join(alive, " "))
	}
	return nil
}

func choose(table []mutation, names []string) ([]mutation, error) {
	if len(names) == 0 {
		return table, nil
	}
	var known []string
	for _, m := range table {
		known = append(known, m.name)
	}
	var chosen []mutation
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("no mutation is named %q; there are: %s", name, strings.Join(known, " "))
		}
		chosen = append(chosen, table[i])
	}
	return chosen, nil
}

func (m mutation) apply(root string) (overlay, error) {
	data, err := os.ReadFile(filepath.Join(root, m.file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.name, err)
	}
	if n := strings.Count(string(data), m.old); n != 1 {
		return nil, fmt.Errorf("%s: %s has %q %d times, and not once; bring internal/mutate's table up to date", m.name, m.file, m.old, n)
	}
	return overlay{m.file: strings.Replace(string(data), m.old, m.new, 1)}, nil
}

// passUnmutated requires a pass of each test; one that is skipped or absent proves nothing.
func passUnmutated(w io.Writer, root string, chosen []mutation) error {
	tests := map[string][]string{}
	for _, m := range chosen {
		tests[m.pkg] = append(tests[m.pkg], m.test)
	}
	for _, pkg := range slices.Sorted(maps.Keys(tests)) {
		r, err := goTest(root, nil, pkg, "-run", only(tests[pkg]...))
		if err != nil {
			return err
		}
		for _, test := range tests[pkg] {
			if r.ended[test] != "pass" {
				return fmt.Errorf("%s %s does not pass unmutated:\n%s", pkg, test, r.output)
			}
		}
		fmt.Fprintf(w, "ok     %s, unmutated\n", pkg)
	}
	return nil
}

// only gives the -run pattern of exactly these tests.
func only(tests ...string) string {
	var patterns []string
	for _, test := range tests {
		patterns = append(patterns, "^"+strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^")+"$")
	}
	return strings.Join(patterns, "|")
}

// survived says why a run is no kill, or is empty.
func (m mutation) survived(r run) string {
	switch {
	case r.unbuilt:
		return "does not build"
	case r.timedOut():
		return "timed out"
	case r.panicked():
		return "panicked"
	case r.ended[m.test] != "fail":
		return "did not fail"
	case !strings.Contains(r.said[m.test], m.says):
		return fmt.Sprintf("failed without saying %q", m.says)
	}
	return ""
}
