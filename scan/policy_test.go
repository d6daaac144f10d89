package scan

import (
	"fmt"
	"os/exec"
	"path"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
)

func entry(justification string) string {
	return fmt.Sprintf(`{"suppressions":[{"id":"x","justification":%q}]}`, justification)
}

func TestTheFirstPolicyFileShadowsTheRest(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Git("config", "remote.origin.url", "git@git.example.com:acme/api.git")
	var order []string
	for _, name := range []string{"../machine/acme/api/suppressions.json", "../machine/api/suppressions.json", "../machine/repo/suppressions.json", decide.PolicyFile} {
		order = append(order, r.Path(name))
		r.Write(files{name: entry(r.Path(name))})
	}
	same(t, "of a plain folder", PolicyFiles(t.Context(), r.Path("../machine"), r.Dir, nil), order[2:])
	same(t, "of a bare repository", PolicyFiles(t.Context(), r.Path("../machine"), "", open(t, r)), order[:3])
	candidates := PolicyFiles(t.Context(), r.Path("../machine"), r.Dir, open(t, r))
	for i, file := range order {
		same(t, "policy", LocalPolicy(candidates), decide.Policy{Source: file, Shadows: order[i+1:], Suppressions: []decide.Suppression{{ID: "x", Justification: file}}})
		r.Remove(strings.Replace(file, path.Dir(r.Dir), "..", 1))
	}
	same(t, "none", LocalPolicy(candidates), decide.Policy{})

	r.Write(files{"../machine/api/suppressions.json": "{", decide.PolicyFile: entry("weaker")})
	p := LocalPolicy(candidates)
	same(t, "a broken file still shadows", []any{p.Source, len(p.Gaps()), p.Suppressions, p.Shadows}, []any{order[1], 1, "[]", order[3:]})
}

func TestAPolicyBehindALinkIsAGap(t *testing.T) {
	for link, target := range map[string]string{decide.PolicyFile: "../real/suppressions.json", path.Dir(decide.PolicyFile): "real"} {
		t.Run(link, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t)
			r.Link(link, target)
			commit := r.Commit("base", files{"real/suppressions.json": excluding("**")[decide.PolicyFile]})
			same(t, "on disk", summary(run(t, Gate{}, r, "files")), "INCOMPLETE checked=2 gap:suppressions-file@"+r.Path(decide.PolicyFile))
			p, err := PolicyAt(t.Context(), open(t, r), commit)
			check(t, err)
			same(t, "committed", p, decide.Policy{Source: decide.PolicyFile, Broken: isLink})
		})
	}
}

func TestAPipeIsNoPolicy(t *testing.T) {
	t.Parallel()
	pipe := gittest.Folder(t).Path("pipe")
	check(t, exec.Command("mkfifo", pipe).Run())
	same(t, "broken", LocalPolicy([]string{pipe}).Broken, pipe+" is not a regular file")
}

func TestPolicyAtACommit(t *testing.T) {
	t.Parallel()
	r, token := gittest.New(t), gittest.Token()
	none := r.Commit("none", nil)
	full := r.Commit("full", files{decide.PolicyFile: entry("was " + token), decide.SkipMarker: ""})
	repo := open(t, r)
	for commit, want := range map[string]decide.Policy{
		none: {},
		full: {Source: decide.PolicyFile, Skip: true, Suppressions: []decide.Suppression{{ID: "x", Justification: "was [REDACTED]"}}},
	} {
		p, err := PolicyAt(t.Context(), repo, commit)
		check(t, err)
		same(t, "policy", p, want)
	}
	blob := r.ID("HEAD:" + decide.PolicyFile)
	r.Swap(blob, r.ID("HEAD:"+decide.SkipMarker))
	_, err := PolicyAt(t.Context(), repo, full)
	same(t, "damaged", strings.Contains(fmt.Sprint(err), blob+" is damaged"), true)
}
