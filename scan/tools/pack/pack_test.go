package pack

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"secrev/internal/gittest"
	"secrev/internal/tooltest"
)

type rule struct {
	ID, Message, Severity string
	Metadata              struct{ CWE, Fix string }
}

func rulesOf(t *testing.T, language string) ([]byte, []rule) {
	t.Helper()
	config, err := Config(language)
	gittest.Check(t, err)
	var parsed struct{ Rules []rule }
	gittest.Check(t, json.Unmarshal(config, &parsed))
	return config, parsed.Rules
}

// A case is the line after a comment that says "must:" or "never:" and rule ids.
var annotation = regexp.MustCompile(`\b(must|never): ([a-z0-9-]+(?:, [a-z0-9-]+)*)`)

// cases writes out a language's archives, and returns what must match, as
// "FILE:LINE RULE", and how many cases each "must RULE" and "never RULE" has.
func cases(t *testing.T, language string) (dir string, want map[string]bool, counts map[string]int) {
	t.Helper()
	dir, want, counts = t.TempDir(), map[string]bool{}, map[string]int{}
	names, err := filepath.Glob(filepath.Join("testdata", language, "*.txtar"))
	gittest.Check(t, err)
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		gittest.Check(t, err)
		folder := strings.TrimSuffix(filepath.Base(name), ".txtar")
		gittest.Check(t, os.Mkdir(filepath.Join(dir, folder), 0o700))
		gittest.Check(t, txtar.Write(archive, filepath.Join(dir, folder)))
		for _, file := range archive.Files {
			for i, line := range strings.Split(string(file.Data), "\n") {
				if m := annotation.FindStringSubmatch(line); m != nil {
					for id := range strings.SplitSeq(m[2], ", ") {
						if counts[m[1]+" "+id]++; m[1] == "must" {
							want[fmt.Sprintf("%s/%s:%d %s", folder, file.Name, i+2, id)] = true
						}
					}
				}
			}
		}
	}
	return dir, want, counts
}

func TestEachRuleIsComplete(t *testing.T) {
	for _, language := range Languages {
		t.Run(language, func(t *testing.T) {
			_, rules := rulesOf(t, language)
			_, _, counts := cases(t, language)
			if len(rules) == 0 {
				t.Error("there is no rule")
			}
			for _, r := range rules {
				for lack, lacks := range map[string]bool{
					"its language before its id": !strings.HasPrefix(r.ID, language+"-"),
					"a one-line title":           r.Message == "" || len(r.Message) > 100 || strings.ContainsAny(r.Message, "$\n"),
					"a severity of ours":         !slices.Contains([]string{"CRITICAL", "HIGH", "MEDIUM", "LOW"}, r.Severity),
					"a CWE":                      !regexp.MustCompile(`^CWE-\d+$`).MatchString(r.Metadata.CWE),
					"a fix":                      r.Metadata.Fix == "",
					"a case that must match":     counts["must "+r.ID] == 0,
					"a case that must not":       counts["never "+r.ID] == 0,
				} {
					if lacks {
						t.Errorf("%s lacks %s", r.ID, lack)
					}
				}
				delete(counts, "must "+r.ID)
				delete(counts, "never "+r.ID)
			}
			if len(counts) > 0 {
				t.Errorf("cases name rules that do not exist: %v", counts)
			}
		})
	}
}

func TestRulesMatchTheirCasesAndNothingElse(t *testing.T) {
	semgrep := tooltest.Program(t, "semgrep")
	for _, language := range Languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			config, _ := rulesOf(t, language)
			dir, want, _ := cases(t, language)
			home := t.TempDir()
			gittest.Check(t, os.WriteFile(filepath.Join(home, "rules.json"), config, 0o600))
			// The native program, with each file named, as the adapter runs it. Without
			// --project-root, a rule's paths would see no folder of a named file.
			args := []string{
				"scan", "--experimental", "--project-root=.", "--json", "--quiet", "--metrics=off", "--disable-version-check",
				"--no-git-ignore", "--no-rewrite-rule-ids", "--timeout=0", "--jobs=1", "--config", filepath.Join(home, "rules.json"),
			}
			gittest.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					args = append(args, name)
				}
				return err
			}))
			cmd := exec.CommandContext(t.Context(), semgrep, args...)
			cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "PATH=" + tooltest.Dir + ":/usr/bin:/bin"}
			out, err := cmd.Output()
			var report struct {
				Results []struct {
					Rule  string `json:"check_id"`
					Path  string
					Start struct{ Line int }
				}
				Errors []struct{ Message string }
			}
			if bad := json.Unmarshal(out, &report); bad != nil || err != nil || len(report.Errors) > 0 {
				t.Fatalf("semgrep: %v, %v: %.3000s", err, bad, fmt.Sprint(report.Errors))
			}
			got := map[string]bool{}
			for _, r := range report.Results {
				got[fmt.Sprintf("%s:%d %s", r.Path, r.Start.Line, r.Rule)] = true
			}
			for _, match := range slices.Sorted(maps.Keys(want)) {
				if !got[match] {
					t.Errorf("missed: %s", match)
				}
			}
			for _, match := range slices.Sorted(maps.Keys(got)) {
				if !want[match] {
					t.Errorf("unwanted: %s", match)
				}
			}
		})
	}
}
