package match

import (
	"path"
	"slices"
	"strings"
)

// A File is what the rules know of the place that a text comes from.
type File struct {
	Path string
	// Code is set for source code, where a value without quotes is an expression.
	Code bool
	// rooted is the path in lower case, after a slash.
	rooted string
}

// NewFile describes the file at a path with forward slashes.
func NewFile(name string) File {
	f := File{Path: name, rooted: "/" + strings.ToLower(name)}
	switch path.Ext(f.rooted) {
	case ".c", ".cc", ".cjs", ".cpp", ".cs", ".cxx", ".dart", ".ex", ".exs", ".go", ".groovy", ".h", ".hpp", ".java",
		".js", ".jsx", ".kt", ".kts", ".lua", ".m", ".mjs", ".mm", ".php", ".pl", ".pm", ".py", ".pyi", ".rb", ".rs",
		".scala", ".swift", ".tf", ".ts", ".tsx", ".vb", ".vue":
		f.Code = true
	}
	return f
}

// Is reports whether the path ends in one of the lower-case endings. One that
// starts with a slash is a whole name.
func (f File) Is(endings ...string) bool {
	return slices.ContainsFunc(endings, func(e string) bool { return strings.HasSuffix(f.rooted, e) })
}
