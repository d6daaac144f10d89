package mirror

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// trickle flushes the pack that is arriving in dir as it grows, until ctx ends. git would
// flush it all at the end, and the store's commits would wait for that. On Windows an
// open file would keep git from renaming it, and on macOS each flush stalls the drive.
func trickle(ctx context.Context, dir string, flush func(*os.File) error) {
	packs := filepath.Join(dir, "objects", "pack")
	for tick := time.Tick(50 * time.Millisecond); runtime.GOOS == "linux"; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		// Whatever fails here, git's own flush makes up for.
		names, _ := fs.Glob(os.DirFS(packs), "tmp_pack_*")
		for _, name := range names {
			if file, err := os.Open(filepath.Join(packs, name)); err == nil {
				_, _ = flush(file), file.Close()
			}
		}
	}
}
