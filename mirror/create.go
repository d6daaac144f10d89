package mirror

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"
)

// A Draft is a commit to be made: its message, and by path the text of each
// file that it adds or replaces.
type Draft struct {
	Message string
	Files   map[string]string
}

// Create makes a bare repository in dir, an absolute path, whose branch main has
// one commit for each draft. None of the machine's git settings apply.
func Create(ctx context.Context, dir string, drafts []Draft) (Remote, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Remote{}, err
	}
	g := cleanGit(dir)
	if _, err := g.run(ctx, nil, "init", "--quiet", "--bare", "--template=", "--initial-branch=main"); err != nil {
		return Remote{}, err
	}
	data := func(text string) string { return fmt.Sprintf("data %d\n%s", len(text), text) }
	var stream []string
	for _, draft := range drafts {
		stream = append(stream, "commit refs/heads/main",
			fmt.Sprintf("committer Developer <developer@localhost> %d +0000", time.Now().Unix()), data(draft.Message))
		for _, path := range slices.Sorted(maps.Keys(draft.Files)) {
			stream = append(stream, "M 100644 inline "+strconv.Quote(path), data(draft.Files[path]))
		}
	}
	_, err := g.run(ctx, append(stream, "done"), "fast-import", "--quiet", "--done")
	return Remote{URL: dir}, err
}
