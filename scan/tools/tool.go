package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"regexp"
	"sync"
	"time"

	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/secrets"
)

// A tool is an adapter as the gate sees it.
type tool struct {
	adapter
	settings *settings
}

// Name implements scan.Scanner.
func (t *tool) Name() string { return t.name }

// Reads implements scan.Scanner.
func (t *tool) Reads(kinds scan.Kinds) bool { return kinds&t.reads != 0 }

// Basis implements scan.Tool.
func (t *tool) Basis() string { return t.basis }

// locate looks every time, so that a running App sees a program come, change and go.
func (t *tool) locate() string { return locate(cmp.Or(t.program, t.name), t.settings.dir) }

// Install implements scan.Tool.
func (t *tool) Install() string {
	if t.locate() != "" {
		return ""
	}
	return t.install
}

// source is this package without its tests. A test holds that the patterns miss no file.
//
//go:embed *[^t].go *[^s]t.go
var source embed.FS

var sourceDigest = sync.OnceValue(func() []byte {
	sum := sha256.New()
	entries, _ := source.ReadDir(".")
	for _, entry := range entries {
		text, _ := source.ReadFile(entry.Name()) // It is embedded.
		sum.Write(text)
	}
	return sum.Sum(nil)
})

// Version covers the program, the adapter, its rules, and the secret scanner,
// which redacts and rates. For a tool that asks a server, it covers the date.
func (t *tool) Version() string {
	sum := sha256.New()
	fmt.Fprintln(sum, stamp(t.locate()), string(sourceDigest()), secrets.Version())
	if t.version != nil {
		fmt.Fprintln(sum, t.version())
	}
	if t.network {
		fmt.Fprintln(sum, time.Now().UTC().Format(time.DateOnly))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// Affected implements scan.Contextual.
func (t *tool) Affected(ctx context.Context, tree *mirror.View, changed []string) ([]string, error) {
	if t.affected == nil {
		return nil, nil
	}
	return t.affected(ctx, tree, changed)
}

// Release runs the program confined, so it also shows that it can start that way.
func (t *tool) Release(ctx context.Context) (release string, err error) {
	offline := *t
	offline.network = false
	err = offline.inWorkspace(ctx, nil, func(b *batch) error {
		out, err := b.exec(ctx, "--version")
		if err != nil {
			return err
		} else if out.Code != 0 {
			return b.exited(out)
		}
		// A program that was built from source may have none.
		release = cmp.Or(string(regexp.MustCompile(`\d+\.\d+[\w.+-]*`).Find(out.Stdout)), "unversioned")
		return nil
	})
	return release, err
}
