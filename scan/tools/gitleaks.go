package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan"
)

// gitleaks names no file that it read. So each copy ends in a sentinel, which a
// rule of ours matches: a file counts once gitleaks has reported its last line.
const (
	sentinel       = "secrev-end-of-copy"
	sentinelLine   = "\n\n" + sentinel + "\n"
	gitleaksConfig = "[extend]\nuseDefault = true\n[[rules]]\nid = '" + sentinel + "'\nregex = '" + sentinel + "'\nkeywords = ['" + sentinel + "']\n"
	gitleaksLimit  = 8 << 20
)

// blankLine starts each copy, since gitleaks skips a text that begins as some binary format does.
var blankLine = strings.Repeat(" ", 1<<10) + "\n"

// genericRules go by a name or a place, and not by the form of the value.
var genericRules = []string{
	"generic-api-key", "kubernetes-secret-yaml", "hashicorp-tf-password", "nuget-config-password", "curl-auth-header", "curl-auth-user",
	"sourcegraph-access-token", // It takes any commit's id, in a file that has the word.
}

func gitleaks() adapter {
	return adapter{
		name: "gitleaks", install: "go install github.com/zricethezav/gitleaks/v8@latest", reads: scan.File, limit: gitleaksLimit, batch: 2000,
		basis:   "its report names no files, so each copy ends in a marker that it must find",
		prepare: prepareForGitleaks, run: runGitleaks,
	}
}

// prepareForGitleaks keeps of a name only what a rule needs, since gitleaks
// skips lockfiles, vendored folders and much else by their paths.
func prepareForGitleaks(f *file) {
	name := strings.ToLower(path.Base(f.item.Path))
	switch extension := path.Ext(name); {
	case slices.Contains([]string{".php", ".tf", ".hcl", ".yml", ".yaml"}, extension):
		f.name = "file" + extension
	case name == "nuget.config":
		f.name = name
	default:
		f.name = "file.txt"
	}
	switch {
	case bytes.IndexByte(f.text[:min(len(f.text), 8<<10)], 0) >= 0:
		f.bucket, f.detail = decide.Opaque, "it is not text"
	case f.bucket == "" || f.cut:
		f.bucket, f.text = "", slices.Concat([]byte(blankLine), f.text, []byte(sentinelLine))
	}
}

type leak struct {
	RuleID, File, Secret string
	StartLine, EndLine   int
}

func runGitleaks(ctx context.Context, b *batch) error {
	config, err := b.write("config.toml", []byte(gitleaksConfig))
	if err != nil {
		return err
	}
	// The report holds the secrets, and so comes through a pipe and never a file.
	out, err := b.exec(ctx, "dir", "--config", config, "--report-format=json", "--report-path=-", "--exit-code=0",
		"--ignore-gitleaks-allow", "--max-decode-depth=0", "--no-banner", "--no-color", "--log-level=error", ".")
	if err != nil {
		return err
	}
	if out.Code != 0 && (bytes.Contains(out.Stderr, []byte("unknown command")) || bytes.Contains(out.Stderr, []byte("unknown flag"))) {
		return errors.New("gitleaks is too old for our arguments; upgrade it")
	}
	var leaks []leak
	if err := b.decode(out, &leaks); err != nil {
		return err
	} else if leaks == nil {
		return b.garbled()
	}
	for _, f := range b.files {
		f.text = f.text[len(blankLine) : len(f.text)-len(sentinelLine)]
	}
	// gitleaks tries its rules in no fixed order.
	decide.Sort(leaks, func(a, b leak) int {
		if a.StartLine != b.StartLine {
			return a.StartLine - b.StartLine
		}
		return strings.Compare(a.RuleID, b.RuleID)
	})
	for _, l := range leaks {
		if f := b.file(l.File); l.RuleID != sentinel {
			if err := l.each(f, f.survey().Add); err != nil {
				f.mark(decide.Failed, err.Error())
			}
		} else if f.cut {
			f.mark(decide.Partial, fmt.Sprintf("gitleaks reads only the first %d MiB", gitleaksLimit>>20))
		} else {
			f.mark(decide.Checked, "")
		}
	}
	for _, l := range slices.DeleteFunc(leaks, func(l leak) bool { return l.RuleID == sentinel }) {
		f := b.file(l.File)
		_ = l.each(f, func(from, to int) { // Its error is marked above.
			if f.flooded() {
				return
			}
			if finding, found := f.survey().Leak(l.RuleID, slices.Contains(genericRules, l.RuleID), from, to); found {
				f.add(finding)
			}
		})
	}
	return nil
}

// each calls found with the bytes of each occurrence of the secret on its lines.
// The columns that gitleaks gives are off in several ways.
func (l leak) each(f *file, found func(from, to int)) error {
	secret := []byte(l.Secret)
	from, to := f.span(max(l.StartLine-1, 1), max(l.EndLine, l.StartLine)-1)
	if !bytes.Contains(f.text[from:to], secret) {
		from, to = 0, len(f.text)
	}
	if len(secret) == 0 || !bytes.Contains(f.text[from:to], secret) {
		if strings.Contains(l.Secret, sentinel) {
			return nil // A last line such as "password:" has run on into our marker.
		}
		return errors.New("gitleaks reported a secret that is not in the file")
	}
	for at := bytes.Index(f.text[from:to], secret); at >= 0; at = bytes.Index(f.text[from:to], secret) {
		from += at + len(secret)
		found(from-len(secret), from)
	}
	return nil
}
