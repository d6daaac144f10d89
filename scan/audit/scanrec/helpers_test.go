package scanrec_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/tooltest"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/audit/sandbox"
	"secrev/scan/audit/scanrec"
	"secrev/scan/deep/shown"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type files = gittest.Files

// input commits each set of files in turn, and has no sandbox.
func input(t *testing.T, policy decide.Policy, commits ...files) scanrec.Input {
	t.Helper()
	dir := gittest.New(t)
	for _, content := range commits {
		dir.Commit("more", content)
	}
	repo, err := mirror.Open(t.Context(), dir.Dir)
	gittest.Check(t, err)
	t.Cleanup(repo.Close)
	snapshot, err := repo.Tree(t.Context(), "HEAD")
	gittest.Check(t, err)
	tips, err := snapshot.Comparisons(t.Context())
	gittest.Check(t, err)
	tree, err := shown.Load(t.Context(), tips[0], policy)
	gittest.Check(t, err)
	return scanrec.Input{Gate: scan.Gate{Scanners: []scan.Scanner{scan.Secrets{}}}, Snapshot: snapshot, Tree: tree, Repo: repo, Policy: policy}
}

func of(t *testing.T, commits ...files) scanrec.Input {
	t.Helper()
	return input(t, decide.Policy{}, commits...)
}

func boxed(t *testing.T, in scanrec.Input) scanrec.Input {
	t.Helper()
	box, err := sandbox.New(t.Context(), sandbox.Options{Tree: in.Tree})
	if errors.Is(err, sandbox.ErrUnavailable) {
		tooltest.Need(t, err)
	}
	gittest.Check(t, err)
	t.Cleanup(func() { gittest.Check(t, box.Close()) })
	in.Box = box
	return in
}

func record(t *testing.T, in scanrec.Input) scanrec.Record {
	t.Helper()
	r, err := scanrec.Run(t.Context(), in)
	gittest.Check(t, err)
	return r
}

func lines(checks ...scanrec.Check) (all []string) {
	for _, c := range checks {
		line := fmt.Sprintf("%s | %s | %s", c.Name, c.Status, c.Detail)
		if c.Run != nil {
			line += fmt.Sprintf(" | %s | %d", c.Run.Command, c.Run.Exit)
		}
		all = append(all, line)
	}
	return all
}

func holds(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}

// npm returns a project with a lockfile. Each package is "name version" or "name version licence".
func npm(packages ...string) files {
	var wanted, locked []string
	for _, p := range packages {
		f := append(strings.Fields(p), "")
		wanted = append(wanted, fmt.Sprintf("%q: %q", f[0], f[1]))
		locked = append(locked, fmt.Sprintf(`"node_modules/%s": {"version": %q, "license": %q, "resolved": "https://registry.example/%[1]s/-/%[1]s-%[2]s.tgz"}`, f[0], f[1], f[2]))
	}
	root := `{"name": "shop", "license": "Apache-2.0", "dependencies": {` + strings.Join(wanted, ",") + `}}`
	return files{"package.json": root, "package-lock.json": `{"lockfileVersion": 3, "packages": {"": ` + root + ",\n" + strings.Join(locked, ",\n") + "}}"}
}
