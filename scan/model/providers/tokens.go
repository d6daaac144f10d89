package providers

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"secrev/scan/model"
)

// Tokens that a provider adds: to a request, for its instructions about tools,
// and around each message, tool, call and result.
const (
	requestOverhead = 128
	toolsOverhead   = 1024
	partOverhead    = 48
)

// mostTokens bounds the tokens of a prompt, since none is shorter than a byte.
func mostTokens(r model.Request) int {
	n := requestOverhead + mostBytes(r.System)
	if len(r.Tools) > 0 {
		n += toolsOverhead
	}
	for _, t := range r.Tools {
		// A server may write JSON out again, with spaces.
		n += partOverhead + mostBytes(t.Name+t.Description) + 2*mostBytes(string(t.Schema))
	}
	for _, m := range r.Messages {
		n += partOverhead + mostBytes(m.Shared) + mostBytes(m.Text) + len(m.Opaque)
		for _, c := range m.Calls {
			n += partOverhead + mostBytes(c.ID+c.Name) + 2*mostBytes(c.Input)
		}
		for _, result := range m.Results {
			n += partOverhead + mostBytes(result.ID+result.Text)
		}
	}
	return n
}

// mostBytes allows for JSON's replacing each invalid byte with three, and for a
// tokenizer that normalises.
func mostBytes(text string) int {
	valid := string([]rune(text))
	return max(len(valid), len(norm.NFKC.String(valid)))
}

// promptWasCut reports whether a server that says it read so many tokens has
// dropped some of the prompt, as Ollama does with one that is past its context.
func promptWasCut(r model.Request, read int) bool {
	var bytes, words int
	count := func(text string) {
		bytes += len(text)
		for range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !unicode.IsMark(c) }) {
			words++
		}
	}
	count(r.System)
	for _, m := range r.Messages {
		count(m.Shared)
		count(m.Text)
		for _, result := range m.Results {
			count(result.Text)
		}
	}
	// Hardly a token spans two words. A smaller loss shows only as a count that
	// is short for the bytes, and stops at a usual size of context.
	return read < min(words*4/5, bytes/5) || read < bytes/4 && nearPowerOfTwo(read)
}

func nearPowerOfTwo(tokens int) bool {
	for size := 2048; size <= 1<<20; size *= 2 {
		if size-2 <= tokens && tokens <= size+2 {
			return true
		}
	}
	return false
}
