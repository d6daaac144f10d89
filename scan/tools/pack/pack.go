package pack

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed rules
var files embed.FS

// shared is the file of a language's folder that holds no rule, only the YAML
// anchors that its other files use.
const shared = "shared.yml"

// Languages lists the folders of the pack.
var Languages = []string{"python", "javascript", "go", "java", "csharp", "templates"}

// Version changes with any rule.
var Version = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "rules/*/*.yml") // The pattern is valid.
	for _, name := range names {
		text, _ := files.ReadFile(name) // It is embedded.
		fmt.Fprintf(sum, "%s %d %s", name, len(text), text)
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
})

// Config returns the rules for some of Languages, as JSON for semgrep's --config.
func Config(languages ...string) ([]byte, error) {
	type config struct {
		Rules []any `json:"rules"`
	}
	var all config
	for _, language := range languages {
		anchors, err := files.ReadFile(path.Join("rules", language, shared))
		if err != nil {
			return nil, err
		}
		names, _ := fs.Glob(files, path.Join("rules", language, "*.yml"))
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return path.Base(name) == shared }) {
			text, _ := files.ReadFile(name)
			var one config
			if err := yaml.Unmarshal(slices.Concat(anchors, text), &one); err != nil {
				return nil, fmt.Errorf("%s, with %s before it: %w", name, shared, err)
			}
			all.Rules = append(all.Rules, one.Rules...)
		}
	}
	return json.Marshal(all)
}
