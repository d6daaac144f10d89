//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"secrev/internal/tooltest"
	"secrev/scan/tools/pack"
)

// tier1 sets all of tier 1 that needs no network beside the same tools, with the
// same Semgrep rules, run one after another. edited is a file of the repository.
func (b bench) tier1(repo, edited string) {
	tree := filepath.Join(must(os.MkdirTemp(b.Dir, "tier1")), "tree")
	b.program(b.Dir, "git", "clone", "--quiet", repo, tree)()
	rules := filepath.Join(b.Dir, "rules.json")
	b.Must(os.WriteFile(rules, must(pack.Config(pack.Languages...)), 0o600))
	tool := func(name string, args ...string) trial {
		return b.program(tree, filepath.Join(tooltest.Dir, name), args...)
	}
	inTurn := peer{"semgrep, gitleaks, checkov and zizmor in turn", func() (sum cost) {
		for _, run := range []trial{
			tool("semgrep", "scan", "--experimental", "--metrics=off", "--disable-version-check", "--quiet", "--config", rules, "."),
			tool("gitleaks", "dir", "."),
			tool("checkov", "--skip-download", "--quiet", "--directory", ".", "--framework", "terraform", "cloudformation", "kubernetes", "dockerfile"),
			tool("zizmor", "--offline", "--no-exit-codes", "."),
		} {
			c := run()
			sum = cost{sum.wall + c.wall, sum.cpu + c.cpu, max(sum.megabytes, c.megabytes)}
		}
		return sum
	}}
	scan := []string{"scan", "--scanners=secrets,semgrep,gitleaks,checkov,cfn-lint,zizmor"}
	compare("tier 1 on "+filepath.Base(repo), 3, b.program(tree, b.secrev, append(scan, "--no-cache")...), inTurn)

	text, again := must(os.ReadFile(filepath.Join(tree, edited))), b.program(tree, b.secrev, scan...)
	compare("the same after a change to one file", 3, func() cost {
		text = fmt.Appendln(text)
		b.Must(os.WriteFile(filepath.Join(tree, edited), text, 0o600))
		return again()
	}, inTurn)
}
