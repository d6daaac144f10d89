package board

import (
	"regexp"
	"strings"

	"secrev/app/access"
)

func hiddenNames(repos []*Repo, viewer access.Viewer) map[string]bool {
	hidden := map[string]bool{}
	for _, repo := range repos {
		if !viewer.Reads(repo.ID) {
			hidden[strings.ToLower(repo.Name)] = true
		}
	}
	return hidden
}

var pathLike = regexp.MustCompile(`[\w.-]+(/[\w.-]+)+`)

// veil takes the names of hidden repositories out of an error about a visible
// one. Several share a request to GitHub, and so its failure.
func (v *View) veil(text string) string {
	if v.Whole {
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
	if v.Whole || len(repo.Waiting) == 0 {
		return repo
	}
	own := *repo
	own.Waiting = make([]string, len(repo.Waiting))
	for i, reason := range repo.Waiting {
		own.Waiting[i] = v.veil(reason)
	}
	return &own
}
