package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"secrev/app/env"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/tools"
)

// A project is the repository or plain folder that a command works on, with
// the settings and the gate.
type project struct {
	// path is what the user named. root is empty for a bare repository, and
	// repo nil for a plain folder.
	path, root string
	repo       *mirror.Repo
	setting    env.Lookup
	// scanners are all that there are, and gate has those that are chosen.
	scanners []scan.Scanner
	gate     scan.Gate
	noCache  bool
}

func allScanners(setting env.Lookup) ([]scan.Scanner, error) {
	outside, err := tools.New(setting, tools.Options{Audits: true, Private: []string{env.File()}})
	return append([]scan.Scanner{scan.Secrets{}}, outside...), err
}

func openProject(ctx context.Context, path string) (p project, err error) {
	p.path = path
	if p.setting, err = env.Load(); err != nil {
		return p, err
	}
	if p.scanners, err = allScanners(p.setting); err != nil {
		return p, err
	}
	if p.gate, err = scan.NewGate(p.setting, p.scanners); err != nil {
		return p, err
	}
	if p.repo, err = mirror.Open(ctx, path); err == nil {
		p.root = p.repo.Root
	} else if errors.Is(err, mirror.ErrNotRepository) {
		p.root, err = mirror.FolderOf(path)
	}
	return p, err
}

func (p project) close() {
	if p.repo != nil {
		p.repo.Close()
	}
}

func (p project) needRepo() error {
	if p.repo == nil {
		return fmt.Errorf("%s is %w", p.root, mirror.ErrNotRepository)
	}
	return nil
}

// files returns the files in path, less those that git ignores.
func (p project) files(ctx context.Context) (*mirror.Snapshot, error) {
	if p.repo != nil {
		return p.repo.Files(ctx, p.path)
	}
	return mirror.Folder(ctx, p.path)
}

// judge takes a snapshot and puts it through the gate, showing its progress.
func (p project) judge(ctx context.Context, policy decide.Policy, take func() (*mirror.Snapshot, error)) (decide.Result, error) {
	progress := startProgress(os.Stderr)
	defer progress.stop()
	snapshot, err := take()
	if err != nil {
		return decide.Result{}, err
	}
	// Most of a large scan's heap is its list of items, which makes no garbage
	// and so needs none of the room to double that Go would leave it.
	const manyItems, gcPercent = 5_000, 50
	if snapshot.Size() > manyItems {
		debug.SetGCPercent(gcPercent)
	}
	if !p.noCache {
		p.gate.CacheDir = p.cacheDir()
	}
	p.gate.Progress = progress.update
	return p.gate.Run(ctx, snapshot, policy)
}

func (p project) machineDir() string {
	return env.Path(cmp.Or(p.setting("SH_SECURITY_SUPPRESSIONS_DIR"), "~/.config/sea-haven/security-review"))
}

// policy returns the suppressions in force on this machine.
func (p project) policy(ctx context.Context) decide.Policy {
	return scan.LocalPolicy(scan.PolicyFiles(ctx, p.machineDir(), p.root, p.repo))
}

// skipped reports whether the project has asked the hooks to pass it by.
func (p project) skipped() bool {
	_, err := os.Lstat(filepath.Join(p.root, decide.SkipMarker))
	return p.root != "" && err == nil
}

// cacheLife is how long a project's cache is kept, so that those of folders
// that are gone do not pile up.
const cacheLife = 90 * 24 * time.Hour

// cacheDir returns the project's folder in the user's cache, or "" if the user
// has none. It is never inside the project, which has no authority.
func (p project) cacheDir() string {
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	base = filepath.Join(base, "secrev")
	name := p.root
	if name == "" {
		name = p.repo.Folder()
	}
	sum := sha256.Sum256([]byte(name))
	dir := filepath.Join(base, hex.EncodeToString(sum[:8]))
	if _, err := os.Stat(dir); err != nil {
		others, _ := os.ReadDir(base)
		for _, other := range others {
			if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > cacheLife {
				_ = os.RemoveAll(filepath.Join(base, other.Name())) // It can wait for the next new project.
			}
		}
	}
	return dir
}
