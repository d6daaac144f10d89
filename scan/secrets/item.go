package secrets

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan/secrets/internal/unpack"
)

// The limits on one item's findings.
const (
	maxBlocking = 10_000
	// maxSlowIDs bounds the distinct short values, whose ids are slow by design.
	maxSlowIDs = 1_000
	// maxPasswords bounds those among them that are no provider's token or key.
	// The search goes on past it, for the tokens and keys.
	maxPasswords = 200
	// Past maxListed, findings that do not block are left out. That is no gap:
	// they could not have changed the verdict.
	maxListed = 200
)

// An item collects the findings of one call to Scan.
type item struct {
	ctx      context.Context
	path     string
	walker   *unpack.Walker
	searcher *searcher
	// trails has one for each of the next windows to be searched.
	trails []trail

	found            []occurrence
	blocking, listed int
	// short holds the distinct short values among the blocking findings.
	short     map[string]bool
	passwords int
}

// An occurrence is a finding that has yet to be given its id and redacted.
type occurrence struct {
	candidate
	text    *text
	line    int
	excerpt string
}

func (it *item) alive() bool {
	err := it.ctx.Err()
	if err != nil {
		it.walker.Stop(decide.Failed, err.Error())
	}
	return err == nil
}

// wants reports whether there is room for a candidate.
func (it *item) wants(c *candidate) bool {
	if !c.blocks() {
		return it.listed <= maxListed
	}
	return it.blocking <= maxBlocking && len(it.short) <= maxSlowIDs && (it.passwords <= maxPasswords || !it.isNewPassword(c))
}

func (it *item) isNewPassword(c *candidate) bool {
	return len(c.value) < shortValue && !c.specific() && !it.short[c.value]
}

func (it *item) add(o occurrence) {
	if !it.wants(&o.candidate) {
		return
	}
	if !o.blocks() {
		if it.listed++; it.listed > maxListed {
			return
		}
		if it.listed == maxListed {
			o.note += fmt.Sprintf("; no more than %d such findings are listed for one file", maxListed)
		}
		it.found = append(it.found, o)
		return
	}
	if it.isNewPassword(&o.candidate) {
		if it.passwords++; it.passwords > maxPasswords {
			it.walker.Note(decide.Oversize, o.text.member, fmt.Sprintf("more than the limit of %d different passwords", maxPasswords))
			return
		}
	}
	if len(o.value) < shortValue {
		if it.short == nil {
			it.short = map[string]bool{}
		}
		it.short[o.value] = true
	}
	switch it.blocking++; {
	case it.blocking > maxBlocking:
		it.walker.Stop(decide.Oversize, fmt.Sprintf("more than the limit of %d blocking findings", maxBlocking))
	case len(it.short) > maxSlowIDs:
		it.walker.Stop(decide.Oversize, fmt.Sprintf("more than the limit of %d different short secrets", maxSlowIDs))
	default:
		it.found = append(it.found, o)
	}
}

func (it *item) result() Result {
	result := Result{Bucket: it.walker.Bucket}
	if len(it.found) == 0 {
		result.Detail = Redact(it.walker.Detail)
		return result
	}
	// A value that is known from one place is hidden wherever else it shows.
	values, given := map[string]bool{}, map[string]bool{}
	for _, o := range it.found {
		if o.note != notePlaceholder {
			values[o.value] = true
		}
		given[o.value] = given[o.value] || !o.text.repeats
	}
	hide := hider(values)
	result.Detail = hide.Replace(Redact(it.walker.Detail))

	path := Redact(it.path)
	within := map[*text]string{}
	for _, o := range it.found {
		if o.text.repeats && given[o.value] {
			continue
		}
		given[o.value] = true
		if _, ok := within[o.text]; !ok {
			names := slices.Clone(o.text.member.Names)
			for i, name := range names {
				names[i] = strings.ToValidUTF8(hide.Replace(Redact(name)), "?")
			}
			within[o.text] = strings.Join(names, "!")
		}
		place := decide.Place{Path: path, Line: o.line, Within: within[o.text], Excerpt: shorten(hide.Replace(o.excerpt))}
		result.Findings = append(result.Findings, o.finding(place))
	}
	return result
}
