package mirror

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTrickleFlushesOnlyThePackThatIsArriving(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	packs := filepath.Join(dir, "objects", "pack")
	check(t, os.MkdirAll(packs, 0o700))
	for _, name := range []string{"pack-1.pack", "tmp_pack_a"} {
		check(t, os.WriteFile(filepath.Join(packs, name), nil, 0o400))
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var flushed []string
	trickle(ctx, dir, func(file *os.File) error {
		if flushed = append(flushed, filepath.Base(file.Name())); len(flushed) == 2 {
			stop()
		}
		check(t, file.Sync())
		return nil
	})
	same(t, "flushed", slices.Compact(flushed), []string{"tmp_pack_a"})
}
