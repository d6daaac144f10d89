package scan

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"secrev/decide"
)

// A Cache keeps one scanner's outcomes for one repository. It is split into
// shards so that a small change loads little of it. Each is a file of lines,
// "CHECKSUM KEY [JSON]", that processes append to without a lock: a line that
// is torn or altered fails its checksum and is a miss.
//
// A cache only saves time, so it reports no errors. A nil Cache holds nothing.
type Cache struct {
	dir    string
	shards [64]shard
}

// maxShard is the size at which a shard starts again. It bounds a cache at
// 128 MiB, some three million clean items.
const maxShard = 2 << 20

type shard struct {
	mu      sync.Mutex
	entries map[cacheKey][]byte
	size    int
	unsaved []byte
}

// A cacheKey is 128 bits, in hex.
type cacheKey [32]byte

// OpenCache returns the scanner's cache in dir, or nil if dir is empty.
func OpenCache(dir string, scanner Scanner) *Cache {
	if dir == "" {
		return nil
	}
	version := sha256.Sum256([]byte(scanner.Version()))
	return &Cache{dir: filepath.Join(dir, scanner.Name(), hex.EncodeToString(version[:8]))}
}

func (c *Cache) file(index int) string { return filepath.Join(c.dir, fmt.Sprintf("%02x", index)) }

// lock returns the key of a path and content, and its shard, loaded and locked.
func (c *Cache) lock(path, digest string) (*shard, cacheKey) {
	sum := sha256.Sum256([]byte(path + "\x00" + digest))
	var key cacheKey
	hex.Encode(key[:], sum[:len(key)/2])
	index := int(sum[len(sum)-1]) % len(c.shards)
	s := &c.shards[index]
	s.mu.Lock()
	if s.entries == nil {
		data, _ := os.ReadFile(c.file(index))
		s.entries, s.size = make(map[cacheKey][]byte, bytes.Count(data, []byte("\n"))), len(data)
		for line := range bytes.SplitSeq(data, []byte("\n")) {
			if check, record, _ := bytes.Cut(line, []byte(" ")); len(record) >= len(key) && string(check) == checksum(record) {
				s.entries[cacheKey(record)] = record[len(key):]
			}
		}
	}
	return s, key
}

func checksum(record []byte) string {
	sum := crc32.ChecksumIEEE(record)
	return hex.EncodeToString([]byte{byte(sum >> 24), byte(sum >> 16), byte(sum >> 8), byte(sum)})
}

// Get returns the outcome for this content at this path. Content with no
// digest is never kept.
func (c *Cache) Get(path, digest string) (Outcome, bool) {
	if c == nil || digest == "" {
		return Outcome{}, false
	}
	s, key := c.lock(path, digest)
	value, hit := s.entries[key]
	s.mu.Unlock()
	o := Outcome{Bucket: decide.Checked, Cached: true}
	return o, hit && (len(value) == 0 || json.Unmarshal(value, &o) == nil)
}

// Put remembers an outcome until Save, if the content alone decided it: never
// a gap or an absent tool. It keeps no path, which could hold a secret.
func (c *Cache) Put(path, digest string, o Outcome) {
	if c == nil || digest == "" || !slices.Contains([]decide.Bucket{decide.Checked, decide.Partial, decide.Opaque}, o.Bucket) {
		return
	}
	var value []byte
	if o.Bucket != decide.Checked || len(o.Findings)+len(o.Within) > 0 {
		o.Findings = slices.Clone(o.Findings)
		for i, f := range o.Findings {
			at := f.First()
			at.Path = ""
			o.Findings[i].Places = []decide.Place{at}
		}
		data, err := json.Marshal(o)
		if err != nil || len(data) > maxShard/2 {
			return
		}
		value = append([]byte(" "), data...)
	}
	s, key := c.lock(path, digest)
	defer s.mu.Unlock()
	record := slices.Concat(key[:], value)
	s.unsaved = append(append(s.unsaved, "\n"+checksum(record)+" "...), record...)
}

// Save writes what Put was given, and removes the results of other versions.
func (c *Cache) Save() {
	if c == nil {
		return
	}
	prepare := sync.OnceFunc(func() {
		_ = os.MkdirAll(c.dir, 0o700)
		versions, _ := os.ReadDir(filepath.Dir(c.dir))
		for _, version := range versions {
			if version.Name() != filepath.Base(c.dir) {
				_ = os.RemoveAll(filepath.Join(filepath.Dir(c.dir), version.Name()))
			}
		}
	})
	for i := range c.shards {
		s := &c.shards[i]
		if len(s.unsaved) == 0 {
			continue
		}
		prepare()
		flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
		if s.size+len(s.unsaved) > maxShard {
			flags |= os.O_TRUNC
		}
		if file, err := os.OpenFile(c.file(i), flags, 0o600); err == nil {
			_, _ = file.Write(s.unsaved)
			_ = file.Close()
		}
	}
}
