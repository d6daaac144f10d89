package shown

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan/secrets"
)

const (
	// reach is how many lines an excerpt has on each side of its place, and
	// longestLine the most bytes in one.
	reach       = 3
	longestLine = 400
	// mostTries bounds the values of one excerpt that are tried as known secrets, since each try is slow.
	mostTries = 1500
	// shortest is the length below which a value is not tried.
	shortest = 4
)

// A Quoter makes excerpts that are safe to keep. They are for people and are
// stored, so it hides more than a Tree does. It is not safe for concurrent use.
type Quoter struct {
	tree *Tree
	ids  map[string]bool
	// tried remembers, for each value, whether it is a secret.
	tried map[string]bool
}

// NewQuoter reads a whole tree for its secrets, and keeps the text of only some
// paths. ids are those of the secrets that are known from anywhere else in the
// repository: its history, its archives, or a scanner with other rules.
func NewQuoter(ctx context.Context, view *mirror.View, paths, ids []string) (*Quoter, error) {
	tree, err := load(ctx, mirror.Comparison{Tree: view}, func(path string) bool { return !slices.Contains(paths, path) })
	q := &Quoter{tree: tree, ids: map[string]bool{}, tried: map[string]bool{}}
	for _, id := range ids {
		q.ids[id] = true
	}
	return q, err
}

// Quote returns the lines around a finding's first place, with the number of the
// first of them. Its error says, to a reader, why there are none.
func (q *Quoter) Quote(f decide.Finding) (first int, lines []string, err error) {
	at := f.First()
	file := q.tree.At(at.Path)
	switch {
	case file == nil:
		return 0, nil, errors.New("the commit has no such file")
	case errors.Is(file.Err, mirror.ErrOversize):
		return 0, nil, errors.New("the file is over 1 MiB, too large to be sure of its secrets")
	case errors.Is(file.Err, ErrBinary), errors.Is(file.Err, errRedaction):
		return 0, nil, file.Err
	case file.Err != nil:
		return 0, nil, errors.New("the file could not be read")
	}
	all := file.Lines()
	if at.Line < 1 || at.Line > len(all) {
		return 0, nil, errors.New("the file has no such line")
	}
	if len(all[at.Line-1]) > longestLine {
		return 0, nil, errors.New("its line is too long to show whole")
	}
	first = max(at.Line-reach, 1)
	if lines, err = q.redact(all, first-1, min(at.Line+reach, len(all))); err != nil {
		return 0, nil, err
	}
	// Only the id of a secret says what its value is.
	unplaced := slices.ContainsFunc(f.CWE, func(cwe string) bool { return slices.Contains(credentialCWEs, cwe) })
	if f.Kind == decide.Secret {
		unplaced = !strings.Contains(lines[at.Line-first], mask)
	}
	if unplaced {
		return 0, nil, errors.New("it is not certain where on its line the secret lies")
	}
	return first, lines, nil
}

// redact returns all[from:to] without what is, or may be, a secret.
func (q *Quoter) redact(all []string, from, to int) ([]string, error) {
	lines := slices.Clone(all[from:to])
	for i, line := range lines {
		switch lines[i] = strings.TrimSuffix(line, "\r"); {
		case len(line) > longestLine: // To cut it could leave a half of what only the whole gives away.
			lines[i] = "[a long line, left out]"
		case from+i > 0 && endsBlock(all[from+i-1], line):
			lines[i] = mask
		}
	}
	values := candidates(lines)
	if len(values) > mostTries {
		return nil, errors.New("the lines hold too many values to check each against the known secrets")
	}
	hide := hider(slices.DeleteFunc(values, func(value string) bool { return !q.isSecret(value) }))
	for i, line := range lines {
		line = opaque.ReplaceAllStringFunc(byteList.ReplaceAllLiteralString(hide.Replace(line), mask), func(run string) string {
			if secrets.LooksGenerated(run) {
				return mask
			}
			return run
		})
		lines[i] = decide.Printable(strings.ReplaceAll(q.tree.Redact(line), "\t", "    "))
	}
	return lines, nil
}

// endsBlock reports whether a line may be the short end of a key that has no armour.
func endsBlock(previous, line string) bool {
	const fullLine = 32
	body := loneRun.FindStringSubmatch(previous)
	return body != nil && len(body[1]) >= fullLine && secrets.LooksGenerated(body[1]) && loneRun.MatchString(line)
}

// credentialCWEs are those of a password, key or other credential that is written into code.
var credentialCWEs = []string{"CWE-259", "CWE-321", "CWE-798"}

var (
	// opaque matches what may be a key, a part of one, or a secret in an encoding.
	opaque  = regexp.MustCompile(`[A-Za-z0-9+/_-]{16,}={0,2}`)
	loneRun = regexp.MustCompile(`^\W*?([A-Za-z0-9+/_-]+)=*(?:\\[nr])*\W*$`)
	// byteList matches eight or more bytes in hex, as a key is printed or written into code.
	byteList = regexp.MustCompile(`(?i)(?:(?:0x|\\x|%)[0-9a-f]{2}[, ]*){8,}|\b(?:[0-9a-f]{2}[: ]){7,}[0-9a-f]{2}\b`)
	// shapes match, in their last group, each way in which a line can hold a value.
	shapes = []*regexp.Regexp{
		regexp.MustCompile(`"((?:\\.|[^"\\])*)"`), regexp.MustCompile(`'((?:\\.|[^'\\])*)'`), regexp.MustCompile("`([^`]*)`"),
		regexp.MustCompile(`>([^<]+)<`), regexp.MustCompile(`^\s*(.*\S)`), regexp.MustCompile(`[=:]\s*(.*\S)`), regexp.MustCompile(`[=:](\S+)`),
		regexp.MustCompile(`\s-\w(\S+)`), regexp.MustCompile(`\S+`), regexp.MustCompile(`(\S+)[.,;:!?)](?:\s|$)`), regexp.MustCompile("[^\\s\"'`]+"),
		regexp.MustCompile("[^\\s\"'`=:,;|()<>{}\\[\\]]+"), regexp.MustCompile("[^\\s\"'`=:,;|()<>{}\\[\\]/@&?]+"),
		regexp.MustCompile(`[A-Za-z0-9+/]+=*`), regexp.MustCompile(`\w+`),
	}
)

// candidates returns, each once, the parts of some lines that could be a value.
func candidates(lines []string) (values []string) {
	for _, line := range lines {
		for _, shape := range shapes {
			for _, m := range shape.FindAllStringSubmatch(line, -1) {
				if value := m[len(m)-1]; len(value) >= shortest && !strings.Contains(value, strings.Trim(mask, "[]")) {
					values = append(values, value)
				}
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// isSecret reports whether a value is a known secret, or decodes to a text that holds one.
func (q *Quoter) isSecret(value string) bool {
	if q.isKnown(value) {
		return true
	}
	return slices.ContainsFunc(decodings(value), func(text string) bool {
		return q.tree.Redact(text) != text || slices.ContainsFunc(candidates([]string{text}), q.isKnown)
	})
}

func (q *Quoter) isKnown(value string) bool {
	known, tried := q.tried[value]
	if !tried && len(q.ids) > 0 {
		known = q.ids[decide.SecretID(value)]
		q.tried[value] = known
	}
	return known
}

// decodings returns the texts that a value is in base64, hex or a URL's escapes.
func decodings(value string) (texts []string) {
	add := func(data []byte, err error) {
		if text := string(data); err == nil && text != value && len(text) >= shortest && utf8.ValidString(text) {
			texts = append(texts, text)
		}
	}
	add(base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(value, "="))))
	add(hex.DecodeString(value))
	if text, err := url.PathUnescape(value); err == nil {
		add([]byte(text), nil)
	}
	return texts
}
