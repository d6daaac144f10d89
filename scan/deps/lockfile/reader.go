// Package lockfile reads lockfiles and manifests into inventories of packages,
// and says how far each can be believed. It resolves nothing and runs nothing.
package lockfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 32 << 20

// A Reader reads the files of one tree, for one goroutine.
type Reader struct {
	ctx     context.Context
	tree    *mirror.View
	extract Extractor
	// Askable, if set, turns a package that it refuses into an unpinned one.
	Askable func(scan.Package) bool

	// locks and manifests remember what was parsed, since a workspace shares them.
	locks     map[string]parsed[*lock]
	manifests map[string]parsed[*manifest]
	// consulted has every path that was looked for, there or not.
	consulted map[string]bool
	// failure is the first error of git's. After one, no answer is believed.
	failure error
}

type parsed[T any] struct {
	value T
	err   error
}

// NewReader returns a reader that works until ctx ends. extract may be nil.
func NewReader(ctx context.Context, tree *mirror.View, extract Extractor) *Reader {
	return &Reader{
		ctx: ctx, tree: tree, extract: extract,
		locks: map[string]parsed[*lock]{}, manifests: map[string]parsed[*manifest]{}, consulted: map[string]bool{},
	}
}

// A file is a path with its text, in UTF-8 and with LF line ends.
type file struct {
	path string
	text []byte
}

func (f file) dir() string  { return path.Dir(f.path) }
func (f file) name() string { return path.Base(f.path) }

// lines returns the text's lines. Line 1 is at index 0.
func (f file) lines() []string { return strings.Split(string(f.text), "\n") }

// lineOf returns the first line that has word as a whole name, or 0.
func (f file) lineOf(word string) int {
	at := regexp.MustCompile(`(?im)(?:^|["'])` + strings.ReplaceAll(regexp.QuoteMeta(word), "-", "[-_.]") + `[^\w.-]`).FindIndex(f.text)
	if at == nil {
		return 0
	}
	return 1 + bytes.Count(f.text[:at[0]], []byte("\n"))
}

// pattern compiles on first use, since a hook pays for all that is done at start-up.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var errAbsent = errors.New("it is not in the repository")

func (r *Reader) find(name string) (mirror.Item, bool) {
	// Each look costs a process until the tree is listed.
	if r.consulted[name] = true; len(r.consulted) > 12 {
		_, err := r.tree.Files(r.ctx)
		r.fail(err)
	}
	found, err := r.tree.Lookup(r.ctx, name)
	r.fail(err)
	item, exists := found[name]
	return item, exists
}

func (r *Reader) has(name string) bool {
	_, exists := r.find(name)
	return exists
}

func (r *Reader) fail(err error) {
	if r.failure == nil {
		r.failure = err
	}
}

var conflictMark = pattern(`(?m)^(<{7}|>{7})( |$)`)

func (r *Reader) open(name string) (file, error) {
	item, exists := r.find(name)
	if !exists {
		return file{}, errAbsent
	}
	data, err := r.tree.Read(r.ctx, item, MaxSize)
	if err != nil {
		if !errors.Is(err, mirror.ErrOversize) {
			r.fail(err)
		}
		return file{}, err
	}
	text, err := decide.Text(data)
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		err = errors.New("it is not text; save it as UTF-8")
	case (bytes.Contains(text, []byte("<<<<<<<")) || bytes.Contains(text, []byte(">>>>>>>"))) && conflictMark().Match(text):
		err = errors.New("it holds an unresolved merge conflict")
	}
	return file{name, text}, err
}

// list returns the lockfiles and manifests whose paths pass a test.
func (r *Reader) list(keep func(name string) bool) []string {
	items, err := r.tree.Files(r.ctx)
	r.fail(err)
	var names []string
	for _, item := range items {
		if keep(item.Path) && ours(item.Path) {
			names = append(names, item.Path)
		}
	}
	slices.Sort(names)
	return names
}

func kindsOf(name string) scan.Kinds {
	return scan.Classify(mirror.Item{Path: name, Kind: mirror.File})
}

func ours(name string) bool { return kindsOf(name)&(scan.Lockfile|scan.Manifest) != 0 }

// within reports whether a path is dir or lies below it.
func within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// upwards returns dir and the folders above it, the root last.
func upwards(dir string) []string {
	dirs := []string{dir}
	for dir != path.Dir(dir) {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// remember parses a file once.
func remember[T any](r *Reader, known map[string]parsed[T], name string, parse func(*Reader, file) (T, error)) (T, error) {
	r.consulted[name] = true
	p, seen := known[name]
	if !seen {
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					p.err = fmt.Errorf("its parser crashed: %v", cause)
				}
			}()
			var f file
			if f, p.err = r.open(name); p.err == nil {
				p.value, p.err = parse(r, f)
			}
		}()
		known[name] = p
	}
	return p.value, p.err
}
