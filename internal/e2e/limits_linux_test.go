package e2e

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

// The caps on memory: one for what is streamed or refused, and one for a million entries.
const smallCap, largeCap = 512 << 20, 4 << 30

// A trial is a world under a cap on memory, with one repository.
type trial struct {
	*world
	repo   *standin.Repo
	report func(what string)
}

var companion = sync.OnceValues(func() (string, error) {
	program := filepath.Join(filepath.Dir(binary), "secrev")
	return program, exec.Command("go", "build", "-trimpath", "-o", program, "secrev/cmd/secrev").Run()
})

func newTrial(t *testing.T, memory int64) trial {
	if os.Getenv("SECREV_LIMITS") == "" {
		t.Skip("make soak-limits runs this")
	}
	w := newWorld(t)
	_, err := companion()
	w.Must(err)
	w.Patience *= 10
	return trial{w, w.repo("acme/api", nil), capMemory(t, memory)}
}

func (w trial) serve() {
	w.Start()
	w.install()
	w.silence()
}

// scan runs secrev scan in the work clone, which must exit with code and print each phrase.
func (w trial) scan(args string, code int, phrases ...string) {
	w.t.Helper()
	program, _ := companion()
	cmd := exec.Command(program, append([]string{"scan"}, strings.Fields(args)...)...)
	cmd.Dir, cmd.Env = w.repo.Dir(), w.Command().Env
	w.report("preparing")
	out, _ := cmd.CombinedOutput() // The exit code is checked.
	w.report("secrev scan " + args)
	w.holds(fmt.Sprintf("%s\nexit %d", out, cmd.ProcessState.ExitCode()), append(phrases, fmt.Sprint("exit ", code))...)
}

// deliver pushes what is committed, and returns all that secrevd has to say of it. The
// webhook is for one more commit, an empty one, since the stand-in lists a push's paths.
func (w trial) deliver() string {
	w.repo.Git("push", "--quiet", "origin", "main")
	gittest.CommitTree(w.repo, "HEAD^{tree}")
	deliveries := w.repo.Push("main")
	w.report("preparing")
	w.Send(deliveries...)
	news := w.news()
	w.report("secrevd")
	return strings.Join(news, "\n---\n")
}

func TestLimitArchiveBombs(t *testing.T) {
	w := newTrial(t, smallCap)
	w.serve()
	gzipped := func(data []byte) []byte {
		var packed bytes.Buffer
		z := gzip.NewWriter(&packed)
		_, err := z.Write(data)
		w.Must(errors.Join(err, z.Close()))
		return packed.Bytes()
	}
	// Six levels of sixteen copies each, over 10 MiB: 160 TiB.
	nested, name := bytes.Repeat([]byte("0"), 10<<20), "txt"
	for range 6 {
		var packed bytes.Buffer
		z := zip.NewWriter(&packed)
		for i := range 16 {
			member, err := z.Create(fmt.Sprint(i, ".", name))
			w.Must(err)
			_, err = member.Write(nested)
			w.Must(err)
		}
		w.Must(z.Close())
		nested, name = packed.Bytes(), "zip"
	}
	// 10,000 gzip members of 10 MiB, gzipped again: 100 GB.
	flat := gzipped(bytes.Repeat(gzipped(bytes.Repeat([]byte("0"), 10<<20)), 10_000))
	l := w.leak()
	w.repo.Commit("Add archives", standin.Files{"nested.zip": string(nested), "flat.gz.gz": string(flat), "a.sh": l.line})

	w.scan("", 1, l.id, "oversize=2", "nested.zip", "flat.gz.gz")
	w.holds(w.deliver(), l.id, "oversize=2", "nested.zip", "flat.gz.gz")
	w.status("acme/api", decide.Block, "blocking=1 gaps=2")
}

func TestLimitGigabyteFile(t *testing.T) {
	w := newTrial(t, smallCap)
	w.serve()
	l := w.leak()
	file, err := os.Create(filepath.Join(w.repo.Dir(), "dump.sql"))
	w.Must(err)
	for block, i := strings.Repeat("INSERT INTO orders VALUES (1042, 'shipped', '2026-03-01', 19.90);\n", 1<<14), 0; i < 1000; i++ {
		_, err = io.WriteString(file, block)
		w.Must(err)
	}
	_, err = io.WriteString(file, l.line)
	w.Must(errors.Join(err, file.Close()))
	place := fmt.Sprint("dump.sql:", 1000<<14+1)

	w.scan("--no-cache", 1, l.id, place, "oversize=0")
	w.repo.Commit("Add a dump", nil)
	w.scan("--history", 1, l.id, place, "oversize=0")
	w.holds(w.deliver(), l.id, place)
	w.status("acme/api", decide.Block, "blocking=1 gaps=0")
}

// commitMillion adds a million files, and after them one with a leak.
func (w trial) commitMillion() leak {
	l, tree := w.leak(), gittest.Unfolding(w.t, w.repo, "hello\n", 100, 100, 100)
	w.repo.Commit("Oops", standin.Files{"z.sh": l.line})
	listing := fmt.Sprintf("040000 tree %s\tmany\n%s\n", tree, w.repo.Git("ls-tree", "HEAD"))
	w.repo.Git("reset", "--quiet", "--soft", "HEAD~")
	mktree := exec.Command("git", "-C", w.repo.Dir(), "mktree")
	mktree.Env, mktree.Stdin = gittest.Env(w.Home), strings.NewReader(listing)
	id, err := mktree.Output()
	w.Must(err)
	gittest.CommitTree(w.repo, strings.TrimSpace(string(id)))
	return l
}

func TestLimitMillionEntriesInAScan(t *testing.T) {
	w := newTrial(t, largeCap)
	l := w.commitMillion()
	w.scan("--history", 1, l.id, "expected=1000004 checked=1000004")
}

func TestLimitMillionEntriesInAPush(t *testing.T) {
	w := newTrial(t, largeCap)
	w.serve()
	l := w.commitMillion()
	w.holds(w.deliver(), l.id, "expected=1000003 checked=1000003")
	w.status("acme/api", decide.Block, "blocking=1 gaps=0")
}

func TestLimitBillionsOfEntries(t *testing.T) {
	w := newTrial(t, smallCap)
	w.serve()
	bomb := gittest.CommitTree(w.repo, gittest.Unfolding(t, w.repo, "hello\n", slices.Repeat([]int{10}, 10)...))
	const why = "more than 2 million files and folders"

	w.scan("--history", 3, "oversize", decide.Short(bomb), why)
	w.scan("--range HEAD~..HEAD", 3, "oversize", why)
	w.holds(w.deliver(), "oversize", decide.Short(bomb), why)
	w.status("acme/api", decide.Incomplete, "oversize")

	t.Log("once it is deleted, pushes are read as before")
	l := w.leak()
	w.repo.Git("read-tree", bomb+"~")
	gittest.CommitTree(w.repo, bomb+"~^{tree}")
	w.repo.Commit("Oops", standin.Files{"a.sh": l.line})
	w.holds(w.deliver(), l.id)
	w.Run("sweep")
	w.status("acme/api", decide.Block, "blocking=1 gaps=1")
}
