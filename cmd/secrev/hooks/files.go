package hooks

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// WriteFile replaces a file all at once, so that no reader, and no shell that
// is running it, sees half of it.
func WriteFile(name string, data []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(name), ".secrev-*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close(), os.Chmod(file.Name(), mode)); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // The first error is the one to tell.
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// contentOf returns what a regular file holds, or nil. It waits on no pipe.
func contentOf(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(path) // One that cannot be read matches nothing.
	return data
}

// isOurs reports whether secrev, of any version, wrote a script.
func isOurs(file string) bool {
	return bytes.HasPrefix(contentOf(file), []byte(signature))
}

// willCreate notes a path for uninstall, if it is not there yet.
func (in *Installation) willCreate(path string) {
	if !exists(path) && !slices.Contains(in.Created, path) {
		in.Created = append(in.Created, path)
	}
}

func (in *Installation) mkdir(dir string) error {
	for at := dir; !exists(at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		in.willCreate(at)
	}
	return os.MkdirAll(dir, 0o700)
}

// asideDir is where install puts what it finds in its hooks folder and did not write.
func (in *Installation) asideDir() string { return in.Dir + ".set-aside" }

func (in *Installation) setAside(file string) error {
	if err := os.MkdirAll(in.asideDir(), 0o700); err != nil {
		return err
	}
	to := filepath.Join(in.asideDir(), filepath.Base(file))
	for exists(to) {
		to += "~"
	}
	in.SetAside = append(in.SetAside, to)
	return os.Rename(file, to)
}

// remove deletes the installation's folder, and what else it created and
// nobody has put anything in since.
func (in *Installation) remove() error {
	entries, _ := os.ReadDir(in.hooksDir()) // It may be gone already.
	for _, entry := range entries {
		if file := filepath.Join(in.hooksDir(), entry.Name()); !isOurs(file) {
			if err := in.setAside(file); err != nil {
				return err
			}
		}
	}
	if err := os.RemoveAll(in.Dir); err != nil {
		return err
	}
	// Another installation may have made the two folders that we all share.
	paths := append(slices.Clone(in.Created), filepath.Dir(in.Dir), filepath.Dir(filepath.Dir(in.Dir)))
	slices.Sort(paths)
	for _, path := range slices.Backward(paths) {
		if info, err := os.Lstat(path); err == nil && (info.IsDir() || info.Size() == 0) {
			_ = os.Remove(path) // A folder that is not empty stays.
		}
	}
	return nil
}
