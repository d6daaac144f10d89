package github

import (
	"bufio"
	"maps"
	"strings"
	"testing"

	"secrev/internal/standin"
	"secrev/mirror"
)

func TestRefsAreThoseThatGitLists(t *testing.T) {
	hub := startGitHub(t)
	repo := hub.NewRepo("acme/api")
	remote := mirror.Remote{URL: repo.CloneURL(), User: "x-access-token", Password: hub.PersonalToken("owner")}
	if refs, err := askForRefs(t.Context(), remote); err != nil || len(refs) != 0 {
		t.Errorf("an empty repository has %v (%v)", refs, err)
	}
	repo.Commit("Start", standin.Files{"a": "a\n"})
	repo.Git("tag", "-am", "One", "v1")
	repo.Push("main", "main:refs/heads/caf\u00e9/x", "v1", "main:refs/notes/other")
	listing, err := remote.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	before := len(hub.Requests())
	refs, err := ListRefs(t.Context(), remote)
	if requests := len(hub.Requests()) - before; err != nil || len(refs) != 3 || !maps.Equal(refs, listing.Refs) || requests != 1 {
		t.Errorf("got %v (%v) in %d requests, want %v in one", refs, err, requests, listing.Refs)
	}
	hub.SetGitDown(true)
	if _, err := ListRefs(t.Context(), remote); err == nil || !strings.Contains(err.Error(), "503") {
		t.Errorf("an outage gave %v, want its status", err)
	}
}

// FuzzReadRefs holds that a list which is cut short is never taken for a whole one.
func FuzzReadRefs(f *testing.F) {
	line := "003d" + strings.Repeat("a", 40) + " refs/heads/main\n"
	f.Add(line+"0000", 61)
	f.Add(line+"0008ERR 0000", 70)
	f.Fuzz(func(t *testing.T, answer string, cut int) {
		whole, err := readRefs(bufio.NewReader(strings.NewReader(answer)))
		if cut < 0 || cut > len(answer) {
			return
		}
		if part, cutErr := readRefs(bufio.NewReader(strings.NewReader(answer[:cut]))); cutErr == nil && (err != nil || !maps.Equal(part, whole)) {
			t.Errorf("the first %d bytes give %v, and all give %v (%v)", cut, part, whole, err)
		}
	})
}
