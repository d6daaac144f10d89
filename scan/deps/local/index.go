package local

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"secrev/scan/osv"
)

// A source is a zip of records, or a folder of loose ones. It need not exist.
type source struct {
	path   string
	zipped bool
}

// An index says where a source has the records of each package.
type index struct {
	files []fs.FileInfo
	// entries are sorted by the hash of a name. A collision only costs a read.
	entries []entry
	// newest has, by ecosystem, the latest date of a record. written is that of a file.
	newest  map[string]time.Time
	written time.Time
}

type entry struct {
	name uint64
	at   *place
}

var seed = maphash.MakeSeed()

func hash(name osv.Name) uint64 { return maphash.Comparable(seed, name.Normal()) }

func (x *index) find(name osv.Name) []*place {
	var places []*place
	key := hash(name)
	i, _ := slices.BinarySearchFunc(x.entries, key, func(e entry, key uint64) int { return cmp.Compare(e.name, key) })
	for ; i < len(x.entries) && x.entries[i].name == key; i++ {
		places = append(places, x.entries[i].at)
	}
	return places
}

func (s source) files() (paths []string, infos []fs.FileInfo, err error) {
	if paths = []string{s.path}; !s.zipped {
		var entries []os.DirEntry
		paths = nil
		entries, err = os.ReadDir(s.path)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".json") && !strings.HasPrefix(entry.Name(), ".") {
				paths = append(paths, filepath.Join(s.path, entry.Name()))
			}
		}
	}
	for _, path := range paths {
		info, failure := os.Stat(path)
		infos, err = append(infos, info), cmp.Or(err, failure)
	}
	if _, absent := os.Lstat(s.path); errors.Is(absent, fs.ErrNotExist) {
		return nil, nil, nil
	}
	return paths, infos, err
}

// index returns old if no file has changed since it was made.
func (s source) index(ctx context.Context, old *index) (*index, error) {
	paths, infos, err := s.files()
	if err != nil || old != nil && slices.EqualFunc(old.files, infos, unchanged) {
		return old, err
	}
	x := &index{files: infos, newest: map[string]time.Time{}}
	for i, path := range paths {
		if x.written = later(x.written, infos[i].ModTime()); s.zipped {
			err = x.addZip(ctx, path)
		} else {
			err = x.addFile(path, infos[i].Size())
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w; download it again", path, err)
		}
	}
	slices.SortFunc(x.entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
	return x, nil
}

func unchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Name() == b.Name() && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (x *index) addFile(path string, size int64) error {
	at := &place{file: path, size: size}
	data, err := at.content()
	at.sum = crc32.ChecksumIEEE(data)
	if err != nil {
		return err
	}
	return x.add(at, data)
}

func (x *index) addZip(ctx context.Context, path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	for _, member := range archive.File {
		if !strings.HasSuffix(member.Name, ".json") || strings.HasPrefix(member.Name, "__MACOSX/") {
			continue
		}
		offset, err := member.DataOffset()
		at := &place{path, offset, int64(member.CompressedSize64), member.CRC32, member.Method == zip.Deflate}
		var data []byte
		if err == nil {
			data, err = readAll(member.Open())
		}
		if err == nil {
			err = x.add(at, data)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
	}
	return nil
}

func (x *index) add(at *place, data []byte) error {
	var r struct {
		Modified time.Time
		Affected []struct{ Package osv.Name }
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	if time.Until(r.Modified) > 24*time.Hour {
		r.Modified = time.Time{} // One wrong date would keep the copy fresh for years.
	}
	for _, a := range r.Affected {
		ecosystem := a.Package.Normal().Ecosystem
		x.newest[ecosystem] = later(x.newest[ecosystem], r.Modified)
		if e := (entry{hash(a.Package), at}); len(x.entries) == 0 || x.entries[len(x.entries)-1] != e {
			x.entries = append(x.entries, e)
		}
	}
	return nil
}
