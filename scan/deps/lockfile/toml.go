package lockfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func (f file) decodeTOML(into any) error {
	err := toml.Unmarshal(f.text, into)
	if located, is := errors.AsType[*toml.DecodeError](err); is {
		line, _ := located.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

// entryLines returns a function that gives, call by call, the line of each entry with a name.
func (f file) entryLines() func(name string) int {
	lines := map[string][]int{}
	for i, line := range f.lines() {
		if name, found := strings.CutPrefix(line, "name = "); found {
			name = strings.Trim(name, `"' `)
			lines[name] = append(lines[name], i+1)
		}
	}
	return func(name string) (line int) {
		if left := lines[name]; len(left) > 0 {
			line, lines[name] = left[0], left[1:]
		}
		return line
	}
}

// fieldsOf reads a dependency that is a table, or a string that stands for its version.
func fieldsOf(value any) map[string]any {
	if fields, is := value.(map[string]any); is {
		return fields
	}
	return map[string]any{"version": value}
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}

// sourceOf tells where the keys of a dependency's table lead. It is empty for a registry.
func sourceOf(fields map[string]any) string {
	has := func(keys ...string) bool {
		for _, key := range keys {
			if fields[key] != nil && fields[key] != false {
				return true
			}
		}
		return false
	}
	switch {
	case has("git", "vcs", "hg", "svn"):
		return git
	case has("path", "directory", "editable", "virtual"):
		return workspace
	}
	return ""
}
