// Package internal_test holds the rules about what may import what.
package internal_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestImportsPointOneWay(t *testing.T) {
	// The module's root only embeds app.yml.
	height := map[string]int{"cmd": 5, "handlers": 4, "app": 3, "scan": 2, "mirror": 1, "decide": 1, "": 0}
	top := func(path string) string { return strings.Split(path+"/", "/")[1] }
	edges := 0
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "secrev/...") {
		paths := strings.Fields(line)
		from := top(paths[0])
		for _, path := range paths[1:] {
			if from == "internal" || !strings.HasPrefix(path+"/", "secrev/") || top(path) == from {
				continue
			}
			edges++
			if to, layered := height[top(path)]; !layered || to >= height[from] {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
	if edges == 0 {
		t.Error("no import was checked")
	}
}

func TestDecideHasNoIO(t *testing.T) {
	imports := goList(t, "-f", `{{join .Imports "\n"}}`, "secrev/decide")
	for _, banned := range []string{"os", "os/exec", "io/fs", "path/filepath", "net", "net/http", "log", "log/slog", "math/rand", "math/rand/v2", "crypto/rand"} {
		if slices.Contains(imports, banned) {
			t.Errorf("decide imports %s", banned)
		}
	}
}

func TestCompanionLinksNoService(t *testing.T) {
	linked := goList(t, "-deps", "secrev/cmd/secrev")
	if !slices.Contains(linked, "secrev/decide") {
		t.Fatalf("the companion does not link decide: %v", linked)
	}
	for _, path := range linked {
		for _, banned := range []string{"sqlite", "pgx", "goose", "riverqueue", "go-github", "ghinstallation", "slack", "anthropic", "openai", "secrev/app/store", "betterleaks/detect$"} {
			if strings.Contains(path+"$", banned) {
				t.Errorf("the companion links %s", path)
			}
		}
	}
}
