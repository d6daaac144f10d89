package mirror

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// History returns all that any ref, or HEAD, reaches.
func (r *Repo) History(ctx context.Context) (*Snapshot, error) {
	refs, holes, err := r.refs(ctx)
	if err != nil {
		return nil, err
	}
	tips := slices.Collect(maps.Values(refs))
	// This adds the HEAD of each work tree and the older stashes. Whatever makes
	// it fail is a broken ref, which the walk reports.
	out, _ := r.git.run(ctx, nil, "rev-list", "--no-walk", "--ignore-missing", "--all")
	tips = append(tips, out.records("\n")...)
	if refs["refs/stash"] != "" {
		out, _ = r.git.run(ctx, nil, "rev-list", "--walk-reflogs", "refs/stash")
		tips = append(tips, out.records("\n")...)
	}
	head, err := r.Resolve(ctx, "HEAD")
	if err == nil {
		tips = append(tips, head)
	}
	s, err := r.Between(ctx, nil, tips)
	if err != nil {
		return nil, err
	}
	s.Scope, s.Change, s.Holes = "the whole history", false, append(holes, s.Holes...)
	if s.head = head; !IsObjectID(head) {
		s.head, _ = s.Newest()
	}
	return s, nil
}

// Range returns the commits of A..B or A...B, as git log reads them. It is an
// error if that names no commit.
func (r *Repo) Range(ctx context.Context, spec string) (*Snapshot, error) {
	if !strings.Contains(spec, "..") || strings.HasPrefix(spec, "-") {
		return nil, fmt.Errorf("%q is not a range; write it as A..B, such as origin/main..HEAD", spec)
	}
	unknown := fmt.Errorf("the range %s names a commit that this repository does not have; check the spelling, or fetch it", spec)
	out, err := r.git.run(ctx, nil, "rev-parse", "--revs-only", spec, "--")
	if err != nil {
		return nil, unknown
	}
	var known, tips []string
	for _, line := range out.records("\n") {
		if id, ok := strings.CutPrefix(line, "^"); ok {
			known = append(known, id)
		} else {
			tips = append(tips, id)
		}
	}
	ends := slices.Concat(known, tips)
	kinds, err := r.git.kinds(ctx, ends)
	if err != nil || slices.ContainsFunc(ends, func(id string) bool { return kinds[id] != "commit" && kinds[id] != "tag" }) {
		return nil, unknown
	}
	s, err := r.Between(ctx, known, tips)
	if err != nil {
		return nil, err
	}
	if len(s.Holes) == 0 && !slices.ContainsFunc(s.Steps, Step.IsCommit) {
		return nil, fmt.Errorf("the range %s holds no commit; the older end comes first", spec)
	}
	s.Scope = "the range " + spec
	return s, nil
}

// Between returns the commits and tags that tips reach and known do not. A
// known id that the repository lacks is dropped, so more is read, never less;
// a tip that it lacks is a hole.
func (r *Repo) Between(ctx context.Context, known, tips []string) (*Snapshot, error) {
	s := &Snapshot{Scope: "the new commits", Change: true, repo: r}
	seen := make(map[string]bool, len(known))
	for _, id := range known {
		seen[id] = true
	}
	tips = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(tips))), func(id string) bool { return seen[id] })
	if len(tips) == 0 {
		return s, nil
	}
	kinds, err := r.git.kinds(ctx, slices.Concat(tips, known))
	if err != nil {
		s.damaged("", err)
	}
	var commits []string
	for _, id := range tips {
		if commit := s.peel(ctx, id, kinds[id], seen); commit != "" {
			commits = append(commits, commit)
		}
	}
	if len(commits) > 0 {
		known = slices.DeleteFunc(slices.Clone(known), func(id string) bool { return kinds[id] == "" })
		s.Steps = append(s.walk(ctx, known, commits), s.Steps...)
	}
	return s, ctx.Err()
}

// peel returns the commit behind a tip, if any. On the way it adds a step for
// each tag, and for a tree or blob that is tagged directly.
func (s *Snapshot) peel(ctx context.Context, id, kind string, seen map[string]bool) string {
	for !seen[id] {
		seen[id] = true
		switch kind {
		case "commit":
			return id
		case "tag":
			tag, err := s.repo.parse(ctx, id)
			if err != nil {
				s.damaged(id, err)
				return ""
			}
			s.Steps = append(s.Steps, Step{Commit: id, tag: true, After: []Item{{Object: id, Kind: TagMessage}}})
			id, kind = tag.field("object"), tag.field("type")
		case "tree":
			items, err := s.repo.wholeTree(ctx, id)
			if err != nil {
				s.damaged(id, err)
			}
			s.Steps = append(s.Steps, Step{Commit: id, tag: true, After: items})
		case "blob":
			s.Steps = append(s.Steps, Step{Commit: id, tag: true, After: []Item{{Path: "(tagged blob " + id + ")", Object: id}}})
		default:
			s.damaged(id, fmt.Errorf("a ref points to %s, which is missing from the repository", id))
		}
	}
	return ""
}

// refs maps the full name of each ref under the prefixes to its object.
func (r *Repo) refs(ctx context.Context, prefixes ...string) (map[string]string, []Hole, error) {
	out, err := r.git.run(ctx, nil, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, prefixes...)...)
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	var holes []Hole
	if err != nil {
		holes = append(holes, Hole{Kind: Damaged, Detail: err.Error()})
	}
	for _, line := range out.said("ignoring") {
		// A symbolic ref whose branch was deleted, as origin/HEAD often is, hides nothing.
		if !strings.HasSuffix(line, "/HEAD") {
			holes = append(holes, Hole{Kind: Damaged, Detail: line})
		}
	}
	refs := map[string]string{}
	for _, line := range out.records("\n") {
		id, name, _ := strings.Cut(line, " ")
		refs[name] = id
	}
	return refs, holes, nil
}
