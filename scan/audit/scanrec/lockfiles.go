package scanrec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/deps/lockfile"
)

// An inventory is what one tree's lockfiles and manifests say, by path.
type inventory struct {
	view  *mirror.View
	files map[string]scan.Outcome
	// locks counts the lockfiles among files, and excluded those that the policy keeps out of them.
	locks, excluded int
}

func takeInventory(ctx context.Context, view *mirror.View, in Input) (inventory, error) {
	inv := inventory{view: view, files: map[string]scan.Outcome{}}
	items, err := view.Files(ctx)
	reader := lockfile.NewReader(ctx, view, nil)
	for _, item := range items {
		switch kinds := scan.Classify(item); {
		case kinds&(scan.Lockfile|scan.Manifest) == 0:
		case in.Policy.Excludes(item.Path):
			inv.excluded++
		default:
			if inv.files[item.Path] = reader.Read(item); kinds&scan.Lockfile != 0 {
				inv.locks++
			}
		}
	}
	return inv, cmp.Or(err, ctx.Err())
}

// unread counts the files that may name more packages than were read.
func (inv inventory) unread() (n int) {
	for _, o := range inv.files {
		if o.Bucket != decide.Checked {
			n++
		}
	}
	return n
}

// previous returns the first parent of a commit, or for files on disk that of HEAD, and its tree.
func previous(ctx context.Context, in Input, commit string) (string, *mirror.View, error) {
	if in.Repo == nil {
		return "", nil, errors.New("a plain folder has no previous revision")
	}
	id, err := in.Repo.Resolve(ctx, cmp.Or(commit, "HEAD")+"^^{commit}")
	if err != nil {
		return "", nil, errors.New("there is no previous revision: this is the first commit, or the clone is shallow")
	}
	snapshot, err := in.Repo.Tree(ctx, id)
	if err != nil {
		return "", nil, err
	}
	tips, err := snapshot.Comparisons(ctx)
	if err != nil {
		return "", nil, err
	}
	return id, tips[0].Tree, nil
}

func (l *Lockfiles) compare(ctx context.Context, in Input, commit string, now inventory) Check {
	const name = "lockfile diff"
	l.Changes, l.Unread = []Change{}, []string{}
	id, view, err := previous(ctx, in, commit)
	var before inventory
	if err == nil {
		before, err = takeInventory(ctx, view, in)
	}
	switch locks := now.locks + before.locks; {
	case locks == 0 && now.excluded > 0:
		return Check{Name: name, Status: CouldNotRun, Detail: "the policy excludes its dependency files:" + left(now.excluded)}
	case locks == 0:
		return Check{Name: name, Status: NotInRepo, Detail: "it has no lockfile"}
	case err != nil:
		return Check{Name: name, Status: CouldNotRun, Detail: in.Tree.Redact(err.Error())}
	}
	l.Previous = id
	all := maps.Clone(before.files)
	maps.Copy(all, now.files)
	compared := 0
	for _, path := range slices.Sorted(maps.Keys(all)) {
		from, to, file := before.files[path], now.files[path], in.Tree.Redact(path)
		readable := true
		for i, o := range []scan.Outcome{from, to} {
			if o.Bucket != "" && o.Bucket != decide.Checked {
				l.Unread = append(l.Unread, fmt.Sprintf("%s, %s: %s: %s", file, []string{"before", "now"}[i], o.Bucket, in.Tree.Redact(o.Detail)))
				// A file that could not be read has not lost its packages.
				readable = readable && len(o.Packages) > 0
			}
		}
		if readable {
			compared++
			l.Changes = append(l.Changes, changes(file, from.Packages, to.Packages, in.Tree.Redact)...)
		}
	}
	count := map[string]int{}
	for _, c := range l.Changes {
		count[c.Kind]++
	}
	check := Check{Name: name, Status: Ran, Detail: fmt.Sprintf("against %s: added=%d removed=%d changed=%d files=%d compared=%d%s",
		decide.Short(id), count["added"], count["removed"], count["changed"], len(all), compared, left(now.excluded))}
	if compared == 0 {
		check.Status = CouldNotRun
	}
	return check
}

// version stands a package's source, such as "(git)", in place of a version that it lacks.
func version(p scan.Package) string { return cmp.Or(p.Version, "("+p.Source+")") }

func changes(file string, before, after []scan.Package, redact func(string) string) (all []Change) {
	byName := map[string]*Change{}
	of := func(p scan.Package) *Change {
		if byName[p.Name] == nil {
			byName[p.Name] = &Change{File: file, Ecosystem: p.Ecosystem}
		}
		return byName[p.Name]
	}
	for _, p := range before {
		c := of(p)
		c.From = append(c.From, redact(version(p)))
	}
	for _, p := range after {
		c := of(p)
		c.To = append(c.To, redact(version(p)))
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		c := *byName[name]
		slices.Sort(c.From)
		slices.Sort(c.To)
		switch {
		case slices.Equal(c.From, c.To):
			continue
		case c.From == nil:
			c.Kind = "added"
		case c.To == nil:
			c.Kind = "removed"
		default:
			c.Kind = "changed"
		}
		c.Name = redact(name)
		all = append(all, c)
	}
	return all
}
