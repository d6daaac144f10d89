package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"secrev/app/store"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/deep"
)

// A look is what the tips track made of one ref.
type look struct {
	// ref is its name, or store.DefaultRef, and commit its tip.
	ref, commit string
	began       time.Time
	// result is nil if the ref is gone, or has nothing of its own.
	result *decide.Result
	// flaws has each occurrence as its scanner gave it, before result merged them.
	flaws []decide.Finding
	// changed has the paths that differ from the last look. If it is nil, that is all of them.
	changed map[string]bool
	// expected has each scanner and path that was to be read, and unread those of
	// them that were not. An empty path stands for a scanner's whole run.
	expected, unread map[store.Spot]bool
	// packages has the inventory of each file that gave one.
	packages map[string][]scan.Package
	policy   decide.Policy
	// In a fork whose upstream is known, own is the look at how it differs from that.
	inherited heirlooms
	own       *look
}

// speaksFor reports whether the look replaces what a scanner said of a path. A
// file that one scanner reads again for its neighbour's sake is nothing to another.
func (l look) speaksFor(scanner, path string) bool {
	return (l.changed == nil || l.changed[path] || l.expected[store.Spot{Scanner: scanner, Path: path}]) && !l.policy.Excludes(path)
}

// settles reports whether it also read what it speaks for.
func (l look) settles(scanner, path string) bool {
	return l.speaksFor(scanner, path) && !l.unread[store.Spot{Scanner: scanner, Path: path}] && !l.unread[store.Spot{Scanner: scanner}]
}

// note takes in one outcome, which is not yet redacted.
func (l *look) note(scanner string, o scan.Outcome) {
	at := store.Spot{Scanner: scanner, Path: scan.Redact(o.Item.Path)}
	l.expected[at], l.unread[at] = true, o.Bucket == decide.Unavailable || o.Bucket == decide.Deferred
	if len(o.Packages) > 0 {
		l.packages[at.Path] = o.Packages
	}
	for _, f := range o.Findings {
		if f.Kind != decide.Secret {
			f.Scanners, f.Note, f.Places = []string{scanner}, scan.Redact(f.Note), slices.Clone(f.Places)
			f.Places[0].Path, f.Places[0].Within = at.Path, scan.Redact(f.Places[0].Within)
			l.flaws = append(l.flaws, f)
		}
	}
}

// errMirror says that the mirror lacks, or has damaged, what a mark names.
var errMirror = errors.New("the mirror cannot be read")

// A looker takes looks at one repository, as it is at a mark.
type looker struct {
	gate   scan.Gate
	repo   *mirror.Repo
	mark   store.Mark
	policy decide.Policy
	// upstream gives the tips of a fork's upstream, or nil.
	upstream func() []string
	// newReview, if set, gives each look a review by models.
	newReview func() *deep.Review
}

// withLooker runs body on a repository's mirror. That is only a cache: if it is
// to blame for a failure, it is fetched again and body gets a second try.
func (w *Watcher) withLooker(ctx context.Context, repo store.Repo, mark store.Mark, policy decide.Policy, body func(looker) error) error {
	return w.use(repo.ID, func() error { return w.lookTwice(ctx, repo, mark, policy, body) })
}

func (w *Watcher) lookTwice(ctx context.Context, repo store.Repo, mark store.Mark, policy decide.Policy, body func(looker) error) error {
	m := w.mirror(repo.ID)
	if err := w.catchUpMirror(ctx, repo, mark); err != nil {
		return err
	}
	try := func() error {
		l := looker{w.gate(w.tracks.tips, repo.ID), m.Open(), mark, policy, sync.OnceValue(func() []string { return w.upstream(ctx, repo) }), nil}
		defer l.repo.Close()
		return body(l)
	}
	builds := m.Builds()
	err := try()
	if !errors.Is(err, errMirror) {
		return err
	}
	if m.Builds() == builds {
		v, err := w.locate(ctx, repo)
		if err == nil {
			err = m.Rebuild(ctx, v.remote)
		}
		if err != nil {
			return err
		}
	}
	return try()
}

// catchUpMirror fetches if this machine's mirror lacks what a mark names: another
// machine may have moved the mark, or the mirror been evicted.
func (w *Watcher) catchUpMirror(ctx context.Context, repo store.Repo, mark store.Mark) error {
	current := func() bool { return holds(ctx, w.mirror(repo.ID), tips(mark.Refs)) }
	if current() {
		return nil
	}
	if v, err := w.revisit(ctx, repo); err == nil && w.fetch(ctx, v) == nil && current() {
		return nil
	}
	// It may have moved.
	v, err := w.locate(ctx, repo)
	if err == nil {
		err = w.fetch(ctx, v)
	}
	if err == nil && !current() {
		err = fmt.Errorf("%w: the refs have moved on from those last scanned", errMirror)
	}
	return err
}

func holds(ctx context.Context, m *mirror.Mirror, ids []string) bool {
	repo := m.Open()
	defer repo.Close()
	return repo.Has(ctx, ids...)
}

// atDefault looks at what the default branch has changed since a commit. If
// that is empty or gone, it looks at all of it.
func (l looker) atDefault(ctx context.Context, since string) (look, error) {
	tip := l.mark.Tip()
	if tip == "" {
		return look{ref: store.DefaultRef}, nil
	}
	if since != "" && l.repo.Commit(ctx, since) == "" {
		since = ""
	}
	return l.look(ctx, store.DefaultRef, since, tip)
}

// atRef looks at all that another ref would bring to the default branch. A tag
// on a branch is left to that branch, where a flaw can be mended.
func (l looker) atRef(ctx context.Context, ref string) (look, error) {
	id := l.mark.Refs[ref]
	if id == "" || ref == l.mark.Default {
		return look{ref: ref}, nil
	}
	tip := l.repo.Commit(ctx, id)
	if tip == "" && !l.repo.Has(ctx, id) {
		return look{}, fmt.Errorf("%w: it lacks %s", errMirror, id)
	}
	base := l.repo.MergeBase(ctx, l.mark.Tip(), tip)
	if tip == "" || base == tip || strings.HasPrefix(ref, "refs/tags/") && l.repo.OnABranch(ctx, tip) {
		return look{ref: ref}, nil
	}
	return l.look(ctx, ref, base, tip)
}

func (l looker) look(ctx context.Context, ref, base, tip string) (look, error) {
	seen, err := l.compare(ctx, ref, base, tip)
	if err == nil {
		err = l.inherit(ctx, &seen)
	}
	return seen, err
}

func (l looker) compare(ctx context.Context, ref, base, tip string) (look, error) {
	snapshot, err := l.repo.Compare(ctx, base, tip)
	if err != nil {
		return look{}, fmt.Errorf("%w: %w", errMirror, err)
	}
	seen := look{
		ref: ref, commit: tip, began: time.Now(), policy: l.policy,
		expected: map[store.Spot]bool{}, unread: map[store.Spot]bool{}, packages: map[string][]scan.Package{},
	}
	files := slices.Concat(snapshot.Steps[0].After, snapshot.Steps[0].Before)
	if base != "" && ref == store.DefaultRef {
		seen.changed = map[string]bool{}
		for _, file := range files {
			seen.changed[scan.Redact(file.Path)] = true
		}
	}
	var mu sync.Mutex
	l.gate.Saw = func(scanner string, o scan.Outcome) {
		mu.Lock()
		defer mu.Unlock()
		seen.note(scanner, o)
	}
	if l.newReview != nil {
		l.gate.Review = l.newReview()
	}
	result, err := l.gate.Run(ctx, snapshot, l.policy)
	if err != nil {
		return look{}, err
	}
	seen.result = &result
	failed := map[string]bool{}
	for _, f := range result.Findings {
		if f.Evidence == decide.Model {
			seen.flaws = append(seen.flaws, f)
		}
		for _, at := range f.Places {
			if f.Kind == decide.Gap && !fromPolicy(f) {
				spot := store.Spot{Scanner: f.Scanners[0], Path: at.Path}
				seen.expected[spot], seen.unread[spot] = true, true
				failed[at.Path] = failed[at.Path] || f.Rule == string(decide.Failed)
			}
		}
	}
	return seen, l.readable(ctx, slices.DeleteFunc(files, func(file mirror.Item) bool { return !failed[file.Path] }))
}

// readable tells a scanner's failure from the mirror's.
func (l looker) readable(ctx context.Context, files []mirror.Item) error {
	for _, file := range files {
		content, err := l.repo.Read(ctx, file)
		if err == nil {
			err = content.Close()
		}
		if err != nil && file.Kind == mirror.File {
			return fmt.Errorf("%w: %w", errMirror, err)
		}
	}
	return nil
}
