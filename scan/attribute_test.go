package scan

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
)

// edited commits the token in the file "a", and then stages what edit does.
func edited(edit func(r *gittest.Repo, token string)) func(*gittest.Repo, string) {
	return func(r *gittest.Repo, token string) {
		r.Commit("base", files{"a": token + "\n"})
		edit(r, token)
		r.Stage(nil)
	}
}

func committed(build func(*gittest.Repo, string)) func(*gittest.Repo, string) {
	return func(r *gittest.Repo, token string) {
		build(r, token)
		r.Commit("change", nil)
	}
}

// bothWays tells each story of the index twice: staged, and committed with one more item, the message.
func bothWays(t *testing.T, stories map[string]story) {
	all := map[string]story{}
	for name, s := range stories {
		all[name+", staged"] = story{"staged", s.want, s.build}
		for n := 3; n > 0; n-- {
			s.want = strings.Replace(s.want, fmt.Sprint("checked=", n), fmt.Sprint("checked=", n+1), 1)
		}
		all[name+", committed"] = story{lastCommit, s.want, committed(s.build)}
	}
	tell(t, Gate{}, all)
}

func TestIntroducedOrPreexisting(t *testing.T) {
	_, key, err := ed25519.GenerateKey(nil)
	check(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	privateKey := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	bothWays(t, map[string]story{
		"untouched":  {"", "PASS checked=1", edited(func(r *gittest.Repo, _ string) { r.Write(files{"b": "text"}) })},
		"moved line": {"", "PASS checked=1 preexisting:github-pat@(a:2)", edited(func(r *gittest.Repo, token string) { r.Write(files{"a": "\nx " + token}) })},
		"rename":     {"", "PASS checked=1 preexisting:github-pat@(b:1)", edited(func(r *gittest.Repo, _ string) { r.Move("a", "b") })},
		"copy":       {"", "BLOCK checked=1 blocking:github-pat@b:1", edited(func(r *gittest.Repo, token string) { r.Write(files{"b": token + "\n"}) })},
		"second line": {"", "BLOCK checked=1 blocking:github-pat@a:1,(a:2)", edited(func(r *gittest.Repo, token string) {
			r.Write(files{"a": "copy " + token + "\n" + token})
		})},
		"another token": {"", "BLOCK checked=1 blocking:github-pat@a:1", edited(func(r *gittest.Repo, _ string) { r.Write(files{"a": gittest.Token()}) })},
		"out of an excluded folder": {"", "BLOCK checked=1 blocking:github-pat@a:1", func(r *gittest.Repo, token string) {
			r.Write(excluding("**/samples/"))
			r.Commit("base", files{"lib/samples/a": token})
			r.Git("mv", "lib/samples/a", "a")
		}},
		"out of a test folder": {"", "BLOCK checked=1 blocking:private-key@server.pem:1", func(r *gittest.Repo, _ string) {
			r.Commit("base", files{"testdata/server.pem": privateKey})
			r.Git("mv", "testdata/server.pem", "server.pem")
		}},
		"a damaged base accounts for nothing": {"", "BLOCK checked=1 blocking:github-pat@a:1", func(r *gittest.Repo, token string) {
			r.Commit("base", files{"a": "text", "b": token})
			r.Stage(files{"a": token + "\n"})
			r.Swap(r.ID("HEAD:a"), r.ID("HEAD:b"))
		}},
	})
}

// merged commits the file "a" with a token on both branches, lets each of
// them change things, and leaves a merge of the two staged, after resolve.
func merged(base string, side, main, resolve func(r *gittest.Repo, expand func(string) string)) func(*gittest.Repo, string) {
	return func(r *gittest.Repo, token string) {
		expand := strings.NewReplacer("TOKEN", token, "|", "\n", "...", "1\n2\n3\n4").Replace
		r.Commit("base", files{"a": expand(base)})
		r.Git("checkout", "-q", "-b", "side")
		side(r, expand)
		r.Commit("side", nil)
		r.Git("checkout", "-q", "main")
		main(r, expand)
		r.Commit("main", nil)
		r.Git("merge", "-q", "--no-commit", "side")
		resolve(r, expand)
		r.Stage(nil)
	}
}

func TestMerges(t *testing.T) {
	write := func(path, text string) func(*gittest.Repo, func(string) string) {
		return func(r *gittest.Repo, expand func(string) string) { r.Write(files{path: expand(text)}) }
	}
	nothing := func(*gittest.Repo, func(string) string) {}
	rename := func(r *gittest.Repo, _ func(string) string) { r.Move("a", "z") }
	stories := map[string]story{}
	for name, s := range map[string]story{
		"both sides edit around it": {"", "PASS checked=%d preexisting:github-pat@(a:6)",
			merged("...|TOKEN|...", write("a", "top|...|TOKEN|..."), write("a", "...|TOKEN|...|end"), nothing)},
		"each side brings a copy": {"", "PASS checked=%d preexisting:github-pat@(a:1),(a:6)",
			merged("...|", write("a", "x TOKEN|...|"), write("a", "...|y TOKEN"), nothing)},
		"one side renames, the other brings it": {"", "PASS checked=%d preexisting:github-pat@(z:5)",
			merged("...|", rename, write("a", "...|TOKEN"), nothing)},
		"the merge brings it": {"", "BLOCK checked=%d blocking:github-pat@b:1", merged("", nothing, nothing, write("b", "TOKEN"))},
		"the merge doubles what both have": {"", "BLOCK checked=%d blocking:github-pat@a:2,(a:1)",
			merged("TOKEN", nothing, nothing, write("a", "TOKEN|TOKEN"))},
		"one side renames, the merge copies": {"", "BLOCK checked=%d blocking:github-pat@b:1", merged("TOKEN", rename, nothing, write("b", "TOKEN"))},
	} {
		stories[name+", staged"] = story{"staged", fmt.Sprintf(s.want, 1), s.build}
		stories[name+", committed"] = story{"known..HEAD", fmt.Sprintf(s.want, 2), func(r *gittest.Repo, token string) {
			committed(s.build)(r, token)
			r.Git("branch", "known", r.Git("commit-tree", "-m", "known", "-p", "HEAD^1", "-p", "HEAD^2", "HEAD^{tree}"))
		}}
	}
	tell(t, Gate{}, stories)
}

func TestALongLivedSecretIsOnePlaceAtItsOldestCommit(t *testing.T) {
	t.Parallel()
	r, token := gittest.New(t), gittest.Token()
	base := r.Commit("base", nil)
	first := r.Commit("leak", files{"a": token})
	r.Commit("edit", files{"a": "\n" + token})
	r.Commit("edit", files{"a": "\n\n" + token})
	for scope, checked := range map[string]int{"history": 7, base + "..": 6} {
		result := run(t, Gate{}, r, scope)
		same(t, scope, summary(result), fmt.Sprintf("BLOCK checked=%d blocking:github-pat@a:1", checked))
		f := result.Findings[0]
		same(t, "id, commit, copies", []any{f.ID, f.First().Commit, f.Copies}, []any{decide.SecretID(token), first, 1})
	}
}

// allowing commits the token in the file "a", with a suppression that limits places.
func allowing(places int, then func(r *gittest.Repo, token string)) func(*gittest.Repo, string) {
	return func(r *gittest.Repo, token string) {
		r.Commit("base", files{"a": token, decide.PolicyFile: fmt.Sprintf(`{"suppressions":[{"id":%q,"justification":"revoked","places":%d}]}`, decide.SecretID(token), places)})
		then(r, token)
	}
}

func copied(r *gittest.Repo, token string) { r.Stage(files{"b": token + "\n"}) }

func TestPlaceLimits(t *testing.T) {
	renamed := committed(func(r *gittest.Repo, _ string) { r.Move("a", "b") })
	tell(t, Gate{}, map[string]story{
		"staged copy":         {"staged", "BLOCK checked=1 blocking:github-pat@b:1", allowing(1, copied)},
		"allowed copy":        {"staged", "PASS checked=1 suppressed:github-pat@b:1", allowing(2, copied)},
		"committed copy":      {lastCommit, "BLOCK checked=2 blocking:github-pat@b:1", allowing(1, committed(copied))},
		"copy on disk":        {"files", "BLOCK checked=3 blocking:github-pat@a:1,b:1", allowing(1, copied)},
		"copy in history":     {"history", "BLOCK checked=5 blocking:github-pat@a:1,b:1", allowing(1, committed(copied))},
		"rename in history":   {"history", "PASS checked=5 suppressed:github-pat@a:1,b:1", allowing(1, renamed)},
		"copy in the message": {lastCommit, "BLOCK checked=1 blocking:github-pat@commit message:1", allowing(1, func(r *gittest.Repo, token string) { r.Commit(token, nil) })},
		"removed and put back": {"history", "PASS checked=6 suppressed:github-pat@a:1,b:1", allowing(1, func(r *gittest.Repo, token string) {
			r.Remove("a")
			r.Commit("remove", nil)
			committed(copied)(r, token)
		})},
		"the other copy cannot be read": {"staged", "BLOCK checked=1 blocking:github-pat@b:1", allowing(1, func(r *gittest.Repo, token string) {
			copied(r, token)
			r.Lose(r.ID("HEAD:a"))
		})},
		"a copy on each of two merged branches": {"HEAD~2..HEAD", "BLOCK checked=5 blocking:github-pat@b:1,c:1", allowing(2, func(r *gittest.Repo, token string) {
			r.Git("checkout", "-q", "-b", "side")
			r.Commit("side", files{"c": token})
			r.Git("checkout", "-q", "main")
			committed(copied)(r, token)
			r.Git("merge", "-q", "--no-edit", "side")
		})},
	})
}

func TestAScannerThatFailsOutsideThePopulationVouchesForNothing(t *testing.T) {
	failsOnA := fake{name: "fake", edit: func(outcomes []Outcome) ([]Outcome, error) {
		if slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Item.Path == "a" }) {
			return nil, errors.New("timed out")
		}
		return outcomes, nil
	}}
	tell(t, Gate{Scanners: []Scanner{failsOnA}}, map[string]story{
		"base":       {"staged", "BLOCK checked=1 blocking:github-pat@b:1", edited(func(r *gittest.Repo, _ string) { r.Move("a", "b") })},
		"other copy": {"staged", "BLOCK checked=1 blocking:github-pat@b:1", allowing(1, copied)},
	})
}
