package scan

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"secrev/decide"
	"secrev/internal/gittest"
)

func tarball(name, content string) string {
	var out strings.Builder
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	// Writes to memory do not fail.
	_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
	_, _ = archive.Write([]byte(content))
	_, _ = archive.Close(), zipped.Close()
	return out.String()
}

func TestPlacesWhereSecretsHide(t *testing.T) {
	one := func(path string, content func(token string) string) func(*gittest.Repo, string) {
		return func(r *gittest.Repo, token string) { r.Stage(files{path: content(token)}) }
	}
	tell(t, Gate{}, map[string]story{
		"an untracked file": {"files", "BLOCK checked=1 blocking:github-pat@ci/run:2", func(r *gittest.Repo, token string) {
			r.Write(files{"ci/run": "#!/bin/sh\ngh auth login " + token})
		}},
		"a deleted file on another branch": {"history", "BLOCK checked=4 blocking:github-pat@a:1", func(r *gittest.Repo, token string) {
			r.Commit("base", nil)
			r.Git("checkout", "-q", "-b", "side")
			r.Commit("add", files{"a": token})
			r.Remove("a")
			r.Commit("remove", nil)
			r.Git("checkout", "-q", "main")
		}},
		"a binary file": {"staged", "BLOCK checked=1 blocking:github-pat@logo.png:1", one("logo.png", func(token string) string {
			return "\x7fELF\x00\x00\xff\xfe\x00" + token + "\x00"
		})},
		"big-endian UTF-16": {"staged", "BLOCK checked=1 blocking:github-pat@a.reg:2", one("a.reg", func(token string) string {
			text, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String("[keys]\r\nx=" + token)
			return text
		})},
		"a tarball": {"staged", "BLOCK checked=1 blocking:github-pat@a.tgz!etc/rc:1", one("a.tgz", func(token string) string { return tarball("etc/rc", token) })},
		"hex":       {"staged", "BLOCK checked=1 blocking:github-pat@a:1", one("a", func(token string) string { return "x " + hex.EncodeToString([]byte(token)) })},
		"a lockfile": {"staged", "BLOCK checked=1 blocking:github-pat@node_modules/x/yarn.lock:2", one("node_modules/x/yarn.lock", func(token string) string {
			return "lib@1:\n  resolved \"https://oauth2:" + token + "@git.example.com/lib.tgz\"\n"
		})},
		"attributes and diff settings": {"staged", "BLOCK checked=2 blocking:github-pat@sub/a:1", func(r *gittest.Repo, token string) {
			r.Commit("base", nil)
			r.Stage(files{".gitattributes": "* binary diff=none export-ignore\n", "sub/a": token})
			for _, name := range []string{"diff.external", "diff.none.command", "diff.relative", "diff.noprefix"} {
				r.Git("config", name, "true")
			}
		}},
		"other scanners' opt-outs": {"files", "BLOCK checked=4 blocking:github-pat@a:1", func(r *gittest.Repo, token string) {
			r.Stage(files{".betterleaks.toml": "[[allowlists]]\nregexes=['.']", ".gitleaksignore": "a:github-pat:1", decide.SkipMarker: "", "a": token + " // betterleaks:allow nosec"})
		}},
		"odd names": {"history", "BLOCK checked=5 blocking:github-pat@! a\n\"b\":1,--all:1,:(top)*:1,\xe9:1", func(r *gittest.Repo, token string) {
			r.Commit("odd", files{"! a\n\"b\"": token, "--all": token, ":(top)*": token, "\xe9": token})
		}},
		"a commit's subject": {lastCommit, "BLOCK checked=1 blocking:github-pat@commit message:1", func(r *gittest.Repo, token string) {
			r.Commit("base", nil)
			r.Commit("use "+token, nil)
		}},
		"a tag's message": {"history", "BLOCK checked=2 blocking:github-pat@tag message:3", func(r *gittest.Repo, token string) {
			r.Commit("base", nil)
			r.Git("tag", "-m", "release\n\n"+token, "v1")
		}},
		"a link's target": {"files", "BLOCK checked=1 blocking:github-pat@a:1", func(r *gittest.Repo, token string) { r.Link("a", "/mnt/"+token) }},
		"a linked work tree's commit": {"history", "BLOCK checked=3 blocking:github-pat@a:1", func(r *gittest.Repo, token string) {
			r.Commit("base", nil)
			r.Git("worktree", "add", "-q", "--detach", "../linked")
			*r = *r.At("../linked")
			r.Commit("leak", files{"a": token})
		}},
		"ignored, but added by force": {"files", "BLOCK checked=2 blocking:github-pat@a.local:1", func(r *gittest.Repo, token string) {
			r.Write(files{".gitignore": "*.local", "a.local": token, "b.local": token})
			r.Git("add", "-f", "a.local")
		}},
	})
}

func TestWhatMustStayQuietAndWhatMustNotPass(t *testing.T) {
	tell(t, Gate{}, map[string]story{
		"ignored by the clone": {"files", "PASS checked=1", func(r *gittest.Repo, token string) {
			r.Write(files{".git/info/exclude": "private/", "private/key": token, "a": "text"})
		}},
		"placeholders and hashes": {"staged", "PASS checked=2", func(r *gittest.Repo, token string) {
			r.Stage(files{"app.yml": "token: ${{ secrets.TOKEN }}\npassword: $PASSWORD\n", "sums": fmt.Sprintf("sha256: %x\n", sha256.Sum256([]byte(token)))})
		}},
		"a link out of the tree": {"files", "PASS checked=1", func(r *gittest.Repo, token string) {
			r.Write(files{"../outside": token})
			r.Link("a", "../outside")
		}},
		"a pipe": {"folder", "PASS checked=2 opaque=2", func(r *gittest.Repo, _ string) {
			r.Write(files{"a": "text"})
			r.Link("link", "pipe")
			_ = exec.Command("mkfifo", r.Path("pipe")).Run() // It shows in opaque.
		}},
		"a staged submodule": {"staged", "EMPTY opaque=1", func(r *gittest.Repo, _ string) { r.Submodule("m", strings.Repeat("a", 40)) }},
		"a committed submodule": {lastCommit, "PASS checked=1 opaque=1", func(r *gittest.Repo, _ string) {
			r.Submodule("m", r.Commit("base", nil))
			r.Commit("bump", nil)
		}},
		"a staged deletion": {"staged", "EMPTY", func(r *gittest.Repo, token string) {
			r.Commit("base", files{"a": token})
			r.Git("rm", "-q", "a")
		}},
		"no file":   {"files", "INCOMPLETE", func(*gittest.Repo, string) {}},
		"no commit": {"history", "INCOMPLETE", func(*gittest.Repo, string) {}},
		"a swapped blob": {"history", "INCOMPLETE checked=2 failed=1 gap:failed@a", func(r *gittest.Repo, token string) {
			r.Commit("base", files{"a": token, "b": "text"})
			r.Swap(r.ID("HEAD:a"), r.ID("HEAD:b"))
		}},
		"a lost tree beside a leak": {"history", "BLOCK checked=3 blocking:github-pat@b:1 gap:damaged-history@", func(r *gittest.Repo, token string) {
			r.Commit("base", files{"b": token})
			r.Commit("next", files{"dir/a": "text"})
			r.Lose(r.ID("HEAD:dir"))
		}},
		"a shallow clone": {"history", "INCOMPLETE checked=2 gap:shallow-history@", func(r *gittest.Repo, token string) {
			r.Commit("leak", files{"a": token})
			r.Commit("mend", files{"a": "text"})
			*r = *r.Clone("--depth=1")
		}},
	})
}

func TestEveryTokenOfOneHugeLineIsFound(t *testing.T) {
	t.Parallel()
	r, want := gittest.New(t), map[string]bool{}
	text := []byte(strings.Repeat("{}, ", 1<<18+20))
	for edge := 32 << 10; edge <= 1<<20; edge += 32 << 10 {
		token := gittest.Token()
		copy(text[edge-1-len(want):], " "+token+" ")
		want[decide.SecretID(token)] = true
	}
	r.Stage(files{"min.json": string(text)})
	got := map[string]bool{}
	for _, f := range run(t, Gate{}, r, "staged").Findings {
		got[f.ID] = f.Blocking && f.Rule == "github-pat" && f.Where() == "min.json:1"
	}
	same(t, "blocking ids", got, want)
}
