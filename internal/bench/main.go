//go:build unix

// Command bench measures secrev beside gitleaks and betterleaks, on the same
// input and in turns, and prints a Markdown table of medians and ratios.
package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"secrev/internal/rig"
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
	b := bench{r, filepath.Join(paths[0], "secrev"), filepath.Join(paths[0], "secrevd"), filepath.Join(paths[1], "betterleaks"), filepath.Join(paths[1], "gitleaks")}
	source := filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src")
	repos := paths[2:]
	only := strings.Fields(os.Getenv("ONLY"))
	run := func(name string, rows func()) {
		if len(only) == 0 || slices.Contains(only, name) {
			rows()
		}
	}

	fmt.Println("| what | secrev: wall, CPU, memory | peer | the peer: wall, CPU, memory | times as fast: wall, CPU |\n|---|---|---|---|---|")
	run("tree", func() { b.tree("Go's source", source, true) })
	run("text", func() { b.tree("Go's source, text files only", b.textOf(source), false) })
	for _, repo := range repos {
		run("tree", func() { b.tree("the tree of "+filepath.Base(repo), repo, false) })
	}
	for _, repo := range repos {
		run("history", func() { b.history(repo) })
	}
	run("push", func() { b.commitAndPush(source) })
	if tree := os.Getenv("TREE"); tree != "" {
		run("tier1", func() { b.tier1(must(filepath.Abs(tree)), os.Getenv("EDIT")) })
	}
	if len(repos) > 0 {
		run("night", func() { b.night(repos[0]) })
	}
	fmt.Println("\n| what | wall, CPU, memory | with | wall, CPU, memory | times as long: wall, CPU |\n|---|---|---|---|---|")
	run("growth", func() { b.treeGrowth(source) })
	run("growth", b.pushGrowth)
	run("replies", func() { b.replies(source) })
	run("commands", b.commands)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

type bench struct {
	*rig.Rig
	secrev, secrevd, betterleaks, gitleaks string
}

func (b bench) cold(tree string) trial {
	return b.program(tree, b.secrev, "scan", "--scanners=secrets", "--no-cache")
}

// tree measures the peer with its default settings too, if the tree has archives.
func (b bench) tree(name, tree string, archives bool) {
	peers := []peer{{"`betterleaks dir` opening no archive", b.program(tree, b.betterleaks, "dir", "--max-archive-depth=0")}}
	if archives {
		peers = append(peers, peer{"`betterleaks dir`", b.program(tree, b.betterleaks, "dir")})
	}
	compare(name, 5, b.cold(tree), peers...)
}

// textOf returns a copy of a tree without the files that have a NUL byte.
func (b bench) textOf(source string) string {
	text := must(os.MkdirTemp(b.Dir, "text"))
	b.Must(os.CopyFS(text, os.DirFS(source)))
	b.Must(filepath.WalkDir(text, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.Contains(must(os.ReadFile(path)), 0) {
			err = os.Remove(path)
		}
		return err
	}))
	return text
}

// treeGrowth gives each copy of a Go file a line of its own, so that none is read only once.
func (b bench) treeGrowth(source string) {
	ten := must(os.MkdirTemp(b.Dir, "ten"))
	for i := range 10 {
		b.Must(os.CopyFS(filepath.Join(ten, fmt.Sprint(i)), os.DirFS(source)))
		b.program(filepath.Join(ten, fmt.Sprint(i)), "find", ".", "-name", "*.go", "-exec", "sed", "-i", fmt.Sprint("1i// copy ", i), "{}", "+")()
	}
	compare("Go's source", 3, b.cold(filepath.Join(ten, "0")), peer{"ten copies of it", b.cold(ten)})
	b.Must(os.RemoveAll(ten))
}

// history refuses a clone that lacks an object, since the peer would stop there.
func (b bench) history(repo string) {
	if out, err := exec.Command("git", "-C", repo, "rev-list", "--objects", "--all", "--quiet").CombinedOutput(); err != nil {
		log.Panicf("%s is not a whole clone: %s", repo, out)
	}
	compare("the history of "+filepath.Base(repo), 3, b.program(repo, b.secrev, "scan", "--scanners=secrets", "--no-cache", "--history"),
		peer{"`betterleaks git`", b.program(repo, b.betterleaks, "git")})
}

// commitAndPush works on a repository of Go's source.
func (b bench) commitAndPush(source string) {
	o := b.newOrg()
	defer o.Close()
	repo := o.copyOf("acme/big", source)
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

	repo.MakePublic()
	o.serve()
	compare(fmt.Sprintf("webhook to alarm, one file of %d", files), 3, o.alarm(repo), peer{cloneAndScanName, o.cloneAndScan(repo)})
}
