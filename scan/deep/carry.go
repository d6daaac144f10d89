package deep

import (
	"context"
	"slices"

	"secrev/decide"
	"secrev/scan/proof"
)

// carry gives the units each lead that cites or came from one of them, if its sink
// is still there, so that no finding ends because a detector misses it.
func (j *job) carry(ctx context.Context) error {
	leads, err := j.leads(ctx)
	code, named, own := j.tree.Code(), map[string]*unit{}, map[string][]*candidate{}
	for _, u := range j.units {
		named[u.Name] = u
		for _, c := range u.candidates {
			own[c.Key] = append(own[c.Key], c)
		}
	}
	for _, l := range leads {
		l.Claims = j.locate(ctx, code, l)
		first := l.Claims[0]
		if _, found := code.Find(ctx, first.Sink); !found {
			continue
		}
		var homes []*unit
		heirs := slices.Clone(own[l.Key])
		for _, cited := range first.Citations() {
			if u := named[cited.File()]; u != nil {
				homes = append(homes, u)
				heirs = append(heirs, slices.DeleteFunc(slices.Clone(u.candidates), func(c *candidate) bool { return !sameRoute(ctx, code, c.Claims[0], first) })...)
			}
		}
		if u := named[l.Owner]; u != nil {
			homes = append(homes, u)
		}
		for _, c := range heirs {
			if c.lead == nil {
				c.lead = &l
			}
		}
		if _, guarded := code.Find(ctx, l.Guard); len(heirs) == 0 && len(homes) > 0 && (l.proven() || !guarded) {
			c := &candidate{Key: l.Key, lead: &l}
			for _, claim := range l.Claims {
				c.Claims = append(c.Claims, unsettled(claim))
			}
			homes[0].candidates = append(homes[0].candidates, c)
		}
	}
	return err
}

// unsettled returns a claim without what could sway a verifier.
func unsettled(claim proof.Claim) proof.Claim {
	claim.Status, claim.Guard = decide.Undecided, proof.Citation{}
	return claim
}

func sameRoute(ctx context.Context, code *proof.Code, a, b proof.Claim) bool {
	return a.CWE == b.CWE && samePlace(ctx, code, a.Sink, b.Sink) && samePlace(ctx, code, a.Source, b.Source)
}

// locate returns a lead's claims with the paths and lines that their code now has.
func (j *job) locate(ctx context.Context, code *proof.Code, l lead) []proof.Claim {
	now := map[string]string{}
	for _, cited := range unsettled(l.Claims[0]).Citations() {
		if now[cited.File()] == "" {
			now[cited.File()] = j.whereNow(ctx, code, l, cited.File())
		}
	}
	anchor, shift := l.Anchor, 0.0
	anchor.Path = now[anchor.Path]
	if at, found := code.Find(ctx, anchor); found {
		shift = float64(at.Line) - anchor.Line
	}
	move := func(cited *proof.Citation) {
		if name := now[cited.File()]; name != "" {
			if cited.Path = name; name == anchor.Path {
				cited.Line = max(cited.Line+shift, 1)
			}
			cited.Line = float64(lineOf(ctx, code, *cited))
		}
	}
	claims := slices.Clone(l.Claims)
	for i := range claims {
		c := &claims[i]
		move(&c.Source)
		move(&c.Sink)
		c.Steps = slices.Clone(c.Steps)
		for k := range c.Steps {
			move(&c.Steps[k])
		}
	}
	return claims
}

// whereNow returns the file that has what a lead cites in the file name. That is
// another only if name has lost its quote nearest to the sink, and a new text
// has it: with its neighbours, or, if name is gone, with the other quotes.
func (j *job) whereNow(ctx context.Context, code *proof.Code, l lead, name string) string {
	cited := slices.DeleteFunc(unsettled(l.Claims[0]).Citations(), func(c proof.Citation) bool { return c.File() != name })
	has := func(name string, quotes ...proof.Citation) bool {
		return !slices.ContainsFunc(quotes, func(c proof.Citation) bool {
			_, found := code.Find(ctx, proof.Citation{Path: name, Quote: c.Quote})
			return !found
		})
	}
	if has(name, cited[0]) {
		return name
	}
	for _, u := range j.units {
		if u.detected && !slices.ContainsFunc(u.candidates, func(c *candidate) bool { return c.Key == l.Key }) {
			continue
		}
		if l.Anchor.Path == name && has(u.Name, l.Anchor) || j.tree.Named(name) == nil && has(u.Name, cited...) {
			return u.Name
		}
	}
	return name
}
