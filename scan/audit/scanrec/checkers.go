package scanrec

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"secrev/scan/deep/shown"
)

// A checker is one kind of type check.
type checker struct {
	name string
	// command returns what to run in the folder of a file that sets the check up, or else "".
	command func(base, text string) string
	// offline matches the output of a run that failed for want of dependencies.
	offline *regexp.Regexp
	// apart is set if a run does not reach the projects below its own.
	apart bool
}

// on returns a command function for files whose names match any of patterns.
func on(command string, patterns ...string) func(base, text string) string {
	return func(base, _ string) string {
		if slices.ContainsFunc(patterns, func(pattern string) bool { matches, _ := path.Match(pattern, base); return matches }) {
			return command
		}
		return ""
	}
}

var (
	nodeOffline = regexp.MustCompile(`Cannot (find|resolve) module ['` + "`" + `][^./]|TS2688|TS6053: File '[^./]|TS2875|TS7026|Do you need to install type definitions`)
	mypySection = regexp.MustCompile(`(?m)^\[(?:tool\.)?mypy\]((?:.*\n?)(?:[^\[].*\n?)*)`)
	mypyTargets = regexp.MustCompile(`(?m)^(files|packages|modules)\s*=`)
)

// checkers has npm's script first: in its folder and below, it stands for those of TypeScript and Flow.
var checkers = []checker{
	{name: "npm script", command: npmScript, offline: nodeOffline},
	{name: "TypeScript", command: typeScript, offline: nodeOffline, apart: true},
	{name: "Flow", command: on("flow check", ".flowconfig"), offline: nodeOffline},
	{name: "mypy", command: mypy, offline: regexp.MustCompile(`\[import-not-found\]|\[import-untyped\]|Error importing plugin`)},
	{name: "Pyright", command: pyright, offline: regexp.MustCompile(`reportMissingImports`)},
	{name: "Go", command: on("go vet ./...", "go.mod"), offline: regexp.MustCompile(`disabled by GOPROXY=off|GOTOOLCHAIN=local`), apart: true},
	{name: "Rust", command: on("cargo check --offline --workspace", "Cargo.toml"), offline: regexp.MustCompile(`offline mode|--offline was specified|could not download`)},
	{name: "Maven", command: on("mvn --offline --quiet compile", "pom.xml"), offline: regexp.MustCompile(`offline mode`)},
	{name: "Gradle", command: on("gradle --offline --no-daemon classes", "build.gradle", "build.gradle.kts"), offline: regexp.MustCompile(`offline mode|could not resolve plugin`)},
	{name: ".NET", command: on("dotnet build", "*.sln", "*.csproj", "*.fsproj"), offline: regexp.MustCompile(`NU1301|NU1101`)},
	{name: "PHPStan", command: on("phpstan analyse", "phpstan.neon", "phpstan.neon.dist"), offline: regexp.MustCompile(`vendor/\S+ (is missing|does not exist)`)},
}

func npmScript(base, text string) string {
	var m struct{ Scripts map[string]any }
	if base != "package.json" || json.Unmarshal([]byte(text), &m) != nil {
		return ""
	}
	for _, name := range []string{"typecheck", "type-check", "check-types", "check:types", "tsc"} {
		if m.Scripts[name] != nil {
			return "npm run " + name
		}
	}
	return ""
}

func typeScript(base, text string) string {
	switch {
	case base != "tsconfig.json":
		return ""
	case strings.Contains(text, `"references"`):
		// Without --build, a project of only references passes with nothing checked.
		return "tsc --build"
	}
	return "tsc --noEmit"
}

func mypy(base, text string) string {
	if !slices.Contains([]string{"mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"}, base) {
		return ""
	}
	switch section := mypySection.FindString(text); {
	case section == "":
		return ""
	case mypyTargets.MatchString(section):
		return "mypy"
	}
	return "mypy ."
}

func pyright(base, text string) string {
	if base == "pyrightconfig.json" || base == "pyproject.toml" && strings.Contains("\n"+text, "\n[tool.pyright]") {
		return "pyright"
	}
	return ""
}

// A project is a folder with a type check.
type project struct {
	checker
	folder, command string
}

// foreign names the folders that hold other people's code, or a test's input.
var foreign = []string{"node_modules", "vendor", "site-packages", "third_party", "testdata", "fixtures"}

// projects returns the repository's type checks, those nearest the root first.
func projects(tree *shown.Tree) (found []project) {
	files := slices.DeleteFunc(slices.Clone(tree.Files()), func(f *shown.File) bool {
		return slices.ContainsFunc(strings.Split(f.Name, "/"), func(part string) bool { return slices.Contains(foreign, part) })
	})
	slices.SortStableFunc(files, func(a, b *shown.File) int { return strings.Count(a.Name, "/") - strings.Count(b.Name, "/") })
	type place struct{ checker, folder string }
	taken := map[place]bool{}
	above := func(checker, folder string) bool {
		for ; !taken[place{checker, folder}]; folder = path.Dir(folder) {
			if folder == path.Dir(folder) {
				return false
			}
		}
		return true
	}
	for _, c := range checkers {
		for _, f := range files {
			folder, command := path.Dir(f.Name), c.command(path.Base(f.Name), f.Text)
			if command == "" || taken[place{c.name, folder}] || !c.apart && above(c.name, folder) || c.offline == nodeOffline && above(checkers[0].name, folder) {
				continue
			}
			taken[place{c.name, folder}], found = true, append(found, project{c, folder, command})
		}
	}
	depth := func(p project) int { return strings.Count(path.Join("root", p.folder), "/") }
	slices.SortStableFunc(found, func(a, b project) int { return depth(a) - depth(b) })
	return found
}
