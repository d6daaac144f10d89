// Package stored reads small objects straight from git's files, which takes a
// fraction of the time that a pipe from git does. It is never trusted: it gives
// an object only if that hashes to the id that was asked for. Whatever it cannot
// give, for any reason, is for git to give or to explain.
package stored

import (
	"crypto/sha1"
	"crypto/sha256"
	"hash"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// MaxSize is the size of the largest object that is read, since each is held whole.
const MaxSize = 1 << 20

// An Object is a blob, tree, commit or tag.
type Object struct {
	Kind string
	Data []byte
}

// StartHash returns the hash of the kind that id is, ready for an object's
// content. It uses spare again, unless that is nil or of the other kind.
func StartHash(spare hash.Hash, id, kind string, size int64) hash.Hash {
	sum := spare
	switch {
	case sum != nil && len(id) == 2*sum.Size():
		sum.Reset()
	case len(id) == 2*sha256.Size:
		sum = sha256.New()
	default:
		sum = sha1.New()
	}
	sum.Write(append(strconv.AppendInt([]byte(kind+" "), size, 10), 0))
	return sum
}

// A Store is a repository's folder of objects. It is safe for concurrent use.
type Store struct {
	dir string

	mu sync.Mutex
	// folders has dir and those that it borrows from. It and packs are listed at the first read.
	folders []string
	packs   []*pack
}

// New returns the store in dir, which need not exist. It must be closed.
func New(dir string) *Store { return &Store{dir: dir} }

func (s *Store) list() ([]string, []*pack) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.folders == nil {
		s.folders = []string{s.dir}
		alternates, _ := os.ReadFile(filepath.Join(s.dir, "info", "alternates"))
		for line := range strings.Lines(string(alternates)) {
			if line = strings.TrimSpace(line); !filepath.IsAbs(line) {
				line = filepath.Join(s.dir, line)
			}
			s.folders = append(s.folders, line)
		}
		s.packs = openPacks(s.folders)
	}
	return s.folders, s.packs
}

// Close gives up the store's files. A later read takes them again.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.packs {
		p.close()
	}
	s.folders, s.packs = nil, nil
}
