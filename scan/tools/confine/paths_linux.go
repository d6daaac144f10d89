package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// without returns paths that cover all of allowed but what is private, and never
// all of shared. Landlock can only allow, so a folder that holds such a path
// gives way to its other entries.
func without(allowed, private []string, shared string) []string {
	private, shared = resolved(private), Resolve(shared)
	var paths []string
	for pending := resolved(allowed); len(pending) > 0; pending = pending[1:] {
		switch path := pending[0]; {
		case path == shared, slices.ContainsFunc(private, func(p string) bool { return Within(path, p) }):
		case Within(shared, path), slices.ContainsFunc(private, func(p string) bool { return Within(p, path) }):
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				// A link is allowed or not by where it leads.
				if entry.Type()&os.ModeSymlink == 0 {
					pending = append(pending, filepath.Join(path, entry.Name()))
				}
			}
		default:
			paths = append(paths, path)
		}
	}
	return paths
}

// Within reports whether a clean path is folder or lies below it.
func Within(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

func resolved(paths []string) (all []string) {
	for _, path := range paths {
		if filepath.IsAbs(path) {
			all = append(all, Resolve(filepath.Clean(path)))
		}
	}
	return all
}

// Resolve follows links in as much of a path as exists: a private file may be made later.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if path == "/" {
		return path
	}
	return filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
}
