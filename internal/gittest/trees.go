package gittest

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// A Git runs git in one repository, and returns what it printed.
type Git interface{ Git(args ...string) string }

// Unfolding stores a tree of one object for each level, in which each folder has
// that level's number of entries, all alike. At the bottom they are a file with this content.
func Unfolding(t testing.TB, r Git, content string, levels ...int) (id string) {
	store := func(kind string, data []byte) string {
		file := filepath.Join(t.TempDir(), "object")
		Check(t, os.WriteFile(file, data, 0o600))
		return r.Git("hash-object", "-w", "-t", kind, file)
	}
	id, mode := store("blob", []byte(content)), "100644"
	for _, width := range levels {
		raw, err := hex.DecodeString(id)
		Check(t, err)
		var tree bytes.Buffer
		for i := range width {
			fmt.Fprintf(&tree, "%s entry-%07d\x00%s", mode, i, raw)
		}
		id, mode = store("tree", tree.Bytes()), "40000"
	}
	return id
}

// CommitTree moves the current branch to a new commit of a tree, and checks nothing out.
func CommitTree(r Git, tree string) (id string) {
	id = r.Git("commit-tree", "-p", "HEAD", "-m", "Replace the tree", tree)
	r.Git("update-ref", "HEAD", id)
	return id
}
