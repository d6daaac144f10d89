package lockfile

import (
	"go/version"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"secrev/scan"
)

// goMod reports no standard library: the go and toolchain lines are lower
// bounds, and do not say which release builds the program.
func goMod(_ *Reader, f file) (reading, error) {
	mod, err := modfile.Parse(f.name(), f.text, func(_, written string) (string, error) { return written, nil })
	if err != nil {
		return reading{}, err
	}
	var got reading
	highest := map[string]string{}
	for _, need := range mod.Require {
		if semver.Compare(need.Mod.Version, highest[need.Mod.Path]) >= 0 {
			highest[need.Mod.Path] = need.Mod.Version
		}
	}
	for _, need := range mod.Require {
		if need.Mod.Version != highest[need.Mod.Path] {
			continue
		}
		p := scan.Package{Name: need.Mod.Path, Version: need.Mod.Version, Scope: direct, Line: need.Syntax.Start.Line}
		if need.Indirect {
			p.Scope = transitive
		}
		if replace := replacement(mod, need); replace != nil && replace.New.Version == "" {
			p.Source = workspace
		} else if replace != nil {
			if p.Name, p.Version, p.Line = replace.New.Path, replace.New.Version, replace.Syntax.Start.Line; p.Name != need.Mod.Path {
				p.Alias = need.Mod.Path
			}
		}
		if semver.Canonical(p.Version) != strings.TrimSuffix(p.Version, "+incompatible") {
			p.Version = ""
		}
		p.Version = strings.TrimPrefix(p.Version, "v")
		got.packages = append(got.packages, p)
	}
	if len(mod.Require) > 0 && (mod.Go == nil || version.Compare("go"+mod.Go.Version, "go1.17") < 0) {
		got.unknown = []string{"before go 1.17 it does not list every module that is built; run go mod tidy -go=1.17"}
	}
	return got, nil
}

// replacement prefers a line for the very version to one for all versions.
func replacement(mod *modfile.File, need *modfile.Require) (found *modfile.Replace) {
	for _, replace := range mod.Replace {
		if replace.Old == need.Mod {
			return replace
		} else if replace.Old.Path == need.Mod.Path && replace.Old.Version == "" {
			found = replace
		}
	}
	return found
}
