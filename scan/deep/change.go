package deep

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"secrev/mirror"
	"secrev/scan/deep/shown"
	"secrev/scan/proof"
)

// A change is what a tip did to each of its bases. It has none for a whole tree.
type change []base

type base struct {
	// edits has, by name, the files that differ. gone has those that the tip lacks.
	edits map[string]*edit
	gone  []*shown.File
}

// An edit is what became of a file. Lines count from 1, in the new text.
type edit struct {
	isNew bool
	added map[int]bool
	// removed gives the old lines that stood just before a line.
	removed map[int][]string
}

func newChange(tree *shown.Tree, c mirror.Comparison) change {
	var bases change
	for _, before := range tree.Before {
		b, old := base{edits: map[string]*edit{}}, map[string]*shown.File{}
		for _, f := range before {
			if old[f.Item.Path] = f; tree.At(f.Item.Path) == nil {
				b.gone = append(b.gone, f)
			}
		}
		unclaimed := slices.Clone(b.gone)
		for _, item := range c.Changed {
			f, was := tree.At(item.Path), old[item.Path]
			if f == nil {
				continue
			}
			if was == nil {
				was, unclaimed = movedFrom(f, unclaimed)
			}
			b.edits[f.Name] = &edit{isNew: true}
			if was != nil && was.Err == nil {
				b.edits[f.Name] = diff(was.Lines(), f.Lines())
			}
		}
		bases = append(bases, b)
	}
	return bases
}

// movedFrom takes from gone the file that f was: one with its text, or else its name.
func movedFrom(f *shown.File, gone []*shown.File) (was *shown.File, rest []*shown.File) {
	i := slices.IndexFunc(gone, func(g *shown.File) bool { return g.Text == f.Text })
	if i < 0 {
		i = slices.IndexFunc(gone, func(g *shown.File) bool { return path.Base(g.Name) == path.Base(f.Name) })
	}
	if i < 0 {
		return nil, gone
	}
	was = gone[i]
	return was, slices.Delete(gone, i, i+1)
}

// maxDiff bounds the table of a diff. Past it, all between the first and the last difference has changed.
const maxDiff = 4 << 20

// diff keeps the longest run of lines that two texts share.
func diff(before, after []string) *edit {
	e, skipped := &edit{added: map[int]bool{}, removed: map[int][]string{}}, 0
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after, skipped = before[1:], after[1:], skipped+1
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	n, m := len(before), len(after)
	var shared []int32 // at i*(m+1)+k, how many lines before[i:] and after[k:] share
	if (n+1)*(m+1) <= maxDiff {
		shared = make([]int32, (n+1)*(m+1))
		for i := n - 1; i >= 0; i-- {
			for k := m - 1; k >= 0; k-- {
				at := i*(m+1) + k
				if shared[at] = max(shared[at+1], shared[at+m+1]); before[i] == after[k] {
					shared[at] = shared[at+m+2] + 1
				}
			}
		}
	}
	for i, k := 0, 0; i < n || k < m; {
		switch at, line := i*(m+1)+k, skipped+k+1; {
		case shared != nil && i < n && k < m && before[i] == after[k]:
			i, k = i+1, k+1
		case k == m || i < n && (shared == nil || shared[at+m+1] >= shared[at+1]):
			e.removed[line], i = append(e.removed[line], before[i]), i+1
		default:
			e.added[line], k = true, k+1
		}
	}
	return e
}

// maxEdit bounds the removed text that is shown with a part.
const maxEdit = 8 << 10

// describe says what the change did to a part, against the first base.
func (c change) describe(p shown.Part) string {
	if len(c) == 0 || c[0].edits[p.Name] == nil {
		return ""
	}
	e := c[0].edits[p.Name]
	var rows strings.Builder
	if e.isNew {
		rows.WriteString(shown.Row("added", "the whole file"))
	}
	for line, room := p.First, maxEdit; line <= p.Last+1; line++ {
		for _, text := range e.removed[line] {
			if was := room; was >= 0 {
				if room -= len(text) + 1; room < 0 {
					text = "… and more, not shown"
				}
				rows.WriteString(shown.Row(fmt.Sprintf("removed before %d", line), text))
			}
		}
		if e.added[line] && line <= p.Last && (line == p.First || !e.added[line-1]) {
			last := line
			for last < p.Last && e.added[last+1] {
				last++
			}
			rows.WriteString(shown.Row("added", fmt.Sprintf("lines %d-%d", line, last)))
		}
	}
	if rows.Len() == 0 {
		return ""
	}
	return shown.Fence(fmt.Sprintf(`change="%s"`, p.Name), rows.String())
}

// deletions names the first files that the change deleted.
func (c change) deletions() string {
	const most = 30
	if len(c) == 0 || len(c[0].gone) == 0 {
		return ""
	}
	var rows string
	for _, f := range c[0].gone[:min(len(c[0].gone), most)] {
		rows += shown.Row("deleted or moved", f.Name)
	}
	return shown.Fence("change", rows)
}

// guardReach is how far above cited code a removed line is taken to have guarded it.
const guardReach = 10

// had reports whether a base had a flaw already: all of its cited code, with no
// line taken out of it or from just above it, and without the guard that a
// verifier says the change took away.
func (c change) had(route []proof.Span, lost proof.Citation) bool {
	return len(route) > 0 && slices.ContainsFunc(c, func(b base) bool {
		return !b.held(lost) && !slices.ContainsFunc(route, func(s proof.Span) bool { return b.edits[s.Path].touches(s) })
	})
}

func (e *edit) touches(s proof.Span) bool {
	if e == nil || e.isNew {
		return e != nil
	}
	for line := s.Line - guardReach; line <= s.End; line++ {
		if line >= s.Line && e.added[line] || strings.TrimSpace(strings.Join(e.removed[line], "")) != "" {
			return true
		}
	}
	return false
}

// held reports whether a citation names a file from which the change took lines.
// Its quote is not checked: a mistake can only make a finding count as introduced.
func (b base) held(lost proof.Citation) bool {
	e := b.edits[lost.File()]
	return e != nil && len(e.removed) > 0 || slices.ContainsFunc(b.gone, func(f *shown.File) bool { return f.Name == lost.File() })
}
