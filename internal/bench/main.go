//go:build unix

// Command bench measures secrev beside gitleaks and betterleaks, on the same
// input and in turns, and prints a Markdown table of medians and ratios.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"secrev/internal/gittest"
	"secrev/internal/rig"
	"secrev/internal/standin"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: bench OUR_PROGRAMS THEIR_PROGRAMS [REPOSITORY...]")
	}
	paths := os.Args[1:]
	for i, path := range paths {
		paths[i] = must(filepath.Abs(path))
	}
	dir := must(os.MkdirTemp("", "secrev-bench-"))
	defer os.RemoveAll(dir) //nolint:errcheck // It is a temporary folder.
	r := rig.New(filepath.Join(paths[0], "secrevd"), dir, log.Panicf)
	defer r.Close()
	b := bench{r, filepath.Join(paths[0], "secrev"), filepath.Join(paths[1], "betterleaks"), filepath.Join(paths[1], "gitleaks")}

	fmt.Println("| what | secrev: wall, CPU, memory | peer | the peer: wall, CPU, memory | times as fast: wall, CPU |\n|---|---|---|---|---|")
	source := filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src")
	b.tree(source)
	for _, repo := range paths[2:] {
		b.history(repo)
	}
	b.commitAndPush(source)
	if tree := os.Getenv("TREE"); tree != "" {
		b.tier1(must(filepath.Abs(tree)), os.Getenv("EDIT"))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

type bench struct {
	*rig.Rig
	secrev, betterleaks, gitleaks string
}

func (b bench) tree(source string) {
	ours := b.program(source, b.secrev, "scan", "--scanners=secrets", "--no-cache")
	compare("Go's source", 3, ours,
		peer{"`betterleaks dir`", b.program(source, b.betterleaks, "dir")},
		peer{"the same, opening no archive", b.program(source, b.betterleaks, "dir", "--max-archive-depth=0")})
}

func (b bench) history(repo string) {
	compare("the history of "+filepath.Base(repo), 3, b.program(repo, b.secrev, "scan", "--scanners=secrets", "--no-cache", "--history"),
		peer{"`betterleaks git`", b.program(repo, b.betterleaks, "git")})
}

// commitAndPush works on a repository of Go's source.
func (b bench) commitAndPush(source string) {
	repo := b.GitHub.NewRepo("acme/big")
	b.Must(os.CopyFS(repo.Dir(), os.DirFS(source)))
	repo.Commit("Start", standin.Files{"README.md": "# big\n"})
	repo.Git("gc", "--quiet")
	repo.Push("main")
	files := strings.Count(repo.Git("ls-files"), "\n") + 1

	edits := 0
	staged := func(run trial) trial {
		return func() cost {
			// Each run has content of its own, so that no cache answers.
			edits++
			text := must(os.ReadFile(filepath.Join(source, "strings/builder.go")))
			b.Must(os.WriteFile(filepath.Join(repo.Dir(), "strings/builder.go"), fmt.Appendf(text, "\n// Edit %d.\n", edits), 0o600))
			repo.Git("add", "strings/builder.go")
			return run()
		}
	}
	compare(fmt.Sprintf("pre-commit, one clean file of %d", files), 15, staged(b.program(repo.Dir(), b.secrev, "hook", "pre-commit")),
		peer{"`gitleaks git --staged`", staged(b.program(repo.Dir(), b.gitleaks, "git", "--pre-commit", "--staged"))},
		peer{"`betterleaks git --staged`", staged(b.program(repo.Dir(), b.betterleaks, "git", "--pre-commit", "--staged"))})

	b.Slack.SetRate(100, 100)
	b.Start()
	_, installed := b.GitHub.Install("acme")
	b.Send(installed)
	b.Settle()
	alarm := func() cost {
		repo.Commit("Oops", standin.Files{"deploy.sh": "GH=" + gittest.Token() + "\n"})
		pushed, before := repo.Push("main"), len(b.Slack.Messages())
		return timed(func() {
			b.Send(pushed...)
			b.Wait("the alarm", func() bool { return len(b.Slack.Messages()) > before })
		})
	}
	cloneAndScan := func() cost {
		clone := must(os.MkdirTemp(b.Dir, "clone"))
		return timed(func() {
			b.program(clone, "git", "clone", "--quiet", "--depth=1", "file://"+repo.Dir(), ".")()
			b.program(clone, b.betterleaks, "dir", "--max-archive-depth=0")()
		})
	}
	compare(fmt.Sprintf("webhook to alarm, one file of %d", files), 3, alarm, peer{"a depth-1 clone, and `betterleaks dir` opening no archive", cloneAndScan})
}
