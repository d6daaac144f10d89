package deep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/deep/shown"
	"secrev/scan/secrets"
)

// A unit is one file of the population, and how far its review has come. One
// goroutine works on it at a time.
type unit struct {
	*shown.File
	hints []decide.Finding
	// aside is set for a test, an example, or vendored or minified code.
	aside bool
	rank  int
	// key is where its candidates are remembered, once it is detected: that is,
	// once every pass has answered for all of it.
	key        string
	detected   bool
	candidates []*candidate
	// worked is set if this run had to ask anything, and err is why it is not done.
	worked bool
	err    error
}

// fail notes why the unit is not done. Any other cause outranks the budget,
// since more money would not mend it.
func (u *unit) fail(err error) {
	if err != nil && (u.err == nil || u.starved()) {
		u.err = err
	}
}

func (u *unit) starved() bool { return errors.Is(u.err, ErrBudget) }

// population returns the changed files that models review, and their kinds.
func population(ctx context.Context, c mirror.Comparison) ([]mirror.Item, map[string]scan.Kinds) {
	kinds := scan.Identify(ctx, c.Tree, c.Changed)
	return slices.DeleteFunc(slices.Clone(c.Changed), func(item mirror.Item) bool {
		return kinds[item.Path]&(scan.Source|scan.Template|scan.Infrastructure) == 0
	}), kinds
}

// prepare reads the tree, recalls what is known of items, and ranks them.
func (r *Review) prepare(ctx context.Context, c mirror.Comparison, items []mirror.Item, kinds map[string]scan.Kinds, policy decide.Policy, hints []decide.Finding) (*job, error) {
	j := &job{Review: r, commit: c.Commit}
	items = slices.DeleteFunc(slices.Clone(items), func(item mirror.Item) bool { return policy.Excludes(item.Path) })
	if len(items) == 0 {
		return j, nil
	}
	var err error
	if j.tree, err = shown.Load(ctx, c, policy); err != nil {
		return nil, err
	}
	j.change = newChange(j.tree, c)
	byPath := hintsByPath(hints)
	for _, item := range items {
		f := j.tree.At(item.Path)
		if f == nil {
			f = &shown.File{Item: item, Err: errors.New("the tree does not list it")}
		}
		longest, packed := longLines(f)
		minified := kinds[item.Path]&scan.JavaScript != 0 && (packed > len(f.Text)*9/10 || strings.HasSuffix(item.Path, ".min.js"))
		u := &unit{File: f, hints: byPath[item.Path], aside: minified || secrets.Aside(item.Path) != ""}
		if o, unread := u.unreadable(longest); unread {
			o.Item, o.Commit = itemOf(item), c.Commit
			j.unread = append(j.unread, o)
		} else {
			j.units = append(j.units, u)
		}
	}
	slices.SortFunc(j.units, func(a, b *unit) int {
		return cmp.Or(decide.TrueFirst(!a.aside, !b.aside), cmp.Compare(a.Name, b.Name))
	})
	if err := j.recall(ctx); err != nil {
		return nil, err
	}
	return j, j.carry(ctx)
}

// minifiedLine is a length of line that nobody writes.
const minifiedLine = 2000

// longLines returns the length of a file's longest line, and that of all its minified ones.
func longLines(f *shown.File) (longest, packed int) {
	for line := range strings.Lines(f.Text) {
		if longest = max(longest, len(line)); len(line) > minifiedLine {
			packed += len(line)
		}
	}
	return longest, packed
}

// unreadable returns the outcome of a file that cannot be sent.
func (u *unit) unreadable(longest int) (o decide.Outcome, unread bool) {
	err := u.Err
	if longest > batchBytes {
		err = fmt.Errorf("%w: the limit for one line is %d KiB", mirror.ErrOversize, batchBytes>>10)
	}
	switch {
	case err == nil:
		return o, false
	case errors.Is(err, mirror.ErrOversize) && u.aside:
		return decide.Outcome{Bucket: decide.Opaque, Within: map[string]int{"bundles": 1}}, true
	case errors.Is(err, mirror.ErrOversize):
		o.Bucket = decide.Oversize
	case errors.Is(err, shown.ErrBinary):
		o.Bucket = decide.Unparsed
	default:
		o.Bucket = decide.Failed
	}
	o.Detail = err.Error()
	return o, true
}

// maxHints is the most that a file is sent with.
const maxHints = 20

// hintsByPath returns the scanners' findings about code, one for each place, in
// an order that does not depend on the one given. A model is told of no secret.
func hintsByPath(findings []decide.Finding) map[string][]decide.Finding {
	byPath := map[string][]decide.Finding{}
	for _, f := range findings {
		if f.Evidence == decide.Model || f.Kind != decide.Code && f.Kind != decide.Infrastructure {
			continue
		}
		for _, p := range f.Places {
			hint := decide.Finding{ID: f.ID, Title: f.Title, Severity: f.Severity, CWE: f.CWE, Places: []decide.Place{{Line: p.Line}}}
			byPath[p.Path] = append(byPath[p.Path], hint)
		}
	}
	for path, hints := range byPath {
		slices.SortFunc(hints, func(a, b decide.Finding) int { return cmp.Or(decide.Compare(a, b), cmp.Compare(a.Title, b.Title)) })
		hints = slices.CompactFunc(hints, func(a, b decide.Finding) bool { return a.ID == b.ID && a.First() == b.First() })
		byPath[path] = hints[:min(len(hints), maxHints)]
	}
	return byPath
}
