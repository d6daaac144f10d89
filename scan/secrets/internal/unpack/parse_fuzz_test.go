package unpack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"testing"

	"secrev/decide"
	"secrev/internal/gittest"
)

type collected struct{ *bytes.Buffer }

func (c collected) Add(data []byte) { c.Write(data[:min(len(data), max(8<<20-c.Len(), 0))]) }
func (collected) Repeats()          {}
func (collected) End()              {}

// Of an item that counts as checked, all that the standard library can take out was handed on.
func FuzzWalk(f *testing.F) {
	content := bytes.Repeat([]byte("a line of the member\n"), 3)
	var zipped, gzipped, tarred bytes.Buffer
	z, g, a := zip.NewWriter(&zipped), gzip.NewWriter(&gzipped), tar.NewWriter(&tarred)
	member, err := z.Create("a.txt")
	gittest.Check(f, errors.Join(err, a.WriteHeader(&tar.Header{Name: "a.txt", Size: int64(len(content))})))
	_, err = io.MultiWriter(member, g, a).Write(content)
	gittest.Check(f, errors.Join(err, z.Close(), g.Close(), a.Close()))
	for _, seed := range [][]byte{zipped.Bytes(), gzipped.Bytes(), tarred.Bytes(), []byte("BZh91AY&SY"), []byte("\x28\xb5\x2f\xfd\x00\x58\x11\x00\x00hi")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got []*bytes.Buffer
		w := NewWalker("item", int64(len(data)), func(Member) Text {
			got = append(got, new(bytes.Buffer))
			return collected{got[len(got)-1]}
		})
		has := func(text *bytes.Buffer) bool { return bytes.Contains(text.Bytes(), content) }
		if w.Walk(bytes.NewReader(data), int64(len(data))); w.Bucket != decide.Checked {
			if w.Bucket == decide.Failed || w.Detail == "" {
				t.Errorf("it is %s: %q", w.Bucket, w.Detail)
			}
			return
		}
		inside := []io.Reader{bytes.NewReader(data)}
		tarred := tar.NewReader(bytes.NewReader(data))
		if _, err := tarred.Next(); err == nil {
			inside[0] = tarred
		}
		if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
			inside = append(inside, r)
		}
		if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil && IsArchive(data) {
			for _, file := range archive.File {
				if r, err := file.Open(); err == nil {
					inside = append(inside, r)
				}
			}
		}
		for _, r := range inside {
			if text, err := io.ReadAll(io.LimitReader(r, 1<<20)); err == nil && bytes.Contains(text, content) && !slices.ContainsFunc(got, has) {
				t.Errorf("the member is lost; got %q", got)
			}
		}
	})
}
