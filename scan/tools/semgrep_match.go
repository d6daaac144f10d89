package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan"
)

type semgrepResult struct {
	Rule       string `json:"check_id"`
	Path       string
	Start, End position
	Extra      struct {
		Message, Severity string
		// Other people's rules give these fields any shape.
		Metadata map[string]json.RawMessage
	}
}

// meta returns a field of the rule's metadata as text.
func (r semgrepResult) meta(name string) (text string) {
	if raw := r.Extra.Metadata[name]; json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

// severity lets a rule of the older scale block only if it is an ERROR that
// does not itself doubt its matches.
func (r semgrepResult) severity() decide.Severity {
	switch severity := strings.ToLower(r.Extra.Severity); severity {
	case "error":
		if strings.EqualFold(r.meta("confidence"), "low") {
			return decide.Medium
		}
		return decide.High
	case "warning":
		return decide.Medium
	case "info", "inventory", "experiment":
		return decide.Low
	default:
		return decide.Severity(severity)
	}
}

var cwePattern = pattern(`CWE-\d+`)

func (r semgrepResult) finding() decide.Finding {
	return decide.Finding{
		Kind: decide.Code, Rule: r.Rule, Severity: r.severity(), Advice: r.meta("fix"),
		CWE: cwePattern().FindAllString(strings.ToUpper(r.meta("cwe")), -1),
	}
}

// isSecret reports whether the rule matches a credential, which is then not shown,
// and gives the id: with it masked, all such lines would be one finding.
func (r semgrepResult) isSecret() bool {
	return r.meta("secret") == "true" || strings.Contains(r.Rule, "secrets.") ||
		slices.ContainsFunc(r.finding().CWE, func(cwe string) bool { return cwe == "CWE-798" || cwe == "CWE-259" || cwe == "CWE-321" })
}

// literal returns the bytes of the match, without the prefix and quotes of a string literal.
func (r semgrepResult) literal(text []byte) (from, to int) {
	to = min(max(r.End.Offset, 0), len(text))
	from = min(max(r.Start.Offset, 0), to)
	match := string(text[from:to])
	bare := strings.TrimLeft(match, "bBrRuUfF@$")
	for _, quote := range []string{`"""`, `'''`, `"`, `'`, "`"} {
		if len(bare) >= 2*len(quote) && strings.HasPrefix(bare, quote) && strings.HasSuffix(bare, quote) {
			return to - len(bare) + len(quote), to - len(quote)
		}
	}
	return from, to
}

func reportMatches(b *batch, results []semgrepResult) {
	// Every secret is masked before any excerpt is taken.
	for _, r := range results {
		if f := b.file(r.Path); r.isSecret() {
			f.survey().Add(r.literal(f.text))
		}
	}
	// Of the rules that see one flaw in one place, the most severe speaks.
	order := []decide.Severity{decide.Critical, decide.High, decide.Medium, decide.Low}
	decide.Sort(results, func(a, b semgrepResult) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Start.Line, b.Start.Line),
			slices.Index(order, a.severity())-slices.Index(order, b.severity()), cmp.Compare(a.Rule, b.Rule))
	})
	for i, r := range results {
		f := b.file(r.Path)
		finding, line := r.finding(), r.Start.Line
		// One long line can have thousands of matches, which are one finding.
		if last := results[max(i-1, 0)]; f.flooded() || i > 0 && !r.isSecret() &&
			last.Path == r.Path && last.Rule == r.Rule && last.Start.Line == line && last.End.Line == r.End.Line {
			continue
		}
		// Semgrep puts pieces of the match in a message that asks for them.
		finding.Title, _, _ = strings.Cut(shorten(scan.Redact(f.survey().Hide(r.Extra.Message)), 160), ". ")
		if r.isSecret() {
			from, to := r.literal(f.text)
			finding = f.survey().Literal(finding, from, to)
		} else {
			finding.ID = decide.CodeID(append(finding.CWE, r.Rule)[0], f.lines(line, r.End.Line))
		}
		if note := cmp.Or(asideOf(f), minifiedAt(f, line)); note != "" && finding.Severity.Serious() {
			finding.Severity, finding.Note = decide.Medium, note
		}
		f.report(line, finding)
	}
}

// stampFolders changes when a rule in one of the operator's folders does.
func stampFolders(folders []string) string {
	var stamps strings.Builder
	for _, folder := range folders {
		if target, err := filepath.EvalSymlinks(folder); err == nil {
			folder = target
		}
		_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == ".git" && entry.IsDir() {
				return fs.SkipDir
			}
			if info, err := os.Stat(name); err != nil {
				fmt.Fprintln(&stamps, name)
			} else if !info.IsDir() {
				fmt.Fprintln(&stamps, name, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return stamps.String()
}
