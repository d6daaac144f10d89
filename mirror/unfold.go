package mirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Folders can share their content, so a few objects can stand for billions of
// paths, all of which git would hold in memory before it printed one. These are
// the limits on one tree, or one commit's changes.
const (
	maxEntries   = 2_000_000
	maxPathBytes = 256 << 20
	maxDepth     = 2048
	// One git process may list this much, and perCommit more for each commit that it is given.
	maxListing, perCommit = 512 << 20, 32 << 10
)

var errLongListing = fmt.Errorf("%w: together they change far more paths than the limit for one commit", ErrOversize)

// A span is a commit or tree, and what it is compared with: nothing, one other, or a merge's parents.
type span struct {
	to   string
	from []string
}

// unfold runs a git command that lists each span in turn, those after the first
// under their ids. Measuring a span means reading its trees a second time, so it
// is done only if git is slow over it, as it must be over one that is past a limit.
func (r *Repo) unfold(ctx context.Context, spans []span, lines []string, args ...string) (output, error) {
	const slow = 100 * time.Millisecond
	listing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out := &progress{spans: spans, most: maxListing + perCommit*len(spans), stop: stop}
	ended := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		last, measured := 0, -1
		for tick := time.Tick(slow); ; {
			select {
			case <-tick:
			case <-ended:
				return
			}
			at := out.at()
			// git may print a commit's id before its work on it, or after.
			for i := max(at, measured+1); at == last && i < min(at+2, len(spans)); i++ {
				if err := r.measure(listing, spans[i]); err != nil {
					stop(err)
					return
				}
				measured = i
			}
			last = at
		}
	})
	stderr, err := r.git.runInto(listing, out, lines, args...)
	close(ended)
	if watcher.Wait(); ctx.Err() == nil && listing.Err() != nil {
		err = context.Cause(listing)
		if len(spans) == 1 {
			return output{}, err
		}
	}
	return output{out.text.String(), stderr}, err
}

// progress collects a listing, and knows which span it has reached.
type progress struct {
	spans []span
	most  int
	stop  context.CancelCauseFunc

	mu   sync.Mutex
	text strings.Builder
	// read is how much of text at has been through, and begun how many ids it met there.
	read, begun int
}

func (p *progress) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.text.Len() > p.most {
		p.stop(errLongListing)
		return 0, errLongListing
	}
	return p.text.Write(data)
}

// at returns the index of the last span whose id git has printed, or 0.
func (p *progress) at() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	for text := p.text.String(); len(p.spans) > 1; {
		record, rest, whole := strings.Cut(text[p.read:], "\x00")
		change := strings.HasPrefix(strings.TrimPrefix(record, "\n"), ":")
		if change {
			_, rest, whole = strings.Cut(rest, "\x00") // A path could pass for an id.
		}
		if !whole {
			break
		}
		if p.read = len(text) - len(rest); !change && record != "" {
			p.begun++
		}
	}
	return max(p.begun-1, 0)
}

// measure returns an error if a span is past a limit. A merge lists no more than
// it changes in any one parent. What cannot be read is left for git to report.
func (r *Repo) measure(ctx context.Context, s span) (err error) {
	tree := func(revision string) string {
		if id, err := r.Resolve(ctx, revision+"^{tree}"); err == nil {
			return id
		}
		return ""
	}
	if len(s.from) == 0 {
		s.from = []string{""}
	}
	to := tree(s.to)
	for _, from := range s.from {
		if from != "" {
			from = tree(from)
		}
		m := measurer{repo: r, known: map[treePair]extent{}}
		if err = m.walk(ctx, treePair{from, to}, 0, 0); err == nil {
			break
		}
	}
	return err
}

// A treePair is the old and new side of a folder. One that is absent is empty.
type treePair [2]string

// An extent counts entries, and the bytes of their paths.
type extent struct{ entries, bytes int64 }

type measurer struct {
	repo  *Repo
	total extent
	// known has what each pair adds at the top of a tree, so that none is read twice.
	known map[treePair]extent
}

// walk adds what differs in a folder, whose own path takes prefix bytes.
func (m *measurer) walk(ctx context.Context, pair treePair, prefix int64, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("%w: its folders are nested more than %d deep", ErrOversize, maxDepth)
	} else if known, seen := m.known[pair]; seen {
		return m.add(known, prefix)
	}
	before := m.total
	folders, own, err := m.differences(ctx, pair)
	if err = errors.Join(err, m.add(own, prefix)); err != nil {
		return err
	}
	for _, folder := range folders {
		if err := m.walk(ctx, folder.sides, prefix+int64(len(folder.name))+1, depth+1); err != nil {
			return err
		}
	}
	entries := m.total.entries - before.entries
	m.known[pair] = extent{entries, m.total.bytes - before.bytes - entries*prefix}
	return nil
}

func (m *measurer) add(e extent, prefix int64) error {
	switch m.total = (extent{m.total.entries + e.entries, m.total.bytes + e.bytes + e.entries*prefix}); {
	case m.total.entries > maxEntries:
		return fmt.Errorf("%w: it has more than %d million files and folders", ErrOversize, maxEntries/1_000_000)
	case m.total.bytes > maxPathBytes:
		return fmt.Errorf("%w: its paths come to more than %d MiB", ErrOversize, maxPathBytes>>20)
	}
	return nil
}

type subfolder struct {
	name  string
	sides treePair
}

// differences returns the folders directly in a pair that differ, and the extent of all its entries that do.
func (m *measurer) differences(ctx context.Context, pair treePair) (folders []subfolder, own extent, err error) {
	var sides [2]treeReader
	for i, id := range pair {
		if id == "" {
			continue
		}
		// No entry takes more than 40 bytes besides its name.
		data, err := (&Snapshot{repo: m.repo}).at("").Read(ctx, Item{Object: id}, maxPathBytes+40*maxEntries)
		if errors.Is(err, ErrOversize) {
			return nil, own, err
		}
		sides[i] = treeReader{rest: data, idSize: len(id) / 2}
		sides[i].next()
	}
	for from, to := &sides[0], &sides[1]; from.key != "" || to.key != ""; {
		// key is the first of the two in git's order; an empty one is a side's end.
		key := from.key
		if key == "" || to.key != "" && to.key < key {
			key = to.key
		}
		var ids treePair
		differs := from.key != to.key || !bytes.Equal(from.entry, to.entry)
		for i := range sides {
			if side := &sides[i]; side.key == key {
				if differs && strings.HasSuffix(key, "/") {
					ids[i] = fmt.Sprintf("%x", side.entry[len(side.entry)-side.idSize:])
				}
				side.next()
			}
		}
		if name, folder := strings.CutSuffix(key, "/"); differs {
			if own = (extent{own.entries + 1, own.bytes + int64(len(name))}); folder {
				folders = append(folders, subfolder{name, ids})
			}
		}
	}
	return folders, own, nil
}

// A treeReader steps through the entries of a tree object: "MODE NAME", a zero byte and a raw id.
type treeReader struct {
	rest, entry []byte
	idSize      int
	// key is the entry's name, with a slash if it is a folder. It is empty after the last.
	key string
}

func (t *treeReader) next() {
	head, tail, _ := bytes.Cut(t.rest, []byte{0})
	mode, name, _ := bytes.Cut(head, []byte(" "))
	if t.key = ""; len(tail) < t.idSize {
		return
	}
	t.key, t.entry, t.rest = string(name), t.rest[:len(head)+1+t.idSize], tail[t.idSize:]
	// git takes any mode with these bits for a folder's.
	if bits, _ := strconv.ParseUint(string(mode[max(len(mode)-6, 0):]), 8, 32); bits&0o170000 == 0o040000 {
		t.key += "/"
	}
}
