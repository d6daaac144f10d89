package deps

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"secrev/decide"
	"secrev/scan"
	"secrev/scan/osv"
)

// A sample is an archive in testdata. Its comment is a description, an empty
// line, the summary that it must give, and then its inventory.
type sample struct {
	files              files
	summary, inventory string
}

func load(t *testing.T, name string) sample {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	check(t, err)
	s := sample{files: files{}}
	_, want, _ := strings.Cut(strings.TrimSpace(string(archive.Comment)), "\n\n")
	s.summary, s.inventory, _ = strings.Cut(want, "\n")
	for _, f := range archive.Files {
		s.files[f.Name] = string(f.Data)
	}
	return s
}

// startWithBad knows a high flaw in the package "bad" of each ecosystem, below 2.0.0.
func startWithBad(t *testing.T) *Scanner {
	server, s := start(t)
	for ecosystem, name := range map[string]string{
		osv.Npm: "bad", osv.PyPI: "bad", osv.Go: "example.com/bad", osv.Crates: "bad", osv.RubyGems: "bad",
		osv.Packagist: "acme/bad", osv.Maven: "org.acme:bad", osv.NuGet: "Bad",
	} {
		server.Add(high("X-"+ecosystem, ecosystem, name))
	}
	return s
}

func TestFormatsReadAlikeHoweverSaved(t *testing.T) {
	t.Parallel()
	s := startWithBad(t)
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		name = strings.TrimSuffix(filepath.Base(name), ".txtar")
		sample := load(t, name)
		for form, save := range map[string]func(string) string{
			"plain":        func(text string) string { return text },
			"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			"UTF-16": func(text string) string {
				text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
				return text
			},
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				saved := files{}
				for path, text := range sample.files {
					saved[path] = save(text)
				}
				r := scanFiles(t, s, saved)
				same(t, "summary", r.summary(), sample.summary)
				same(t, "inventory", r.inventory(), sample.inventory)
			})
		}
	}
}

var lockfiles = map[string]string{
	"npm": "package-lock.json", "npm1": "package-lock.json", "yarn1": "yarn.lock", "yarn4": "yarn.lock", "pnpm5": "pnpm-lock.yaml", "pnpm9": "pnpm-lock.yaml",
	"poetry": "poetry.lock", "uv": "uv.lock", "pipenv": "Pipfile.lock", "cargo": "Cargo.lock", "bundler": "Gemfile.lock", "composer": "composer.lock",
	"gradle": "gradle.lockfile", "nuget": "packages.lock.json", "maven": "pom.xml", "compiled": "requirements.txt",
}

func TestALockfileCutAtAnyLineIsAGapOrNamesEveryPackage(t *testing.T) {
	t.Parallel()
	s := startWithBad(t)
	for name, path := range lockfiles {
		sample := load(t, name)
		whole, lines := scanFiles(t, s, sample.files).outcomes[path], strings.SplitAfter(sample.files[path], "\n")
		for n := range len(lines) - 1 {
			sample.files[path] = strings.Join(lines[:n], "")
			o := scanFiles(t, s, sample.files).outcomes[path]
			for _, p := range whole.Packages {
				kept := slices.ContainsFunc(o.Packages, func(q scan.Package) bool {
					return q.Name == p.Name && (q.Version == p.Version || o.Bucket == decide.Partial)
				})
				if !kept && o.Bucket != decide.Unparsed {
					t.Errorf("%s, cut after line %d, is %s and has lost %s", name, n, o.Bucket, p.Name)
				}
			}
		}
	}
}

func TestAConflictOrNonsenseIsUnparsed(t *testing.T) {
	t.Parallel()
	s := startWithBad(t)
	for name, path := range lockfiles {
		text := load(t, name).files[path]
		conflict := strings.Repeat("<", 7) + " ours\n" + text + "=======\n" + text + strings.Repeat(">", 7) + " theirs\n"
		r := scanFiles(t, s, files{path: conflict})
		same(t, name, r.summary()+" "+r.outcomes[path].Detail, "INCOMPLETE gap:unparsed@"+path+" it holds an unresolved merge conflict")
		same(t, name, scanFiles(t, s, files{path: "404: Not Found\n"}).summary(), "INCOMPLETE gap:unparsed@"+path)
	}
}

func TestALockfileThatHidesAPackageIsNotChecked(t *testing.T) {
	t.Parallel()
	s := startWithBad(t)
	const (
		yarn = "a@^1.0.0:\n  version \"1.0.0\"\n  dependencies:\n    bad \"^1.0.0\"\n\nbad@^3.0.0:\n  version \"3.0.0\"\n"
		npm  = `{"lockfileVersion": 3, "packages": {"node_modules/%s": {"version": "3.0.0", %s}}}`
		old  = "https://example.com/bad/-/bad-1.0.0.tgz"
	)
	for name, c := range map[string]struct{ path, lock, manifest, want string }{
		"one of two versions is lost": {"yarn.lock", yarn, "{}", "unparsed INCOMPLETE gap:unparsed@yarn.lock"},
		"or is overridden":            {"yarn.lock", yarn, `{"resolutions": {"**/bad": "^3.0.0"}}`, "checked PASS"},
		"a need is lost":              {"package-lock.json", fmt.Sprintf(npm, "a", `"dependencies": {"bad": "1"}`), "{}", "partial PASS"},
		"its manifest is broken":      {"package-lock.json", fmt.Sprintf(npm, "a", `"dev": true`), "{", "partial INCOMPLETE gap:unparsed@package.json"},
		"npm fetches another version": {"package-lock.json", fmt.Sprintf(npm, "bad", `"resolved": "`+old+`"`), "{}", "checked BLOCK blocking:X-npm@package-lock.json:1"},
		"yarn fetches another":        {"yarn.lock", "bad@*:\n  version \"3.0.0\"\n  resolved \"" + old + "#00\"\n", "{}", "checked BLOCK blocking:X-npm@yarn.lock:1"},
	} {
		r := scanFiles(t, s, files{c.path: c.lock, "package.json": c.manifest})
		same(t, name, fmt.Sprint(r.outcomes[c.path].Bucket, " ", r.summary()), c.want)
	}
}
