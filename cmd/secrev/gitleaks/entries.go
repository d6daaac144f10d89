package gitleaks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"secrev/decide"
	"secrev/mirror"
)

// An entry is one thing that gitleaks was told to ignore.
type entry struct {
	// origin says where it stands.
	origin string
	// flaw says why it cannot be matched at all.
	flaw string
	// It names either a line, of a commit or of the files on disk, or paths.
	commit, path string
	line         int
	paths        *regexp.Regexp
	// rules, unless empty, are the only ones that it is about.
	rules []string
}

// maxFile is the largest file that is searched for comments.
const maxFile = 32 << 20

// read returns the entries in the files on disk.
func read(ctx context.Context, files *mirror.Snapshot) ([]entry, error) {
	items, err := files.Tip(ctx)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, item := range items {
		if item.Kind != mirror.File {
			continue
		}
		content, err := files.Open(ctx, item)
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(io.LimitReader(content, maxFile))
		if err := errors.Join(err, content.Close(), ctx.Err()); err != nil {
			return nil, err
		}
		parse := map[string]func(string, []byte) ([]entry, error){".gitleaksignore": fingerprints, ".gitleaks.toml": allowlists, "gitleaks.toml": allowlists}[item.Path]
		if parse == nil {
			entries = append(entries, comments(item.Path, data)...)
			continue
		}
		text, err := decide.Text(data)
		if err != nil {
			return nil, err
		}
		more, err := parse(item.Path, text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", item.Path, err)
		}
		entries = append(entries, more...)
	}
	return entries, nil
}

func comments(path string, data []byte) []entry {
	// It is in two pieces so that this line is not one.
	marker := []byte("gitleaks" + ":allow")
	if path == decide.PolicyFile || !bytes.Contains(data, marker) {
		return nil
	}
	var entries []entry
	for i, line := range bytes.Split(data, []byte("\n")) {
		if bytes.Contains(line, marker) {
			entries = append(entries, entry{origin: fmt.Sprintf("the allow comment at %s:%d", path, i+1), path: path, line: i + 1})
		}
	}
	return entries
}

// fingerprints reads lines of the form [commit:]path:rule:line.
func fingerprints(name string, text []byte) ([]entry, error) {
	form := regexp.MustCompile(`^(?:([0-9a-f]{40}|[0-9a-f]{64}):)?(.+):([^:]+):(\d{1,9})(?:\s+#.*)?$`)
	var entries []entry
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		e := entry{origin: fmt.Sprintf("%s:%d", name, i+1), flaw: "it is not [commit:]path:rule:line"}
		if match := form.FindStringSubmatch(line); match != nil {
			e.flaw, e.commit, e.rules = "", match[1], match[3:4]
			e.path = strings.TrimPrefix(strings.ReplaceAll(match[2], `\`, "/"), "./")
			e.line, _ = strconv.Atoi(match[4]) // It is up to nine digits.
		}
		entries = append(entries, e)
	}
	return entries, nil
}

type allowlist struct {
	Condition                                       string
	Paths, Regexes, Stopwords, Commits, TargetRules []string
}

// lists holds both the older, single form and the newer.
type lists struct {
	Allowlist  allowlist
	Allowlists []allowlist
}

func allowlists(name string, text []byte) ([]entry, error) {
	var config struct {
		lists
		Rules []struct {
			ID string
			lists
		}
	}
	if err := toml.Unmarshal(text, &config); err != nil {
		if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := wrong.Position()
			err = fmt.Errorf("line %d, column %d: %w", line, column, err)
		}
		return nil, err
	}
	all := append(slices.Clone(config.Allowlists), config.Allowlist)
	for _, rule := range config.Rules {
		for _, list := range append(rule.Allowlists, rule.Allowlist) {
			list.TargetRules = []string{rule.ID}
			all = append(all, list)
		}
	}
	var entries []entry
	for _, list := range all {
		others := len(list.Regexes) + len(list.Stopwords) + len(list.Commits)
		for _, pattern := range list.Paths {
			e := entry{origin: fmt.Sprintf("the path %s in %s", pattern, name), rules: list.TargetRules}
			var err error
			if e.paths, err = regexp.Compile(pattern); err != nil {
				e.flaw = "it is not a regular expression"
			} else if others > 0 && (strings.EqualFold(list.Condition, "and") || list.Condition == "&&") {
				e.flaw = "it holds only together with a pattern or commit"
			}
			entries = append(entries, e)
		}
		// These are not quoted, because people put the secrets themselves there.
		entries = append(entries, slices.Repeat([]entry{{origin: "a regex, stopword or commit in " + name, flaw: "only paths are imported"}}, others)...)
	}
	return entries, nil
}
