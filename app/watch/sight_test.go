package watch

import (
	"context"
	"strings"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/scantest"
	"secrev/internal/standin"
	"secrev/mirror"
	"secrev/scan"
)

// lint finds what Grep does, and more. For it no file depends on another, a flaw
// under tests/ or with a comment is not serious, and a line "key …" is a secret.
type lint struct{ scantest.Grep }

func (*lint) Name() string { return "lint" }

func (*lint) Affected(context.Context, *mirror.View, []string) ([]string, error) { return nil, nil }

func (l *lint) Scan(ctx context.Context, job scan.Job) ([]scan.Outcome, error) {
	outcomes, err := l.Grep.Scan(ctx, job)
	for _, o := range outcomes {
		for i := range o.Findings {
			f := &o.Findings[i]
			code, _, excused := strings.Cut(f.First().Excerpt, " #")
			if f.ID, f.Scanners = scantest.ID(code), []string{l.Name()}; excused || strings.HasPrefix(o.Item.Path, "tests/") {
				f.Severity = decide.Medium
			} else if strings.Contains(code, "key") {
				f.ID, f.Kind = decide.ID(decide.Secret, code), decide.Secret
			}
		}
	}
	return outcomes, err
}

// linting returns a watcher of one target that has seen it once.
func linting(t *testing.T, scanners ...scan.Scanner) (fixture, *lint) {
	l := &lint{}
	f := watching(t, 1, append(scanners, l)...)
	f.visitAll(0)
	return f, l
}

func TestOneScannersRereadingClosesNothingOfAnothers(t *testing.T) {
	f, l := linting(t, &scantest.Grep{Blind: "a.py"})
	l.Failing = "b.py"
	f.change(standin.Files{"a.py": "eval(x)\n", "b.py": "pass\n"})
	f.posted("1 code flaw and 1 coverage gap")
	f.change(standin.Files{scantest.Switch: "on\n"})
	f.isOpen("eval[a.py:1]", "failed[b.py]")
}

func TestHarmlessCopyDoesNotWeakenAFlaw(t *testing.T) {
	f, _ := linting(t)
	f.change(standin.Files{"a.py": "eval(x)\n"})
	f.posted("brought 1 code flaw")
	f.change(standin.Files{"a.py": "eval(x)\neval(x) # a constant\n", "tests/a.py": "eval(x)\n"})
	f.posted()
	f.isOpen("eval[a.py:1 a.py:2 tests/a.py:1]")
	f.stands(decide.Block)
}

func TestFlawMendedBesideAHarmlessCopyClosesAndCanReturn(t *testing.T) {
	f, _ := linting(t)
	f.change(standin.Files{"a.py": "eval(x)\n", "tests/a.py": "eval(x)\n"})
	f.posted("brought 1 code flaw")
	f.change(standin.Files{"a.py": "pass\n"})
	f.isOpen()
	f.change(standin.Files{"a.py": "eval(x)\n"})
	f.posted("brought 1 code flaw", "a.py:1")
}

func TestSkipMarkerClosesNoGap(t *testing.T) {
	f, g := grepping(t, 1)
	g.Failing = "a.py"
	f.change(standin.Files{"a.py": "eval(x)\n"})
	f.posted("1 coverage gap")
	f.change(standin.Files{decide.SkipMarker: ""})
	f.posted("1 opt-out")
	f.change(standin.Files{"a.py": "eval(y)\n"})
	f.stands(decide.Incomplete)
}

func TestArchivingHidesNoSecretThatAToolFound(t *testing.T) {
	f, _ := linting(t)
	f.change(standin.Files{"a.py": "eval(key)\n"})
	f.posted("brought 1 secret")
	f.archive(0)
	f.stands(decide.Block)
}

func TestSecretInAPathStaysOutOfSightings(t *testing.T) {
	f, _ := linting(t)
	token := gittest.Token()
	f.change(standin.Files{token + "/a.py": "eval(x)\n"})
	var stored string
	f.must(f.Store.DB().QueryRow(`SELECT path || data FROM sightings`).Scan(&stored))
	gittest.Same(t, "the token is stored", strings.Contains(stored, token[4:]), false)
}
