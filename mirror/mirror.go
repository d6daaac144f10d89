package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Mirror is a bare copy of a remote's branches and tags. It is a cache: it
// is made again when it is missing or damaged. Keep one value for each folder;
// its methods that write take turns, and snapshots can be read meanwhile.
type Mirror struct {
	dir    string
	mu     sync.Mutex
	builds atomic.Int64
	// fresh is set from a rebuild until the next Fetch. Meanwhile there is nothing to repack.
	fresh bool
}

// New returns the mirror in dir, an absolute path that need not exist yet.
func New(dir string) *Mirror { return &Mirror{dir: dir} }

// Open returns the mirror as a repository to take snapshots of.
func (m *Mirror) Open() *Repo { return newRepo("", m.dir, cleanGit(m.dir)) }

// fetchOptions accept a shallow remote, whose refs git would otherwise refuse
// with exit code 0; its edge then shows as a hole.
var fetchOptions = []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--update-shallow"}

// fetch names branches and tags, so that pull requests from forks and replace
// refs never arrive.
func fetch(ctx context.Context, dir string, remote Remote) (map[string]string, error) {
	options := append(slices.Clone(fetchOptions), "--prune")
	fetching, stop := context.WithCancel(ctx)
	defer stop()
	go trickle(fetching, dir, (*os.File).Sync)
	if _, err := remote.talk(ctx, cleanGit(dir), options, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"); err != nil {
		return nil, err
	}
	refs, holes, err := New(dir).Open().refs(ctx, "refs/heads", "refs/tags")
	if len(holes) > 0 {
		return nil, errors.New(holes[0].Detail)
	}
	return refs, err
}

// Fetch brings the mirror up to date, and returns its branches and tags.
func (m *Mirror) Fetch(ctx context.Context, remote Remote) (map[string]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, err := os.Stat(m.dir); err != nil {
		return m.rebuild(ctx, remote)
	}
	m.fresh = false
	refs, err := fetch(ctx, m.dir, remote)
	if err == nil || ctx.Err() != nil {
		return refs, err
	}
	m.clearLeftovers()
	if refs, err = fetch(ctx, m.dir, remote); err == nil {
		return refs, nil
	}
	m.clearLeftovers() // On a full disk, half a pack is what keeps it full.
	return m.rebuild(ctx, remote)
}

// FetchUpstream brings in the branches of the repository that this one was forked
// from, apart from its own, and returns their tips.
func (m *Mirror) FetchUpstream(ctx context.Context, upstream Remote) ([]string, error) {
	const prefix = "refs/secrev/upstream"
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, err := upstream.talk(ctx, cleanGit(m.dir), append(slices.Clone(fetchOptions), "--prune"), "+refs/heads/*:"+prefix+"/*"); err != nil {
		m.clearLeftovers()
		return nil, err
	}
	refs, _, err := m.Open().refs(ctx, prefix)
	return slices.Sorted(maps.Values(refs)), err
}

// Rebuild fetches everything again, for a mirror that proved damaged.
func (m *Mirror) Rebuild(ctx context.Context, remote Remote) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, err := m.rebuild(ctx, remote)
	return err
}

// Builds counts the times that the mirror was replaced. Reads that were under
// way at such a time may have failed for that reason alone.
func (m *Mirror) Builds() int64 { return m.builds.Load() }

// rebuild replaces the mirror only once the new one is whole, so an outage
// costs nothing and a mirror that exists was once complete.
func (m *Mirror) rebuild(ctx context.Context, remote Remote) (map[string]string, error) {
	fresh := m.dir + ".new"
	refs, err := clone(ctx, fresh, remote, "sha1")
	if err != nil && remote.usesSHA256(ctx) {
		refs, err = clone(ctx, fresh, remote, "sha256")
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(fresh))
	}
	m.builds.Add(1)
	m.fresh = true
	if err := os.RemoveAll(m.dir); err != nil {
		return nil, err
	}
	return refs, os.Rename(fresh, m.dir)
}

func clone(ctx context.Context, dir string, remote Remote, format string) (map[string]string, error) {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return nil, err
	}
	if _, err := cleanGit(dir).run(ctx, nil, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return nil, err
	}
	return fetch(ctx, dir, remote)
}

// clearLeftovers removes the locks and half-written packs of a git that was
// killed. Whatever it cannot remove fails the next fetch, which rebuilds.
func (m *Mirror) clearLeftovers() {
	_ = filepath.WalkDir(m.dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (strings.HasSuffix(file, ".lock") ||
			strings.HasPrefix(entry.Name(), "tmp_") && strings.HasPrefix(file, filepath.Join(m.dir, "objects"))) {
			_ = os.Remove(file)
		}
		return nil
	})
}

const pinPrefix = "refs/secrev/pins/"

// Pin makes sure that the mirror has each object with its history, even one
// that no ref reaches, until Unpin. It returns those that it holds, and a hole
// for each that the remote no longer has. Each is fetched alone, because one
// unknown id fails a whole fetch.
func (m *Mirror) Pin(ctx context.Context, remote Remote, ids []string) (held []string, lost []Hole, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	g := cleanGit(m.dir)
	for _, id := range ids {
		if !IsObjectID(id) {
			return nil, nil, fmt.Errorf("%q is not an object id", id)
		}
		if _, err := g.run(ctx, nil, "rev-list", "--quiet", "--objects", id, "--not", "--all"); err == nil {
			if _, err := g.run(ctx, nil, "update-ref", pinPrefix+id, id); err != nil {
				m.clearLeftovers()
				return nil, nil, err
			}
		} else if out, err := remote.talk(ctx, g, slices.Clone(fetchOptions), "+"+id+":"+pinPrefix+id); refused(out) {
			lost = append(lost, Hole{Kind: Lost, Commit: id, Detail: "no ref reaches it, and the server no longer has it"})
			continue
		} else if err != nil {
			m.clearLeftovers()
			return nil, nil, err
		}
		held = append(held, id)
	}
	return held, lost, nil
}

// refused reports whether the server answered that it will not give an object,
// which is not the same as giving no answer.
func refused(out output) bool {
	return slices.ContainsFunc([]string{"not our ref", "unadvertised object", "couldn't find remote ref", "no such remote ref"},
		func(phrase string) bool { return len(out.said(phrase)) > 0 })
}

// Unpin lets git collect objects that have been scanned.
func (m *Mirror) Unpin(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	lines := make([]string, len(ids))
	for i, id := range ids {
		lines[i] = "delete " + pinPrefix + id
	}
	_, err := cleanGit(m.dir).run(ctx, lines, "update-ref", "--stdin")
	return err
}

// HasPins reports whether anything is pinned. A mirror that cannot be read has nothing.
func (m *Mirror) HasPins(ctx context.Context) bool {
	out, _ := cleanGit(m.dir).run(ctx, nil, "for-each-ref", "--count=1", pinPrefix)
	return out.stdout != "" || ctx.Err() != nil
}

// Tidy repacks the mirror if git thinks that it is time.
func (m *Mirror) Tidy(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.fresh {
		return nil
	}
	_, err := cleanGit(m.dir).with("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=gc.autoDetach", "GIT_CONFIG_VALUE_0=false").run(ctx, nil, "gc", "--auto", "--quiet")
	if err != nil {
		m.clearLeftovers()
	}
	return err
}

// Reaches reports whether tip is commit or has it in its history.
func (r *Repo) Reaches(ctx context.Context, tip, commit string) bool {
	if !IsObjectID(tip) || !IsObjectID(commit) {
		return false
	}
	if tip == commit {
		return true
	}
	_, err := r.git.run(ctx, nil, "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}
