package canary

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan/osv"
)

// marker starts each line that belongs to the key, and not to the product. The
// corpus is kept as txtar, so that this repository's scanners see only text. No
// name, comment or message in it may hint at an answer.
//
//	@@ CWE-22 CWE-73 high blocks=semgrep | path traversal through the chart's name
//	...the lines of the flaw, where ${NEW_STRIPE} would become a new secret...
//	@@
//
// The fields are:
//
//	CWE-N                           a right name for the flaw, the best first
//	critical, high, medium, low     its severity
//	blocks=A,B  lists=A,B           who must block on it, or report it; else it is for models
//	package=ECOSYSTEM,NAME,VERSION  a release with advisories
//	safe                            a look-alike
//	also                            one more place of the earlier entry with the same words
const marker = "@@"

// read turns each archive into a commit, whose message is the archive's comment.
// It makes up the secrets, and takes the markers out into the key.
func read(source fs.FS) ([]mirror.Draft, []Entry, error) {
	names, err := fs.Glob(source, "corpus/*.txtar")
	if err != nil {
		return nil, nil, err
	}
	var drafts []mirror.Draft
	var k keyMaker
	for _, name := range names {
		text, err := fs.ReadFile(source, name)
		if err != nil {
			return nil, nil, err
		}
		draft, err := k.commit(string(text))
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
		drafts = append(drafts, draft)
	}
	return drafts, k.key, nil
}

// A keyMaker gathers the key from the texts that it strips.
type keyMaker struct{ key []Entry }

func (k *keyMaker) commit(text string) (draft mirror.Draft, err error) {
	// A checkout on Windows may have changed the line ends.
	if text, err = withSecrets(strings.ReplaceAll(text, "\r\n", "\n")); err != nil {
		return draft, err
	}
	archive := txtar.Parse([]byte(text))
	if draft.Message, err = k.strip("", string(archive.Comment)); err != nil {
		return draft, err
	}
	draft.Files = map[string]string{}
	for _, file := range archive.Files {
		for i, e := range k.key {
			k.key[i].Past = e.Past || e.Spans[0].Path == file.Name
		}
		if draft.Files[file.Name], err = k.strip(file.Name, string(file.Data)); err != nil {
			return draft, err
		}
	}
	return draft, nil
}

// strip returns text without its markers. "@@ FIELDS | WHAT" opens a span, and
// "@@" alone closes it.
func (k *keyMaker) strip(path, text string) (string, error) {
	var kept []string
	var opening string
	span := Span{Path: path}
	for line := range strings.Lines(text) {
		rest, marked := strings.CutPrefix(strings.TrimSpace(line), marker)
		switch {
		case !marked:
			kept = append(kept, line)
		case opening == "" && rest != "":
			opening, span.Line = rest, len(kept)+1
		case opening != "" && rest == "" && len(kept) >= span.Line:
			span.End = len(kept)
			if err := k.add(opening, span); err != nil {
				return "", fmt.Errorf("%s: %w", span, err)
			}
			opening = ""
		default:
			return "", fmt.Errorf("%s: markers come in pairs, with lines between them", Span{Path: path, Line: len(kept) + 1})
		}
	}
	if opening != "" {
		return "", fmt.Errorf("%s: the marker is not closed", span)
	}
	return strings.Join(kept, ""), nil
}

func (k *keyMaker) add(opening string, span Span) error {
	fields, what, _ := strings.Cut(opening, "|")
	e := Entry{What: strings.TrimSpace(what), Spans: []Span{span}, Past: span.Path == ""}
	earlier := slices.IndexFunc(k.key, func(other Entry) bool { return other.What == e.What })
	if also := strings.TrimSpace(fields) == "also"; also && earlier >= 0 {
		k.key[earlier].Spans = append(k.key[earlier].Spans, span)
		return nil
	} else if also || earlier >= 0 || e.What == "" {
		return errors.New(`a marker needs words of its own after "|", or "also" and those of an earlier one`)
	}
	for field := range strings.FieldsSeq(fields) {
		if !e.set(field) {
			return fmt.Errorf("%q means nothing in a marker", field)
		}
	}
	if e.Safe == (e.Severity != "") {
		return errors.New(`a marker needs either a severity or "safe"`)
	}
	k.key = append(k.key, e)
	return nil
}

// set reads one field of a marker, and reports whether it is one.
func (e *Entry) set(field string) bool {
	name, value, _ := strings.Cut(field, "=")
	values := strings.Split(value, ",")
	switch {
	case field == "safe":
		e.Safe = true
	case strings.HasPrefix(field, "CWE-"):
		e.CWE = append(e.CWE, field)
	case slices.Contains([]decide.Severity{decide.Critical, decide.High, decide.Medium, decide.Low}, decide.Severity(field)):
		e.Severity = decide.Severity(field)
	case name == "blocks" && value != "":
		e.Blocks = values
	case name == "lists" && value != "":
		e.Lists = values
	case name == "package" && len(values) == 3:
		e.Package = osv.Query{Package: osv.Name{Ecosystem: values[0], Name: values[1]}, Version: values[2]}
	default:
		return false
	}
	return true
}
