package watch

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"secrev/app/github"
	"secrev/app/store"
	"secrev/mirror"
	"secrev/scan"
)

// errUnwatched says that a repository is not ours to read at present.
var errUnwatched = errors.New("the repository is not watched")

// A visit is a repository as it is now, with its mirror up to date.
type visit struct {
	repo   store.Repo
	remote mirror.Remote
	mirror *mirror.Mirror
	// refs is keyed by safeRef.
	refs   map[string]string
	pinned []string
	// listed has the refs as they were before any fetch, if they have been asked for.
	listed map[string]string
}

// locate begins a visit. It asks GitHub each time, because a name may have passed
// to another repository and an alarm must say whether this one is public now.
func (w *Watcher) locate(ctx context.Context, stored store.Repo) (v *visit, err error) {
	v = &visit{mirror: w.mirror(stored.ID)}
	if stored.IsTarget() {
		err = w.locateTarget(ctx, stored, v)
	} else {
		v.repo, v.remote, err = w.locateOnGitHub(ctx, stored)
	}
	v.repo = unlessSkipped(v.repo, w.skips())
	return v, err
}

// revisit begins a visit where the repository last was, which costs none of the API's
// allowance. It will do for objects that are known by their ids.
func (w *Watcher) revisit(ctx context.Context, stored store.Repo) (*visit, error) {
	client := w.github.Load()
	if client == nil || stored.IsTarget() {
		return w.locate(ctx, stored)
	}
	token, err := (*client).Token(ctx, stored.Installation, stored.ID)
	return &visit{repo: stored, remote: withToken(stored.CloneURL, token), mirror: w.mirror(stored.ID)}, err
}

// fetch brings a visit's mirror and refs up to date.
func (w *Watcher) fetch(ctx context.Context, v *visit) error {
	refs, err := v.mirror.Fetch(ctx, v.remote)
	if err != nil {
		if !v.repo.IsTarget() {
			w.fetchFailed.Store(true)
			(*w.github.Load()).Forget(v.repo.Installation, v.repo.ID)
		}
		return err
	}
	v.refs = safeRefs(refs)
	return nil
}

func safeRefs(refs map[string]string) map[string]string {
	safe := make(map[string]string, len(refs))
	for name, id := range refs {
		safe[safeRef(name)] = id
	}
	return safe
}

func (w *Watcher) locateOnGitHub(ctx context.Context, stored store.Repo) (store.Repo, mirror.Remote, error) {
	client := w.github.Load()
	if client == nil {
		return store.Repo{}, mirror.Remote{}, errUnwatched
	}
	// Every repository's retries through an outage of git alone would spend the API's allowance.
	if w.fetchFailed.Load() && stored.CloneURL != "" {
		if err := github.GitOutage(ctx, stored.CloneURL); err != nil {
			return store.Repo{}, mirror.Remote{}, err
		}
		w.fetchFailed.Store(false)
	}
	asked := time.Now()
	repo, err := (*client).Repo(ctx, stored.Installation, stored.ID)
	if err != nil {
		return store.Repo{}, mirror.Remote{}, err
	}
	token, err := (*client).Token(ctx, stored.Installation, stored.ID)
	return githubFacts(repo, asked), withToken(repo.CloneURL, token), err
}

func githubFacts(r github.Repo, asked time.Time) store.Repo {
	visibility := store.Public
	if r.Private {
		visibility = store.Private
	}
	return store.Repo{
		ID: r.ID, Installation: r.Installation, Name: r.FullName, CloneURL: r.CloneURL, WebURL: r.HTMLURL,
		DefaultBranch: safeRef("refs/heads/" + r.DefaultBranch), Visibility: visibility, Archived: r.Archived, Fork: r.Fork,
		State: store.Active, PushedAt: r.PushedAt, FactsAt: asked,
	}
}

func (w *Watcher) locateTarget(ctx context.Context, stored store.Repo, v *visit) error {
	i := slices.IndexFunc(w.Targets, func(t mirror.Remote) bool { return targetID(t) == stored.ID })
	if i < 0 {
		return errUnwatched
	}
	v.repo, v.remote = targetFacts(w.Targets[i], time.Now()), w.Targets[i]
	listing, err := v.remote.List(ctx)
	v.repo.DefaultBranch, v.listed = safeRef(defaultOf(listing, stored.DefaultBranch, v.remote.Local())), safeRefs(listing.Refs)
	return err
}

// defaultOf chooses a target's default branch, given the last choice. Any branch,
// or else a tag, is better than none, since only that ref is read whole.
func defaultOf(listing mirror.Listing, last string, local bool) string {
	if !strings.HasPrefix(last, "refs/heads/") {
		last = ""
	}
	candidates := []string{listing.Head, last, "refs/heads/main", "refs/heads/master"}
	if local {
		// The HEAD of a working copy follows its owner from branch to branch.
		candidates = []string{"refs/heads/main", "refs/heads/master", last, listing.Head}
	}
	for _, ref := range slices.Concat(candidates, slices.Sorted(maps.Keys(listing.Refs))) {
		if listing.Refs[ref] != "" {
			return ref
		}
	}
	return ""
}

func targetFacts(target mirror.Remote, asked time.Time) store.Repo {
	name := scan.Redact(target.URL)
	return store.Repo{ID: targetID(target), Name: name, CloneURL: name, State: store.Active, FactsAt: asked}
}

// targetID is below 0, where GitHub has no ids, and fits a JSON number.
func targetID(target mirror.Remote) int64 {
	sum := sha256.Sum256([]byte(target.URL))
	return -1 - int64(binary.BigEndian.Uint64(sum[:])>>12)
}

// safeRef returns a ref's name as it may be stored. One that holds a secret, is not UTF-8,
// or is too long for an index in PostgreSQL, is altered, and kept apart from others like it by a hash.
func safeRef(name string) string {
	if safe := fmt.Sprintf("%.500s", scan.Redact(strings.ToValidUTF8(name, "\uFFFD"))); safe != name {
		sum := sha256.Sum256([]byte(name))
		return safe + "~" + hex.EncodeToString(sum[:8])
	}
	return name
}

// tips returns the distinct objects that refs point to.
func tips(refs map[string]string) []string { return distinct(slices.Collect(maps.Values(refs))) }

func distinct(lists ...[]string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...)))), func(s string) bool { return s == "" })
}

// without returns ids less those in a sorted list.
func without(ids, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := slices.BinarySearch(sorted, id)
		return found
	})
}
