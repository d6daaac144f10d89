package scan

import (
	"fmt"
	"slices"
	"strings"
)

// known names the scanners of both programs, which share one file of settings.
var known = []string{"secrets", "deps", "semgrep", "gitleaks", "checkov", "cfn-lint", "zizmor", "pip-audit", "npm-audit"}

// Select returns those of a program's scanners that a list such as
// "secrets,semgrep" names, or all of them if it is empty.
func Select(all []Scanner, list string) ([]Scanner, error) {
	chosen, err := pick(all, list, Names(all))
	if len(chosen) == 0 && err == nil {
		return all, nil
	}
	return chosen, err
}

// pick returns the scanners that a list names. It refuses a name that is not allowed.
func pick(all []Scanner, list string, allowed []string) ([]Scanner, error) {
	names := listed(list)
	for _, name := range names {
		if !slices.Contains(allowed, name) {
			return nil, fmt.Errorf("there is no scanner %q here; choose from: %s", name, strings.Join(Names(all), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s Scanner) bool { return !slices.Contains(names, s.Name()) }), nil
}

func listed(list string) []string {
	return strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
}

// Names returns the name of each scanner.
func Names(scanners []Scanner) []string {
	names := make([]string, len(scanners))
	for i, s := range scanners {
		names[i] = s.Name()
	}
	return names
}

// BuiltIn reports whether a scanner needs no outside program.
func BuiltIn(s Scanner) bool {
	_, outside := s.(Tool)
	return !outside
}

// NewGate returns a gate with those of a program's scanners that SECREV_SCANNERS
// and SECREV_REQUIRE choose. Either may also name the other program's.
func NewGate(setting func(name string) string, all []Scanner) (g Gate, err error) {
	g.Scanners = all
	if list := setting("SECREV_SCANNERS"); len(listed(list)) > 0 {
		if g.Scanners, err = pick(all, list, known); err == nil && len(g.Scanners) == 0 {
			_, err = Select(all, list)
		}
		if err != nil {
			return g, fmt.Errorf("SECREV_SCANNERS: %w", err)
		}
	}
	required := slices.DeleteFunc(slices.Clone(all), func(s Scanner) bool { return !BuiltIn(s) })
	if list := setting("SECREV_REQUIRE"); len(listed(list)) > 0 {
		if required, err = pick(all, list, known); err != nil {
			return g, fmt.Errorf("SECREV_REQUIRE: %w", err)
		}
	}
	g.Required = Names(required)
	return g, nil
}
