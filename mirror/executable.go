package mirror

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Executables returns the paths of the files that have an executable bit.
func (v *View) Executables(ctx context.Context) (map[string]bool, error) {
	files, err := v.Files(ctx)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	paths := map[string]bool{}
	if files[0].Object == "" {
		for _, file := range files {
			if info, err := os.Lstat(filepath.Join(v.snapshot.root, file.Path)); err == nil && info.Mode()&0o100 != 0 {
				paths[file.Path] = true
			}
		}
		return paths, nil
	}
	args := []string{"ls-files", "-z", "--stage"}
	if v.commit != "" {
		args = []string{"ls-tree", "-z", "--full-tree", "-r", v.commit}
	}
	out, err := v.snapshot.repo.git.run(ctx, nil, args...)
	for _, entry := range out.records("\x00") {
		if about, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, "100755 ") {
			paths[path] = true
		}
	}
	return paths, err
}
