package mirror

import (
	"cmp"
	"context"
	"strings"
)

// rawDiff asks for modes and ids alone, whatever the repository's settings say.
var rawDiff = []string{"-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=none"}

// diffCommits prints, for each commit that it is given, its id and its tree's, and then its changes.
var diffCommits = append([]string{"diff-tree", "--stdin", "--root", "--always", "-c", "-t", "--format=%H %T", "--encoding=UTF-8"}, rawDiff...)

// A change is one path of a raw diff.
type change struct {
	path     string
	before   []Item
	after    *Item
	unmerged bool
	// tree is set in place of after if the path is now a folder.
	tree string
}

func (c change) deleted() bool { return c.after == nil && !c.unmerged }

// parseChange reads ":mode mode id id status", which has one more colon, mode
// and id for each further parent.
func parseChange(meta, path string) change {
	fields := strings.Fields(strings.TrimLeft(meta, ":"))
	sides := (len(fields) - 1) / 2
	c := change{path: path, unmerged: fields[len(fields)-1] == "U"}
	for i := range sides {
		mode, id := fields[i], fields[sides+i]
		if mode == "040000" && i == sides-1 {
			c.tree = id
		}
		if mode == "000000" || mode == "040000" {
			continue
		}
		if item := treeItem(mode, id, path); i == sides-1 {
			c.after = &item
		} else {
			c.before = append(c.before, item)
		}
	}
	return c
}

func (s *Step) add(c change) {
	s.Before = append(s.Before, c.before...)
	if c.after != nil {
		s.After = append(s.After, *c.after)
	}
	if c.tree != "" {
		s.trees = append(s.trees, c.tree)
	}
}

// diff compares a commit or tree with another, or with the index if to is empty.
func (r *Repo) diff(ctx context.Context, from, to string) ([]change, error) {
	args := append(append([]string{"diff-tree"}, rawDiff...), from, to, "--")
	spans := []span{{to, []string{from}}}
	if to == "" {
		spans = nil
		args = append(append([]string{"diff-index", "--cached", "--ita-invisible-in-index"}, rawDiff...), from, "--")
	}
	out, err := r.unfold(ctx, spans, nil, args...)
	if err != nil {
		return nil, err
	}
	var changes []change
	for records := out.records("\x00"); len(records) >= 2; records = records[2:] {
		changes = append(changes, parseChange(records[0], records[1]))
	}
	return changes, nil
}

// diffSteps fills in what each commit changes. It returns how many of the
// steps are known to be whole, which is all of them unless git failed.
func (r *Repo) diffSteps(ctx context.Context, steps []Step) (int, error) {
	commits, spans := make([]string, len(steps)), make([]span, len(steps))
	for i, step := range steps {
		commits[i], spans[i] = step.Commit, span{step.Commit, step.parents}
	}
	out, err := r.unfold(ctx, spans, commits, diffCommits...)
	begun := 0
	for records := out.records("\x00"); len(records) > 0; {
		// A newline, or for a merge an empty record, stands between a commit and its changes.
		meta := strings.TrimPrefix(records[0], "\n")
		switch commit, tree, _ := strings.Cut(meta, " "); {
		case meta == "":
			records = records[1:]
		case begun < len(steps) && commit == commits[begun]:
			steps[begun].After, steps[begun].Before, steps[begun].trees = nil, nil, []string{tree}
			begun++
			records = records[1:]
		case begun > 0 && len(records) >= 2 && strings.HasPrefix(meta, ":"):
			steps[begun-1].add(parseChange(meta, records[1]))
			records = records[2:]
		default:
			return max(begun-1, 0), cmp.Or(err, gitError("diff-tree", out.stderr, errOutOfStep))
		}
	}
	if err == nil && (begun < len(steps) || len(out.said("error:")) > 0) {
		err = gitError("diff-tree", out.stderr, errOutOfStep)
	}
	if err != nil {
		return max(begun-1, 0), err
	}
	return begun, nil
}
