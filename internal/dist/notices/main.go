// Command notices prints the licences of all that is linked into a program for
// one system, and fails if a module has none.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 || !strings.Contains(os.Args[1], "-") {
		log.Fatal("usage: notices SYSTEM-ARCH ./cmd/PROGRAM")
	}
	linked, err := list(os.Args[1], os.Args[2])
	if err == nil {
		err = write(os.Stdout, path.Base(os.Args[2]), linked)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// A pkg is what go list says of a package. Those of the standard library have no module.
type pkg struct {
	ImportPath, Dir, Root string
	EmbedFiles            []string
	Module                *module
}

type module struct {
	Path, Version, Dir string
	Main               bool
}

func list(system, program string) (linked []pkg, err error) {
	goos, goarch, _ := strings.Cut(system, "-")
	cmd := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,Root,EmbedFiles,Module", program)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	out, err := cmd.Output()
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var p pkg
		err = decoder.Decode(&p)
		linked = append(linked, p)
	}
	return linked, err
}

var (
	licence = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying)\b`)
	notice  = regexp.MustCompile(`(?i)^(notice|patents|copyright|authors)\b`)
)

func write(out io.Writer, program string, linked []pkg) error {
	byModule := map[module][]pkg{}
	for _, p := range linked {
		m := module{Path: "The Go standard library", Version: runtime.Version(), Dir: p.Root}
		if p.Module != nil {
			m = *p.Module
		}
		if !m.Main {
			byModule[m] = append(byModule[m], p)
		}
	}
	var text strings.Builder
	var failure error
	fmt.Fprintf(&text, "%s contains the works below, unchanged, each under its own licence.\n"+
		"The source of a module is at its path, and go mod download PATH@VERSION fetches it.\n", program)
	for _, m := range slices.SortedFunc(maps.Keys(byModule), func(a, b module) int { return strings.Compare(a.Path, b.Path) }) {
		failure = errors.Join(failure, m.describe(&text, byModule[m]))
	}
	if failure != nil {
		return failure
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// describe names the data that a module embeds, and prints its terms. Code that
// it took from elsewhere has those in a folder between its root and a package.
func (m module) describe(out io.Writer, packages []pkg) error {
	fmt.Fprintf(out, "\n%s\n%s %s\n", strings.Repeat("=", 80), m.Path, m.Version)
	folders := map[string]bool{m.Dir: true}
	for _, p := range packages {
		for _, file := range p.EmbedFiles {
			fmt.Fprintf(out, "with the data of %s/%s\n", p.ImportPath, file)
		}
		for dir := p.Dir; len(dir) > len(m.Dir); dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	licensed := false
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := entry.Name()
			if entry.IsDir() || filepath.Ext(name) == ".go" || !licence.MatchString(name) && !notice.MatchString(name) {
				continue
			}
			file := filepath.Join(dir, name)
			terms, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			terms = bytes.TrimRight(terms, " \r\n")
			licensed = licensed || dir == m.Dir && licence.MatchString(name) && len(terms) > 0
			fmt.Fprintf(out, "\n--- %s\n\n%s\n", filepath.ToSlash(file[len(m.Dir)+1:]), terms)
		}
	}
	if !licensed {
		return fmt.Errorf("%s %s has no licence file in %s, so it cannot be passed on", m.Path, m.Version, m.Dir)
	}
	return nil
}
