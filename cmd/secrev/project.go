package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"time"

	"secrev/app/env"
	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

// A project is the repository or plain folder that a command works on.
type project struct {
	// root is empty for a bare repository, and repo nil for a plain folder.
	root string
	repo *mirror.Repo
}

func (p project) close() {
	if p.repo != nil {
		p.repo.Close()
	}
}

// policy returns the suppressions in force on this machine.
func (p project) policy(ctx context.Context, setting env.Lookup) decide.Policy {
	machineDir := env.Path(cmp.Or(setting("SH_SECURITY_SUPPRESSIONS_DIR"), "~/.config/sea-haven/security-review"))
	return scan.LocalPolicy(scan.PolicyFiles(ctx, machineDir, p.root, p.repo))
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
