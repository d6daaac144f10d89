package mirror

import (
	"context"
	"strings"
)

// A change is one path that differs from each parent.
type change struct {
	before   []Item
	after    *Item
	path     string
	unmerged bool
}

func (c change) deleted() bool { return c.after == nil && !c.unmerged }

func (s *Step) add(c change) {
	s.Before = append(s.Before, c.before...)
	if c.after != nil {
		s.After = append(s.After, *c.after)
	}
}

// diff compares a commit or tree with another, or with the index if to is empty.
func (r *Repo) diff(ctx context.Context, from, to string) (changes []change, err error) {
	if to == "" {
		return r.diffIndex(ctx, from)
	}
	if err := r.list(ctx, func(c change) { changes = append(changes, c) }, to, from); err != nil {
		return nil, err
	}
	return changes, nil
}

// diffIndex asks for modes and ids alone, whatever the repository's settings say.
func (r *Repo) diffIndex(ctx context.Context, from string) (changes []change, err error) {
	out, err := r.git.run(ctx, nil, "diff-index", "--cached", "--ita-invisible-in-index",
		"-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=none", from, "--")
	if err != nil {
		return nil, err
	}
	for records := out.records("\x00"); len(records) >= 2; records = records[2:] {
		changes = append(changes, parseChange(records[0], records[1]))
	}
	return changes, nil
}

// parseChange reads ":mode mode id id status".
func parseChange(meta, path string) change {
	const absent = "000000"
	fields := strings.Fields(strings.TrimPrefix(meta, ":"))
	c := change{path: path, unmerged: fields[4] == "U"}
	if fields[0] != absent {
		c.before = []Item{treeItem(fields[0], fields[2], path)}
	}
	if fields[1] != absent {
		c.after = new(treeItem(fields[1], fields[3], path))
	}
	return c
}
