// Package shown is all that a model may see of a repository: its text files
// without their secrets or what the policy excludes, three tools to look through
// them, and the fence that marks their text as data.
package shown

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/sync/errgroup"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan/proof"
	"secrev/scan/secrets"
)

const (
	// MaxFile is the size of the largest file that is shown.
	MaxFile = 1 << 20
	// maxTree bounds the text that is held in memory.
	maxTree = 512 << 20
)

// ErrBinary is the Err of a file that is not text.
var ErrBinary = errors.New("it is not text")

// A File is one file as a model sees it.
type File struct {
	Item mirror.Item
	// Name is the path without secrets or control characters. It is unique in its tree.
	Name string
	// Text is redacted, and each of its lines has the number that it has in the commit.
	Text string
	// Hidden counts the whole lines that redaction took out.
	Hidden int
	// Err says why there is no text: ErrBinary, mirror.ErrOversize or a failure to read.
	Err error
}

// Lines returns the file's lines, without their ends.
func (f *File) Lines() []string {
	if f.Text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(f.Text, "\n"), "\n")
}

// A Tree is the tip of a comparison. It is safe for concurrent use.
type Tree struct {
	// Before has, for each base, its side of the files that the tip changed or lacks.
	Before [][]*File

	files          []*File
	byName, byPath map[string]*File
	known          *strings.Replacer
}

// Load reads a whole tree, excluded files too: a password that one file gives
// away is hidden in all the others.
func Load(ctx context.Context, c mirror.Comparison, policy decide.Policy) (*Tree, error) {
	return load(ctx, c, policy.Excludes)
}

func load(ctx context.Context, c mirror.Comparison, excludes func(path string) bool) (*Tree, error) {
	items, err := c.Tree.Files(ctx)
	if err != nil {
		return nil, err
	}
	l := loader{excludes: excludes, values: map[string]bool{}}
	t := &Tree{byName: map[string]*File{}, byPath: map[string]*File{}}
	if t.files, err = l.read(ctx, c.Tree, items); err != nil {
		return nil, err
	}
	for _, base := range c.Bases {
		before, err := l.read(ctx, base.Tree, base.Before)
		if err != nil {
			return nil, err
		}
		t.Before = append(t.Before, before)
	}
	t.known = hider(slices.Collect(maps.Keys(l.values)))
	for _, f := range slices.Concat(t.files, slices.Concat(t.Before...)) {
		f.Text, f.Name = t.known.Replace(f.Text), strings.Map(plain, t.Redact(f.Item.Path))
	}
	for _, f := range t.files {
		for name, n := f.Name, 2; t.byName[f.Name] != nil; n++ {
			f.Name = fmt.Sprintf("%s~%d", name, n)
		}
		t.byName[f.Name], t.byPath[f.Item.Path] = f, f
	}
	// In the order of real paths, a listing would say how a secret in one compares.
	slices.SortFunc(t.files, func(a, b *File) int { return cmp.Compare(a.Name, b.Name) })
	return t, nil
}

// plain replaces what could end a line or a quotation, or pass for a separator.
func plain(r rune) rune {
	if !unicode.IsPrint(r) || r == '"' || r == '\\' {
		return '?'
	}
	return r
}

// Files returns every file, in the order of their names. Do not change the result.
func (t *Tree) Files() []*File { return t.files }

// Named returns the file that a model calls name, or nil.
func (t *Tree) Named(name string) *File { return t.byName[name] }

// At returns the file at one of git's paths, or nil.
func (t *Tree) At(path string) *File { return t.byPath[path] }

// Redact takes out of any text the secrets that the rules see in it, and those of the tree.
func (t *Tree) Redact(text string) string { return secrets.Redact(t.known.Replace(text)) }

// Code returns the tree for checking quotes.
func (t *Tree) Code() *proof.Code {
	return proof.NewCode(func(_ context.Context, name string) (string, error) {
		if f := t.Named(name); f != nil {
			return f.Text, f.Err
		}
		return "", proof.ErrNoFile
	})
}

// A loader reads files, and gathers the values of their secrets.
type loader struct {
	excludes func(path string) bool
	mu       sync.Mutex
	values   map[string]bool
	size     int
}

// read returns those of items that are not excluded, in the order of their paths.
func (l *loader) read(ctx context.Context, view *mirror.View, items []mirror.Item) ([]*File, error) {
	var files []*File
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(mirror.Cores)
	for _, item := range items {
		readers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			f, values := readFile(ctx, view, item)
			l.mu.Lock()
			defer l.mu.Unlock()
			for _, value := range values {
				l.values[value] = true
			}
			if !l.excludes(item.Path) {
				files, l.size = append(files, f), l.size+len(f.Text)
			}
			if l.size > maxTree {
				return fmt.Errorf("the tree holds over %d MiB of text; exclude its data and generated files", maxTree>>20)
			}
			return nil
		})
	}
	err := readers.Wait()
	slices.SortFunc(files, func(a, b *File) int { return cmp.Compare(a.Item.Path, b.Item.Path) })
	return files, err
}

func readFile(ctx context.Context, view *mirror.View, item mirror.Item) (f *File, values []string) {
	f = &File{Item: item}
	data, err := view.Read(ctx, item, MaxFile)
	if err == nil {
		data, err = decide.Text(data)
	}
	if f.Err = err; err != nil {
		return f, nil
	}
	// A few stray bytes must not hide a program.
	if text := string(data); strings.Count(text, "\x00")+strings.Count(text, "\uFFFD") > 16+len(text)/10 {
		f.Err = ErrBinary
		return f, nil
	}
	return f, f.redact(data)
}
