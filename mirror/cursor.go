package mirror

import "context"

// A Cursor reads a snapshot's items for one goroutine, one at a time. Told
// what comes next, it has git prepare those items while the caller works,
// instead of waking it for each in turn.
type Cursor struct{ snapshot Snapshot }

// Cursor returns a new cursor, which must be closed.
func (s *Snapshot) Cursor() *Cursor {
	c := &Cursor{Snapshot{root: s.root}}
	if s.repo != nil {
		c.snapshot.repo = &Repo{objects: &objects{lender: s.repo.objects}}
	}
	return c
}

// Expect says which items will be opened next, in order. Opening others is
// only slower.
func (c *Cursor) Expect(items []Item) {
	var ids []string
	for _, item := range items {
		if IsObjectID(item.Object) {
			ids = append(ids, item.Object)
		}
	}
	if c.snapshot.repo != nil {
		c.snapshot.repo.objects.coming = ids
	}
}

// Open returns an item's content, which must be closed before the next Open.
func (c *Cursor) Open(ctx context.Context, item Item) (Content, error) {
	return c.snapshot.Open(ctx, item)
}

// Close gives the cursor's git process back to the repository.
func (c *Cursor) Close() {
	if c.snapshot.repo != nil {
		c.snapshot.repo.Close()
	}
}
