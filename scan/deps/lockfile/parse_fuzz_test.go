package lockfile

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/mirror"
	"secrev/scan"
)

// One file of a sound project is replaced. No reader may crash or vary, a file
// that is not checked says why, and only a plain name and version is ever asked about.
func FuzzReaders(f *testing.F) {
	type subject struct {
		tree *mirror.View
		root string
		txtar.File
	}
	var subjects []subject
	archives, err := filepath.Glob("../testdata/*.txtar")
	gittest.Check(f, err)
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		gittest.Check(f, err)
		root := f.TempDir()
		gittest.Check(f, txtar.Write(archive, root))
		snapshot, err := mirror.Folder(f.Context(), root)
		gittest.Check(f, err)
		tips, err := snapshot.Comparisons(f.Context())
		gittest.Check(f, err)
		for _, file := range archive.Files {
			if ours(file.Name) {
				f.Add(uint8(len(subjects)), file.Data)
				subjects = append(subjects, subject{tips[0].Tree, root, file})
			}
		}
	}
	if len(subjects) == 0 {
		f.Fatal("there are no seeds")
	}
	f.Fuzz(func(t *testing.T, which uint8, text []byte) {
		s := subjects[int(which)%len(subjects)]
		write := func(data []byte) { gittest.Check(t, os.WriteFile(filepath.Join(s.root, s.Name), data, 0o600)) }
		write(text)
		defer write(s.Data)
		read := func() scan.Outcome { return NewReader(t.Context(), s.tree, nil).Read(mirror.Item{Path: s.Name}) }
		o := read()
		if o.Bucket == decide.Failed || strings.Contains(o.Detail, "parser crashed") || (o.Bucket == decide.Checked) != (o.Detail == "") {
			t.Errorf("%s is %s: %q", s.Name, o.Bucket, o.Detail)
		}
		for _, p := range o.Packages {
			if p.Source == registry && (p.Name == "" || p.Version == "" || strings.ContainsAny(p.Name+p.Version, " \t\n\"<>=,;")) {
				t.Errorf("%s asks about %+v", s.Name, p)
			}
		}
		if again := read(); !reflect.DeepEqual(o.Packages, again.Packages) || o.Bucket != again.Bucket {
			t.Errorf("%s gives %+v, and then %+v", s.Name, o, again)
		}
	})
}
