package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
	"secrev/scan/secrets"
)

// A file is one file of a batch, and what is known of it so far.
type file struct {
	item  mirror.Item
	kinds scan.Kinds
	// context is set if it is only there for the sake of others.
	context bool
	// text is what is copied: UTF-8, with no byte order mark.
	text []byte
	// cut is set if text is only the start of a file that is past the limit. It is
	// then Oversize, unless prepare says otherwise.
	cut bool
	// name is its path in its unit's folder, with forward slashes. It starts as
	// safePath of its path. prepare must keep it safe, and free of any name that
	// the program reads as its configuration.
	name string
	// arg is its path as the program is given it: "3/" and name.
	arg string

	bucket   decide.Bucket
	detail   string
	findings []decide.Finding
	// unsteady keeps the outcome out of the cache: a less busy machine may get further.
	unsteady bool
	// within is scan.Outcome's Within.
	within map[string]int
	// reading is what package lockfile made of it, and packages are those that an audit asks about.
	reading  scan.Outcome
	packages []scan.Package

	// digest, if set, stands for all that its outcome depends on, in place of its text.
	digest string
	// key is what the cache knows it by.
	key      string
	surveyed *secrets.Survey
	// ends has the offset after each line, once span needs it.
	ends []int
}

// mark gives the file a bucket, unless it has a worse one. The detail is the
// reason for any bucket but Checked. It should quote nothing of the file; the
// runner redacts it, and takes out temporary paths.
func (f *file) mark(bucket decide.Bucket, detail string) {
	for _, b := range decide.Buckets {
		if b == bucket && f.bucket != "" {
			return
		} else if b == f.bucket {
			break
		}
	}
	f.bucket, f.detail = bucket, detail
}

// report adds a finding at a line, which counts from 1, or is 0 for the whole
// file. The runner fills in Scanners, Evidence and the place with its excerpt.
// No field may quote the file, except through f.lines.
func (f *file) report(line int, finding decide.Finding) {
	finding.Places = []decide.Place{{Line: line, Excerpt: f.excerpt(line)}}
	f.add(finding)
}

// The limits on one file's findings.
const (
	maxListed   = 200
	maxFindings = 2000
)

// add takes a finding that has its place. It leaves out one that it has on that
// line already, and past maxListed those that cannot block.
func (f *file) add(finding decide.Finding) {
	if f.flooded() || len(f.findings) >= maxListed && !finding.Severity.Serious() {
		return
	}
	i := slices.IndexFunc(f.findings, func(old decide.Finding) bool { return old.ID == finding.ID && old.First().Line == finding.First().Line })
	if i < 0 {
		f.findings = append(f.findings, finding)
	} else if finding.Severity.Serious() && !f.findings[i].Severity.Serious() {
		f.findings[i] = finding
	}
}

// flooded reports whether the file has no room for another finding, which makes it oversize.
func (f *file) flooded() bool {
	if len(f.findings) >= maxFindings {
		f.mark(decide.Oversize, fmt.Sprintf("it has more than the limit of %d findings", maxFindings))
	}
	return len(f.findings) >= maxFindings
}

// load reads a file, or as much of it as the limit allows.
func load(ctx context.Context, tree *mirror.View, item mirror.Item, kinds scan.Kinds, limit int64) *file {
	f := &file{item: item, kinds: kinds, name: safePath(item.Path)}
	content, err := tree.Open(ctx, item)
	if err == nil {
		f.text, f.cut = make([]byte, min(content.Size, limit)), content.Size > limit
		_, err = io.ReadFull(content, f.text)
		if closing := content.Close(); !f.cut {
			err = errors.Join(err, closing)
		}
	}
	if err == nil && (!utf8.Valid(f.text) || bytes.HasPrefix(f.text, []byte("\ufeff"))) {
		f.text, err = decide.Text(f.text)
	}
	switch {
	case err != nil:
		f.mark(decide.Failed, err.Error())
	case f.cut:
		f.mark(decide.Oversize, fmt.Sprintf("it is larger than the limit of %d MiB", limit>>20))
	case isLFSPointer(f.text):
		f.mark(decide.Opaque, "a Git LFS pointer")
	}
	return f
}

// isLFSPointer is strict, so that code cannot hide under a pointer's first line.
func isLFSPointer(text []byte) bool {
	if len(text) > 200 {
		return false
	}
	words := strings.Fields(string(text))
	return len(words) == 6 && words[0] == "version" && words[1] == "https://git-lfs.github.com/spec/v1" && words[2] == "oid" &&
		strings.TrimRight(words[3], "0123456789abcdef") == "sha256:" && words[4] == "size" && strings.Trim(words[5], "0123456789") == ""
}
