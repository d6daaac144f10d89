package secrets

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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

	found            []occurrence
	blocking, listed int
	// short holds the distinct short values among the blocking findings.
	short map[string]bool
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

// wants reports whether there is room for a finding with this rating.
func (it *item) wants(r rating) bool {
	if r.blocks() {
		return it.blocking <= maxBlocking && len(it.short) <= maxSlowIDs
	}
	return it.listed <= maxListed
}

func (it *item) add(o occurrence) {
	if !it.wants(o.rating) {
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
		if len(o.value) <= maxExcerpt && len(o.value) >= minValue && o.note != notePlaceholder {
			values[o.value] = true
		}
		given[o.value] = given[o.value] || !o.text.repeats
	}
	var pairs []string
	for _, v := range slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		pairs = append(pairs, v, mask)
	}
	hide := strings.NewReplacer(pairs...)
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
