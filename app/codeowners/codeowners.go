// Package codeowners says who owns a path, by GitHub's rules for a CODEOWNERS file.
// It cannot tell whether an owner exists or may write, which GitHub also requires.
package codeowners

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"secrev/decide"
)

// Locations are where GitHub looks. It uses the first that exists.
var Locations = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}

// MaxSize is the size of the largest file that GitHub loads.
const MaxSize = 3<<20 - 1

// A Rule is one valid line. One without Owners leaves its paths unowned.
type Rule struct {
	Line   int
	Owners []string
	glob   string
	// files and folders say what the glob may name.
	files, folders bool
}

// A File is a parsed CODEOWNERS file.
type File struct {
	rules []Rule
	// Skipped has the numbers of the lines that are not valid, which GitHub skips too.
	Skipped []int
}

var (
	// A pattern ends at the first space that has no backslash before it.
	patternShape = regexp.MustCompile(`^(?:\\.|[^\s\\])+`)
	ownerShape   = regexp.MustCompile(`^(?:@[\w-]+(?:/[\w.-]+)?|[\w.%+'-]+@[\w-]+(?:\.[\w-]+)+)$`)
	escape       = regexp.MustCompile(`\\.`)
	// Braces are plain text here, and not to doublestar.
	brace = regexp.MustCompile(`\\(.)|([{}])`)
)

// Parse reads a file's bytes.
func Parse(data []byte) (File, error) {
	text, err := decide.Text(data)
	var f File
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if rule, valid := parseRule(line); valid {
			rule.Line = number
			f.rules = append(f.rules, rule)
		} else {
			f.Skipped = append(f.Skipped, number)
		}
	}
	return f, err
}

func parseRule(line string) (r Rule, valid bool) {
	pattern := patternShape.FindString(line)
	if pattern == "" || pattern[0] == '!' || strings.HasPrefix(pattern, `\#`) || strings.ContainsAny(escape.ReplaceAllString(pattern, ""), "[]") {
		return r, false
	}
	owners, _, _ := strings.Cut(line[len(pattern):], "#")
	if r.Owners = strings.Fields(owners); slices.ContainsFunc(r.Owners, func(owner string) bool { return !ownerShape.MatchString(owner) }) {
		return r, false
	}
	glob, onlyFolders := strings.CutSuffix(brace.ReplaceAllString(pattern, `\$1$2`), "/")
	// Unlike git, GitHub does not let docs/* reach into the folders in docs.
	r.files, r.folders = !onlyFolders, onlyFolders || !strings.HasSuffix(glob, "/*")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	} else if strings.HasSuffix(glob, "/**") {
		glob += "/*" // It names what is inside, and not the folder itself.
	}
	r.glob = strings.TrimPrefix(glob, "/")
	return r, doublestar.ValidatePattern(r.glob)
}

// Match returns the last rule that names a file or a folder above it.
func (f File) Match(path string) (Rule, bool) {
	for _, r := range slices.Backward(f.rules) {
		if r.matches(path) {
			return r, true
		}
	}
	return Rule{}, false
}

func (r Rule) matches(path string) bool {
	for i, c := range path {
		if r.folders && c == '/' && doublestar.MatchUnvalidated(r.glob, path[:i]) {
			return true
		}
	}
	return r.files && doublestar.MatchUnvalidated(r.glob, path)
}
