package canary

import (
	"context"
	"embed"
	"os"
	"path/filepath"

	"secrev/mirror"
)

// archives has one txtar archive for each commit, in the order of their names.
//
//go:embed corpus/*.txtar
var archives embed.FS

// A Corpus is the product in a mirror, with secrets of its own.
type Corpus struct {
	Key []Entry
	// Head is the newest commit in Repo. History has every commit, as a first
	// scan does; Repo.Tree gives the files alone.
	Repo    *mirror.Repo
	Head    string
	History *mirror.Snapshot

	dir string
}

// Key returns the answer key, which is the same for every Corpus.
func Key() ([]Entry, error) {
	_, key, err := read(archives)
	return key, err
}

// Unpack makes the product's repository in a temporary folder, and fetches it
// into a mirror. The caller must close the corpus.
func Unpack(ctx context.Context) (*Corpus, error) {
	dir, err := os.MkdirTemp("", "secrev-canary-")
	if err != nil {
		return nil, err
	}
	c := &Corpus{dir: dir}
	if err := c.fill(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Corpus) fill(ctx context.Context) error {
	drafts, key, err := read(archives)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(c.dir)
	if err != nil {
		return err
	}
	origin, err := mirror.Create(ctx, filepath.Join(dir, "origin"), drafts)
	if err != nil {
		return err
	}
	m := mirror.New(filepath.Join(dir, "mirror"))
	refs, err := m.Fetch(ctx, origin)
	if err != nil {
		return err
	}
	c.Key, c.Repo, c.Head = key, m.Open(), refs["refs/heads/main"]
	c.History, err = c.Repo.Between(ctx, nil, []string{c.Head})
	return err
}

// Close ends the corpus's git processes and removes its folder.
func (c *Corpus) Close() {
	if c.Repo != nil {
		c.Repo.Close()
	}
	_ = os.RemoveAll(c.dir) // What may be left opens nothing.
}
