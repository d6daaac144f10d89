package sandbox

import (
	"archive/tar"
	"context"
	"io"
	"io/fs"
	"path"
	"time"

	"secrev/mirror"
	"secrev/scan/deep/shown"
)

// contents is what a copy holds: regular files of redacted text, and no link.
// It reaches the sandbox through a pipe, and so is never on the host's disk.
type contents struct {
	files   []file
	omitted []string
}

type file struct {
	name, text string
	executable bool
}

func gather(ctx context.Context, tree *shown.Tree, view *mirror.View) (c contents, err error) {
	var executable map[string]bool
	if view != nil {
		if executable, err = view.Executables(ctx); err != nil {
			return c, err
		}
	}
	// A crafted tree can have ".." in a path, or a file and a folder of one name.
	folders := map[string]bool{}
	for _, f := range tree.Files() {
		for dir := path.Dir(f.Name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, f := range tree.Files() {
		if f.Err != nil || !fs.ValidPath(f.Name) || folders[f.Name] {
			c.omitted = append(c.omitted, f.Name)
		} else {
			c.files = append(c.files, file{f.Name, f.Text, executable[f.Item.Path]})
		}
	}
	return c, nil
}

// with returns the files after edits, in which nil takes a file away.
func (c contents) with(edits map[string]*string) []file {
	files := make([]file, 0, len(c.files))
	for _, f := range c.files {
		if text, edited := edits[f.name]; text != nil {
			f.text = *text
		} else if edited {
			continue
		}
		files = append(files, f)
	}
	return files
}

// written is the time of every file, so that two copies look alike. Zip cannot hold an earlier one than 1980.
var written = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func archive(to io.Writer, files []file) error {
	w := tar.NewWriter(to)
	for _, f := range files {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: f.name, Size: int64(len(f.text)), Mode: 0o644, ModTime: written}
		if f.executable {
			header.Mode = 0o755
		}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.WriteString(w, f.text); err != nil {
			return err
		}
	}
	return w.Close()
}
