package lockfile

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
)

//go:embed *.go
var source embed.FS

// Version changes with this package's source and with its extractors.
var Version = sync.OnceValue(func() string {
	digest := sha256.New()
	entries, _ := source.ReadDir(".") // It is embedded.
	for _, entry := range entries {
		if text, _ := source.ReadFile(entry.Name()); !strings.HasSuffix(entry.Name(), "_test.go") {
			fmt.Fprintf(digest, "%s\x00%s\x00", entry.Name(), text)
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
