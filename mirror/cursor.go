package mirror

import (
	"bytes"
	"context"
	"io"
	"strings"

	"secrev/mirror/internal/stored"
)

// A Cursor reads items for one goroutine, one at a time, each checked against
// its id. git is asked for those that are large, or that its files do not
// readily give.
type Cursor struct {
	// root is the folder that holds the items with no Object.
	root string
	// repo and reader are nil for a plain folder.
	repo   *Repo
	reader *stored.Reader
	// trees is room for those that a lister compares.
	trees []byte
}

// Cursor returns a new cursor, which must be closed.
func (s *Snapshot) Cursor() *Cursor { return &Cursor{root: s.root, repo: s.repo} }

func (r *Repo) cursor() *Cursor { return &Cursor{repo: r} }

// Close ends the use of the cursor, and of the last content that it opened.
func (c *Cursor) Close() {
	if c.reader != nil {
		c.reader.Close()
		c.reader = nil
	}
}

func (c *Cursor) stored(id string) (stored.Object, bool) {
	if c.reader == nil {
		c.reader = c.repo.store.Reader()
	}
	return c.reader.Read(id)
}

// Open returns an item's content, which must be closed before the next Open. A
// message is followed by its author's line, since tokens get pasted in as a name too.
func (c *Cursor) Open(ctx context.Context, item Item) (Content, error) {
	if item.Object == "" {
		return openOnDisk(c.root, item)
	} else if item.Kind == CommitMessage || item.Kind == TagMessage {
		p, err := c.parse(ctx, item.Object)
		return textContent(strings.Join([]string{p.message, p.field("author"), p.field("committer"), p.field("tagger")}, "\n")), err
	} else if obj, ok := c.stored(item.Object); ok {
		return Content{io.NopCloser(bytes.NewReader(obj.Data)), int64(len(obj.Data))}, ctx.Err()
	}
	a, err := c.repo.batches.ask(ctx, item.Object)
	if err != nil {
		return Content{}, err
	}
	return Content{a, a.size}, nil
}

// openAlone is Open for content that outlives the cursor, which it closes.
func (c *Cursor) openAlone(ctx context.Context, item Item) (Content, error) {
	content, err := c.Open(ctx, item)
	if _, streams := content.ReadCloser.(*answer); err != nil || streams || item.Object == "" {
		c.Close()
		return content, err
	}
	defer c.Close()
	data, err := content.readAll(content.Size)
	return Content{io.NopCloser(bytes.NewReader(data)), content.Size}, err
}

// load returns a whole object of at most limit bytes, which is good until the cursor's next use.
func (c *Cursor) load(ctx context.Context, id string, limit int64) (stored.Object, error) {
	if obj, ok := c.stored(id); ok {
		return obj, ctx.Err()
	}
	a, err := c.repo.batches.ask(ctx, id)
	if err != nil {
		return stored.Object{}, err
	}
	data, err := Content{a, a.size}.readAll(limit)
	return stored.Object{Kind: a.kind, Data: data}, err
}
