package deps

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"runtime/debug"
	"strings"
	"sync"
)

//go:embed extract.go lockfile/*.go
var source embed.FS

// version changes with the source of the readers, and with osv-scalibr.
var version = sync.OnceValue(func() string {
	digest := sha256.New()
	names, _ := fs.Glob(source, "lockfile/*.go") // The pattern is valid.
	for _, name := range append(names, "extract.go") {
		if text, _ := source.ReadFile(name); !strings.HasSuffix(name, "_test.go") {
			fmt.Fprintf(digest, "%s\x00%s\x00", name, text)
		}
	}
	if build, known := debug.ReadBuildInfo(); known {
		for _, module := range build.Deps {
			if strings.HasSuffix(module.Path, "/osv-scalibr") {
				fmt.Fprint(digest, module.Version)
			}
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:6])
})
