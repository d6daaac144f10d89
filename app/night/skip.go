package night

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"secrev/decide"
)

// A SkipList holds the names in the central skip file, in lower case.
type SkipList map[string]bool

// ReadSkipList reads a file of one name a line, with # comments. One that is
// not there skips nothing.
func ReadSkipList(file string) (SkipList, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text, err := decide.Text(data)
	list := SkipList{}
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if name, _, _ := strings.Cut(line, "#"); plain(name) != "" {
			list[plain(name)] = true
		}
	}
	return list, err
}

func plain(name string) string {
	return strings.TrimSuffix(strings.TrimRight(strings.ToLower(filepath.ToSlash(strings.TrimSpace(name))), "/"), ".git")
}

// Has reports whether the list names a repository: as OWNER/NAME, path or URL, or by NAME alone.
func (l SkipList) Has(name, url string) bool {
	return l[plain(name)] || l[plain(url)] || l[path.Base(plain(name))]
}
