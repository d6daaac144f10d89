package scan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
)

func shardFiles(t *testing.T, dir string) []string {
	names, err := filepath.Glob(filepath.Join(dir, "*/*/*"))
	check(t, err)
	return names
}

func TestTheCacheIsKeyedByPathContentAndVersion(t *testing.T) {
	for _, scope := range []string{"files", "staged"} {
		t.Run(scope, func(t *testing.T) {
			t.Parallel()
			r, token := gittest.New(t), gittest.Token()
			g := Gate{Scanners: []Scanner{fake{name: "fake", version: "1"}}, CacheDir: t.TempDir()}
			r.Stage(files{token: token, "b": strings.Repeat(" ", len(token)), "c": "text"})
			first, second := run(t, g, r, scope), run(t, g, r, scope)
			same(t, "first", summary(first), "BLOCK checked=3 blocking:github-pat@[REDACTED]:1")
			same(t, "second", summary(second), "BLOCK checked=3 cached=3 blocking:github-pat@[REDACTED]:1")
			same(t, "findings", second.Findings, first.Findings)
			same(t, "files with the token", gittest.Holding(t, g.CacheDir, token[4:]), "[]")
			for _, name := range shardFiles(t, g.CacheDir) {
				for name, want := range map[string]os.FileMode{name: 0o600, filepath.Dir(name): 0o700} {
					info, err := os.Stat(name)
					check(t, err)
					same(t, name, info.Mode().Perm(), want)
				}
			}

			info, err := os.Stat(r.Path("b"))
			check(t, err)
			r.Move("c", "d")
			r.Stage(files{"b": token})
			check(t, os.Chtimes(r.Path("b"), info.ModTime(), info.ModTime()))
			same(t, "same size and time", summary(run(t, g, r, scope)), "BLOCK checked=3 cached=1 blocking:github-pat@b:1,[REDACTED]:1")

			g.Scanners = []Scanner{fake{name: "fake", version: "2"}}
			same(t, "new version", summary(run(t, g, r, scope)), "BLOCK checked=3 blocking:github-pat@b:1,[REDACTED]:1")
			versions, err := os.ReadDir(filepath.Join(g.CacheDir, "fake"))
			check(t, err)
			same(t, "versions kept", len(versions), 1)
		})
	}
}

func TestAFailedReadIsNotCached(t *testing.T) {
	t.Parallel()
	r, token, g := gittest.New(t), gittest.Token(), Gate{CacheDir: t.TempDir()}
	r.Stage(files{"a": token, "b": "text"})
	blob := r.ID(":a")
	r.Swap(blob, r.ID(":b"))
	same(t, "damaged", summary(run(t, g, r, "staged")), "INCOMPLETE checked=1 failed=1 gap:failed@a")
	r.Lose(blob)
	r.Git("hash-object", "-w", "a")
	same(t, "mended", summary(run(t, g, r, "staged")), "BLOCK checked=2 cached=1 blocking:github-pat@a:1")
}

func TestTheCacheKeepsOnlyWhatContentDecides(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := OpenCache(dir, Secrets{})
	for _, b := range decide.Buckets {
		c.Put(string(b), "digest", Outcome{Bucket: b})
	}
	c.Put("checked", "", Outcome{Bucket: decide.Checked})
	c.Save()
	c = OpenCache(dir, Secrets{})
	var kept []decide.Bucket
	for _, b := range decide.Buckets {
		if o, hit := c.Get(string(b), "digest"); hit {
			kept = append(kept, o.Bucket)
		}
	}
	same(t, "kept", kept, "[checked partial opaque]")
	_, hit := c.Get("checked", "")
	same(t, "a hit with no digest", hit, false)
}

func TestATornOrAlteredLineIsAMiss(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	put := func() {
		c := OpenCache(dir, Secrets{})
		c.Put("a", "digest", Outcome{Bucket: decide.Checked, Findings: []decide.Finding{{Rule: "leak"}}})
		c.Save()
	}
	put()
	name := shardFiles(t, dir)[0]
	whole, err := os.ReadFile(name)
	check(t, err)
	for i := range whole {
		altered := []byte(string(whole))
		altered[i] ^= 1
		for _, data := range [][]byte{altered, whole[:i]} {
			check(t, os.WriteFile(name, data, 0o600))
			if _, hit := OpenCache(dir, Secrets{}).Get("a", "digest"); hit {
				t.Fatalf("a hit in %q", data)
			}
		}
	}
	put()
	o, hit := OpenCache(dir, Secrets{}).Get("a", "digest")
	same(t, "a line after a torn one", hit && o.Findings[0].Rule == "leak", true)

	check(t, os.WriteFile(name, make([]byte, maxShard), 0o600))
	put()
	data, err := os.ReadFile(name)
	check(t, err)
	same(t, "a full shard starts again", string(data) == string(whole), true)
}

func TestAnUnusableCacheOnlyCostsTime(t *testing.T) {
	t.Parallel()
	r := gittest.Folder(t)
	r.Write(files{"a": gittest.Token()})
	same(t, "result", summary(run(t, Gate{CacheDir: r.Path("a")}, r, "folder")), "BLOCK checked=1 blocking:github-pat@a:1")
}
