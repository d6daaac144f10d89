package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// slots bounds the programs, and so the copies, that this process has at one time.
var slots = make(chan struct{}, min(max(runtime.GOMAXPROCS(0), 2), 8))

const workspacePrefix = "secrev-tool-"

// inWorkspace copies units to a new private folder, calls use, and removes the
// folder. use gets its own file values, so a failed attempt leaves no mark. The
// error is fit to keep.
func (t *tool) inWorkspace(ctx context.Context, units [][]*file, use func(*batch) error) (err error) {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	b := &batch{tool: t, program: t.locate(), byArg: map[string]*file{}, strays: map[string]bool{}}
	if b.program == "" {
		return errors.New(t.name + " is not installed; run: " + t.install)
	}
	temporary, err := filepath.Abs(os.TempDir())
	if err == nil {
		temporary, err = filepath.EvalSymlinks(temporary)
	}
	if err == nil {
		clearLeftovers(temporary)
		b.root, err = os.MkdirTemp(temporary, workspacePrefix)
	}
	if err != nil {
		return fmt.Errorf("no private copy could be made: %w", err)
	}
	b.dir = filepath.Join(b.root, "copy")
	lock := lockOf(b.root)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the adapter for %s crashed (%T)", t.name, cause) // The value may quote a file.
		} else if err != nil {
			err = errors.New(b.clean(err.Error()))
		}
		_ = lock.Close()
		_ = os.RemoveAll(b.root) // What stays is a leftover for the next run.
	}()
	_ = lock.Lock() // Where there are no locks, none can be taken to clear it either.
	if err := b.fill(units); err != nil {
		return fmt.Errorf("no private copy could be made: %w", err)
	}
	return use(b)
}

func (b *batch) fill(units [][]*file) error {
	for _, dir := range []string{b.dir, filepath.Join(b.root, "home"), filepath.Join(b.root, "tmp")} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
	}
	for i, files := range units {
		taken := map[string]bool{}
		for _, original := range files {
			f := *original
			// Some file systems take names that differ in case for one.
			if taken[strings.ToLower(f.name)] {
				f.name = path.Join(path.Dir(f.name), alias(f.item.Path, f.name))
			}
			taken[strings.ToLower(f.name)] = true
			f.arg = strconv.Itoa(i) + "/" + f.name
			b.files, b.byArg[f.arg] = append(b.files, &f), &f
			if err := create(b.dir, f.arg, f.text); err != nil {
				return err
			}
		}
	}
	return nil
}

func create(dir, name string, text []byte) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q leads out of it", name)
	}
	name = filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return errors.Join(err, out.Close())
}

// lockOf returns the lock that a workspace's process holds for as long as it lives.
func lockOf(root string) *flock.Flock { return flock.New(filepath.Join(root, "lock")) }

// clearLeftovers removes the workspaces of processes that were killed.
func clearLeftovers(temporary string) {
	entries, _ := os.ReadDir(temporary)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), workspacePrefix) {
			continue
		}
		// A new one may not be locked yet.
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		root := filepath.Join(temporary, entry.Name())
		lock := lockOf(root)
		if info, err := os.Lstat(lock.Path()); err != nil || !info.Mode().IsRegular() {
			_ = os.Remove(root) // Its keeper has emptied it, or it is none of ours.
			continue
		}
		free, _ := lock.TryLock()
		if _ = lock.Close(); free {
			_ = os.RemoveAll(root)
		}
	}
}
