package tools

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
)

// safePath returns a path that every file system and program takes literally.
// Ordinary parts stay, so that relative references and rules about paths still
// work. No part starts with a dot, so none is hidden, "..", ".git", or a tool's
// dot-file.
func safePath(name string) string {
	const longest = 400
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if !isPlain(part) {
			parts[i] = alias(part, part)
		}
	}
	if safe := strings.Join(parts, "/"); len(safe) <= longest {
		return safe
	}
	return alias(name, parts[len(parts)-1])
}

// alias returns a plain name that stands for identity, and ends as name does.
func alias(identity, name string) string {
	const tail = 40
	sum := sha256.Sum256([]byte(identity))
	name = strings.Map(func(r rune) rune {
		if isPlainRune(r) {
			return r
		}
		return '_'
	}, path.Base(name))
	return fmt.Sprintf("_%x_%s", sum[:6], strings.TrimRight(name[max(len(name)-tail, 0):], "."))
}

func isPlainRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-' || r == '.'
}

func isPlain(part string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(part), ".")
	device := slices.Contains([]string{"con", "prn", "aux", "nul", "com", "lpt"}, strings.TrimRight(stem, "0123456789"))
	return stem != "" && !device && len(part) <= 100 && part[0] != '-' && part[len(part)-1] != '.' &&
		!strings.ContainsFunc(part, func(r rune) bool { return !isPlainRune(r) })
}
