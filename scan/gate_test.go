package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/mirror"
)

func TestFaultyScanners(t *testing.T) {
	t.Parallel()
	r, token := gittest.Folder(t), gittest.Token()
	r.Write(files{"a": "text", "b": "text"})
	leak := decide.Finding{
		ID: "x", Rule: "leak", Severity: decide.High, Preexisting: true, Suppression: &decide.Suppression{},
		Places: []decide.Place{{Path: "elsewhere", Preexisting: true}},
	}
	for want, edit := range map[string]func([]Outcome) ([]Outcome, error){
		"INCOMPLETE failed=2 gap:failed@a,b":               func([]Outcome) ([]Outcome, error) { panic("at " + token) },
		"INCOMPLETE checked=1 failed=1 gap:failed@b":       func(o []Outcome) ([]Outcome, error) { return o[:1], errors.New("refused " + token) },
		"INCOMPLETE checked=2 gap:failed@":                 func(o []Outcome) ([]Outcome, error) { return o, errors.New("") },
		"INCOMPLETE missing=2 gap:missing@a gap:missing@b": func([]Outcome) ([]Outcome, error) { return nil, nil },
		"INCOMPLETE checked=1 missing=1 gap:missing@b":     func(o []Outcome) ([]Outcome, error) { return []Outcome{o[0], o[0]}, nil },
		"INCOMPLETE checked=1 failed=1 gap:failed@a": func(o []Outcome) ([]Outcome, error) {
			o[0].Bucket = decide.Excluded
			return o, nil
		},
		"INCOMPLETE checked=1 missing=1 unexpected=1 gap:missing@a gap:unexpected@c": func(o []Outcome) ([]Outcome, error) {
			o[0].Item.Path = "c"
			return o, nil
		},
		"INCOMPLETE checked=1 unavailable=1 gap:unavailable@a": func(o []Outcome) ([]Outcome, error) {
			o[0].Bucket = decide.Unavailable
			return o, nil
		},
		"BLOCK checked=1 unparsed=1 blocking:leak@b gap:unparsed@b": func(o []Outcome) ([]Outcome, error) {
			o[1].Bucket, o[1].Detail, o[1].Findings = decide.Unparsed, "near "+token, []decide.Finding{leak}
			return o, nil
		},
	} {
		result := run(t, Gate{Scanners: []Scanner{fake{name: "fake", edit: edit}}, Required: []string{"fake"}}, r, "folder")
		same(t, "result", summary(result), want)
		wantHidden(t, result, token)
	}
}

func TestScannersShareFindings(t *testing.T) {
	t.Parallel()
	r := gittest.Folder(t)
	r.Write(files{"a.go": gittest.Token(), "go.mod": "", "main.tf": "", "vendor/b.tf": ""})
	r.Write(excluding("vendor"))
	rename := func(o []Outcome) ([]Outcome, error) {
		o[0].Findings[0].Scanners = []string{"code"}
		return o, nil
	}
	var progress []string
	var mu sync.Mutex
	result := run(t, Gate{Scanners: []Scanner{Secrets{}, fake{name: "code", reads: Source, edit: rename}}, Progress: func(scanner string, done, total int) {
		mu.Lock()
		defer mu.Unlock()
		if done == total {
			progress = append(progress, fmt.Sprint(scanner, total))
		}
	}}, r, "folder")
	same(t, "result", summary(result), "BLOCK checked=4 excluded=1 checked=1 blocking:github-pat@a.go:1")
	same(t, "scanners", result.Findings[0].Scanners, []string{"code", "secrets"})
	same(t, "progress", slices.Sorted(slices.Values(progress)), []string{"code1", "secrets4"})
}

func TestHolesAreGapsUnlessExcluded(t *testing.T) {
	t.Parallel()
	s := &mirror.Snapshot{Change: true, Holes: []mirror.Hole{{Kind: mirror.Lost, Commit: "c"}, {Kind: mirror.Unlisted, Path: "a/"}, {Kind: mirror.Unlisted, Path: "vendor/"}}}
	result, err := Gate{Scanners: []Scanner{Secrets{}}}.Run(t.Context(), s, decide.Policy{Exclude: []decide.Exclusion{{Path: "vendor", Justification: "not ours"}}})
	check(t, err)
	same(t, "result", summary(result), "INCOMPLETE gap:unlisted@a/ gap:lost-commit@")
}

func TestACancelledRunGivesNoVerdict(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("base", files{"a": "text"})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := Gate{Scanners: []Scanner{Secrets{}}, Progress: func(string, int, int) { cancel() }}.Run(ctx, snapshot(t, r, "history"), decide.Policy{})
	same(t, "verdict, error", []any{result.Verdict, err}, []any{"", context.Canceled})
}

func TestNoOutsideTextShowsASecret(t *testing.T) {
	tell(t, Gate{}, map[string]story{
		"path": {"files", "BLOCK checked=1 blocking:github-pat@[REDACTED]/a:1", func(r *gittest.Repo, token string) { r.Write(files{token + "/a": token}) }},
		"archive member": {"files", "BLOCK checked=1 blocking:github-pat@a.tgz:1,a.tgz![REDACTED]:1", func(r *gittest.Repo, token string) {
			r.Write(files{"a.tgz": tarball(token, token)})
		}},
		"root folder": {"folder", "PASS checked=1", func(r *gittest.Repo, token string) {
			*r = *r.At(token)
			r.Write(files{decide.PolicyFile: "{}"})
		}},
		"policy": {"staged", "PASS checked=1 suppressed:github-pat@a:1", func(r *gittest.Repo, token string) {
			r.Stage(files{"a": token})
			r.Write(files{decide.PolicyFile: fmt.Sprintf(`{"suppressions":[{"id":%q,"justification":"%[2]s is revoked"},{"id":%[2]q}],
				"exclude":[{"path":%[2]q,"justification":%[2]q}]}`, decide.SecretID(token), token)})
		}},
	})
}

func TestSelect(t *testing.T) {
	all := []Scanner{Secrets{}, fake{name: "code"}}
	for list, want := range map[string]string{"": "[secrets code]", "Code": "[code]", "code, secrets,code": "[secrets code]"} {
		chosen, err := Select(all, list)
		check(t, err)
		same(t, list, Names(chosen), want)
	}
	_, err := Select(all, "code,secret")
	same(t, "error", err, `there is no scanner "secret" here; choose from: secrets, code`)
	g, err := NewGate(func(string) string { return "" }, []Scanner{Secrets{}})
	check(t, err)
	same(t, "secrets is on and required", slices.Contains(Names(g.Scanners), "secrets") && slices.Contains(g.Required, "secrets"), true)
}
