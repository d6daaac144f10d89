package providers

import (
	"cmp"
	"path"
	"regexp"
	"strings"
)

// The first match wins, so a model that is named after two comes under its maker.
var families = []struct {
	name string
	id   *regexp.Regexp
}{
	{"deepseek", regexp.MustCompile(`deepseek`)},
	{"claude", regexp.MustCompile(`claude|anthropic|\b(fable|opus|sonnet|haiku)\b`)},
	{"gpt", regexp.MustCompile(`gpt|codex|\bo\d\b`)},
	{"gemini", regexp.MustCompile(`gemini|gemma`)},
	{"qwen", regexp.MustCompile(`qwen|qwq`)},
	{"mistral", regexp.MustCompile(`stral|mixtral`)},
	{"llama", regexp.MustCompile(`(^|[^o])llama`)},
}

var firstWord = regexp.MustCompile(`[a-z]+`)

// Family is the same for models of one maker, however they are reached, as far
// as their names tell. For a name that it does not know, it is the ID's first word.
func Family(name string) string {
	kind, id, _ := strings.Cut(strings.ToLower(name), "/")
	if kind == "anthropic" || kind == "claude-code" {
		return "claude"
	}
	for _, f := range families {
		if f.id.MatchString(id) {
			return f.name
		}
	}
	return cmp.Or(firstWord.FindString(path.Base(id)), id)
}
