// Package match finds where the rules match a text: the betterleaks catalogue
// and our own. One pass finds the literals that matches must hold, an
// automaton tests the shape of what follows each, and only then does a regexp
// run, on a small window. It does not judge what it finds.
//
// The catalogue is never parsed. A generated table holds facts about each rule
// and says where in the library's text its regexp and filter are.
package match

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"github.com/betterleaks/betterleaks/config"
)

// A Class says what kind of evidence a match is.
type Class uint8

// The classes, most specific first.
const (
	PrivateKey Class = iota // the first line of a key
	Prefixed                // a provider's token that names itself
	Labelled                // a provider's token, known by the name beside it
	Stored                  // a password or key in a place made to hold one
	URL                     // the password of a URL
	Assigned                // a value given to a name such as "password"
	Manifest                // the kind line of a Kubernetes Secret
)

// Provider reports whether the class stands for some provider's token.
func (c Class) Provider() bool { return c == Prefixed || c == Labelled }

// wholeMatch, as a rule's group, makes the whole match the value. Group 0
// means the first group that matched, or else the whole match.
const wholeMatch = -1

// A Rule is one pattern with the facts derived from it.
type Rule struct {
	ID    string
	Class Class

	own                   *ownRule
	pattern, filter, path span
	group                 int
	// Every match holds one of the anchors, at most lead bytes from its start,
	// where part number split of the pattern begins. A rule with no anchors is
	// tried at every position, once a keyword or a file's name calls for it.
	anchors     []string
	split, lead int
	// keywords, if any, are words of which the text must hold one.
	keywords []string
	// needs lists the other rules that must match nearby.
	needs []need
	// hidden rules only serve as another's need.
	hidden bool

	shapeOnce, regexpOnce, pathOnce, gluedOnce sync.Once
	shape                                      *shape
	regexp, pathRegexp, gluedRegexp            *regexp.Regexp
}

// A need is an index into the table, and a distance in lines (0 for any).
type need struct{ rule, lines int }

// A span is a part of the catalogue's text.
type span struct{ start, end int }

func (s span) String() string { return config.DefaultConfig[s.start:s.end] }

// Own reports whether the rule is ours and not the catalogue's.
func (r *Rule) Own() bool { return r.own != nil }

func (r *Rule) source() string {
	if r.own != nil {
		return r.own.pattern
	}
	return widen(r.pattern.String())
}

// widen lets a catalogue pattern match beside more kinds of neighbour: after
// an underscore, an escape, a colour code or a binary length byte, and before
// any byte that cannot continue the token. A token may end in a dash, after
// which \b does not match.
func widen(pattern string) string {
	const ending = `|\\[nr]|$)`
	if body, ok := strings.CutSuffix(pattern, ending); ok {
		continues := `\w+=(\[-`
		if strings.Contains(body, "/") {
			continues = "/" + continues
		}
		pattern = strings.ReplaceAll(body, `})\b|`, `})|`) + `|[^` + continues + `]|$)`
	} else if body, ok := strings.CutSuffix(pattern, `})\b`); ok && strings.HasSuffix(strings.TrimRight(body, "0123456789,"), "-]{") {
		pattern = body + `})(?:\b|[^\w-]|$)`
	}
	for _, flags := range []string{"", "(?i)"} {
		body, ok := strings.CutPrefix(pattern, flags+`\b`)
		// A value that starts with a class could lose its first byte to the lead-in.
		if !ok || strings.HasPrefix(body, `(\d`) || strings.HasPrefix(body, "([") {
			continue
		}
		if !strings.Contains(strings.ReplaceAll(body, "(?", ""), "(") {
			body = "(" + body + ")"
		}
		return flags + `(?:\b|_|\\[nrt]|\[[0-9;]{1,8}m|[\x00-\x08\x0a\x0e-\x1f]\w)` + body
	}
	return pattern
}

// parts splits a pattern into the pieces that it matches one after another.
func parts(pattern string) []*syntax.Regexp {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return flatten(nil, re)
}

func flatten(list []*syntax.Regexp, re *syntax.Regexp) []*syntax.Regexp {
	if re.Op != syntax.OpConcat && re.Op != syntax.OpCapture {
		return append(list, re)
	}
	for _, sub := range re.Sub {
		list = flatten(list, sub)
	}
	return list
}

func (r *Rule) shaped() *shape {
	r.shapeOnce.Do(func() { r.shape = newShape(parts(r.source())[r.split:]) })
	return r.shape
}

func (r *Rule) compiled() *regexp.Regexp {
	r.regexpOnce.Do(func() { r.regexp = regexp.MustCompile(r.source()) })
	return r.regexp
}

// reads reports whether the rule applies to a file.
func (r *Rule) reads(f File) bool {
	if r.own != nil {
		return r.own.reads(f)
	}
	if r.path == (span{}) {
		return true
	}
	r.pathOnce.Do(func() { r.pathRegexp = regexp.MustCompile(r.path.String()) })
	return r.pathRegexp.MatchString(f.Path)
}
