package watch

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"secrev/app/queue"
	"secrev/app/store"
	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/standin"
)

// detail views a finding of the first target, lets the worker run, and views it again.
func (f fixture) detail(id string) store.Detail {
	f.t.Helper()
	_, err := f.Detail(f.t.Context(), f.id(0), id)
	for next := (queue.Next{Lane: store.Aside}); err == nil && next.Lane != ""; {
		next, err = f.details(f.t.Context(), f.id(0))
	}
	f.must(err)
	d, err := f.Detail(f.t.Context(), f.id(0), id)
	if f.must(err); d.Wanted {
		f.t.Fatalf("it is still wanted: %+v", d)
	}
	return d
}

// madeUpPassword is one that no rule knows without a name beside it.
func madeUpPassword() string { return "Tulip!" + strings.ToLower(rand.Text()[:4]) + "7" }

func TestDetailHasLinesAndTheDefaultBranchesOwner(t *testing.T) {
	f, _ := grepping(t, 1)
	f.change(standin.Files{"CODEOWNERS": "* @root\n", ".github/CODEOWNERS": "* @all\r\n/src/ @acme/pay\r\n"})
	f.repos[0].Git("switch", "-c", "topic")
	f.change(standin.Files{"src/a.py": "1\n2\ndef calculate_invoice_total(x):\r\n\tx = x.strip()\neval(x)\n6\n", ".github/CODEOWNERS": "* @topic\n"})
	repo, id := f.id(0), f.flawID()
	f.later(0, func(tx *store.Tx) {
		task := store.Task{Kind: kindDetails, Subject: f.id(0)}
		owed := tx.Owes(task)
		tx.Owe(task, store.Aside, false)
		tx.Begin(runOf(tx, task))
		tx.End(runOf(tx, task), tx.Now, store.Aside, "out of memory")
		if !tx.Detail(f.id(0), id).Wanted || !owed || len(tx.Failing()) > 0 || strings.Contains(fmt.Sprint(tx.WorkByRepo(queue.Review)), kindDetails) {
			t.Error("want the alarm to ask for its detail, and that not to count as scanning")
		}
	})

	t.Log("a worker on another machine has no mirror yet")
	f.must(os.RemoveAll(filepath.Join(f.DataDir, "mirrors")))
	d := f.detail(id)
	want := []string{"2", "def calculate_invoice_total(x):", "    x = x.strip()", "eval(x)", "6"}
	gittest.Same(t, "excerpt", []any{d.FirstLine, d.Lines, d.NoExcerpt}, []any{2, want, ""})
	gittest.Same(t, "owners", []any{d.Owners, d.OwnersFrom}, []any{[]string{"@acme/pay"}, ".github/CODEOWNERS:2"})

	t.Log("a view of it does not wait for a writer")
	f.later(0, func(*store.Tx) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		again, err := f.Detail(ctx, repo, id)
		gittest.Same(t, "excerpt", []any{again.Lines, err}, []any{want, nil})
	})

	f.repos[0].Git("switch", "main")
	f.change(standin.Files{".github/CODEOWNERS": "* @all\n/src/\n"})
	gittest.Same(t, "no owner", f.detail(id).NoOwner, ".github/CODEOWNERS:2 leaves the file without one")
}

func TestExcerptHoldsNoSecret(t *testing.T) {
	key := make([]byte, 48*12+6)
	_, _ = rand.Read(key)
	armoured := strings.Split(string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: key})), "\n")
	token, here, deleted := gittest.Token(), madeUpPassword(), madeUpPassword()
	b64 := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	f, _ := grepping(t, 1)
	f.change(standin.Files{"old.env": "DB_PASSWORD=" + deleted + "\n"})
	f.repos[0].Git("rm", "old.env")
	cases := map[string][]string{
		"neighbour": {token}, "other file": {here}, "history": {deleted}, "base64": {b64(token), b64(here), b64("me:" + deleted)},
		"hex": {hex.EncodeToString([]byte(deleted)), fmt.Sprintf("% x", key[:12])}, "escaped": {url.QueryEscape(deleted)},
		"middle of a key": armoured[4:7], "end of a key": armoured[11:14],
	}
	files := standin.Files{"now.env": "DB_PASSWORD=" + here + "\n"}
	for name, values := range cases {
		files[name+".py"] = fmt.Sprintf("eval(%q)\n    \"%s\"\n", name, strings.Join(values, "\"\n    \""))
	}
	f.change(files)
	var flaws []store.Finding
	f.later(0, func(tx *store.Tx) { flaws = tx.FindingsOfKind(f.id(0), decide.Code) })
	gittest.Same(t, "flaws", len(flaws), len(cases))
	for _, flaw := range flaws {
		d, name := f.detail(flaw.ID), strings.TrimSuffix(flaw.First().Path, ".py")
		if len(d.Lines) != 1+len(cases[name]) || d.Lines[0] != fmt.Sprintf("eval(%q)", name) {
			t.Fatalf("%s: %+v, want the flaw and the lines after it", name, d)
		}
		for _, line := range d.Lines[1:] {
			if strings.Trim(line, ` "`) != "[REDACTED]" {
				t.Errorf("%s shows: %s", name, line)
			}
		}
	}
	gittest.Same(t, "its own line", f.detail(decide.SecretID(deleted)).Lines, []string{"DB_PASSWORD=[REDACTED]"})
}

func TestNewSecretTakesBackEarlierExcerpts(t *testing.T) {
	f, _ := grepping(t, 1)
	password := madeUpPassword()
	f.change(standin.Files{"a.py": "eval(x)\ngreet('" + password + "')\n"})
	id := f.flawID()
	gittest.Same(t, "while nothing gives it away", f.detail(id).Lines[1], "greet('"+password+"')")
	f.change(standin.Files{".env": "DB_PASSWORD=" + password + "\n"})
	f.later(0, func(tx *store.Tx) { gittest.Same(t, "stored lines", len(tx.Detail(f.id(0), id).Lines), 0) })
	gittest.Same(t, "made again", f.detail(id).Lines[1], "greet('[REDACTED]')")
}

func TestNoExcerptSaysWhy(t *testing.T) {
	f := watching(t, 1)
	early := f.leak(0, "early.sh")
	f.visitAll(0)
	large, long, message := gittest.Token(), gittest.Token(), gittest.Token()
	f.repos[0].Commit("Use "+message, standin.Files{
		"large.sh": "GH=" + large + strings.Repeat("\n# more", 200_000), "long.sh": strings.Repeat("true; ", 80) + "GH=" + long,
	})
	f.visitAll(0)
	for token, want := range map[string]string{large: "over 1 MiB", long: "line is too long", message: "not in a file"} {
		if d := f.detail(decide.SecretID(token)); len(d.Lines) > 0 || !strings.Contains(d.NoExcerpt, want) {
			t.Errorf("got %+v, want no lines, because of %q", d, want)
		}
	}

	t.Log("a repository that cannot be had is no failing job")
	f.must(os.RemoveAll(filepath.Join(f.DataDir, "mirrors")))
	f.must(os.RemoveAll(f.repos[0].Dir()))
	gittest.Same(t, "why", f.detail(early).NoExcerpt, "the repository could not be read just now")
}
