//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/modeltest"
	"secrev/internal/standin"
)

// folder times the commands that work on a repository of so many files. Each has
// a secret, which gitleaks has been told to ignore.
func (b bench) folder(files int) (c column) {
	o := b.newOrg()
	defer o.Close()
	repo, content := o.GitHub.NewRepo("acme/leaky"), standin.Files{}
	var ignored strings.Builder
	for n := range files {
		name := fmt.Sprintf("src/%d/%d.py", n/100, n)
		content[name] = fmt.Sprintf("GH = %q\n\ndef f%d():\n    return GH\n", gittest.Token(), n)
		fmt.Fprintf(&ignored, "%s:github-pat:1\n", name)
	}
	content[".gitleaksignore"] = ignored.String()
	repo.Commit("Start", modeltest.Audited())
	repo.Commit("Leak", content)
	secrev := func(line string) trial { return o.program(repo.Dir(), o.secrev, strings.Fields(line)...) }
	run := func(lines ...string) {
		for _, line := range lines {
			c.time("`secrev "+line+"`", secrev(line))
		}
	}

	const scan = "scan --scanners=secrets --no-cache --format="
	for _, format := range []string{"text", "json", "sarif"} {
		c.time("`secrev scan --format "+format+"`, a secret in each file", secrev(scan+format))
	}
	review := filepath.Join(o.Dir, "review.json")
	o.Must(os.WriteFile(review, must(json.Marshal(map[string]any{"read": slices.Collect(maps.Keys(content)), "findings": []any{}})), 0o600))
	c.time("the same with `--agent-findings`", secrev(scan+"text --agent-findings="+review))
	c.time("the same with `--range`", secrev(scan+"text --range=HEAD~..HEAD"))
	repo.Git("reset", "--soft", "HEAD~")
	c.time("the same with `--staged`", secrev(scan+"text --staged"))
	run("hook pre-merge-commit")
	repo.Git("reset", "--soft", "ORIG_HEAD")
	run("--help", "completion bash", "import --dry-run")
	secrev("import")()
	c.time("`secrev scan`, with all of them suppressed", secrev(scan+"text"))
	c.time("`secrev suppress` of one more", secrev("suppress "+decide.ID(decide.Secret)+" --why=accepted"))
	for _, scope := range []string{"", " --global"} {
		for _, steps := range [][2]string{{"uninstall", "install"}, {"install", "uninstall"}} {
			c.time("`secrev "+steps[1]+scope+"`", func() cost {
				secrev(steps[0] + scope)()
				return secrev(steps[1] + scope)()
			})
		}
	}
	secrev("install")()
	run("verify")
	c.time("`secrev doctor`, with no tool to start", o.program(repo.Dir(), "env", "SECREV_TOOLS_DIR="+filepath.Join(o.Dir, "bin"), o.secrev, "doctor"))

	m := standin.NewModel(modeltest.HonestAuditors().Script)
	defer m.Close()
	c.time("`secrevd canary`, with no model or tool", o.daemon("canary"))
	c.put("`secrevd sweep PATH`", o.daemon("sweep", repo.Dir())().String())
	c.time("the same again", o.daemon("sweep", repo.Dir()))
	o.Settings = append(o.Settings, m.Env()...)
	c.time("`secrevd review --estimate`", o.daemon("review", "--estimate", repo.Dir()))
	c.put("`secrevd review`, by a model that answers at once", o.daemon("review", repo.Dir())().String())
	c.time("the same again", o.daemon("review", repo.Dir()))
	c.time("`secrevd audit`, by that model", o.daemon("audit", "--scope=who may read a document", "--approver=the security lead", repo.Dir()))
	return c
}

// git times what runs hooks, in a clone of 10,000 files.
func (b bench) git(hooks bool) (c column) {
	o := b.newOrg()
	defer o.Close()
	origin, clone := o.made(10_000, 10), filepath.Join(o.Dir, "clone")
	o.program(o.Dir, "git", "clone", "--quiet", "--config=user.name=Developer", "--config=user.email=developer@localhost", origin.Dir(), clone)()
	if hooks {
		o.program(clone, o.secrev, "install", "--hooks-path")()
	}
	// A failure would pass for speed, so it gets an exit code that program refuses.
	git := func(line string) trial {
		return o.program(clone, "sh", "-c", "SECREV_SCANNERS=secrets git "+line+" || exit 2")
	}
	turn := 0
	commit := func() cost {
		turn++
		o.Must(os.WriteFile(filepath.Join(clone, "notes.txt"), fmt.Append(nil, turn), 0o600))
		git("add notes.txt")()
		return git("commit --message=Change")()
	}
	c.time("`git commit` of one file", commit)
	c.time("`git push` of one commit", func() cost {
		commit()
		return git("push origin main:pushed")()
	})
	for i := range 300 {
		origin.Git("branch", fmt.Sprint("many/", i))
	}
	for _, branches := range [][2]string{{"1 new branch", "many/7*7"}, {"300 new branches", "many/*"}} {
		c.time("`git fetch` of "+branches[0], func() cost {
			turn++
			return git(fmt.Sprintf("fetch origin --refmap= 'refs/heads/%s:refs/remotes/turn%d/x*'", branches[1], turn))()
		})
	}
	return c
}
