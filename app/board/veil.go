package board

import (
	"regexp"
	"strings"

	"secrev/app/access"
)

func (s *snapshot) hiddenNames(viewer access.Viewer) map[string]bool {
	if viewer.All {
		return nil
	}
	hidden := map[string]bool{}
	for _, name := range s.status.Removed {
		hidden[strings.ToLower(name)] = true
	}
	for _, repo := range s.repos {
		if name := strings.ToLower(repo.Name); viewer.Reads(repo.ID) {
			delete(hidden, name) // It can have the name of a removed one.
		} else {
			hidden[name] = true
		}
	}
	return hidden
}

var pathLike = regexp.MustCompile(`[\w.-]+(/[\w.-]+)+`)

// veil takes the names of hidden repositories out of an error about a visible
// one. Several share a request to GitHub, and so its failure.
func (v *View) veil(text string) string {
	if len(v.hidden) == 0 {
		return text
	}
	return pathLike.ReplaceAllStringFunc(text, func(path string) string {
		parts := strings.Split(strings.ToLower(path), "/")
		for i := range parts[1:] {
			name := parts[i] + "/" + strings.TrimRight(parts[i+1], ".")
			if v.hidden[name] || v.hidden[strings.TrimSuffix(name, ".git")] {
				return "[another repository]"
			}
		}
		return path
	})
}

func (v *View) veiled(repo *Repo) *Repo {
	if len(v.hidden) == 0 || len(repo.Waiting) == 0 {
		return repo
	}
	own := *repo
	own.Waiting = make([]string, len(repo.Waiting))
	for i, reason := range repo.Waiting {
		own.Waiting[i] = v.veil(reason)
	}
	return &own
}
