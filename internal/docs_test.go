package internal_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	module   = os.DirFS("..")
	fenced   = regexp.MustCompile("(?ms)^````.*?^````$|^```.*?^```$")
	heading  = regexp.MustCompile(`(?m)^#+ (.+)$`)
	unlinked = regexp.MustCompile(`[^\pL\pN _-]`)
	link     = regexp.MustCompile(`\]\(([^):]+)\)`) // One with a colon leads outside.
	mention  = regexp.MustCompile(`\bdocs/[\w-]+\.md(#[\w-]+)?`)
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(module, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// resolves reports whether a file exists, with the heading that GitHub gives any anchor after it.
func resolves(t *testing.T, target string) bool {
	t.Helper()
	name, anchor, _ := strings.Cut(target, "#")
	if _, err := fs.Stat(module, name); err != nil || anchor == "" {
		return err == nil
	}
	headings := heading.FindAllStringSubmatch(fenced.ReplaceAllString(readFile(t, name), ""), -1)
	return slices.ContainsFunc(headings, func(h []string) bool {
		return anchor == strings.ReplaceAll(unlinked.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")
	})
}

func TestLinksInTheDocsResolve(t *testing.T) {
	pages, err := fs.Glob(module, "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	for _, page := range append(pages, "README.md") {
		if page != "README.md" && !strings.Contains(readFile(t, "README.md"), "]("+page+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(readFile(t, page), ""), -1) {
			target := path.Join(path.Dir(page), match[1])
			if strings.HasPrefix(match[1], "#") {
				target = page + match[1]
			}
			if !resolves(t, target) {
				t.Errorf("%s links to %s, which does not exist", page, match[1])
			}
		}
	}
}

func TestPagesThatTheCodeNamesExist(t *testing.T) {
	named := 0
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains([]string{".git", ".tools", "bin", "dist", "docs"}, name) || entry.Name() == "testdata"):
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		for line := range strings.Lines(readFile(t, name)) {
			if strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(strings.TrimSpace(line), "//") {
				continue // Tests make up paths.
			}
			for _, target := range mention.FindAllString(line, -1) {
				named++
				if !resolves(t, target) {
					t.Errorf("%s names %s, which does not exist", name, target)
				}
			}
		}
		return nil
	})
	if err != nil || named == 0 {
		t.Fatalf("%d pages are named: %v", named, err)
	}
}
