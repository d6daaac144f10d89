package mirror

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type files = gittest.Files

var (
	check = gittest.Check
	same  = gittest.Same
	// absent is an id that no repository has.
	absent = strings.Repeat("12", 20)
)

func open(t *testing.T, dir string) *Repo {
	t.Helper()
	repo, err := Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(repo.Close)
	return repo
}

func history(t *testing.T, r *gittest.Repo) *Snapshot {
	t.Helper()
	s, err := open(t, r.Dir).History(t.Context())
	check(t, err)
	return s
}

func read(t *testing.T, s *Snapshot, item Item) (string, error) {
	content, err := s.Open(t.Context(), item)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(content)
	if err == nil && int64(len(data)) != content.Size {
		t.Errorf("%v: read %d bytes of %d", item, len(data), content.Size)
	}
	return string(data), errors.Join(err, content.Close())
}

// describe reads items, and gives each as "path=content", "path->target",
// "path opaque", "commit subject", "tag subject" or "path unreadable".
func describe(t *testing.T, s *Snapshot, items []Item) []string {
	var lines []string
	for _, item := range items {
		if item.Kind == Opaque {
			lines = append(lines, item.Path+" opaque")
			continue
		}
		text, err := read(t, s, item)
		subject, _, _ := strings.Cut(text, "\n")
		line := item.Path + map[Kind]string{File: "=", Link: "->", CommitMessage: "commit ", TagMessage: "tag "}[item.Kind] + subject
		if err != nil {
			line = item.Path + " unreadable"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// wantItems compares the whole population, in any order.
func wantItems(t *testing.T, s *Snapshot, want ...string) {
	t.Helper()
	var items []Item
	for _, step := range s.Steps {
		items = append(items, step.After...)
	}
	same(t, "items", strings.Join(describe(t, s, items), " | "), strings.Join(slices.Sorted(slices.Values(want)), " | "))
}

// wantHoles compares all the holes, in any order. A wanted Detail is a part of the real one.
func wantHoles(t *testing.T, s *Snapshot, want ...Hole) {
	t.Helper()
	for _, w := range want {
		if !slices.ContainsFunc(s.Holes, func(h Hole) bool {
			return h.Kind == w.Kind && h.Commit == w.Commit && h.Path == w.Path && strings.Contains(h.Detail, w.Detail)
		}) {
			t.Errorf("no hole %+v in %+v", w, s.Holes)
		}
	}
	if len(s.Holes) != len(want) {
		t.Errorf("holes: got %+v, want %d", s.Holes, len(want))
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}
